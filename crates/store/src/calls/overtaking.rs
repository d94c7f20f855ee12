//! The two ends of each call that ends out of order, or is open while another does.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::column::Column;

/// An entry that ended the call at `depth`, and left the deeper ones open one level further up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OutOfOrderLeave {
    pub entry: u32,
    pub depth: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CallEnds {
    pub enter: u32,
    pub leave: u32,
}

/// It is empty where few calls end out of order, since it is quicker to follow a call through those.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Overlapping {
    pub by_enter: Column<CallEnds>,
    pub by_leave: Column<CallEnds>,
}

impl Overlapping {
    /// `are_enters` has an item for each entry.
    pub fn new(are_enters: impl Iterator<Item = bool>, out_of_order: &[OutOfOrderLeave]) -> Self {
        const FEW: usize = 8;
        if out_of_order.len() <= FEW {
            return Overlapping::default();
        }
        let by_leave = ends_in_order_of_leave(are_enters, out_of_order);
        let mut by_enter = by_leave.clone();
        by_enter.sort_unstable_by_key(|ends| ends.enter);
        Overlapping { by_enter: by_enter.into(), by_leave: by_leave.into() }
    }

    pub fn leave_of(&self, enter: usize) -> Option<usize> {
        let index = self.by_enter.binary_search_by_key(&enter, |ends| ends.enter as usize).ok()?;
        Some(self.by_enter[index].leave as usize)
    }

    pub fn enter_of(&self, leave: usize) -> Option<usize> {
        let index = self.by_leave.binary_search_by_key(&leave, |ends| ends.leave as usize).ok()?;
        Some(self.by_leave[index].enter as usize)
    }
}

fn ends_in_order_of_leave(
    are_enters: impl Iterator<Item = bool>,
    mut out_of_order: &[OutOfOrderLeave],
) -> Vec<CallEnds> {
    let mut all = Vec::new();
    let mut open = VecDeque::new();
    let mut last_out_of_order = 0;
    for (entry, is_enter) in (0..).zip(are_enters) {
        if is_enter {
            open.push_back(entry);
            continue;
        }
        let mut depth = open.len();
        if let Some((next, later)) = out_of_order.split_first().filter(|(next, _)| next.entry == entry) {
            depth = next.depth as usize;
            last_out_of_order = entry;
            out_of_order = later;
        }
        if let Some(enter) = open.remove(depth.saturating_sub(1)).filter(|&enter| enter < last_out_of_order) {
            all.push(CallEnds { enter, leave: entry });
        }
    }
    all
}
