//! Which of one rank's kernels is which of another's. A recording may start a few collectives later on one of them.

use rustc_hash::FxHashMap;

use super::facts::Kernel;

/// For each of the first rank's kernels, an index into the second's.
type Partners = Vec<Option<usize>>;

/// Nanoseconds by which the ends of one collective may differ, beyond the clocks' drift.
const SLACK: i64 = 200_000;
const MOST_DRIFT: f64 = 50e-6;
const NEARLY_ALL: f64 = 0.9;

fn needs_all(kernel: &Kernel) -> bool {
    let name = kernel.operation().and_then(|operation| operation.name());
    matches!(name, Some("allreduce" | "allgather" | "reduce_scatter" | "alltoall" | "barrier"))
}

fn are_alike(one: &Kernel, other: &Kernel) -> bool {
    let name = one.operation().and_then(|operation| operation.name());
    let has_one_size = matches!(name, Some("allreduce" | "bcast" | "reduce"));
    let sizes_differ = one.facts.sent.zip(other.facts.sent).is_some_and(|(one, other)| one != other);
    name.is_some() && one.operation() == other.operation() && !(has_one_size && sizes_differ)
}

fn by_sequence(first: &[Kernel], second: &[Kernel]) -> Option<Partners> {
    let numbered = second.iter().enumerate().map(|(index, kernel)| Some((kernel.facts.sequence?, index)));
    let places: FxHashMap<_, _> = numbered.collect::<Option<_>>()?;
    let partners: Partners = first.iter().map(|kernel| places.get(&kernel.facts.sequence?).copied()).collect();
    let is_one_to_one = places.len() == second.len() && partners.iter().flatten().is_sorted_by(|a, b| a < b);
    is_one_to_one.then_some(partners)
}

struct Ranks<'a> {
    first: &'a [Kernel],
    second: &'a [Kernel],
}

impl Ranks<'_> {
    fn shifted(&self, shift: isize) -> Partners {
        (0..self.first.len())
            .map(|index| index.checked_add_signed(shift).filter(|&other| other < self.second.len()))
            .collect()
    }

    fn pairs<'a>(&'a self, partners: &'a Partners) -> impl Iterator<Item = [&'a Kernel; 2]> {
        self.first.iter().zip(partners).filter_map(|(kernel, &partner)| Some([kernel, &self.second[partner?]]))
    }

    /// What the second rank's clock is ahead, if the collectives end together but for that.
    fn clock_offset(&self, partners: &Partners) -> Option<i64> {
        const FEWEST: usize = 3;
        let pairs = self.pairs(partners).filter(|[kernel, _]| needs_all(kernel));
        let mut differences: Vec<_> = pairs.map(|[one, other]| other.times.end.saturating_sub(one.times.end)).collect();
        differences.sort_unstable();
        let median = *differences.get(differences.len() / 2).filter(|_| differences.len() >= FEWEST)?;
        let near = differences.iter().filter(|difference| difference.abs_diff(median) <= self.slack() as u64).count();
        (4 * near >= 3 * differences.len()).then_some(median)
    }

    fn slack(&self) -> i64 {
        let length = self.first[self.first.len() - 1].times.end.saturating_sub(self.first[0].times.start);
        SLACK + (length as f64 * MOST_DRIFT) as i64
    }

    /// The pairs that hold, if nearly all do. Members that need each other must overlap in time.
    fn checked(&self, mut partners: Partners, offset: i64, slack: i64) -> Option<Partners> {
        let proposed = partners.iter().flatten().count();
        for (kernel, partner) in self.first.iter().zip(&mut partners) {
            partner.take_if(|&mut index| {
                let other = &self.second[index];
                let times = other.times.later_by(offset.saturating_neg());
                let apart = kernel.times.start.max(times.start).saturating_sub(kernel.times.end.min(times.end));
                !are_alike(kernel, other) || (needs_all(kernel) && apart > slack)
            });
        }
        let kept = partners.iter().flatten().count();
        let is_most = 2 * kept > self.first.len().max(self.second.len());
        (is_most && kept as f64 >= NEARLY_ALL * proposed as f64).then_some(partners)
    }
}

/// Neither is empty. All are nothing if there is no confident match.
pub fn partners(first: &[Kernel], second: &[Kernel]) -> Partners {
    const MOST_SHIFT: isize = 32;
    let ranks = Ranks { first, second };
    let numbered = by_sequence(first, second).filter(|partners| partners.iter().any(Option::is_some));
    let likeliest = numbered.clone().unwrap_or_else(|| ranks.shifted(0));
    // Only operations in which all need each other tell, by their times, whether a shift is right.
    let most_shift = if numbered.is_none() && first.iter().any(needs_all) { MOST_SHIFT } else { 0 };
    let mut shifts = (1..=most_shift).flat_map(|shift| [shift, -shift]);
    let on_other_clocks = || ranks.checked(likeliest.clone(), ranks.clock_offset(&likeliest)?, ranks.slack());
    let found = ranks
        .checked(likeliest.clone(), 0, 0)
        .or_else(|| shifts.find_map(|shift| ranks.checked(ranks.shifted(shift), 0, 0)));
    found.or_else(on_other_clocks).unwrap_or_else(|| vec![None; first.len()])
}
