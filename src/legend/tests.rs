use super::*;
use crate::testing::{function, loaded};

const FIRST_FORMAT: &str = include_str!("../../tests/fixtures/legend-v1.toml");

fn legend_of(trace: &Trace, files: &[&str]) -> Legend {
    let mut layers = Layers::built_in();
    layers.0.extend(files.iter().map(|text| LegendFile::parse(text).unwrap()));
    Legend::new(trace, &layers)
}

#[test]
fn the_built_in_groups_go_by_name_paradigm_and_use() {
    let mut archive = synthetic::medley();
    let cases = [
        ("mpi_send_", 1, "MPI"),
        ("MPI_File_write", 4, "I/O"),
        ("!$omp for @a.c:3", 3, "OpenMP"),
        ("pthread_join", 1, "Pthreads"),
        ("cuLaunchKernel", 5, "GPU API"),
        ("cube_root", 2, "User code"),
        ("my NVTX range", 5, "User ranges"),
        ("ncclAllReduce", 1, "NCCL/RCCL"),
        ("rocshmem_putmem_wg", 23, "SHMEM"),
        ("axpy", 24, "Kokkos"),
        ("COMPUTE IDLE", 5, "Measurement"),
        ("gemm", 5, "GPU kernels"),
        ("model:train", 1, "Python"),
    ];
    for (name, paradigm, _) in cases {
        let region = archive.region(name) as usize;
        archive.regions[region].paradigm = paradigm;
    }
    archive.regions.last_mut().unwrap().file = "train.py".into();
    let trace = loaded(&archive);
    let legend = legend_of(&trace, &[]);
    assert_eq!(
        cases.map(|(name, ..)| legend.groups[legend.group_of[function(&trace, name)]].name.as_str()),
        cases.map(|case| case.2)
    );
    let found = |typed| legend.find_group(typed).map(|id| legend.groups[id].name.as_str());
    assert_eq!(
        ["rccl", "gpu-kernels", "io", " mpi ", "pthread"].map(found),
        ["NCCL/RCCL", "GPU kernels", "I/O", "MPI", "Pthreads"].map(Ok)
    );
    assert!(found("gpu").unwrap_err().contains("several") && found("fortran").unwrap_err().contains("OpenMP"));
}

#[test]
fn the_first_format_opens_whole_however_it_was_saved() {
    let trace = loaded(&synthetic::medley());
    let (solve, main) = (function(&trace, "solve"), function(&trace, "main"));
    for text in [
        FIRST_FORMAT.into(),
        format!("\u{feff}{}", FIRST_FORMAT.replace('\n', "\r\n").replace("colour", "color").replace('#', "")),
    ] {
        let legend = legend_of(&trace, &[&text]);
        let group = &legend.groups[legend.group_of[solve]];
        assert_eq!(
            (&*group.name, &*group.description, &group.shades[..]),
            ("Solver", "The numerical core", &[0x102030, 0x405060].map(Colour::rgb)[..])
        );
        assert_eq!((legend.colour_of[solve], &*legend.description_of[solve]), (Colour::rgb(0xabcdef), "Any solver"));
        assert_eq!([solve, main].map(|own| legend.shows_counter(legend.group_of[own], "cycles")), [false, true]);
        assert!(legend.find_group("Phases").is_ok());
    }
}

#[test]
fn a_later_file_overrides_an_earlier_one() {
    let trace = loaded(&synthetic::example());
    let [wait, init] = ["MPI_Waitall", "MPI_Init"].map(|name| function(&trace, name));
    let files = [
        "[[function]]\nname = 'MPI_Waitall'\ngroup = 'Mine'",
        "[[function]]\npattern = '*[VW]a[a-k0-9]t?ll'\ngroup = 'Theirs'\n[[group]]\nname = 'mpi'\ncolour = '#000'",
    ];
    let legend = legend_of(&trace, &files);
    assert_eq!(legend.groups[legend.group_of[wait]].name, "Theirs");
    assert_ne!(legend.colour_of[wait], legend_of(&trace, &[]).colour_of[wait]);
    assert!(legend.colour_of[init].0[0] < 40 && legend.description_of[wait].starts_with("Blocks until"));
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
        ("[function]\nname = 'a'", "line 1: invalid type: map, expected a sequence; an entry starts with double"),
        ("version = 2", "line 1: this format is from a newer"),
    ];
    for (text, wanted) in cases {
        let problem = LegendFile::parse(text).err().unwrap();
        assert!(problem.starts_with(wanted), "{problem}");
    }
    assert!(LegendFile::parse("[[function]]\nregex = \"a\\w\"").err().unwrap().ends_with("in 'single quotes'"));
}

#[test]
fn a_class_can_be_negated_in_both_spellings() {
    let trace = loaded(&synthetic::example());
    for pattern in ["MPI_[!I]*", "MPI_[^H-J]*"] {
        let legend = legend_of(&trace, &[&format!("[[function]]\npattern = '{pattern}'\ngroup = 'Mine'")]);
        let groups =
            ["MPI_Waitall", "MPI_Init"].map(|name| &*legend.groups[legend.group_of[function(&trace, name)]].name);
        assert_eq!(groups, ["Mine", "MPI"]);
    }
}
