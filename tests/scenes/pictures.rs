//! What is drawn where, and what can be hit there.

use std::sync::Arc;

use model::query::{Matrix, Target};
use model::{Colour, Item, LaneId, LinkKind, text};
use scene::{
    Arrow, Blend, Colouring, Command, Geometry, HeatMap, Hit, Layout, Measure, Medium, Page, Picture, PictureFormat,
    Scene, ShadedTrack, Shape, Size, Theme, highlight, point,
};
use synthetic::Record::{BufferFlush, IrecvRequest, Recv, Send};
use synthetic::{Archive, Envelope, WORLD, example, medley, tangle};

use crate::fixture::{Fixture, WIDTH, span};

fn texts(scene: &Scene) -> Vec<&str> {
    let mut found = Vec::new();
    for shape in &scene.shapes {
        match shape {
            Shape::Text { text, .. } => found.push(text.as_str()),
            Shape::Inset(_, inset) => found.extend(texts(inset)),
            _ => {}
        }
    }
    found
}

fn pixel(picture: &Picture, x: usize, y: usize) -> Colour {
    let Shape::Image(_, image) = &picture.lanes.shapes[0] else { panic!("the lanes come first") };
    image.pixels[y * image.width + x]
}

fn first_arrow(run: &Fixture) -> Arrow {
    run.picture().arrows[0].shape
}

/// Over 1000 ticks, rank 0 computes and then sends to rank 1, which waits.
fn one_message() -> Archive {
    let mut archive = Archive::mpi(2, 2);
    let envelope = |peer| Envelope { peer, comm: WORLD, tag: 3, bytes: 64 };
    archive.enter(0, 0, "compute");
    archive.call(0, "MPI_Send", 400..410, &[(405, Send(envelope(1)))]);
    archive.leave(0, 500, "compute");
    archive.call(1, "MPI_Recv", 0..1000, &[(905, Recv(envelope(0)))]);
    archive
}

#[test]
fn calls_and_arrows_are_where_their_times_say_and_can_be_hit_there() {
    let run = Fixture::of(&one_message());
    let picture = run.picture();
    let colour = |name| run.view.paint().colour_of[run.function(name)];
    assert_eq!(pixel(&picture, 399, 5), colour("compute"));
    assert_eq!(pixel(&picture, 405, 5), colour("MPI_Send"));
    assert_eq!(pixel(&picture, 500, 5), Theme::LIGHT.idle);
    assert_eq!(pixel(&picture, 500, 25), colour("MPI_Recv"));
    assert_eq!(texts(&picture.lanes), ["compute", "compute", "MPI_Recv"]);

    let arrow = picture.arrows[0];
    assert_eq!(arrow.shape.from, point(405.0, 10.0));
    assert_eq!(arrow.shape.to, point(905.0, 30.0));
    assert_eq!(arrow.shape.kind, LinkKind::Blocking);
    assert_eq!(picture.hit(point(655.0, 21.0)), Some(Hit::Item(arrow.item)));
    assert_eq!(run.found_at(&picture, point(800.0, 5.0)), None);
    assert_eq!(run.found_at(&picture, point(100.0, 25.0)).unwrap().selection.span, span(0, 1000));
}

#[test]
fn arrows_follow_an_expanded_lane_and_cross_a_window_that_holds_neither_end() {
    let mut run = Fixture::of(&one_message());
    run.expand(LaneId(0));
    let whole = first_arrow(&run);
    assert_eq!(whole.from.y, 30.0);
    assert_eq!(whole.to.y, 50.0);

    run.view.apply(Command::Show(span(655, 656)));
    let cut = first_arrow(&run);
    assert!(cut.from.x < 0.0 && cut.to.x > WIDTH);
    assert!((cut.from.y - 40.0).abs() < 0.1);
}

#[test]
fn a_send_whose_receive_was_not_recorded_points_at_its_receiver() {
    let mut archive = one_message();
    let (_, receive) = &mut archive.locations[1].records[1];
    *receive = IrecvRequest(1);
    let arrow = first_arrow(&Fixture::of(&archive));
    assert_eq!(arrow.kind, LinkKind::Presumed);
    assert_eq!(arrow.to, point(405.0, 30.0));

    archive.locations[1].records.remove(1);
    assert_eq!(first_arrow(&Fixture::of(&archive)).kind, LinkKind::Unmatched);
}

#[test]
fn a_collective_is_one_band_and_too_many_arrows_are_folded_with_a_note() {
    let few = Fixture::of(&example()).picture();
    assert_eq!(few.arrows.len(), 98);
    assert_eq!(few.bands.len(), 14);
    assert_eq!(few.folding_note(), None);
    let band = &few.bands[0];
    assert_eq!(band.shape.pieces.len(), 8);
    assert!(matches!(band.item, Item::Collective(_)));
    let piece = band.shape.pieces[3];
    assert_eq!(few.hit(point(piece.left + 1.0, piece.top + 1.0)), Some(Hit::Item(band.item)));

    let many = Fixture::of(&tangle(1, 20_000)).picture();
    assert!(many.arrows.is_empty());
    assert!(many.folding_note().unwrap().starts_with(&text::counted(many.folded.messages, "message")));
}

#[test]
fn the_inside_of_a_band_is_its_call_or_else_the_collective() {
    let mut run = Fixture::of(&medley());
    let in_the_fence = point(260.0, 90.0);
    let found = run.found_at(&run.picture(), in_the_fence).unwrap();
    assert_eq!(found.selection.function, Some(run.function("MPI_Win_fence")));

    run.hide_function("MPI_Win_fence");
    let picture = run.picture();
    assert_eq!(run.found_at(&picture, in_the_fence).unwrap().selection.item, picture.bands[0].item);
}

#[test]
fn a_mark_comes_before_the_call_only_in_its_strip() {
    let run = Fixture::of(&medley());
    let picture = run.picture();
    let item_at = |y| run.found_at(&picture, point(700.0, y)).unwrap().selection.item;
    assert!(matches!(item_at(85.0), Item::Call(_)));
    assert!(matches!(item_at(97.0), Item::Record(_)));
}

#[test]
fn a_counter_is_read_in_its_plot_and_on_the_lanes_that_it_shades() {
    let mut run = Fixture::of(&medley());
    let words_at = |run: &Fixture, y| {
        let probe = run.picture().counter_at(point(200.0, y))?;
        Some(probe.describe(&run.ask(probe.question.clone())?))
    };
    assert_eq!(words_at(&run, 50.0).as_deref(), Some("node/power of node01: 100 W"));
    assert_eq!(words_at(&run, 10.0), None);

    let power = run.track("node/power");
    run.colour(Colouring { shading: Some(ShadedTrack { track: power, is_heat: true }), ..Colouring::default() });
    assert_eq!(words_at(&run, 10.0).as_deref(), Some("node/power of node01: 100 W"));
}

#[test]
fn a_merged_row_names_the_lane_that_stands_for_it() {
    let mut run = Fixture::of(&one_message());
    let layout = Arc::new(Layout::new(run.view.rows(), 2, 400.0, Some(1.0)));
    let merged = Geometry { layout, ..run.geometry() };
    for (blend, lane) in [(Blend::Sum, None), (Blend::LeastMpi, Some(LaneId(0))), (Blend::MostMpi, Some(LaneId(1)))] {
        run.colour(Colouring { blend, ..Colouring::default() });
        assert_eq!(run.picture_in(merged.clone()).representative(0), lane);
    }
}

#[test]
fn rows_and_selections_that_are_out_of_date_are_still_drawn() {
    let mut run = Fixture::of(&one_message());
    run.expand(LaneId(0));
    let send = run.find(Target::Function(run.function("MPI_Send"))).selection;
    run.hide_function("compute");
    let too_deep = run.geometry();
    assert_eq!(first_arrow(&run).from.y, 10.0);
    assert_eq!(run.found_at(&run.picture(), point(100.0, 30.0)), None);

    let question = run.view.depths_question().unwrap();
    run.view.apply(Command::StackDepths { depths: run.ask(question.clone()), question });
    let too_shallow = run.geometry();
    assert_eq!(too_shallow.layout.rows.len(), too_deep.layout.rows.len() - 1);
    assert!(!highlight(&too_shallow, &send, &Theme::LIGHT).shapes.is_empty());

    run.view.apply(Command::Filter(Default::default()));
    assert_eq!(run.picture_in(too_shallow).arrows[0].shape.from.y, 10.0);
}

#[test]
fn a_flush_and_the_end_of_a_damaged_file_are_marked() {
    let mut archive = one_message();
    archive.locations[1].records.insert(1, (100, BufferFlush { until: 200 }));
    let folder = tempfile::tempdir().unwrap();
    let anchor = archive.write(folder.path()).unwrap();
    let events = folder.path().join("traces/0.evt");
    std::fs::write(&events, &std::fs::read(&events).unwrap()[..50]).unwrap();

    let picture = Fixture::open(&anchor).picture();
    assert!(texts(&picture.lanes).contains(&"Data ends here: its event file is damaged"));
    let hatched: Vec<_> = (0..1000).filter(|&x| pixel(&picture, x, 25) == Theme::LIGHT.ink).collect();
    assert!(hatched.len() > 40);
    assert!(hatched.iter().all(|x| (100..=200).contains(x)));
}

#[test]
fn a_page_has_its_title_ruler_names_and_legend_and_keeps_names_as_text() {
    let mut archive = one_message();
    archive.regions[0].name = "<script>&\x1b\u{ffff}".into();
    let run = Fixture::of(&archive);
    let page = Page::of(&run.view, Theme::DARK);
    let size = Size { width: 1200.0, height: 400.0 };
    let scene = page.scene(&run.asker, size, 1.0, Medium::File).unwrap();
    let all = texts(&scene);
    for wanted in ["run", "0.5 µs", "MPI Rank 1", "MPI_Recv 66.7%", "Blocking message"] {
        assert!(all.contains(&wanted), "{wanted} is not in {all:?}");
    }

    let svg = String::from_utf8(PictureFormat::Svg.encode(&page, &run.asker, size, 1.0).unwrap()).unwrap();
    let document = resvg::usvg::roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some("<script>&\\u{1b}\\u{ffff}")));
}

#[test]
fn the_heat_map_bins_ranks_and_loses_no_traffic() {
    let run = Fixture::of(&example());
    let matrix = run.ask(Matrix { subject: run.view.subject(run.view.span()), most_bins: 2 });
    let heat_map = HeatMap::new(matrix, Measure::Count, &Theme::LIGHT);
    let messages = |sender_bin, receiver_bin| heat_map.flow(sender_bin, receiver_bin).map(|flow| flow.messages);
    assert_eq!(heat_map.bins(), 2);
    assert_eq!([messages(0, 0), messages(0, 1)], [Some(48), None]);
    assert_eq!([messages(1, 0), messages(1, 1)], [Some(2), Some(48)]);
    assert_eq!(heat_map.most, 48);
    assert_eq!(heat_map.bin(1), 4..8);
}
