use std::sync::Arc;

use synthetic::Record::*;
use synthetic::{Archive, Envelope, WORLD, example};

use super::arrows::ArrowStyle;
use super::file::PictureFormat;
use super::heat::{Heat, Measure};
use super::page::Page;
use super::ruler::Ruler;
use super::scene::{Image, Scene, Shape, point};
use super::timeline::{Picture, Request};
use super::*;
use crate::query::Item;
use crate::testing::*;
use crate::trace::{Clock, LaneId};
use crate::view::{Arrangement, Command, Layout, View};

fn view_of(archive: &Archive) -> View {
    let scope = scope_of(archive);
    View::new(scope.clone(), scope.trace.clock.run)
}

/// 1000 points wide, with lanes of 20.
fn picture(view: &View) -> Picture {
    let layout = Arc::new(Layout::new(view.rows(), view.trace().lanes.len(), 400.0, Some(20.0)));
    let geometry = Geometry { span: view.span(), width: 1000.0, layout, scroll: 0.0 };
    Picture::new(Request {
        is_for_screen: false,
        scope: view.scope().clone(),
        paint: view.paint().clone(),
        geometry,
        theme: Theme::LIGHT,
        scale: 1.0,
    })
}

fn texts(scene: &Scene) -> Vec<String> {
    let of_shape = |shape: &Shape| match shape {
        Shape::Text { text, .. } => vec![text.clone()],
        Shape::Inset(_, inset) => texts(inset),
        _ => Vec::new(),
    };
    scene.0.iter().flat_map(of_shape).collect()
}

fn image(picture: &Picture) -> &Image {
    let Shape::Image(_, image) = &picture.lanes.0[0] else { panic!("the lanes come first") };
    image
}

/// Over 1000 ticks, rank 0 computes and then sends to rank 1, which waits.
fn one_message() -> Archive {
    let (mut archive, to) = (Archive::mpi(2, 2), |peer| Envelope { peer, comm: WORLD, tag: 3, bytes: 64 });
    archive.enter(0, 0, "compute");
    archive.call(0, "MPI_Send", (400, 410), &[(405, Send(to(1)))]);
    archive.leave(0, 500, "compute");
    archive.call(1, "MPI_Recv", (0, 1000), &[(905, Recv(to(0)))]);
    archive
}

#[test]
fn calls_and_arrows_are_where_their_times_say_and_can_be_hit_there() {
    let view = view_of(&one_message());
    let (picture, colour) = (picture(&view), |name| view.paint().colour_of[function(view.trace(), name)]);
    let pixel = |x: usize, y: usize| image(&picture).pixels[y * 1000 + x];
    assert_eq!(
        [pixel(399, 5), pixel(405, 5), pixel(500, 5), pixel(500, 25)],
        [colour("compute"), colour("MPI_Send"), Theme::LIGHT.idle, colour("MPI_Recv")]
    );
    assert_eq!(texts(&picture.lanes), ["compute", "compute", "MPI_Recv"]);
    let (id, arrow) = picture.arrows[0];
    assert_eq!((arrow.from, arrow.to, arrow.style), (point(405.0, 10.0), point(905.0, 30.0), ArrowStyle::Blocking));
    assert_eq!([picture.item_at(point(655.0, 21.0)), picture.item_at(point(800.0, 5.0))], [Some(id), None]);
    assert_eq!(picture.item_at(point(100.0, 25.0)).unwrap().span(view.trace()), span(0, 1000));
}

#[test]
fn arrows_follow_an_expanded_lane_and_cross_a_window_that_holds_neither_end() {
    let mut view = view_of(&one_message());
    view.apply(Command::Arrange(Arrangement { expanded: [LaneId(0)].into(), ..Arrangement::default() }));
    let arrow = picture(&view).arrows[0].1;
    assert_eq!((arrow.from.y, arrow.to.y), (30.0, 50.0));
    view.apply(Command::Show(span(655, 656)));
    let arrow = picture(&view).arrows[0].1;
    assert!(arrow.from.x < 0.0 && arrow.to.x > 1000.0 && (arrow.from.y - 40.0).abs() < 0.1);
}

#[test]
fn a_send_whose_receive_was_not_recorded_points_at_its_receiver() {
    let mut archive = one_message();
    archive.locations[1].records[1].1 = IrecvRequest(1);
    let arrow = picture(&view_of(&archive)).arrows[0].1;
    assert_eq!((arrow.style, arrow.to), (ArrowStyle::Presumed, point(405.0, 30.0)));
    archive.locations[1].records.remove(1);
    assert_eq!(picture(&view_of(&archive)).arrows[0].1.style, ArrowStyle::Unmatched);
}

#[test]
fn a_collective_is_one_band_and_a_crowd_is_folded_with_a_note() {
    let few = picture(&view_of(&example()));
    assert_eq!((few.arrows.len(), few.bands.len(), few.bands[0].1.pieces.len(), few.folding_note()), (98, 14, 8, None));
    let edge = few.bands[0].1.pieces[3];
    assert_eq!(few.item_at(point(edge.left + 1.0, edge.top + 1.0)), Some(Item::Collective(few.bands[0].0)));
    let many = picture(&view_of(&synthetic::tangle(1, 20_000)));
    assert!(
        many.arrows.is_empty()
            && many.folding_note().unwrap().starts_with(&crate::text::counted(many.folded[0].0, "message"))
    );
}

#[test]
fn a_flush_and_the_end_of_a_damaged_file_are_marked() {
    let mut archive = one_message();
    archive.locations[1].records.insert(1, (100, BufferFlush { until: 200 }));
    let folder = tempfile::tempdir().unwrap();
    let (anchor, events) = (archive.write(folder.path()).unwrap(), folder.path().join("traces/0.evt"));
    std::fs::write(&events, &std::fs::read(&events).unwrap()[..50]).unwrap();
    let trace = Arc::new(crate::load::load(&anchor, &Default::default()).unwrap());
    let picture = picture(&View::new(filtered(&trace, Default::default()), trace.clock.run));
    assert!(texts(&picture.lanes).contains(&"Data ends here: its event file is damaged".into()));
    let hatched: Vec<_> = (0..1000).filter(|x| image(&picture).pixels[25 * 1000 + x] == Theme::LIGHT.ink).collect();
    assert!(hatched.len() > 40 && hatched.iter().all(|x| (100..=200).contains(x)));
}

#[test]
fn the_ruler_has_round_times_at_any_depth() {
    let clock = Clock { ticks_per_second: 1_000_000_000, run: span(1 << 62, (1 << 62) + 100_000_000_000) };
    let labels = |from: u64, length: u64| {
        let ruler = Ruler::new(&clock, span((1 << 62) + from, (1 << 62) + from + length), 400.0);
        (
            ruler.base,
            ruler
                .marks
                .into_iter()
                .filter_map(|(x, label)| Some(format!("{} at {}", label?, x.round().abs())))
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(
        labels(500_000, 2_000_000),
        (
            None,
            ["0.5 ms at 0", "1.0 ms at 100", "1.5 ms at 200", "2.0 ms at 300", "2.5 ms at 400"]
                .map(String::from)
                .into()
        )
    );
    assert_eq!(
        labels(12_000_000_123, 2),
        (Some("12.0000001 s".into()), ["+23 ns at 0", "+24 ns at 200", "+25 ns at 400"].map(String::from).into())
    );
}

#[test]
fn a_page_has_its_title_ruler_names_and_legend_and_keeps_names_as_text() {
    let mut archive = one_message();
    archive.regions[0].name = "<script>&\x1b\u{ffff}".into();
    let page = Page::of(&view_of(&archive), Theme::DARK);
    let all = texts(&page.scene(1200.0, 400.0, 1.0));
    for wanted in ["run", "0.5 µs", "node01", "MPI Rank 1", "MPI_Recv 66.7%", "Blocking message"] {
        assert!(all.contains(&wanted.into()), "{wanted} is not in {all:?}");
    }
    let svg = String::from_utf8(PictureFormat::Svg.encode(&page, [1200.0, 400.0], 1.0).unwrap()).unwrap();
    let document = resvg::usvg::roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some("<script>&\\u{1b}\\u{ffff}")));
}

#[test]
fn a_label_never_outgrows_its_room() {
    let name = "std::vector<Größe, std::allocator<Größe>>::emplace_back";
    assert_eq!([20.0, 60.0].map(|room| font::fitted(name, 12.0, room)), [None, Some("std::vect…".into())]);
    assert!((45..400).all(|room| font::width(&font::fitted(name, 12.0, room as f32).unwrap(), 12.0) <= room as f32));
}

#[test]
fn the_heat_map_bins_ranks_and_loses_no_traffic() {
    let scope = scope_of(&example());
    let heat = Heat::new(&scope, scope.trace.clock.run, Measure::Count, 2, &Theme::LIGHT);
    let mut cells: Vec<_> = heat.cells.iter().map(|(&bins, flow)| (bins, flow.messages)).collect();
    cells.sort_unstable();
    assert_eq!((cells, heat.most, heat.bin(1)), (vec![((0, 0), 48), ((1, 0), 2), ((1, 1), 48)], 48, 4..8));
}
