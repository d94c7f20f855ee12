//! What the legend and the charts show.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Subject, Target};
use crate::{CommId, FunctionId, GroupId, Item, LaneCall, ProcessId, WaitKind};

/// Shares of all exclusive time, that of hidden functions included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    pub subject: Subject,
    /// Whether hidden functions are listed, and count for their groups.
    pub with_hidden: bool,
    pub with_waits: bool,
    /// Which of the functions to answer with. It may reach beyond their end.
    pub functions: Range<usize>,
}

/// Each list has the largest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TimeShares {
    pub groups: Vec<Share<GroupId>>,
    pub waits: Vec<Share<WaitKind>>,
    /// Of the calls on communicators that are not chosen, which count for no function or group.
    pub other_comms: f64,
    /// How many functions are called or open in the range.
    pub total_functions: usize,
    /// The place of `functions` among them.
    pub first_function: usize,
    pub functions: Vec<Share<FunctionId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share<T> {
    pub of: T,
    /// From 0 to 1.
    pub share: f64,
}

/// The time in the calls on each communicator that has any, whichever are chosen. In order of id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommTimes {
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommTime {
    pub comm: CommId,
    /// Summed over its members. A call that serves several communicators counts for each.
    pub ticks: u128,
}

/// A function's exclusive time on the shown ranks. Where there are more than `most_bars`, neighbours share a bar.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankBars {
    pub subject: Subject,
    pub function: FunctionId,
    pub most_bars: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankBar {
    pub first: ProcessId,
    pub least_ticks: u128,
    /// The last of its ranks with the most time, that time, and its calls.
    pub highest: ProcessId,
    pub most_ticks: u128,
    pub calls: u64,
}

/// The lengths of a function's calls, in at most 40 bins. Where they differ widely, the bins grow geometrically.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LengthHistogram {
    pub subject: Subject,
    pub function: FunctionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LengthBin {
    /// Ticks.
    pub from: f64,
    pub to: f64,
    pub calls: u64,
    pub longest: Option<LaneCall>,
}

/// Messages by size, the smallest first. Only classes that occur are listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeHistogram {
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeClass {
    /// The power of two at or below its sizes, or 0.
    pub least_bytes: u64,
    pub flow: Flow,
}

/// What some messages add up to. It counts every send whose receiver is known, paired or not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub messages: u64,
    pub bytes: u128,
    /// From send to receive, over the pairs. One that runs backwards adds nothing.
    pub ticks: u128,
    /// Whether there is any pair.
    pub is_timed: bool,
    /// How many of the messages, and of their bytes, are one-sided transfers.
    pub one_sided: u64,
    pub one_sided_bytes: u128,
    pub slowest: Item,
    pub slowest_ticks: u64,
}

impl Flow {
    pub fn add(&mut self, more: &Flow) {
        self.messages += more.messages;
        self.bytes += more.bytes;
        self.ticks += more.ticks;
        self.is_timed |= more.is_timed;
        self.one_sided += more.one_sided;
        self.one_sided_bytes += more.one_sided_bytes;
        if more.slowest_ticks > self.slowest_ticks {
            self.slowest = more.slowest;
            self.slowest_ticks = more.slowest_ticks;
        }
    }
}

/// Who sends how much to whom. Where there are more ranks than `most_bins`, neighbours share a bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub subject: Subject,
    pub most_bins: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BinnedMatrix {
    /// The processes on both axes, as rising runs of their ids: the shown ones and their partners.
    pub axis: Vec<Range<u32>>,
    /// Processes in each bin, at least one.
    pub per_bin: usize,
    /// In order of sender and receiver, for those that communicate.
    pub cells: Vec<MatrixBin>,
}

impl BinnedMatrix {
    pub fn processes(&self) -> impl Iterator<Item = ProcessId> {
        self.axis.iter().cloned().flatten().map(ProcessId)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixBin {
    pub sender_bin: usize,
    pub receiver_bin: usize,
    pub flow: Flow,
}

/// The call paths of all shown lanes, merged by function. Callees are laid side by side, the longest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlameGraph {
    pub subject: Subject,
    /// Paths with less of all the time than this are left out.
    pub least_share: f64,
    pub most_levels: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flame {
    pub function: FunctionId,
    /// Counted from 0.
    pub level: usize,
    /// Where it starts and how wide it is, as shares of all the time.
    pub offset: f64,
    pub share: f64,
    pub inclusive_ticks: u128,
    pub calls: u64,
    pub target: Target,
}
