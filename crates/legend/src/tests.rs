use model::query::LegendText;
use model::{Colour, Function, FunctionId, Legend, PARADIGMS, ROLES};

use crate::file::LegendFile;
use crate::{Layers, read_files};

const FIRST_FORMAT: &str = include_str!("../../../tests/fixtures/legend-v1.toml");
const FIRST: FunctionId = FunctionId(0);
const SECOND: FunctionId = FunctionId(1);

fn number_of(name: &str, all: &[&str]) -> u8 {
    all.iter().position(|known| *known == name).unwrap() as u8
}

fn function(name: &str, paradigm: &str) -> Function {
    Function { paradigm: number_of(paradigm, &PARADIGMS), role: number_of("function", &ROLES), ..Function::named(name) }
}

fn with_role(role: &str, function: Function) -> Function {
    Function { role: number_of(role, &ROLES), ..function }
}

fn legend_of(functions: &[Function], files: &[&str]) -> Legend {
    let texts: Vec<_> = files.iter().map(|&text| LegendText { name: "mine.toml".into(), text: text.into() }).collect();
    Layers::new(&texts).unwrap().legend(&functions.iter().cloned().collect(), &[])
}

fn assert_groups(cases: &[(Function, &str)], files: &[&str]) {
    let functions: Vec<_> = cases.iter().map(|(function, _)| function.clone()).collect();
    let legend = legend_of(&functions, files);
    for (id, (function, group)) in legend.group_of.indices().zip(cases) {
        assert_eq!(legend.group(id).name, *group, "{function:?}");
    }
}

fn mistake_in(text: &str) -> String {
    LegendFile::parse(text).err().unwrap().to_string()
}

#[test]
fn the_built_in_groups_go_by_name_paradigm_and_use() {
    let cases = [
        (function("mpi_send_", "user"), "MPI"),
        (function("MPI_File_write", "mpi"), "I/O"),
        (function("MPI_File_write()", "mpi"), "I/O"),
        (function("MPI_Send()", "mpi"), "MPI"),
        (function("apply_damping", "mpi"), "User code"),
        (function("MPI_InitialGuess::run()", "compiler"), "User code"),
        (Function { on_accelerator: true, ..with_role("allocate", function("FREE", "hip")) }, "GPU API"),
        (function("!$omp for @a.c:3", "openmp"), "OpenMP"),
        (function("pthread_join", "user"), "Pthreads"),
        (function("cuLaunchKernel", "cuda"), "GPU API"),
        (function("cube_root", "compiler"), "User code"),
        (function("my NVTX range", "cuda"), "User ranges"),
        (function("ncclAllReduce", "user"), "NCCL/RCCL"),
        (function("rocshmem_putmem_wg", "hip"), "SHMEM"),
        (function("axpy", "kokkos"), "Kokkos"),
        (function("COMPUTE IDLE", "cuda"), "Measurement"),
        (Function { on_accelerator: true, ..function("gemm", "cuda") }, "GPU kernels"),
        (Function { file: "train.py".into(), ..function("model:train", "user") }, "Python"),
    ];
    assert_groups(&cases, &[]);
}

#[test]
fn the_group_mpi_holds_what_counts_as_mpi() {
    let cases = [
        (function("MPI_Send", "user"), "MPI"),
        (function("PMPI_Send", "compiler"), "MPI"),
        (function("MPIX_Comm_agree", "mpi"), "MPI"),
        (function("MPI::Send", "mpi"), "MPI"),
        (function("mpi_setup", "compiler"), "User code"),
        (function("PARALLEL", "mpi"), "User code"),
        (with_role("artificial", function("THREADS", "mpi")), "Measurement"),
    ];
    assert_groups(&cases, &[]);
    assert!(cases.iter().all(|(function, group)| function.is_mpi() == (*group == "MPI")));
    let cases = [(function("MPI_Send", "user"), "MPI"), (function("fopen", "user"), "Mine")];
    assert_groups(&cases, &["[[function]]\nis_mpi = false\ngroup = 'Mine'"]);
}

#[test]
fn a_group_is_found_by_a_loose_spelling() {
    let legend = legend_of(&[], &[]);
    let found = |typed| legend.find_group(typed).map(|id| legend.groups[id].name.as_str());
    assert_eq!(
        ["rccl", "gpu-kernels", "io", " mpi ", "pthread"].map(found),
        ["NCCL/RCCL", "GPU kernels", "I/O", "MPI", "Pthreads"].map(Ok)
    );
    assert!(found("gpu").unwrap_err().to_string().contains("several"));
    assert!(found("fortran").unwrap_err().to_string().contains("OpenMP"));
}

#[test]
fn the_first_format_opens_whole_however_it_was_saved() {
    let solver = |name| Function { file: "solver.c".into(), ..function(name, "compiler") };
    let functions = [solver("solve"), solver("main"), solver("sieve"), solver("save"), solver("swerve")];
    let resaved = FIRST_FORMAT.replace('\n', "\r\n").replace("colour", "color").replace('#', "");
    for text in [FIRST_FORMAT.into(), format!("\u{feff}{resaved}")] {
        let file = LegendFile::parse(&text).unwrap();
        assert_eq!(file.groups[0].shades, [Colour::rgb(0x405060)]);
        let legend = legend_of(&functions, &[&text]);
        let group = legend.group(FIRST);
        assert_eq!(group.name, "Solver");
        assert_eq!(group.description, "The numerical core");
        assert_eq!(group.colour, Colour::rgb(0x102030));
        assert_eq!(legend.colour_of[FIRST], Colour::rgb(0xabcdef));
        assert_eq!(legend.description_of[FIRST], "Any solver");
        assert!(!legend.shows_counter(&legend.counter_sets, FIRST, "cycles"));
        assert!(legend.shows_counter(&legend.counter_sets, SECOND, "cycles"));
        assert!(legend.find_group("Phases").is_ok());
        let picks_shade = |hex| {
            let shade = Colour::rgb(hex);
            let variants = [shade, shade.mixed(Colour::WHITE, 0.12), shade.mixed(Colour::BLACK, 0.08)];
            legend.colour_of.iter().any(|colour| variants.contains(colour))
        };
        assert!(picks_shade(0x102030) && picks_shade(0x405060));
    }
}

#[test]
fn a_later_file_overrides_an_earlier_one() {
    let functions = [function("MPI_Waitall", "mpi"), function("MPI_Init", "mpi")];
    let files = [
        "[[function]]\nname = 'MPI_Waitall'\ngroup = 'Mine'",
        "[[function]]\npattern = '*[VW]a[a-k0-9]t?ll'\ngroup = 'Theirs'\n[[group]]\nname = 'mpi'\ncolour = '#000'",
    ];
    let legend = legend_of(&functions, &files);
    assert_eq!(legend.group(FIRST).name, "Theirs");
    assert_ne!(legend.colour_of[FIRST], legend_of(&functions, &[]).colour_of[FIRST]);
    assert!(legend.description_of[FIRST].starts_with("Blocks until"));
    let Colour([red, ..]) = legend.colour_of[SECOND];
    assert!(red < 40);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        (
            "[[function]]\nname = 'a'\n\n[[function]]\ngroup = 'MPI'\nname = ['b', 'a']",
            "lines 2 and 6: two entries for the function `a`",
        ),
        ("[[group]]\nname = 'A'\n[[group]]\nname = 'a'", "lines 2 and 4"),
        ("[[function]]\nname = 'a'\ncolour = 'reddish'", "line 3: `reddish` is not a colour"),
        ("[[function]]\nname = 'a'\ngrop = 'MPI'", "line 3: unknown field `grop`"),
        ("\n[[function]]\ngroup = 'MPI'", "line 2: this entry does not say"),
        ("[[function]]\nparadigm = 'mip'", "line 1: `mip` is no paradigm"),
        ("[[function]]\npattern = '[z-a]'", "line 1: this entry's pattern is not valid"),
        ("[[function]]\npattern = 3", "line 2: expected a string or a list of strings"),
        ("[function]\nname = 'a'", "line 1: invalid type: map, expected a sequence; an entry starts with double"),
        ("version = 2", "line 1: this format is from a newer"),
    ];
    for (text, wanted) in cases {
        let mistake = mistake_in(text);
        assert!(mistake.starts_with(wanted), "{mistake}");
    }
    assert!(mistake_in("[[function]]\nregex = \"a\\w\"").ends_with("in 'single quotes'"));
}

#[test]
fn a_class_can_be_negated_in_both_spellings() {
    let cases = [(function("MPI_Waitall", "mpi"), "Mine"), (function("MPI_Init", "mpi"), "MPI")];
    for pattern in ["MPI_[!I]*", "MPI_[^H-J]*"] {
        assert_groups(&cases, &[&format!("[[function]]\npattern = '{pattern}'\ngroup = 'Mine'")]);
    }
}

#[test]
fn the_configured_file_comes_before_the_given_one_and_both_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    let given = folder.path().join("given.toml");
    let read = || read_files(Some(folder.path()), Some(&given));
    let problem = || read().unwrap_err().to_string();
    assert!(problem().contains("given.toml cannot be read"));
    std::fs::write(&given, b"\xff").unwrap();
    assert!(problem().ends_with(". Save it as UTF-8."));
    std::fs::write(&given, "version = 2").unwrap();
    assert!(problem().ends_with("given.toml, line 1: this format is from a newer tracelane."));
    std::fs::write(&given, "# given").unwrap();
    assert_eq!(read().unwrap().len(), 1);
    std::fs::write(folder.path().join("legend.toml"), "# configured").unwrap();
    let texts: Vec<_> = read().unwrap().into_iter().map(|file| file.text).collect();
    assert_eq!(texts, ["# configured", "# given"]);
}

#[test]
fn every_spelling_of_an_mpi_function_has_its_colour() {
    let names = ["MPI_Barrier", "MPI_Barrier()", "mpi_barrier_", "PMPI_Barrier"];
    let legend = legend_of(&names.map(|name| function(name, "user")), &[]);
    assert!(legend.colour_of.iter().all(|&colour| colour == Colour::rgb(0x8f2d1e)));
}

#[test]
fn any_eight_leading_functions_can_be_told_apart_by_every_eye() {
    let of_mpi = "Testany Sendrecv Waitany Waitall Wait Allreduce Barrier Send Recv Bcast Init Alltoall Isend Irecv";
    let of_users = "stencil smooth main solve assemble relax pack unpack residual update";
    let mut all: Vec<_> = of_mpi.split(' ').map(|name| function(&format!("MPI_{name}"), "mpi")).collect();
    all.extend(of_users.split(' ').map(|name| function(name, "compiler")));
    let all = model::IndexVec::from(all);
    let layers = Layers::new(&[]).unwrap();
    let usual = layers.legend(&all, &[]);
    let mut random = fastrand::Rng::with_seed(15);
    for among in [0..14, 14..24, 0..24].into_iter().cycle().take(90) {
        let mut leading: Vec<_> = among.map(model::FunctionId).collect();
        random.shuffle(&mut leading);
        leading.truncate(8);
        let colour_of = layers.legend(&all, &leading).colour_of;
        assert_eq!(colour_of[leading[0]], usual.colour_of[leading[0]]);
        for (nth, &one) in leading.iter().enumerate() {
            for &other in &leading[..nth] {
                let clearance = crate::clearance(colour_of[one], colour_of[other]);
                assert!(clearance >= 0.99, "{} and {}: {clearance}", all[one].name, all[other].name);
            }
        }
    }
}

#[test]
fn colours_that_only_some_eyes_tell_apart_are_not_clear() {
    let clearance = |one, other| crate::clearance(model::Colour::rgb(one), model::Colour::rgb(other));
    assert!(clearance(0xd9534f, 0x6a9a3a) < 0.7);
    assert!(clearance(0xd55e00, 0x0072b2) > 2.0);
}
