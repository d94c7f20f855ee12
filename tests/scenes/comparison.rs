//! One run in the terms of another.

use model::{CommId, Filter};
use scene::{Alignment, ClockMapping, Run, carried_filter};
use synthetic::Archive;

use crate::fixture::{Fixture, span};

#[test]
fn communicators_are_matched_by_name_whatever_their_ids() {
    let mut first = Archive::mpi(2, 2);
    let row_in_first = CommId(first.add_comm("row", &[0]));
    let only_in_first = CommId(first.add_comm("only in the first", &[0]));
    let mut second = Archive::mpi(2, 2);
    second.add_comm("column", &[0]);
    let row_in_second = CommId(second.add_comm("row", &[0]));

    let filter = Filter { comms: [row_in_first, only_in_first].into(), ..Filter::default() };
    let carried = carried_filter(&filter, Fixture::of(&first).view.catalogue(), Fixture::of(&second).view.catalogue());
    assert_eq!(carried.comms, [row_in_second].into());
}

fn one_call(start: u64, end: u64) -> Fixture {
    let mut archive = Archive::mpi(1, 1);
    archive.enter(0, start, "main");
    archive.leave(0, end, "main");
    Fixture::of(&archive)
}

#[test]
fn a_range_is_carried_to_the_other_run_and_back() {
    let first = one_call(100, 200);
    let second = one_call(1000, 1400);
    let mapping = |alignment| ClockMapping::new(first.view.catalogue(), second.view.catalogue(), alignment);
    let expected = [
        (Alignment::Start, span(1010, 1050)),
        (Alignment::End, span(1310, 1350)),
        (Alignment::Stretched, span(1040, 1200)),
    ];
    for (alignment, carried) in expected {
        assert_eq!(mapping(alignment).carried(span(110, 150), Run::Second), carried);
        assert_eq!(mapping(alignment).carried(carried, Run::First), span(110, 150));
    }
    assert_eq!(mapping(Alignment::Start).bounds(Run::First), span(100, 500));
}
