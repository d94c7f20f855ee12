//! Puts the answers together.

use model::query::{Buckets, Cell, Folded, Overview, StackDepths, Timeline, TimelineData};
use model::{Cancelled, IndexVec, Item, LaneId, MapItems};
use store::Record;

use super::collective_rows::RowFinder;
use super::communication::Viewport;
use super::critical_path::critical_path;
use super::levels::ShadedLanes;
use super::rows::RowMaker;
use super::strips::{classes, strip};
use crate::links::link_of;
use crate::scope::Scope;
use crate::tracks::Tracks;

pub fn timeline(scope: &Scope, tracks: &Tracks, question: &Timeline) -> Result<TimelineData, Cancelled> {
    let buckets = &question.cut_buckets(&scope.trace.clock);
    let span = question.subject.span;
    let shading_track = question.shading.map(|shading| tracks.get(shading.track));
    let shaded = shading_track.as_ref().and_then(|track| ShadedLanes::new(scope, track, span));
    let class_of = &classes(scope, &question.emphasised);
    let rows = RowMaker { scope, tracks, question, buckets, class_of, shaded: shaded.as_ref() }.rows()?;

    let budget = question.budget;
    let viewport = Viewport { scope, buckets, has_lane: &lanes_on_rows(scope, question) };
    let weight = |members| budget.collective_weight(members, question.rows.len());
    let (messages, collectives) =
        rayon::join(|| viewport.messages(budget.messages), || viewport.collectives(budget.collectives, weight));
    let transfers = viewport.records(budget.transfers, |_, record| record.is_transfer());
    let thread_links = viewport.records(budget.thread_links, |lane, record: &Record| record.links_threads(lane));
    scope.cancel.check()?;

    let linking_records = transfers.each.iter().chain(&thread_links.each).copied().map(Item::Record);
    let linking_items = messages.each.iter().copied().map(Item::Message).chain(linking_records);
    let row_finder = RowFinder::new(scope, &question.rows);
    let starts_in = |bucket: usize| messages.density[bucket] + collectives.density[bucket] + transfers.density[bucket];
    Ok(TimelineData {
        rows,
        shading_range: shaded.map(|shaded| shaded.range),
        links: linking_items.filter_map(|item| link_of(scope, item)).collect(),
        collectives: collectives.each.iter().map(|&id| row_finder.collective_rows(id)).collect::<Result<_, _>>()?,
        folded: Folded {
            messages: messages.folded(),
            collectives: collectives.folded(),
            transfers: transfers.folded(),
            thread_links: thread_links.folded(),
        },
        density: (0..buckets.count()).map(starts_in).collect(),
        critical_path: match &question.critical_path {
            Some(request) => critical_path(scope, span, request)?,
            None => Vec::new(),
        },
    })
}

fn lanes_on_rows(scope: &Scope, question: &Timeline) -> IndexVec<LaneId, bool> {
    let mut is_on_row = scope.trace.lanes.map(|_| false);
    for &lane in question.rows.iter().flat_map(|row| &row.lanes) {
        is_on_row[lane] = true;
    }
    is_on_row
}

pub fn overview(scope: &Scope, question: &Overview) -> Result<Vec<Cell>, Cancelled> {
    let span = question.subject.span;
    let buckets = Buckets::new(span.start, span, question.buckets);
    strip(scope, &scope.shown.lanes, None, &buckets, &classes(scope, &Default::default()))
}

pub fn stack_depths(scope: &Scope, question: &StackDepths) -> Result<Vec<u32>, Cancelled> {
    let depth_of = |&lane: &LaneId| {
        scope.cancel.check()?;
        Ok(scope.levels(&scope.trace.lanes[lane].calls).into_iter().max().unwrap_or(0))
    };
    question.lanes.iter().map(depth_of).collect()
}
