//! Puts the answers together.

use std::sync::Arc;

use model::query::{Buckets, Cell, Folded, Overview, RowData, StackDepths, Timeline, TimelineData};
use model::{Cancelled, Diagnostic, IndexVec, Item, LaneId, LinkKind, MapItems, MessageId};
use store::Record;

use super::collective_rows::RowFinder;
use super::communication::Viewport;
use super::critical_path::critical_path;
use super::folding::Foldable;
use super::levels::ShadedLanes;
use super::rows::RowMaker;
use super::sampling::MpiTimes;
use super::strips::{KeptStrips, Strips, WeightedLane, classes, strip};
use crate::links::link_of;
use crate::scope::Scope;
use crate::tracks::Tracks;

/// What a run keeps for its pictures.
#[derive(Clone, Copy)]
pub struct PictureInputs<'a> {
    pub tracks: &'a Tracks,
    pub strips: &'a KeptStrips,
    /// If the picture is to be sampled.
    pub mpi_times: Option<&'a MpiTimes>,
}

fn rows(
    scope: &Scope,
    PictureInputs { tracks, strips, mpi_times }: PictureInputs,
    question: &Timeline,
    buckets: &Arc<Buckets>,
    shaded: Option<&ShadedLanes>,
) -> Result<Vec<RowData>, Cancelled> {
    use Diagnostic::{BufferFlush, IncompleteLocation, MeasurementOff};
    let has_gaps =
        [BufferFlush, MeasurementOff, IncompleteLocation].iter().any(|&kind| scope.trace.diagnostics.count(kind) > 0);
    let class_of = &classes(scope, &question.emphasised);
    let paired_buckets = &Arc::new(buckets.paired());
    let kept = &strips.get(&scope.filter, &question.emphasised);
    let maker =
        RowMaker { scope, tracks, question, buckets, paired_buckets, kept, mpi_times, has_gaps, class_of, shaded };
    let mut made = maker.rows()?;
    let by_row = made.iter_mut().filter_map(|row| row.strip.take()).collect();
    strips.set(Strips { filter: scope.filter.clone(), emphasised: question.emphasised.clone(), by_row });
    Ok(made.into_iter().map(|row| row.data).collect())
}

pub fn timeline(scope: &Scope, inputs: PictureInputs, question: &Timeline) -> Result<TimelineData, Cancelled> {
    let buckets = &Arc::new(question.cut_buckets(&scope.trace.clock));
    let span = question.subject.span;
    let shading_track = question.shading.map(|shading| inputs.tracks.get(shading.track));
    let shaded = shading_track.as_ref().and_then(|track| ShadedLanes::new(scope, track, span));
    let rows = rows(scope, inputs, question, buckets, shaded.as_ref())?;

    let budget = question.budget;
    let is_sampled = inputs.mpi_times.is_some();
    let viewport = Viewport { scope, buckets, has_lane: &lanes_on_rows(scope, question) };
    let weight = |members| budget.collective_weight(members, question.rows.len());
    let find_messages = || {
        let estimated = if is_sampled { viewport.estimated_messages(budget.messages) } else { None };
        let start_of = |&id: &MessageId| scope.trace.message(id).first.time;
        estimated.unwrap_or_else(|| viewport.with_sparse_stretches(|part| part.messages(budget.messages), start_of))
    };
    let (messages, collectives) = rayon::join(find_messages, || viewport.collectives(budget.collectives, weight));
    let records =
        |kind, most, wanted: fn(LaneId, &Record) -> bool| match scope.catalogue.contents.links.contains(&kind) {
            true => viewport
                .with_sparse_stretches(|part| part.records(most, wanted), |&id| scope.trace.record(id).span.start),
            false => Foldable::new(buckets, most),
        };
    let transfers = records(LinkKind::Transfer, budget.transfers, |_, record| record.is_transfer());
    let thread_links = records(LinkKind::Thread, budget.thread_links, |lane, record| record.links_threads(lane));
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
        is_sampled,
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
    strip(scope, &WeightedLane::each(&scope.shown.lanes), None, &buckets, &classes(scope, &Default::default()))
}

pub fn stack_depths(scope: &Scope, question: &StackDepths) -> Result<Vec<u32>, Cancelled> {
    let depth_of = |&lane: &LaneId| {
        scope.cancel.check()?;
        Ok(scope.levels(&scope.trace.lanes[lane].calls).into_iter().max().unwrap_or(0))
    };
    question.lanes.iter().map(depth_of).collect()
}
