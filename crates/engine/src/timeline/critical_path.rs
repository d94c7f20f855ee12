//! The critical path, row by row.

use std::collections::BTreeMap;

use model::query::{Buckets, PathRequest, PathStretch};
use model::{Cancelled, Span};

use crate::scope::Scope;

/// Where the path changes lanes too often, each bucket goes to the row that holds most of it there.
pub fn critical_path(scope: &Scope, span: Span, request: &PathRequest) -> Result<Vec<PathStretch>, Cancelled> {
    let on_rows = |span| {
        scope.critical_path(span).map(|stretch| PathStretch { row: request.row_of[stretch.lane], span: stretch.span })
    };
    if on_rows(span).len() <= request.most_stretches {
        return Ok(on_rows(span).collect());
    }
    let buckets = Buckets::new(scope.trace.clock.run.start, span, request.most_stretches);
    let mut stretches = Vec::new();
    for span in (0..buckets.count()).map(|bucket| buckets.span(bucket..bucket + 1)) {
        scope.cancel.check()?;
        let mut ticks_on = BTreeMap::<_, u64>::new();
        for stretch in on_rows(span) {
            *ticks_on.entry(stretch.row).or_default() += stretch.span.ticks();
        }
        if let Some((row, _)) = ticks_on.into_iter().max_by_key(|&(_, ticks)| ticks) {
            stretches.push(PathStretch { row, span });
        }
    }
    Ok(stretches)
}
