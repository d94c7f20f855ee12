//! How the lengths of a function's calls are spread.

use model::query::{CallLengths, CompareCall, LengthBin, LengthHistogram};
use model::{Cancelled, FunctionId, LaneCall, Span};
use rayon::prelude::*;

use super::scan::{by_length, calls_in};
use crate::scope::Scope;

pub fn compare(scope: &Scope, question: &CompareCall) -> Result<Option<CallLengths>, Cancelled> {
    let LaneCall { lane, call } = question.call;
    let function = scope.trace.lanes[lane].calls.paths[call.path].function;
    lengths(scope, question.subject.span, function, Some(question.call))
}

/// The call `compared_with` is left out.
fn lengths(
    scope: &Scope,
    span: Span,
    function: FunctionId,
    compared_with: Option<LaneCall>,
) -> Result<Option<CallLengths>, Cancelled> {
    let of_one = |found: LaneCall| {
        let ticks = found.call.span.ticks();
        let is_shorter = compared_with.is_some_and(|compared| ticks < compared.call.span.ticks());
        CallLengths { calls: 1, total: ticks.into(), shortest: ticks, longest: ticks, shorter: is_shorter.into() }
    };
    let of_both = |a: CallLengths, b: CallLengths| CallLengths {
        calls: a.calls + b.calls,
        total: a.total + b.total,
        shortest: a.shortest.min(b.shortest),
        longest: a.longest.max(b.longest),
        shorter: a.shorter + b.shorter,
    };
    let is_wanted = |other| other == function;
    let others = calls_in(scope, span, &is_wanted).filter(|&found| Some(found) != compared_with);
    let lengths = others.map(of_one).reduce_with(of_both);
    scope.cancel.check()?;
    Ok(lengths)
}

/// Equal bins on an axis that is linear or logarithmic.
struct Binning {
    bins: usize,
    is_logarithmic: bool,
    low: f64,
    high: f64,
}

impl Binning {
    fn covering(CallLengths { shortest, longest, .. }: CallLengths) -> Self {
        const MOST_BINS: u64 = 40;
        const WIDEST_LINEAR_RATIO: u64 = 50;
        let is_logarithmic = longest / shortest.max(1) > WIDEST_LINEAR_RATIO;
        let on_axis = |ticks: u64| if is_logarithmic { (ticks as f64).ln_1p() } else { ticks as f64 };
        let bins = MOST_BINS.min((longest - shortest).saturating_add(1)) as usize;
        Binning { bins, is_logarithmic, low: on_axis(shortest), high: on_axis(longest) }
    }

    /// In ticks.
    fn edge(&self, bin: usize) -> f64 {
        let on_axis = self.low + (self.high - self.low) * bin as f64 / self.bins as f64;
        if self.is_logarithmic { on_axis.exp_m1() } else { on_axis }
    }

    #[inline]
    fn bin_of(&self, ticks: u64) -> usize {
        let on_axis = if self.is_logarithmic { (ticks as f64).ln_1p() } else { ticks as f64 };
        let bin = ((on_axis - self.low) / (self.high - self.low) * self.bins as f64) as usize;
        bin.min(self.bins - 1)
    }

    fn empty_bins(&self) -> Vec<LengthBin> {
        let empty = |bin| LengthBin { from: self.edge(bin), to: self.edge(bin + 1), calls: 0, longest: None };
        (0..self.bins).map(empty).collect()
    }
}

fn add_to(bin: &mut LengthBin, calls: u64, longest: Option<LaneCall>) {
    bin.calls += calls;
    bin.longest = bin.longest.into_iter().chain(longest).max_by_key(by_length);
}

pub fn histogram(scope: &Scope, question: &LengthHistogram) -> Result<Vec<LengthBin>, Cancelled> {
    let span = question.subject.span;
    let Some(lengths) = lengths(scope, span, question.function, None)? else { return Ok(Vec::new()) };
    let binning = Binning::covering(lengths);
    let with_call = |mut bins: Vec<LengthBin>, found: LaneCall| {
        add_to(&mut bins[binning.bin_of(found.call.span.ticks())], 1, Some(found));
        bins
    };
    let merged = |mut bins: Vec<LengthBin>, more: Vec<LengthBin>| {
        for (bin, more) in bins.iter_mut().zip(more) {
            add_to(bin, more.calls, more.longest);
        }
        bins
    };
    let is_wanted = |function| function == question.function;
    let empty = || binning.empty_bins();
    let bins = calls_in(scope, span, &is_wanted).fold(empty, with_call).reduce(empty, merged);
    scope.cancel.check()?;
    Ok(bins)
}
