//! Shares one location between two cores: one decodes its events, and the other puts them into the columns.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{mem, panic, thread};

use model::Tick;
use store::Reading;
use store::build::{CallEvent, CallRun, Event, EventAttribute};

use super::sink::EventSink;

/// Enough that waking the other thread costs little, and few enough that the batches stay in the cache.
const BATCH_ITEMS: usize = 1 << 15;
const BATCHES: usize = 4;

/// With ranges of a [`Batch`]'s lists.
enum Other {
    Attributes(Range<usize>),
    Metric { time: Tick, metric: u32, values: Range<usize> },
    ProgramBegin { time: Tick, program: u32, arguments: Range<usize> },
    Event { time: Tick, event: Event<'static> },
}

struct AfterCalls {
    /// How many of the batch's calls precede it.
    calls: usize,
    other: Other,
}

#[derive(Default)]
struct Batch {
    calls: Vec<CallEvent>,
    others: Vec<AfterCalls>,
    attributes: Vec<EventAttribute>,
    readings: Vec<Reading>,
    arguments: Vec<u32>,
}

/// The decoding side.
pub struct Pipeline {
    batch: Batch,
    has_attributes: bool,
    full: Sender<Batch>,
    empty: Receiver<Batch>,
}

/// How a pipeline's sink has fared.
pub struct Drained {
    pub events: u64,
    pub has_stopped: bool,
}

/// What `read` gives the pipeline reaches `sink` on another thread. `read` may get some way past where `sink` says stop.
pub fn through_pipeline<T>(sink: &mut impl EventSink, read: impl FnOnce(&mut Pipeline) -> T) -> (T, Drained) {
    let (full, to_drain) = mpsc::channel();
    let (to_reuse, empty) = mpsc::channel();
    for _ in 1..BATCHES {
        _ = to_reuse.send(Batch::default());
    }
    thread::scope(|scope| {
        let draining = scope.spawn(move || {
            let mut drain = Drain { sink, events: 0 };
            for mut batch in to_drain {
                if !drain.batch(&batch) {
                    return Drained { events: drain.events, has_stopped: true };
                }
                batch.clear();
                _ = to_reuse.send(batch);
            }
            Drained { events: drain.events, has_stopped: false }
        });
        let mut pipeline = Pipeline { batch: Batch::default(), has_attributes: false, full, empty };
        let outcome = read(&mut pipeline);
        pipeline.close();
        (outcome, draining.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

impl Batch {
    fn clear(&mut self) {
        self.calls.clear();
        self.others.clear();
        self.attributes.clear();
        self.readings.clear();
        self.arguments.clear();
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.calls.len() + self.others.len() + self.attributes.len() + self.readings.len() >= BATCH_ITEMS
    }

    #[inline(always)]
    fn push(&mut self, other: Other) {
        // Written in place. Pushed, it would be put together on the stack first, and copying that stalls the processor.
        self.others.push(AfterCalls { calls: self.calls.len(), other: Other::Attributes(0..0) });
        if let Some(last) = self.others.last_mut() {
            last.other = other;
        }
    }
}

#[inline(always)]
fn append<T: Copy>(list: &mut Vec<T>, more: &[T]) -> Range<usize> {
    // They are few, and a call to copy them would cost more.
    for &item in more {
        list.push(item);
    }
    list.len() - more.len()..list.len()
}

impl Pipeline {
    /// Returns whether the sink still takes events.
    #[cold]
    fn pass_on(&mut self) -> bool {
        _ = self.full.send(mem::take(&mut self.batch));
        self.empty.recv().map(|empty| self.batch = empty).is_ok()
    }

    fn close(self) {
        _ = self.full.send(self.batch);
    }
}

impl EventSink for Pipeline {
    #[inline]
    fn attributes(&mut self, attributes: &[EventAttribute]) {
        let range = append(&mut self.batch.attributes, attributes);
        self.batch.push(Other::Attributes(range));
        self.has_attributes = true;
    }

    #[inline(always)]
    fn calls(&mut self, run: &mut impl CallRun) -> u64 {
        let calls = &mut self.batch.calls;
        let before = calls.len();
        while calls.len() < BATCH_ITEMS
            && let Some(call) = run.peek()
        {
            run.advance();
            calls.push(call);
        }
        (calls.len() - before) as u64
    }

    #[inline(always)]
    fn event(&mut self, time: Tick, event: Event) -> bool {
        let batch = &mut self.batch;
        let has_attributes = mem::take(&mut self.has_attributes);
        match event {
            Event::Enter { region } if !has_attributes => batch.calls.push(CallEvent { time, region, is_enter: true }),
            Event::Leave { region } if !has_attributes => batch.calls.push(CallEvent { time, region, is_enter: false }),
            Event::Metric { metric, values } => {
                let values = append(&mut batch.readings, values);
                batch.push(Other::Metric { time, metric, values });
            }
            Event::ProgramBegin { program, arguments } => {
                let arguments = append(&mut batch.arguments, arguments);
                batch.push(Other::ProgramBegin { time, program, arguments });
            }
            _ => batch.push(Other::Event { time, event: event.without_lists() }),
        }
        !batch.is_full() || self.pass_on()
    }
}

struct Staged<'a>(&'a [CallEvent]);

impl CallRun for Staged<'_> {
    #[inline(always)]
    fn peek(&mut self) -> Option<CallEvent> {
        self.0.first().copied()
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.0.split_off_first();
    }
}

/// The building side. Each method returns whether to go on.
struct Drain<'a, S> {
    sink: &'a mut S,
    events: u64,
}

impl<S: EventSink> Drain<'_, S> {
    fn batch(&mut self, batch: &Batch) -> bool {
        let mut taken = 0;
        for AfterCalls { calls, other } in &batch.others {
            if *calls > taken && !self.calls(&batch.calls[taken..*calls]) {
                return false;
            }
            taken = *calls;
            let (time, event) = match *other {
                Other::Attributes(ref range) => {
                    self.sink.attributes(&batch.attributes[range.clone()]);
                    continue;
                }
                Other::Metric { time, metric, ref values } => {
                    (time, Event::Metric { metric, values: &batch.readings[values.clone()] })
                }
                Other::ProgramBegin { time, program, ref arguments } => {
                    (time, Event::ProgramBegin { program, arguments: &batch.arguments[arguments.clone()] })
                }
                Other::Event { time, event } => (time, event),
            };
            if !self.event(time, event) {
                return false;
            }
        }
        self.calls(&batch.calls[taken..])
    }

    #[inline(never)]
    fn calls(&mut self, calls: &[CallEvent]) -> bool {
        let mut run = Staged(calls);
        loop {
            self.events += self.sink.calls(&mut run);
            let Some(CallEvent { time, region, is_enter }) = run.peek() else { return true };
            run.advance();
            let goes_on = match is_enter {
                true => self.event(time, Event::Enter { region }),
                false => self.event(time, Event::Leave { region }),
            };
            if !goes_on {
                return false;
            }
        }
    }

    #[inline(always)]
    fn event(&mut self, time: Tick, event: Event) -> bool {
        self.events += 1;
        self.sink.event(time, event)
    }
}
