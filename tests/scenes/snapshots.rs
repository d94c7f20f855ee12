//! Whole scenes, against their transcripts in `snapshots/`. Set `INSTA_UPDATE=always` to accept a change.

use insta::assert_snapshot;
use model::query::Target;
use model::{Filter, LaneId, NodeId, NumberList, Span};
use scene::{
    Arrangement, ColourBy, Colouring, Command, Expanders, LaneNames, Medium, OverviewRequest, Page, ShadedTrack, Size,
    StepsPicture, StepsRequest, Theme, highlight, point,
};
use synthetic::{example, medley};

use crate::fixture::{Fixture, WIDTH, span};
use crate::transcript;

fn page(run: &Fixture, theme: Theme) -> String {
    let scene = Page::of(&run.view, theme).scene(&run.asker, Size { width: 800.0, height: 300.0 }, 1.0, Medium::File);
    transcript::of_scene(&scene.unwrap())
}

fn lanes(run: &Fixture) -> String {
    transcript::of_scene(&run.picture().lanes)
}

fn highlighted(run: &Fixture, target: Target) -> String {
    transcript::of_scene(&highlight(&run.geometry(), &run.find(target).selection, &Theme::LIGHT))
}

/// The example's first four ranks, for about one iteration.
fn one_iteration() -> Fixture {
    let mut run = Fixture::of(&example());
    let whole = run.view.span();
    run.view.apply(Command::Show(Span::between(whole.tick_at(0.36), whole.tick_at(0.47))));
    run.view.apply(Command::Filter(Filter { ranks: Some(NumberList::parse("0-3").unwrap()), ..Filter::default() }));
    run
}

fn shaded(mut run: Fixture, shading: ShadedTrack) -> String {
    run.colour(Colouring { shading: Some(shading), ..Colouring::default() });
    let picture = run.picture();
    format!("{}\n{}", picture.shading_note.unwrap(), transcript::of_scene(&picture.lanes))
}

#[test]
fn example_page() {
    assert_snapshot!(page(&Fixture::of(&example()), Theme::LIGHT));
}

#[test]
fn medley_page_zoomed_measured_and_by_group() {
    let mut run = Fixture::of(&medley());
    run.view.apply(Command::Show(span(300, 800)));
    run.view.apply(Command::Measure(Some(span(600, 700))));
    run.colour(Colouring { by: ColourBy::Group, ..Colouring::default() });
    assert_snapshot!(page(&run, Theme::DARK));
}

#[test]
fn medley_lanes() {
    assert_snapshot!(lanes(&Fixture::of(&medley())));
}

#[test]
fn medley_lanes_at_single_ticks() {
    let mut run = Fixture::of(&medley());
    run.view.apply(Command::Show(span(305, 345)));
    assert_snapshot!(lanes(&run));
}

#[test]
fn example_expanded_stack() {
    let mut run = one_iteration();
    run.expand(LaneId(0));
    assert_snapshot!(lanes(&run));
}

#[test]
fn example_lane_tree() {
    let mut run = Fixture::of(&example());
    run.view.apply(Command::Filter(Filter { ranks: Some(NumberList::parse("2-7").unwrap()), ..Filter::default() }));
    run.arrange(Arrangement {
        collapsed_nodes: [NodeId(2)].into(),
        pinned: [LaneId(6)].into(),
        ..Arrangement::default()
    });
    let catalogue = run.view.catalogue();
    let tree = LaneNames::new(catalogue).scene(catalogue, &run.geometry(), &Theme::LIGHT, Expanders::Shown);
    assert_snapshot!(transcript::of_scene(&tree));
}

#[test]
fn example_by_waiting() {
    let mut run = one_iteration();
    run.analyse();
    run.colour(Colouring { by: ColourBy::Waiting, ..Colouring::default() });
    assert_snapshot!(lanes(&run));
}

#[test]
fn example_critical_path_over_hatched_waits() {
    let mut run = one_iteration();
    run.analyse();
    let without_path = run.picture().lanes.shapes.len();
    let hatched = lanes(&run);
    run.colour(Colouring { shows_critical_path: true, ..Colouring::default() });
    let mut path = run.picture().lanes;
    path.shapes.drain(..without_path);
    assert_snapshot!(format!("{hatched}\n\nThe path:\n{}", transcript::of_scene(&path)));
}

#[test]
fn medley_counter_plots() {
    let mut run = Fixture::of(&medley());
    let plotted = run.view.catalogue().tracks.iter().cloned().collect();
    run.arrange(Arrangement { plotted, ..Arrangement::default() });
    assert_snapshot!(lanes(&run));
}

#[test]
fn medley_counter_over_the_calls() {
    let run = Fixture::of(&medley());
    let track = run.track("node/power");
    assert_snapshot!(shaded(run, ShadedTrack { track, is_heat: false }));
}

#[test]
fn medley_counter_as_heat() {
    let run = Fixture::of(&medley());
    let track = run.track("node/power");
    assert_snapshot!(shaded(run, ShadedTrack { track, is_heat: true }));
}

#[test]
fn example_overview() {
    let run = Fixture::of(&example());
    let request = OverviewRequest::new(&run.view, 400, 40, Theme::LIGHT);
    assert_snapshot!(transcript::of_image(&request.image(&run.ask(request.question()))));
}

#[test]
fn example_logical_steps() {
    let run = one_iteration();
    let request = StepsRequest::new(&run.view, Size { width: WIDTH, height: 80.0 }, Theme::LIGHT, 1.0);
    let data = run.ask(request.question());
    let picture = StepsPicture::new(request, data);
    let lines = [
        format!("steps {:?}, up to {} ticks late", picture.range, picture.latest),
        format!("{:?}", run.ask(picture.step_question(point(1.0, 10.0)).unwrap()).map(|event| event.title)),
        format!("{:?}", run.ask(picture.span_question(0.0..WIDTH / 2.0))),
        transcript::of_scene(&picture.scene),
    ];
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn example_highlights() {
    let mut run = one_iteration();
    run.analyse();
    let picture = run.picture();
    let waiting_call = highlighted(&run, Target::Function(run.function("MPI_Waitall")));
    let message = highlighted(&run, Target::Item(picture.arrows[0].item));
    let collective = highlighted(&run, Target::Item(picture.bands[0].item));
    assert_snapshot!(format!(
        "A waiting call:\n{waiting_call}\n\nA message:\n{message}\n\nA collective:\n{collective}"
    ));
}

#[test]
fn medley_highlights() {
    let run = Fixture::of(&medley());
    let picture = run.picture();
    let transfer = highlighted(&run, Target::Item(picture.arrows[0].item));
    let write = run.found_at(&picture, point(700.0, 97.0)).unwrap().selection.item;
    let write = highlighted(&run, Target::Item(write));
    assert_snapshot!(format!("A transfer:\n{transfer}\n\nAn I/O operation:\n{write}"));
}
