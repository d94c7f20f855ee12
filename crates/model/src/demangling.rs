//! Compilers' symbols as the names that stand in the source.

use std::borrow::Cow;
use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short symbol can refer to its own parts until its name fills the memory.
const LONGEST: usize = 16 << 10;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.0.push_str(more);
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

/// `name` itself, unless it is a symbol of C++, CUDA, HIP or a Fortran module.
pub fn demangled(name: &str) -> Cow<'_, str> {
    from_cpp(name).or_else(|| from_fortran(name)).map_or(name.into(), Cow::Owned)
}

fn from_cpp(name: &str) -> Option<String> {
    // AMD's tools name a kernel by its descriptor.
    let symbol = Some(name.strip_suffix(".kd").unwrap_or(name)).filter(|name| name.starts_with("_Z"))?;
    let mut readable = Bounded(String::new());
    Symbol::new(symbol).ok()?.structured_demangle(&mut readable, &DemangleOptions::new().no_return_type()).ok()?;
    Some(readable.0)
}

/// The compilers write all of a Fortran name in one letter case, which tells it from a name in C.
fn from_fortran(name: &str) -> Option<String> {
    let is_name = |word: &str| {
        word.starts_with(|initial: char| initial.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
    };
    let of_gfortran = || name.strip_prefix("__")?.split_once("_MOD_");
    let of_intel = || name.strip_suffix('_')?.split_once("_mp_");
    let of_flang = || name.strip_prefix("_QM")?.split_once('P');
    let (module, procedure) = of_gfortran().or_else(of_intel).or_else(of_flang)?;
    (is_name(module) && is_name(procedure)).then(|| format!("{module}::{procedure}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_become_names_and_names_stay() {
        for (symbol, name) in [
            ("_ZN4mesh6refineEi", "mesh::refine(int)"),
            ("_Z5saxpyIfEvPT_.kd", "saxpy<float>(float*)"),
            ("__halo_MOD_exchange", "halo::exchange"),
            ("halo_mp_exchange_", "halo::exchange"),
            ("_QMhaloPexchange", "halo::exchange"),
        ] {
            assert_eq!(demangled(symbol), name);
        }
        for name in ["_Z", "_Zebra", "i", "mpi_send_", "Use_mp_Here_", "omp_mp_lock", "__MOD_"] {
            assert_eq!(demangled(name), name);
        }
    }

    #[test]
    fn a_symbol_that_doubles_again_and_again_stays_as_it_is() {
        let doubling =
            |level: u32| format!("S_IS{0}_S{0}_E", char::from_digit(level, 36).unwrap().to_ascii_uppercase());
        let symbol = |levels| format!("_Z1f1AIiiE{}", (0..levels).map(doubling).collect::<String>());
        assert_eq!(demangled(&symbol(1)), "f(A<int, int>, A<A<int, int>, A<int, int> >)");
        assert_eq!(demangled(&symbol(35)), symbol(35));
    }
}
