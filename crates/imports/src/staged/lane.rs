//! What one thread, stream or counter recorded.

use std::num::NonZeroU64;
use std::sync::Arc;

use model::{Diagnostic, Diagnostics, Place};
use store::build::Event;

use crate::nccl::{Announcement, Kernel};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Times {
    pub start: i64,
    pub end: i64,
}

impl Times {
    pub fn at(time: i64) -> Self {
        Times { start: time, end: time }
    }

    pub fn union(self, other: Times) -> Times {
        Times { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn later_by(self, offset: i64) -> Times {
        Times { start: self.start.saturating_add(offset), end: self.end.saturating_add(offset) }
    }
}

/// Most of a file's memory is in these, so all that is rare is in a [`Detail`].
#[derive(Clone, Copy)]
pub struct Call {
    pub start: i64,
    duration: u32,
    /// A function's number, or with [`Call::DETAILED`] an index into the lane's details.
    what: u32,
}

impl Call {
    const DETAILED: u32 = 1 << 31;

    pub fn detail(self) -> Option<DetailId> {
        (self.what & Self::DETAILED != 0).then_some(DetailId(self.what & !Self::DETAILED))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DetailId(u32);

#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub function: u32,
    pub duration: u64,
    pub correlation: Option<NonZeroU64>,
    pub bytes: Option<NonZeroU64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    AfterEnter,
    BeforeLeave,
}

/// An event that stands in a call.
pub struct Inside {
    pub call: DetailId,
    pub moment: Moment,
    pub event: Event<'static>,
}

/// An event that stands wherever its time puts it.
pub struct Point {
    pub time: i64,
    pub event: Event<'static>,
}

pub struct Sample {
    pub time: i64,
    pub value: f64,
}

/// One end of a call.
pub struct Edge {
    pub time: i64,
    /// Nothing for its end.
    pub function: Option<u32>,
}

#[derive(Default)]
pub struct Lane {
    /// No other lane of its process has it.
    pub key: Arc<str>,
    pub name: String,
    pub device: Option<Arc<str>>,
    pub is_main: bool,
    /// From its first event to its last.
    pub times: Option<Times>,
    pub calls: Vec<Call>,
    details: Vec<Detail>,
    pub inside: Vec<Inside>,
    pub points: Vec<Point>,
    /// A lane with these is a counter's, and has its name.
    pub samples: Vec<Sample>,
    pub edges: Vec<Edge>,
    pub nccl_kernels: Vec<Kernel>,
    pub announcements: Vec<Announcement>,
}

impl Lane {
    pub fn new(key: &str, name: String) -> Self {
        Lane { key: key.into(), name, ..Lane::default() }
    }

    pub fn cover(&mut self, times: Times) {
        self.times = Some(self.times.map_or(times, |known| known.union(times)));
    }

    #[inline]
    pub fn add_call(&mut self, function: u32, times: Times) {
        match u32::try_from(times.end.saturating_sub(times.start)) {
            Ok(duration) => {
                self.cover(times);
                self.calls.push(Call { start: times.start, duration, what: function });
            }
            Err(_) => _ = self.add_detailed(times, Detail { function, ..Detail::default() }),
        }
    }

    /// The detail's duration is set from `times`. A call that ends before it starts has no length.
    pub fn add_detailed(&mut self, times: Times, detail: Detail) -> DetailId {
        let id = DetailId(self.details.len() as u32);
        let times = Times { end: times.end.max(times.start), ..times };
        self.cover(times);
        self.details.push(Detail { duration: times.end.abs_diff(times.start), ..detail });
        self.calls.push(Call { start: times.start, duration: 0, what: id.0 | Call::DETAILED });
        id
    }

    #[inline]
    pub fn detail_of(&self, call: Call) -> Detail {
        let plain = || Detail { function: call.what, duration: call.duration.into(), ..Detail::default() };
        call.detail().map_or_else(plain, |DetailId(index)| self.details[index as usize])
    }

    /// Makes calls of the edges.
    pub fn pair_edges(&mut self, diagnostics: &mut Diagnostics) {
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_by_key(|edge| edge.time);
        let Some(last) = edges.last().map(|edge| edge.time) else { return };
        let mut open = Vec::new();
        for Edge { time, function } in edges {
            if let Some(function) = function {
                open.push((function, time));
            } else if let Some((function, start)) = open.pop() {
                self.add_call(function, Times { start, end: time });
            } else {
                diagnostics.add(Diagnostic::LeaveWithoutEnter, || Place::elsewhere(self.name.clone()));
            }
        }
        let end = self.times.map_or(last, |times| times.end.max(last));
        for (function, start) in open {
            diagnostics.add(Diagnostic::UnclosedCall, || Place::elsewhere(self.name.clone()));
            self.add_call(function, Times { start, end });
        }
    }

    /// From a file's own numbers and times to the run's.
    pub fn renumber(&mut self, functions: &[u32], offset: i64) {
        for call in &mut self.calls {
            call.start = call.start.saturating_add(offset);
            if call.detail().is_none() {
                call.what = functions[call.what as usize];
            }
        }
        for detail in &mut self.details {
            detail.function = functions[detail.function as usize];
        }
        let points = self.points.iter_mut().map(|point| &mut point.time);
        for time in points.chain(self.samples.iter_mut().map(|sample| &mut sample.time)) {
            *time = time.saturating_add(offset);
        }
        let kernels = self.nccl_kernels.iter_mut().map(|kernel| &mut kernel.times);
        let announcements = self.announcements.iter_mut().map(|announcement| &mut announcement.times);
        for times in kernels.chain(announcements).chain(&mut self.times) {
            *times = times.later_by(offset);
        }
    }

    pub fn append(&mut self, mut more: Lane) {
        let earlier = self.details.len() as u32;
        for call in more.calls.iter_mut().filter(|call| call.detail().is_some()) {
            call.what += earlier;
        }
        let kernels = more.nccl_kernels.iter_mut().map(|kernel| &mut kernel.call);
        for DetailId(index) in kernels.chain(more.inside.iter_mut().map(|inside| &mut inside.call)) {
            *index += earlier;
        }
        if let Some(times) = more.times {
            self.cover(times);
        }
        self.calls.extend(more.calls);
        self.details.extend(more.details);
        self.inside.extend(more.inside);
        self.points.extend(more.points);
        self.samples.extend(more.samples);
        self.nccl_kernels.extend(more.nccl_kernels);
        self.announcements.extend(more.announcements);
    }

    /// Puts all in order of time, and a caller before its callees.
    pub fn sort(&mut self) {
        let mut calls = std::mem::take(&mut self.calls);
        calls.sort_unstable_by(|&a, &b| {
            let longer_first = || self.detail_of(b).duration.cmp(&self.detail_of(a).duration);
            a.start.cmp(&b.start).then_with(longer_first).then(a.what.cmp(&b.what))
        });
        self.calls = calls;
        self.inside.sort_by_key(|inside| (inside.call, inside.moment));
        self.points.sort_by_key(|point| point.time);
        self.samples.sort_by_key(|sample| sample.time);
    }
}
