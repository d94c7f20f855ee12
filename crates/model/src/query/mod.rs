//! Every question that a source answers, and its answer. docs/architecture.md says how large an answer may be.

mod buckets;
mod cell_planes;
mod charts;
mod comparison;
mod counters;
mod diagnosis;
mod opening;
mod selection;
mod source_text;
mod steps;
mod summary;
mod table;
mod timeline;
mod value;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use buckets::Buckets;
pub use charts::*;
pub use comparison::*;
pub use counters::*;
pub use diagnosis::*;
pub use opening::*;
pub use selection::*;
pub use source_text::*;
pub use steps::*;
pub use summary::*;
pub use table::*;
pub use timeline::*;
pub use value::Value;

use crate::{Catalogue, CounterSets, Diagnostic, Filter, LaneId, Question, Span, Tick, Track};

/// What a question is about: a range of the run, seen through the filters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub span: Span,
    pub filter: Arc<Filter>,
    /// Whether the answer takes waits into account. The source analyses the run first, if it has not yet.
    pub with_analysis: bool,
    pub counter_sets: Arc<CounterSets>,
}

impl Subject {
    /// The whole run, unfiltered and without waits.
    pub fn whole(catalogue: &Catalogue) -> Self {
        Subject {
            span: catalogue.clock.run,
            filter: Arc::default(),
            with_analysis: false,
            counter_sets: Arc::new(catalogue.legend.counter_sets.clone()),
        }
    }

    pub fn during(&self, span: Span) -> Self {
        Subject { span, ..self.clone() }
    }

    pub fn filtered(&self, filter: Filter) -> Self {
        Subject { filter: Arc::new(filter), ..self.clone() }
    }
}

macro_rules! questions {
    ($($question:ident -> $answer:ty,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Query { $($question($question)),* }

        /// Each variant answers the query of its name.
        #[derive(Debug, Serialize, Deserialize)]
        pub enum Reply { $($question(Box<$answer>)),* }

        $(
            impl From<$question> for Query {
                fn from(question: $question) -> Query { Query::$question(question) }
            }

            impl Question for $question {
                type Answer = $answer;

                fn reply(answer: $answer) -> Reply { Reply::$question(Box::new(answer)) }

                fn answer(reply: Reply) -> Option<$answer> {
                    if let Reply::$question(answer) = reply { Some(*answer) } else { None }
                }
            }
        )*
    };
}

questions! {
    // These stream several answers.
    Open -> Loading<Arc<Catalogue>>,
    BuildIndex -> Loading<BuiltIndex>,
    DeleteIndices -> IndexEntry,
    Table -> TablePage,
    Export -> Vec<u8>,

    ListIndices -> Vec<IndexEntry>,
    Timings -> LoadTimings,
    Summarise -> Summary,

    Analyse -> Analysed,
    HoldIdleWork -> (),
    Findings -> Diagnosis,
    Caveats -> Vec<Diagnostic>,
    Efficiencies -> Vec<Efficiency>,

    Timeline -> TimelineData,
    Overview -> Vec<Cell>,
    StackDepths -> Vec<u32>,
    Steps -> StepsData,
    StepAt -> Option<StepEvent>,
    StepsSpan -> Option<Span>,

    Find -> Option<Found>,
    NearestEdge -> Option<Tick>,
    CountCalls -> u64,
    CompareCall -> Option<CallLengths>,
    LanesByTime -> Vec<LaneId>,
    ReadSource -> Result<SourceText, NoSource>,

    Shares -> TimeShares,
    TimeRun -> Arc<RunTimes>,
    CommTimes -> Vec<CommTime>,
    RankBars -> Vec<RankBar>,
    LengthHistogram -> Vec<LengthBin>,
    SizeHistogram -> Vec<SizeClass>,
    Matrix -> BinnedMatrix,
    FlameGraph -> Vec<Flame>,

    DeriveTrack -> Arc<Track>,
    CounterLevel -> Option<LevelReading>,
}
