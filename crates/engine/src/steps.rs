//! Communication in logical time, seen through the filters.

use std::ops::Range;

use analysis::{Act, LogicalTime, Stepped};
use model::query::{StepAt, StepCell, StepEvent, StepMessage, Steps, StepsData, StepsSpan};
use model::{Cancelled, Item, LaneId, MapItems, RecordRef, Side, Span};
use rayon::prelude::*;
use store::Trace;

use crate::cancellable::Cancellable;
use crate::scope::Scope;
use crate::selection;

pub fn steps(scope: &Scope, logical_time: &LogicalTime, question: &Steps) -> Result<StepsData, Cancelled> {
    let shown = ShownSteps { scope, logical_time };
    let steps = shown.steps_in(question.subject.span);
    let columns = question.most_columns.max(1).min(steps.len());
    let rows = question.rows.par_iter().map(|lanes| shown.cells(lanes, &steps, columns)).collect::<Result<_, _>>()?;
    let messages = shown.messages(question, &steps)?;
    Ok(StepsData { steps, rows, messages })
}

pub fn step_at(scope: &Scope, logical_time: &LogicalTime, question: &StepAt) -> Result<Option<StepEvent>, Cancelled> {
    let shown = ShownSteps { scope, logical_time };
    let of_lane = |&lane: &LaneId| shown.kept(lane, &question.steps).map(move |event| (lane, event));
    let latest = question.lanes.iter().flat_map(of_lane).max_by_key(|(_, event)| logical_time.lateness(event));
    scope.cancel.check()?;
    let Some((lane, event)) = latest else { return Ok(None) };
    let item = item_of(&scope.trace, lane, event.act);
    let title = selection::details(scope, item).title;
    Ok(Some(StepEvent { item, title, lane, step: event.step, lateness: logical_time.lateness(event) }))
}

pub fn span_of_steps(logical_time: &LogicalTime, StepsSpan { steps }: &StepsSpan) -> Option<Span> {
    let earliest = &logical_time.earliest;
    let start = earliest.get(steps.start as usize)?;
    let end = earliest.get(steps.end as usize).or(earliest.last())?;
    Some(Span::between(*start, *end))
}

fn item_of(trace: &Trace, lane: LaneId, act: Act) -> Item {
    match act {
        Act::Send(index) => Item::Message(trace.message_with(RecordRef { lane, index }, Side::Send)),
        Act::Receive(index) => Item::Message(trace.message_with(RecordRef { lane, index }, Side::Receive)),
        Act::Collective(id) => Item::Collective(id),
    }
}

/// The events of one cell.
#[derive(Clone, Copy, Default)]
struct Lateness {
    ticks: f64,
    events: f64,
    last_is_collective: bool,
}

impl Lateness {
    fn cell(self) -> Option<StepCell> {
        let cell = StepCell { lateness: self.ticks / self.events, is_collective: self.last_is_collective };
        (self.events > 0.0).then_some(cell)
    }
}

#[derive(Clone, Copy)]
struct ShownSteps<'a> {
    scope: &'a Scope,
    logical_time: &'a LogicalTime,
}

impl<'a> ShownSteps<'a> {
    /// The steps of all that happens in `span` on the shown lanes.
    fn steps_in(self, span: Span) -> Range<u32> {
        let of_lane = |&lane: &LaneId| {
            let events = &self.logical_time.lanes[lane];
            let later = &events[events.partition_point(|event| event.time < span.start)..];
            let inside = &later[..later.partition_point(|event| event.time <= span.end)];
            Some(inside.first()?.step..inside.last()?.step + 1)
        };
        let covering = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        self.scope.shown.lanes.iter().filter_map(of_lane).reduce(covering).unwrap_or_default()
    }

    /// What passes the filters on a lane, within these steps. It ends early if the query is cancelled.
    fn kept(self, lane: LaneId, steps: &Range<u32>) -> impl Iterator<Item = &'a Stepped> + use<'a> {
        let Range { start, end } = *steps;
        let events = &self.logical_time.lanes[lane];
        let later = events[events.partition_point(|event| event.step < start)..].iter();
        let keeps_all = self.scope.admits_all();
        let inside = later.take_while(move |event| event.step < end).until_cancelled(&self.scope.cancel);
        inside.filter(move |event| keeps_all || self.keeps(lane, event.act))
    }

    fn keeps(self, lane: LaneId, act: Act) -> bool {
        let trace = &self.scope.trace;
        match item_of(trace, lane, act) {
            Item::Collective(id) => self.scope.keeps_collective(&trace.collectives.operations[id]),
            item => matches!(item, Item::Message(id) if self.scope.admits(&trace.message(id))),
        }
    }

    fn cells(self, lanes: &[LaneId], steps: &Range<u32>, columns: usize) -> Result<Vec<Option<StepCell>>, Cancelled> {
        let mut sums = vec![Lateness::default(); columns];
        for event in lanes.iter().flat_map(|&lane| self.kept(lane, steps)) {
            let sum = &mut sums[(event.step - steps.start) as usize * columns / steps.len()];
            sum.ticks += self.logical_time.lateness(event) as f64;
            sum.events += 1.0;
            sum.last_is_collective = matches!(event.act, Act::Collective(_));
        }
        self.scope.cancel.check()?;
        Ok(sums.into_iter().map(Lateness::cell).collect())
    }

    fn messages(self, question: &Steps, steps: &Range<u32>) -> Result<Vec<StepMessage>, Cancelled> {
        if steps.len() > question.most_steps_with_messages {
            return Ok(Vec::new());
        }
        let mut has_row = self.scope.trace.lanes.map(|_| false);
        for &lane in question.rows.iter().flatten() {
            has_row[lane] = true;
        }
        let mut messages = Vec::new();
        for &receiver in self.scope.shown.lanes.iter().filter(|&&lane| has_row[lane]) {
            for receive in self.kept(receiver, steps) {
                let send = self.logical_time.send_of(&self.scope.trace, receiver, receive.act);
                let Some(send) = send.filter(|send| has_row[send.lane]) else { continue };
                if messages.len() == question.most_messages {
                    return Ok(Vec::new());
                }
                let sent_at = self.logical_time.lanes[send.lane][send.place].step;
                messages.push(StepMessage { sender: send.lane, sent_at, receiver, received_at: receive.step });
            }
            self.scope.cancel.check()?;
        }
        Ok(messages)
    }
}

#[cfg(test)]
mod tests {
    use model::{Cancel, Filter, NumberList};
    use synthetic::{Archive, Envelope, Record, WORLD};

    use super::*;
    use crate::testing::{filtered, loaded, span, subject};

    /// Ranks 0 and 1 send to rank 2, the second 30 ticks late and with tag 1.
    fn two_senders() -> Archive {
        let envelope = |peer, tag| Envelope { peer, comm: WORLD, tag, bytes: 8 };
        let mut archive = Archive::mpi(3, 3);
        archive.record(0, 10, Record::Send(envelope(2, 0)));
        archive.record(1, 40, Record::Send(envelope(2, 1)));
        archive.record(2, 50, Record::Recv(envelope(0, 0)));
        archive.record(2, 60, Record::Recv(envelope(1, 1)));
        archive
    }

    #[test]
    fn steps_have_their_lateness_and_only_as_many_messages_as_were_asked_for() {
        let trace = loaded(&two_senders());
        let logical_time = LogicalTime::new(&trace, &Cancel::default()).unwrap();
        let ask = |filter, most_messages| {
            let scope = filtered(&trace, filter);
            let question = Steps {
                subject: subject(&scope, trace.clock.run),
                rows: vec![vec![LaneId(0), LaneId(1)], vec![LaneId(2)]],
                most_columns: 100,
                most_steps_with_messages: 3,
                most_messages,
            };
            steps(&scope, &logical_time, &question).unwrap()
        };
        let all = ask(Filter::default(), 2);
        assert_eq!(all.steps, 0..3);
        assert_eq!(all.rows[0], [Some(StepCell { lateness: 15.0, is_collective: false }), None, None]);
        assert_eq!(all.messages[1], StepMessage { sender: LaneId(1), sent_at: 0, receiver: LaneId(2), received_at: 2 });
        assert_eq!(ask(Filter::default(), 1).messages, []);
        let first_tag = ask(Filter { tags: NumberList::parse("0").ok(), ..Filter::default() }, 1);
        assert_eq!(first_tag.messages, all.messages[..1]);
    }

    #[test]
    fn a_step_leads_to_its_latest_event_and_to_its_time() {
        let scope = filtered(&loaded(&two_senders()), Filter::default());
        let logical_time = LogicalTime::new(&scope.trace, &Cancel::default()).unwrap();
        let question =
            StepAt { subject: subject(&scope, scope.trace.clock.run), lanes: vec![LaneId(0), LaneId(1)], steps: 0..1 };
        let event = step_at(&scope, &logical_time, &question).unwrap().unwrap();
        assert_eq!((event.lane, event.lateness, &*event.title), (LaneId(1), 30, "Message, blocking"));
        assert_eq!(span_of_steps(&logical_time, &StepsSpan { steps: 0..1 }), Some(span(10, 50)));
        assert_eq!(span_of_steps(&logical_time, &StepsSpan { steps: 1..3 }), Some(span(50, 60)));
    }
}
