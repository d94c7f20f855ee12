//! Visits the items of all lanes so that causes come before their effects. It ends on cyclic data too.

use model::{IndexVec, LaneId, MapItems};

/// A lane that must get further before an item is visited.
#[derive(Clone, Copy)]
pub struct Blocker {
    pub lane: LaneId,
    /// How many of its items must be done by then.
    pub until: usize,
}

pub trait Causal {
    /// `done` counts each lane's visited items.
    fn blocker(&mut self, lane: LaneId, item: usize, done: &IndexVec<LaneId, usize>) -> Option<Blocker>;

    /// With `is_in_cycle`, the item depends on itself by way of others, and its blocker may not be done.
    fn visit(&mut self, lane: LaneId, item: usize, is_in_cycle: bool);

    /// Whether to leave the remaining items unvisited.
    fn is_cancelled(&self) -> bool {
        false
    }
}

struct Frame {
    lane: LaneId,
    until: usize,
    /// The lowest frame that a cycle through this one has reached.
    cycle_reach: usize,
    next_is_in_cycle: bool,
}

impl Frame {
    #[inline]
    fn new(lane: LaneId, until: usize) -> Self {
        Frame { lane, until, cycle_reach: usize::MAX, next_is_in_cycle: false }
    }

    #[inline]
    fn join_cycle(&mut self, reach: usize) {
        self.cycle_reach = self.cycle_reach.min(reach);
        self.next_is_in_cycle = true;
    }
}

/// Each lane has `counts` items, which are visited in their order.
pub fn in_causal_order(counts: &IndexVec<LaneId, usize>, work: &mut impl Causal) {
    let mut done = counts.map(|_| 0);
    let mut frame_of = counts.map(|_| None);
    let mut stack = Vec::new();
    for (root, &count) in counts.iter_enumerated() {
        stack.push(Frame::new(root, count));
        while let Some(depth) = stack.len().checked_sub(1) {
            if work.is_cancelled() {
                return;
            }
            let top = &mut stack[depth];
            let Frame { lane, until, cycle_reach, .. } = *top;
            let item = done[lane];
            frame_of[lane] = (item < until).then_some(depth);
            if item >= until {
                stack.pop();
                if cycle_reach < depth {
                    stack[depth - 1].join_cycle(cycle_reach);
                }
                continue;
            }
            if let Some(blocker) = work.blocker(lane, item, &done) {
                let Some(reached) = frame_of[blocker.lane] else {
                    stack.push(Frame::new(blocker.lane, blocker.until));
                    continue;
                };
                top.join_cycle(reached);
            }
            let is_in_cycle = std::mem::take(&mut top.next_is_in_cycle);
            work.visit(lane, item, is_in_cycle);
            done[lane] += 1;
        }
    }
}
