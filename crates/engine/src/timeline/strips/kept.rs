//! The cells of the last picture, of which a pan or a scroll can use most again.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use model::query::{Buckets, Cell};
use model::{Cancelled, Filter, FunctionId};
use rustc_hash::FxHashMap;

use super::displayed::WeightedLane;

/// All that a row's cells depend on, beside the buckets and what holds for the whole picture.
#[derive(PartialEq, Eq, Hash)]
pub struct StripKey {
    pub lanes: Vec<WeightedLane>,
    pub level: Option<u32>,
}

pub struct Strip {
    pub buckets: Arc<Buckets>,
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Strips {
    pub filter: Arc<Filter>,
    pub emphasised: Arc<BTreeSet<FunctionId>>,
    pub by_row: FxHashMap<StripKey, Strip>,
}

#[derive(Default)]
pub struct KeptStrips(Mutex<Arc<Strips>>);

impl KeptStrips {
    /// None are of use to a picture with another filter or emphasis.
    pub fn get(&self, filter: &Arc<Filter>, emphasised: &Arc<BTreeSet<FunctionId>>) -> Arc<Strips> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if kept.filter == *filter && kept.emphasised == *emphasised { kept } else { Arc::default() }
    }

    pub fn set(&self, strips: Strips) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(strips);
    }
}

/// Buckets that two cuttings have in common.
struct Common {
    new: Range<usize>,
    first_old: usize,
}

fn common(old: &Buckets, new: &Buckets) -> Option<Common> {
    // The first of paired buckets may be only a half.
    let start = old.edges()[1].max(new.edges()[1]);
    let first_old = old.edges().binary_search(&start).ok()?;
    let first = new.edges().binary_search(&start).ok()?;
    let edges = old.edges()[first_old..].iter().zip(&new.edges()[first..]).take_while(|(old, new)| old == new).count();
    (edges > 1).then(|| Common { new: first..first + edges - 1, first_old })
}

impl Strip {
    /// Asks `fill` only for the cells that `old` lacks.
    pub fn new(
        buckets: Arc<Buckets>,
        old: Option<&Strip>,
        fill: impl Fn(&Buckets) -> Result<Vec<Cell>, Cancelled>,
    ) -> Result<Strip, Cancelled> {
        let Some((old, common)) = old.and_then(|old| Some((old, common(&old.buckets, &buckets)?))) else {
            return Ok(Strip { cells: fill(&buckets)?, buckets });
        };
        let fill_part = |part: Range<usize>| if part.is_empty() { Ok(Vec::new()) } else { fill(&buckets.part(part)) };
        let mut cells = fill_part(0..common.new.start)?;
        cells.extend_from_slice(&old.cells[common.first_old..][..common.new.len()]);
        cells.extend(fill_part(common.new.end..buckets.count())?);
        Ok(Strip { buckets, cells })
    }
}
