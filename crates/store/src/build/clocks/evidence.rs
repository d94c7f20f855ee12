//! What messages and collectives say about each pair of clocks.

use model::{IndexVec, ProcessId, Span, Tick};
use rustc_hash::FxHashMap;

use super::dependencies::{CollectiveOrder, Participant, delivery};
use super::soundness::Soundness;
use crate::Trace;

/// For each process, the one that stands for its clock. Nothing, where it is to be left out.
pub type ClockOf = IndexVec<ProcessId, Option<ProcessId>>;

/// Two related events, one on each clock of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// On the second clock.
    pub time: f64,
    /// The first clock's reading, less `time`.
    pub lead: f64,
    /// How long the event that depends on the other was waited for. Of exits: the shortest stay of any member.
    pub waited: f64,
    /// Whether it was waited for alone, so that a long wait ends with its transfer.
    pub is_sole: bool,
}

/// The shift that takes the second clock to the first is at least every lead of `lower`, and at most every one of `upper`.
pub struct Evidence {
    pub first: ProcessId,
    pub second: ProcessId,
    pub lower: Vec<Sample>,
    pub upper: Vec<Sample>,
    /// From collectives that need all members, which leave them at about the same time.
    pub exits: Vec<Sample>,
}

/// Keeps one sample of every `stride`, so that a pair's cost does not grow with the run.
#[derive(Default)]
struct Thinned {
    kept: Vec<Sample>,
    seen: usize,
    stride: usize,
}

impl Thinned {
    const MOST: usize = 256;

    fn add(&mut self, sample: Sample, better: fn(Sample, Sample) -> Sample) {
        self.stride = self.stride.max(1);
        if self.seen == Self::MOST * self.stride {
            self.kept = self.kept.chunks(2).map(|two| better(two[0], two[1])).collect();
            self.stride *= 2;
        }
        match self.kept.get_mut(self.seen / self.stride) {
            Some(kept) => *kept = better(*kept, sample),
            None => self.kept.push(sample),
        }
        self.seen += 1;
    }

    fn in_order(mut self) -> Vec<Sample> {
        self.kept.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.kept
    }
}

#[derive(Default)]
struct Samples {
    lower: Thinned,
    upper: Thinned,
    exits: Thinned,
}

#[derive(Clone, Copy)]
struct Reading {
    process: ProcessId,
    time: Tick,
}

enum Relation {
    /// With `is_sole`, the later event depends on no other.
    Precedes {
        is_sole: bool,
    },
    Coincides,
}

struct Gatherer<'a> {
    clock_of: &'a ClockOf,
    time_zero: Tick,
    by_pair: FxHashMap<[ProcessId; 2], Samples>,
}

impl Gatherer<'_> {
    fn add(&mut self, one: Reading, relation: Relation, other: Reading, waited: u64) {
        let Some(ones) = self.clock_of[one.process] else { return };
        let Some(others) = self.clock_of[other.process].filter(|&clock| clock != ones) else { return };
        let is_first = ones < others;
        let [first, second] = if is_first { [one.time, other.time] } else { [other.time, one.time] };
        let time = second.offset_from(self.time_zero);
        let is_sole = matches!(relation, Relation::Precedes { is_sole: true });
        let sample = Sample { time, lead: first.offset_from(second), waited: waited as f64, is_sole };
        let samples = self.by_pair.entry([ones.min(others), ones.max(others)]).or_default();
        match relation {
            Relation::Coincides => samples.exits.add(sample, |kept, _| kept),
            Relation::Precedes { .. } if is_first => {
                samples.lower.add(sample, |a, b| if b.lead > a.lead { b } else { a })
            }
            Relation::Precedes { .. } => samples.upper.add(sample, |a, b| if b.lead < a.lead { b } else { a }),
        }
    }

    fn add_wait(&mut self, cause: Reading, process: ProcessId, wait: Span, is_sole: bool) {
        self.add(cause, Relation::Precedes { is_sole }, Reading { process, time: wait.end }, wait.ticks());
    }

    /// Relates each member to one hub, since all pairs would be too many.
    fn add_collective(&mut self, parts: &[Participant]) {
        let sole = |has_role: fn(&&Participant) -> bool| {
            parts.iter().find(has_role).filter(|_| parts.iter().filter(has_role).count() == 1)
        };
        let needs_all = |part: &&Participant| part.is_awaited && part.waits;
        let root = || sole(|part| part.is_awaited).or_else(|| sole(|part| part.waits));
        let Some(hub) = parts.iter().find(needs_all).or_else(root) else { return };
        let exits_with_all = |part: &&Participant| needs_all(part) && part.member.is_blocking;
        let shortest_stay = parts.iter().filter(exits_with_all).map(|part| part.member.span().ticks()).min();
        let entry = |part: &Participant| Reading { process: part.process, time: part.member.begin.time };
        let exit = |part: &Participant| Reading { process: part.process, time: part.member.end };
        let awaited = parts.iter().filter(|part| part.is_awaited).count();
        let awaits_one = |part: &Participant| awaited == 1 + usize::from(part.is_awaited);
        for part in parts {
            if hub.is_awaited && part.waits {
                self.add_wait(entry(hub), part.process, part.member.span(), awaits_one(part));
            }
            if part.is_awaited && hub.waits {
                self.add_wait(entry(part), hub.process, hub.member.span(), awaits_one(hub));
            }
            if let Some(stay) = shortest_stay.filter(|_| exits_with_all(&hub) && exits_with_all(&part)) {
                self.add(exit(hub), Relation::Coincides, exit(part), stay);
            }
        }
        // Waiting may hide from the hub what contradicts between two others.
        let last = parts.iter().filter(|part| part.is_awaited).max_by_key(|part| part.member.begin.time);
        let first = parts.iter().filter(|part| part.waits).min_by_key(|part| part.member.end);
        if let Some((last, first)) = last.zip(first)
            && first.member.end < last.member.begin.time
            && ![last.id, first.id].contains(&hub.id)
        {
            self.add_wait(entry(last), first.process, first.member.span(), false);
        }
    }
}

/// In order of the two clocks.
pub fn gather(trace: &Trace, soundness: &Soundness, clock_of: &ClockOf) -> Vec<Evidence> {
    let mut gatherer = Gatherer { clock_of, time_zero: trace.clock.run.start, by_pair: FxHashMap::default() };
    for lane in trace.lanes.indices() {
        let receives = Vec::from_iter(trace.lanes[lane].receives.iter());
        for of_one_call in receives.chunk_by(|a, b| a.entries == b.entries) {
            let deliveries = of_one_call.iter().filter_map(|&receive| delivery(trace, lane, receive));
            for delivery in deliveries.filter(|delivery| soundness.trusts_message(delivery)) {
                let send = Reading { process: delivery.sender, time: delivery.send.time };
                gatherer.add_wait(send, delivery.receiver, delivery.wait(trace, lane), of_one_call.len() == 1);
            }
        }
    }
    let order = CollectiveOrder::new(trace);
    let mut parts = Vec::new();
    for collective in &trace.collectives.operations {
        parts.clear();
        let all = order.participants(collective);
        parts.extend(all.filter(|part| clock_of[part.process].is_some() && soundness.trusts_member(part)));
        gatherer.add_collective(&parts);
    }
    let mut all = Vec::with_capacity(gatherer.by_pair.len());
    for ([first, second], Samples { lower, upper, exits }) in gatherer.by_pair {
        all.push(Evidence { first, second, lower: lower.in_order(), upper: upper.in_order(), exits: exits.in_order() });
    }
    all.sort_unstable_by_key(|evidence| [evidence.first, evidence.second]);
    all
}
