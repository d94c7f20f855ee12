//! Visits the items of all lanes so that causes come before their effects. It ends on cyclic data too.

use super::{IdVec, LaneId};

pub trait Causal {
    /// A lane that must get further before this item is visited, and how many of its items must be done by then.
    fn blocker(&mut self, lane: LaneId, item: usize, done: &IdVec<LaneId, usize>) -> Option<(LaneId, usize)>;

    /// With `is_in_cycle`, the item depends on itself by way of others, and its blocker may not be done.
    fn visit(&mut self, lane: LaneId, item: usize, is_in_cycle: bool);
}

struct Frame {
    lane: LaneId,
    until: usize,
    /// The lowest frame that a cycle through this one has reached.
    cycle_reach: usize,
    next_is_in_cycle: bool,
}

/// Each lane has `counts` items, which are visited in their order.
pub fn in_causal_order(counts: &IdVec<LaneId, usize>, work: &mut impl Causal) {
    let frame = |lane, until| Frame { lane, until, cycle_reach: usize::MAX, next_is_in_cycle: false };
    let (mut done, mut frame_of, mut stack) = (counts.map(|_| 0), counts.map(|_| None), Vec::new());
    for (root, &count) in counts.pairs() {
        stack.push(frame(root, count));
        while let Some(depth) = stack.len().checked_sub(1) {
            let top = &mut stack[depth];
            let (lane, item, reach) = (top.lane, done[top.lane], top.cycle_reach);
            frame_of[lane] = (item < top.until).then_some(depth);
            if item >= top.until {
                stack.pop();
                if let Some(below) = stack.last_mut().filter(|_| reach < depth) {
                    (below.cycle_reach, below.next_is_in_cycle) = (below.cycle_reach.min(reach), true);
                }
                continue;
            }
            if let Some((other, until)) = work.blocker(lane, item, &done) {
                let Some(reached) = frame_of[other] else {
                    stack.push(frame(other, until));
                    continue;
                };
                (top.cycle_reach, top.next_is_in_cycle) = (reach.min(reached), true);
            }
            work.visit(lane, item, std::mem::take(&mut top.next_is_in_cycle));
            done[lane] += 1;
        }
    }
}
