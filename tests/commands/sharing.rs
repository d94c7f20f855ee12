//! Reports, view files and figures.

use super::sandbox::Sandbox;

const VIEW: &str = include_str!("../fixtures/view-v1.view");

#[test]
fn a_report_is_one_file_in_which_names_stay_text() {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::example();
    let blamed = archive.region("relax_grid") as usize;
    archive.regions[blamed].name = "<script src=//x>\"&".into();
    archive.write(&sandbox.path("run")).unwrap();
    sandbox.run("report run -o run.html").says(0, &[]);
    let page = String::from_utf8(sandbox.read("run.html")).unwrap();
    for part in ["Rank 5 spends", "&lt;script src=//x&gt;", "Load balance", "MPI_Waitall", "<svg"] {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<script", "src=\"http", "href=\"http", "<link", "url(h", "`"] {
        assert!(!page.contains(part), "{part}");
    }
    sandbox.run("report run -o run/traces/run.html").says(1, &["archive"]);
}

#[test]
fn a_view_file_of_the_first_format_chooses_what_options_would() {
    let sandbox = Sandbox::with_example();
    sandbox.put("a.view", VIEW);
    sandbox.put("windows.view", format!("\u{feff}{}", VIEW.replace('\n', "\r\n")));
    let profile = |options: &str| sandbox.run(&format!("profile run --format json {options}")).json();
    let expected = profile("--from 5ms --to 40ms --comm south_row");
    assert_ne!(expected, profile(""));
    assert_eq!(profile("--view a.view"), expected);
    assert_eq!(profile("--view windows.view"), expected);
    assert_eq!(profile("--view a.view --to 20ms"), profile("--to 20ms --comm south_row"));
}

#[test]
fn a_view_file_that_cannot_be_used_says_why() {
    let sandbox = Sandbox::with_example();
    sandbox.put("cut.view", &VIEW[..100]);
    sandbox.put("newer.view", VIEW.replace("\"tracelane_view\": 1", "\"tracelane_view\": 2"));
    sandbox.put("other.view", "{}");
    for (name, words) in [("cut", "damaged"), ("newer", "newer"), ("other", "Save the view"), ("no", "cannot be read")]
    {
        sandbox.run(&format!("profile run --view {name}.view")).says(1, &[name, words]);
    }
}

#[test]
fn a_figure_of_few_calls_is_all_shapes_and_never_says_to_zoom() {
    let sandbox = Sandbox::with_example();
    synthetic::tangle(1, 60_000).write(&sandbox.path("dense")).unwrap();
    for arguments in ["run -o few.svg --to 20ms", "run -o few.pdf --to 20ms", "dense -o many.svg"] {
        sandbox.run(&format!("render {arguments} --size 700x400")).says(0, &[]);
    }
    let text = |name| String::from_utf8_lossy(&sandbox.read(name)).into_owned();
    assert!(text("few.pdf").starts_with("%PDF-") && !text("few.pdf").contains("/Subtype /Image"));
    assert!(!text("few.svg").contains("<image"));
    assert!(text("many.svg").contains("messages") && !text("many.svg").contains("zoom"));
}
