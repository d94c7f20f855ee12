//! From one archive's ids and ticks to those of the merged run.

use model::Tick;
use store::AttributeValue;
use store::build::{Event, EventAttribute, LaneBuilder};
use store::schema::{AnyFields, BufferFlush};

/// The default changes nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Shift {
    /// What all 32-bit ids are raised by.
    pub ids: u32,
    pub locations: u64,
    /// Where the archive's tick rate is not the run's.
    pub rates: Option<Rates>,
    /// By the archive's own ids.
    pub location_attributes: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Rates {
    pub of_archive: u64,
    pub of_run: u64,
}

impl Shift {
    pub fn location(&self, id: u64) -> u64 {
        id.saturating_add(self.locations)
    }

    pub fn time(&self, time: Tick) -> Tick {
        let Some(Rates { of_archive, of_run }) = self.rates else { return time };
        Tick(u64::try_from(u128::from(time.0) * u128::from(of_run) / u128::from(of_archive)).unwrap_or(u64::MAX))
    }

    pub fn attribute(&self, EventAttribute { id, value }: EventAttribute) -> EventAttribute {
        let value = match value {
            AttributeValue::String(string) => AttributeValue::String(string.saturating_add(self.ids)),
            AttributeValue::Unsigned(location) if self.location_attributes.contains(&id) => {
                AttributeValue::Unsigned(self.location(location))
            }
            other => other,
        };
        EventAttribute { id: id.saturating_add(self.ids), value }
    }

    /// Like [`LaneBuilder::add`].
    #[inline(never)]
    pub fn add_to(&self, builder: &mut LaneBuilder, time: Tick, event: Event) -> bool {
        let raised: Vec<_>;
        let event = match event.with_ids_raised(self.ids) {
            Event::ProgramBegin { program, arguments } => {
                raised = arguments.iter().map(|argument| argument.saturating_add(self.ids)).collect();
                Event::ProgramBegin { program, arguments: &raised }
            }
            Event::Record(AnyFields::BufferFlush(flush)) => {
                Event::Record(BufferFlush { until: self.time(flush.until) }.into())
            }
            other => other,
        };
        builder.add(self.time(time), event)
    }
}
