//! Functions, and what their names, paradigms and roles say about them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{FunctionId, IndexVec, demangled};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub name: Arc<str>,
    pub description: Arc<str>,
    /// Indices into [`PARADIGMS`] and [`ROLES`], from the first region of this name.
    pub paradigm: u8,
    pub role: u8,
    /// Some accelerator location calls it.
    pub on_accelerator: bool,
    pub file: Arc<str>,
    /// The `category` attribute of its calls, by which rocprofv3 tells kinds of function apart.
    pub category: Arc<str>,
    /// Worked out when it is first shown. Nothing where the name is no symbol.
    #[serde(skip)]
    pub demangled: OnceLock<Option<Box<str>>>,
}

/// In the order of OTF2's numbers.
#[rustfmt::skip]
pub const PARADIGMS: [&str; 26] = [
    "unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp", "ompss", "hardware",
    "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread", "openacc", "opencl", "mtapi", "sampling",
    "none", "hip", "kokkos", "openmp_target",
];

/// In the order of OTF2's numbers.
#[rustfmt::skip]
pub const ROLES: [&str; 41] = [
    "unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single",
    "single_sblock", "master", "critical", "critical_sblock", "atomic", "barrier", "implicit_barrier", "flush", "ordered",
    "ordered_sblock", "task", "task_create", "task_wait", "coll_one2all", "coll_all2one", "coll_all2all", "coll_other",
    "file_io", "point2point", "rma", "data_transfer", "artificial", "thread_create", "thread_wait", "task_untied",
    "allocate", "deallocate", "reallocate", "file_io_metadata", "cancel", "kernel",
];

/// Functions whose names differ only in a number in parentheses at their end, as lo2s names each thread.
pub struct NumberedNames<'a> {
    pub stem: &'a str,
    /// At least two.
    pub functions: Vec<FunctionId>,
}

pub fn numbered_names(functions: &IndexVec<FunctionId, Function>) -> Vec<NumberedNames<'_>> {
    let mut by_stem = BTreeMap::<_, Vec<_>>::new();
    for (id, function) in functions.iter_enumerated() {
        if let Some((stem, number)) = function.name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("))
            && number.parse::<u64>().is_ok()
        {
            by_stem.entry(stem).or_default().push(id);
        }
    }
    let all = by_stem.into_iter().map(|(stem, functions)| NumberedNames { stem, functions });
    all.filter(|names| names.functions.len() > 1).collect()
}

impl Function {
    /// `paradigm` and `role` are among [`PARADIGMS`] and [`ROLES`].
    pub fn of_kind(name: impl Into<Arc<str>>, paradigm: &str, role: &str) -> Self {
        let number = |all: &[&str], wanted| all.iter().position(|known| *known == wanted).unwrap_or(0) as u8;
        Function { paradigm: number(&PARADIGMS, paradigm), role: number(&ROLES, role), ..Function::named(name) }
    }

    pub fn named(name: impl Into<Arc<str>>) -> Self {
        Function { name: name.into(), ..Function::default() }
    }

    /// Its name for people.
    pub fn label(&self) -> &str {
        let demangled = self.demangled.get_or_init(|| match demangled(&self.name) {
            Cow::Owned(name) => Some(name.into()),
            Cow::Borrowed(_) => None,
        });
        demangled.as_deref().unwrap_or_else(|| crate::text::or_unnamed(&self.name))
    }

    pub fn paradigm_name(&self) -> &'static str {
        PARADIGMS.get(usize::from(self.paradigm)).unwrap_or(&PARADIGMS[0])
    }

    /// The bare operation in lower case, such as `send` or `win_fence`, however the tracer or the binding spells it.
    pub fn mpi_operation(&self) -> Option<String> {
        crate::mpi_names::operation(&self.name)
    }

    /// The one rule for every number, and for the built-in legend's group.
    /// The name comes first, since EZTrace gives MPI's functions the paradigm `user`.
    pub fn is_mpi(&self) -> bool {
        self.mpi_operation().is_some() || (self.paradigm_name() == "mpi" && self.earns_mpi_paradigm())
    }

    /// Score-P gives the paradigm to a region around the whole program, and TAU to any name that holds "mpi".
    fn earns_mpi_paradigm(&self) -> bool {
        let is_whole_program = self.role_name() == "artificial" || &*self.name == "PARALLEL";
        let starts_with_the_word = ["MPI ", "MPI::", "MPI-"].iter().any(|word| self.name.starts_with(word));
        !is_whole_program && (starts_with_the_word || !self.name.to_ascii_lowercase().contains("mpi"))
    }

    pub fn is_shmem(&self) -> bool {
        self.paradigm_name() == "shmem" || (self.name.starts_with("shmem_") && self.paradigm_name() != "compiler")
    }

    pub fn is_openmp(&self) -> bool {
        self.paradigm_name() == "openmp" || self.name.starts_with("!$omp") || self.name.starts_with("OpenMP")
    }

    /// Where the name gives the construct it decides, since Score-P also gives a barrier's role to what one thread does alone.
    pub fn is_omp_barrier(&self) -> bool {
        let construct = self.name.split('@').next().unwrap_or_default();
        let has_role = self.role_name().ends_with("barrier") && !construct.starts_with("!$omp");
        self.is_openmp() && (has_role || construct.to_lowercase().contains("barrier"))
    }

    pub fn is_gpu_synchronisation(&self) -> bool {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| self.name.starts_with(prefix));
        let is_api = starts_with(&["cu", "hip", "hsa_"]) && self.name.contains("Synchronize");
        !self.on_accelerator
            && (is_api
                || self.name.ends_with(" SYNCHRONIZE")
                || starts_with(&["acc_wait", "clFinish", "clWaitForEvents", "hsa_signal_wait"]))
    }

    /// On a stream, a region that the tracer adds where nothing runs.
    pub fn is_idle(&self) -> bool {
        self.role_name() == "artificial" || self.name.ends_with(" IDLE")
    }

    /// On a stream.
    pub fn is_copy(&self) -> bool {
        self.role_name() == "data_transfer" || &*self.category == "memory_copy"
    }

    /// rocprofv3 puts allocations and frees on streams of their own.
    pub fn is_allocation(&self) -> bool {
        self.role_name().ends_with("allocate") || ["memory_allocation", "scratch_memory"].contains(&&*self.category)
    }

    pub fn is_kernel(&self) -> bool {
        self.on_accelerator && !self.is_idle() && !self.is_copy() && !self.is_allocation()
    }

    /// A kernel of NCCL or RCCL, if it runs on a stream.
    pub fn is_gpu_communication(&self) -> bool {
        let name = self.label().trim_start_matches("void ");
        ["nccl", "rccl", "msccl"].iter().any(|library| name.starts_with(library))
            && (name.contains("Kernel") || name.contains("kernel"))
    }

    /// The range that PyTorch's profiler puts around one step.
    pub fn is_step(&self) -> bool {
        self.name.starts_with("ProfilerStep#")
    }

    pub fn role_name(&self) -> &'static str {
        ROLES.get(usize::from(self.role)).unwrap_or(&ROLES[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mpi_paradigm_counts_only_where_no_producer_gives_it_by_accident() {
        let is_mpi = |name: &str, paradigm: &str| {
            let paradigm = PARADIGMS.iter().position(|known| *known == paradigm).unwrap() as u8;
            Function { paradigm, role: 1, ..Function::named(name) }.is_mpi()
        };
        for name in ["MPI_Send()", "MPI Collective Sync", "Allreduce"] {
            assert!(is_mpi(name, "mpi"), "{name}");
        }
        for name in ["apply_damping", "main [{/u/mpi-solver/main.c} {10,0}]", "mpi_setup()", "COMPILE", "PARALLEL"] {
            assert!(!is_mpi(name, "mpi"), "{name}");
        }
        assert!(is_mpi("MPI_Send", "user") && is_mpi("mpi_send_", "compiler") && !is_mpi("Allreduce", "user"));
    }

    #[test]
    fn a_barriers_role_counts_only_where_the_name_gives_no_construct() {
        let number = |all: &[&str], wanted| all.iter().position(|name| *name == wanted).unwrap() as u8;
        let is_barrier = |name: &str| {
            let paradigm = number(&PARADIGMS, "openmp");
            let role = number(&ROLES, "barrier");
            Function { paradigm, role, ..Function::named(name) }.is_omp_barrier()
        };
        let names =
            ["!$omp implicit barrier @a.c:4", "sync", "!$omp offloading overhead", "!$omp taskwait @barrier.c:9"];
        assert_eq!(names.map(is_barrier), [true, true, false, false]);
    }
}
