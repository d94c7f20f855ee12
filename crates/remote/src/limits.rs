//! What a query may ask for. A few bytes could otherwise take all of a shared machine's memory.

use std::time::Duration;

use model::query::Query;

/// Far more than the pixels along any screen or picture.
const MOST_ALONG: usize = 1 << 16;
const MOST_CELLS: usize = 1 << 28;
const LONGEST_HOLD: Duration = Duration::from_mins(1);

pub fn admit(query: &Query) -> bool {
    match query {
        Query::Timeline(timeline) => {
            timeline.buckets <= MOST_ALONG && timeline.buckets.saturating_mul(timeline.rows.len()) <= MOST_CELLS
        }
        Query::Overview(overview) => overview.buckets <= MOST_ALONG,
        Query::Steps(steps) => steps.most_columns <= MOST_ALONG,
        Query::Matrix(matrix) => matrix.most_bins <= MOST_ALONG,
        Query::RankBars(bars) => bars.most_bars <= MOST_ALONG,
        Query::Efficiencies(efficiencies) => efficiencies.parts <= MOST_ALONG,
        Query::HoldIdleWork(hold) => hold.duration <= LONGEST_HOLD,
        _ => true,
    }
}
