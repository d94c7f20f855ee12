//! The global definitions as plain values.

mod callbacks;
mod recorded;

pub use callbacks::read;
pub use recorded::{
    CommDefinition, GlobalDefinitions, GroupDefinition, GroupType, LocationDefinition, LocationGroupDefinition,
    LocationType, MetricScope, NamedDefinition, PARADIGM_MPI, UNDEFINED,
};
