//! The rows that a collective's members are on.

use model::query::{CollectiveRows, RowKind, RowRequest, RowSpan};
use model::{Cancelled, CollectiveId, IndexVec, LaneId, MapItems};
use store::LaneMember;

use crate::links::level_at;
use crate::scope::Scope;

pub struct RowFinder<'a> {
    scope: &'a Scope,
    rows: &'a [RowRequest],
    /// The first of `rows` that has the lane's calls.
    first_row: IndexVec<LaneId, Option<u32>>,
}

impl<'a> RowFinder<'a> {
    pub fn new(scope: &'a Scope, rows: &'a [RowRequest]) -> Self {
        let mut first_row = scope.trace.lanes.map(|_| None);
        for (index, row) in (0..).zip(rows).filter(|(_, row)| row.kind != RowKind::Counter) {
            for &lane in &row.lanes {
                first_row[lane].get_or_insert(index);
            }
        }
        RowFinder { scope, rows, first_row }
    }

    /// The row in which a record shows, given how many of its lane's entries precede it.
    fn row_of(&self, lane: LaneId, entries: u32) -> Option<u32> {
        let first = self.first_row[lane]?;
        let from_first = &self.rows[first as usize..];
        if from_first[0].kind.level().is_none() {
            return Some(first);
        }
        let wanted = RowKind::Level(level_at(self.scope, lane, entries).max(1));
        let mut call_stack = from_first.iter().take_while(|row| row.lanes == [lane]);
        Some(first + call_stack.position(|row| row.kind == wanted)? as u32)
    }

    pub fn collective_rows(&self, id: CollectiveId) -> Result<CollectiveRows, Cancelled> {
        self.scope.cancel.check()?;
        let collective = &self.scope.trace.collectives.operations[id];
        let on_row = |LaneMember { lane, member }| {
            Some(RowSpan { row: self.row_of(lane, member.end_entries)?, span: member.span() })
        };
        let mut members: Vec<_> = self.scope.trace.members(collective).filter_map(on_row).collect();
        members.sort_unstable_by_key(|member| member.row);
        let joined = |same_row: &[RowSpan]| {
            same_row.iter().copied().reduce(|a, b| RowSpan { row: a.row, span: a.span.union(b.span) })
        };
        let rows = members.chunk_by(|a, b| a.row == b.row).filter_map(joined).collect();
        Ok(CollectiveRows { id, is_blocking: collective.is_blocking(), rows })
    }
}
