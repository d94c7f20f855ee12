//! The offset and drift between two clocks.
//!
//! What each must wait for from the other leaves a band of possible lines. Its middle would be wrong by half of any steady
//! waiting, so the line goes by the exits from collectives, or else by the side that is seen to wait.

use super::evidence::{Evidence, Sample};
use super::line::Line;

/// Transfer times and waiting hide a part of an offset, but seldom more than this.
pub const OFFSET_PER_CONTRADICTION: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// From the second clock to the first. It is the identity unless the evidence speaks against that.
    pub line: Line,
    /// How far the line may move and still fit, in ticks.
    pub tolerance: f64,
    /// The pairs with the least are relied on.
    pub doubt: f64,
    /// Whether a line satisfies all bounds but a wild few.
    pub is_linear: bool,
}

#[derive(Clone, Copy)]
enum Side {
    Lower,
    Upper,
}

/// How many of so many bounds may be wild pairs.
pub fn wild_among(count: usize) -> usize {
    if count < 3 { 0 } else { 1 + count / 64 }
}

/// Whether more than a wild few contradict the clocks as recorded.
pub fn is_contradicted(Evidence { lower, upper, .. }: &Evidence) -> bool {
    lower.iter().filter(|bound| bound.lead > 0.0).count() > wild_among(lower.len())
        || upper.iter().filter(|bound| bound.lead < 0.0).count() > wild_among(upper.len())
}

/// Of the line with this drift through the sample.
fn offset_of(sample: &Sample, drift: f64) -> f64 {
    sample.lead - drift * sample.time
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).map_or(0.0, |upper| upper.midpoint(values[(values.len() - 1) / 2]))
}

/// The tightest bound after the `skipped` tightest.
fn tightest(bounds: &[Sample], side: Side, drift: f64, skipped: usize) -> Sample {
    let slack = |bound: &Sample| match side {
        Side::Lower => -offset_of(bound, drift),
        Side::Upper => offset_of(bound, drift),
    };
    *bounds.to_vec().select_nth_unstable_by(skipped, |a, b| slack(a).total_cmp(&slack(b))).1
}

/// The offsets that are possible with one drift.
#[derive(Clone, Copy)]
struct Band {
    drift: f64,
    lower: Sample,
    upper: Sample,
}

impl Band {
    /// `skipped` says how many of a side's bounds to pass over.
    fn new(Evidence { lower, upper, .. }: &Evidence, drift: f64, skipped: fn(usize) -> usize) -> Band {
        Band {
            drift,
            lower: tightest(lower, Side::Lower, drift, skipped(lower.len())),
            upper: tightest(upper, Side::Upper, drift, skipped(upper.len())),
        }
    }

    fn least(&self) -> f64 {
        offset_of(&self.lower, self.drift)
    }

    fn most(&self) -> f64 {
        offset_of(&self.upper, self.drift)
    }

    fn width(&self) -> f64 {
        self.most() - self.least()
    }

    /// Half a tick is lost in rounding.
    fn is_open(&self) -> bool {
        self.width() > -0.5
    }

    fn nearest(&self, offset: f64) -> f64 {
        if self.is_open() { offset.max(self.least()).min(self.most()) } else { offset }
    }

    /// The open band whose drift is nearest to this one's, by Newton's method.
    fn opened(mut self, evidence: &Evidence) -> Option<Band> {
        const MOST_STEPS: usize = 12;
        for _ in 0..MOST_STEPS {
            if self.is_open() {
                return Some(self);
            }
            let drift = (self.lower.lead - self.upper.lead) / (self.lower.time - self.upper.time);
            self = (drift.abs() <= Line::MOST_DRIFT).then(|| Band::new(evidence, drift, wild_among))?;
        }
        None
    }

    /// The spreads are those of each side's bounds.
    fn likeliest(&self, lower_spread: f64, upper_spread: f64) -> f64 {
        let half = self.width() / 2.0;
        if let Some(transfer) = transfer_if_tight(&self.lower, &self.upper, half) {
            return self.least() + transfer;
        }
        if let Some(transfer) = transfer_if_tight(&self.upper, &self.lower, half) {
            return self.most() - transfer;
        }
        // Transfers vary far less than lateness does.
        let is_steady = |own: f64, other: f64| 10.0 * (own + 1.0) < other.min(half);
        if is_steady(lower_spread, upper_spread) {
            return self.least() + lower_spread;
        }
        if is_steady(upper_spread, lower_spread) {
            return self.most() - upper_spread;
        }
        // A clock is seldom off by just enough to leave a wide band, so a small contradiction means a small offset.
        let middle = self.least() + half;
        let drifted = self.drift * self.lower.time.midpoint(self.upper.time);
        let least_shift = self.nearest(-drifted) + drifted;
        let most_shift = OFFSET_PER_CONTRADICTION * least_shift.abs();
        self.nearest((middle + drifted).clamp(-most_shift, most_shift) - drifted)
    }
}

/// How long the transfer of `bound` took, if the waiting shows that the slack of the band is on the `other` side.
fn transfer_if_tight(bound: &Sample, other: &Sample, half_width: f64) -> Option<f64> {
    if other.waited < half_width && 2.0 * other.waited < bound.waited {
        // The other receiver found its data there, and shows how long a transfer takes.
        Some(other.waited)
    } else if bound.is_sole && bound.waited >= half_width && !other.is_sole {
        // The other receiver may have waited for a third rank.
        Some(0.0)
    } else {
        None
    }
}

const SPREADS_OF_NOISE: f64 = 3.0;

/// The middle of some samples, and their median distance from it.
struct Scatter {
    offset: f64,
    spread: f64,
}

impl Scatter {
    fn new(samples: &[Sample], drift: f64) -> Self {
        let offset = median(samples.iter().map(|sample| offset_of(sample, drift)));
        Scatter { offset, spread: median(samples.iter().map(|sample| (offset_of(sample, drift) - offset).abs())) }
    }
}

struct Trend {
    /// Zero unless it stands out from the noise.
    drift: f64,
    spread: f64,
    waited: f64,
}

/// The median slope between samples that are half the list apart. Those must cover a fair part of the clock's `lifetime`.
fn trend(samples: &[Sample], lifetime: f64) -> Option<Trend> {
    /// Three standard errors of that median, in spreads over the root of the number of samples.
    const SIGNIFICANT: f64 = 12.0;
    /// However many there are, since the noise changes with the program's phases.
    const LEAST_SPREADS: f64 = 4.0;
    const LEAST_COVERED: f64 = 1.0 / 16.0;
    let pairs = || samples.iter().zip(&samples[samples.len().div_ceil(2)..]).filter(|(a, b)| b.time > a.time);
    let baseline = median(pairs().map(|(a, b)| b.time - a.time));
    let drift = median(pairs().map(|(a, b)| (b.lead - a.lead) / (b.time - a.time)));
    if baseline <= LEAST_COVERED * lifetime || drift.abs() > Line::MOST_DRIFT {
        return None;
    }
    let spread = Scatter::new(samples, drift).spread;
    let is_significant =
        drift.abs() * baseline > 1.0 + spread * LEAST_SPREADS.max(SIGNIFICANT / (samples.len() as f64).sqrt());
    let waited = median(samples.iter().map(|sample| sample.waited));
    Some(Trend { drift: if is_significant { drift } else { 0.0 }, spread, waited })
}

/// Of the fastest transfer in each stretch of time.
fn trend_of_bounds(bounds: &[Sample], side: Side, lifetime: f64) -> Option<Trend> {
    const STRETCHES: usize = 16;
    let stretches = bounds.chunks(bounds.len().div_ceil(STRETCHES));
    let fastest: Vec<_> = stretches.map(|stretch| tightest(stretch, side, 0.0, 0)).collect();
    trend(&fastest, lifetime).filter(|_| fastest.len() >= STRETCHES / 2)
}

fn likely_drift(evidence: &Evidence, lifetime: f64) -> f64 {
    let of_bounds = || {
        let lower = trend_of_bounds(&evidence.lower, Side::Lower, lifetime);
        let upper = trend_of_bounds(&evidence.upper, Side::Upper, lifetime);
        match (lower, upper) {
            // A receiver that waits sees the transfer alone, and not its own lateness too.
            (Some(one), Some(other)) | (Some(other), Some(one)) if one.waited > 2.0 * other.waited => Some(one),
            (lower, upper) => lower.into_iter().chain(upper).min_by(|a, b| a.spread.total_cmp(&b.spread)),
        }
    };
    trend(&evidence.exits, lifetime).or_else(of_bounds).map_or(0.0, |trend| trend.drift)
}

/// Nothing unless each clock waits for the other somewhere. `lifetime` is the second clock's.
pub fn estimate(evidence: &Evidence, lifetime: f64, largest_contradiction: f64) -> Option<Estimate> {
    if evidence.lower.is_empty() || evidence.upper.is_empty() {
        return None;
    }
    let drift = likely_drift(evidence, lifetime);
    let likely = Band::new(evidence, drift, wild_among);
    // Bounds that cross by no more than the noise are no reason to bend the line.
    let is_noise =
        !likely.is_open() && -likely.width() < SPREADS_OF_NOISE * Scatter::new(&evidence.exits, drift).spread;
    let open = if is_noise { None } else { likely.opened(evidence) };
    let band = open.unwrap_or_else(|| Band::new(evidence, drift, |count| count / 4));
    let strict = Band::new(evidence, band.drift, |_| 0);
    let estimate = by_exits(evidence, band, strict, largest_contradiction)
        .unwrap_or_else(|| by_bounds(evidence, if strict.is_open() { strict } else { band }));
    Some(Estimate { is_linear: open.is_some(), ..estimate })
}

fn by_bounds(evidence: &Evidence, band: Band) -> Estimate {
    /// The error of a guess within the band adds up along a chain of ranks, so other links go first.
    const GUESS_PENALTY: f64 = 8.0;
    let lower_spread = Scatter::new(&evidence.lower, band.drift).spread;
    let upper_spread = Scatter::new(&evidence.upper, band.drift).spread;
    let offset = band.likeliest(lower_spread, upper_spread);
    let half_width = band.width().abs() / 2.0;
    let line = Line { offset, drift: band.drift };
    // Bounds that cross by as much as the clocks seem to differ come from wrong pairs.
    let is_explained = band.is_open() || line.shift_at(band.lower.time).abs() > 4.0 * half_width;
    let is_linear = band.is_open();
    if is_contradicted(evidence) && is_explained {
        let margin = (offset - band.least()).min(band.most() - offset).abs();
        let tolerance = margin.max(SPREADS_OF_NOISE * lower_spread.min(upper_spread)).min(half_width);
        Estimate { line, tolerance, doubt: GUESS_PENALTY * half_width, is_linear }
    } else {
        Estimate { line: Line::IDENTITY, tolerance: half_width, doubt: half_width, is_linear }
    }
}

/// Nothing if there are none, or if they claim far more than anything contradicts: a member may be woken late.
fn by_exits(evidence: &Evidence, band: Band, strict: Band, largest_contradiction: f64) -> Option<Estimate> {
    const SPREADS_BEYOND_DOUBT: f64 = 50.0;
    const FEWEST_FOR_A_SPREAD: usize = 3;
    let exits = Some(&evidence.exits).filter(|exits| !exits.is_empty())?;
    let Scatter { offset, spread } = Scatter::new(exits, band.drift);
    // Members on one clock still leave at different times, by up to the time that the operation itself takes.
    let stays = || exits.iter().map(|exit| exit.waited);
    let noise = SPREADS_OF_NOISE * spread;
    let usual_gap = noise + median(stays());
    let half_width = band.width().abs() / 2.0;
    let tolerance = (noise + stays().fold(f64::INFINITY, f64::min)).min(half_width);

    let offset = band.nearest(offset);
    let offset = Some(strict.nearest(offset)).filter(|safe| (safe - offset).abs() <= tolerance).unwrap_or(offset);
    let line = Line { offset, drift: band.drift };
    let has_spread = exits.len() >= FEWEST_FOR_A_SPREAD;
    let shift = exits.iter().map(|exit| line.shift_at(exit.time).abs()).fold(0.0, f64::max);
    let differs = (has_spread && shift > usual_gap) || (band.is_open() && is_contradicted(evidence));
    let is_credible = shift <= OFFSET_PER_CONTRADICTION * largest_contradiction
        || (has_spread && shift > SPREADS_BEYOND_DOUBT * spread);
    (!differs || is_credible).then_some(Estimate {
        line: if differs { line } else { Line::IDENTITY },
        tolerance,
        doubt: if has_spread { tolerance } else { half_width },
        is_linear: band.is_open(),
    })
}
