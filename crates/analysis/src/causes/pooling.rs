//! Lets one delay stand for several small ones, where a run has too many to compare each.

use model::{IndexVec, LaneId, MapItems};

use super::amounts::Cost;
use super::costs::CostTally;
use crate::delays::Delay;

/// A delay that is to be compared.
#[derive(Clone, Copy)]
pub struct Charged<'a> {
    pub delay: &'a Delay,
    /// With that of the delays that it stands for.
    pub cost: Cost,
    /// Its own part of that.
    pub own_ticks: f64,
}

/// For each lane, the least cost of a delay that is sure to be compared itself. It is zero for all but large runs.
///
/// It is given the tallies of all periods.
pub fn least_own_costs(tallies: &[CostTally]) -> IndexVec<LaneId, f64> {
    const MOST_UNPOOLED: usize = 1 << 18;
    const POOLS_PER_LANE: f64 = 1024.0;
    const POOLS_PER_RUN: f64 = 65_536.0;
    let of_lane = |lane: LaneId| tallies.iter().map(|tally| tally.of_lanes[lane]).sum::<f64>();
    let of_lanes: IndexVec<LaneId, f64> = tallies[0].of_lanes.indices().map(of_lane).collect();
    let of_run: f64 = of_lanes.iter().sum();
    let is_pooled = tallies.iter().map(|tally| tally.costly_delays).sum::<usize>() > MOST_UNPOOLED;
    of_lanes.map(|of_lane| if is_pooled { (of_lane / POOLS_PER_LANE).min(of_run / POOLS_PER_RUN) } else { 0.0 })
}

/// The delays that have a cost. Those below `least` are pooled until they reach it, and one of each pool is drawn with a
/// chance in proportion to its cost. So the costs still add up, and no path is favoured.
pub fn pooled<'a>(delays: &'a [Delay], costs: &'a [Cost], least: f64) -> impl Iterator<Item = Charged<'a>> {
    let mut random = fastrand::Rng::with_seed(delays.first().map_or(0, |first| first.span.end.0));
    let mut costly = delays.iter().zip(costs).filter(|(_, cost)| cost.total() > 0.0);
    let mut pool = None::<Charged>;
    std::iter::from_fn(move || {
        for (delay, &cost) in costly.by_ref() {
            let alone = Charged { delay, cost, own_ticks: cost.total() };
            if cost.total() >= least {
                return Some(alone);
            }
            let drawn = pool.get_or_insert(Charged { cost: Cost::default(), ..alone });
            drawn.cost += cost;
            if random.f64() * drawn.cost.total() < cost.total() {
                *drawn = Charged { cost: drawn.cost, ..alone };
            }
            if drawn.cost.total() >= least {
                break;
            }
        }
        pool.take()
    })
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn pools_keep_the_sum_and_favour_no_place_in_a_period() {
        let delays: Vec<_> = (0..60_001).map(|nth| Delay { member: nth % 3, ..Delay::zeroed() }).collect();
        let of_ticks = |direct| Cost { direct, ..Cost::default() };
        let mut costs: Vec<_> = delays.iter().map(|delay| of_ticks([1.0, 3.0, 0.0][delay.member as usize])).collect();
        costs[30_002] = of_ticks(500.0);
        let mut sums = [0.0; 3];
        let mut compared = 0;
        for charged in pooled(&delays, &costs, 40.0) {
            sums[charged.delay.member as usize] += charged.cost.total();
            compared += 1;
        }
        assert_eq!([sums[0] + sums[1], sums[2]], [80_001.0, 500.0]);
        assert!((sums[0] / 80_001.0 - 0.25).abs() < 0.03 && compared <= 2002, "{sums:?} from {compared}");
        assert_eq!(pooled(&delays, &costs, 0.0).count(), 40_002);
    }
}
