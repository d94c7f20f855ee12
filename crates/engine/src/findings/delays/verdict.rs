//! Decides what a hotspot's delays amount to.

use analysis::{Construct, Excess};
use model::query::Pattern;
use model::{LaneId, WaitKind};

use super::peers::{Peers, Spent};
use super::study::Study;
use crate::findings::case::Case;
use crate::findings::hotspots::Hotspot;
use crate::findings::pattern::notable;

/// Of the range, for lanes that are shown to be slow. Less is not worth a reader's time.
pub const LEAST_COST: f64 = 0.03;
/// For a fault in the order of things.
const LEAST_STRUCTURAL_COST: f64 = 0.05;
/// For waiting that is spread over many causes, of which ordinary jitter makes a few per cent.
const LEAST_SPREAD_COST: f64 = 0.12;
/// Over the usual time in a hotspot. Less is what jitter gives.
const LEAST_EXCESS: f64 = 0.07;
const MOST_OF_IT: f64 = 2.0 / 3.0;

pub enum Story {
    LockContention,
    /// One thread runs a block for its team.
    SingleThread,
    /// The same lanes take longer than their peers.
    Imbalance(Imbalance),
    /// Each does its work only when the one before has done its own.
    Chain,
    /// The lanes do no more work than others, but do it while they are waited for.
    Late {
        are_few: bool,
    },
    /// The slowest lane changes.
    Varying {
        among_threads: bool,
    },
}

pub struct Imbalance {
    pub among_threads: bool,
    pub slowest: Spent,
    pub typical: Spent,
    /// The peers that are not slow.
    pub rest: Vec<Spent>,
    pub peers: usize,
}

pub struct Verdict {
    pub story: Story,
    pub lanes: Vec<LaneId>,
}

impl Story {
    pub fn least_cost(&self) -> f64 {
        match self {
            Story::Imbalance(_) => LEAST_COST,
            Story::LockContention | Story::SingleThread | Story::Chain | Story::Late { are_few: true } => {
                LEAST_STRUCTURAL_COST
            }
            Story::Late { are_few: false } | Story::Varying { .. } => LEAST_SPREAD_COST,
        }
    }

    pub fn pattern(&self, case: &Case, study: &Study) -> Pattern {
        match self {
            Story::Varying { .. } => Pattern::Varying,
            Story::LockContention | Story::SingleThread => study.joint_pattern(case),
            Story::Imbalance(_) | Story::Chain | Story::Late { .. } => study.pattern(case),
        }
    }
}

/// A study goes through the lanes' delays again. A small hotspot can be a finding only if its leading lane takes longer.
pub fn is_worth_a_study(case: &Case, hotspot: &Hotspot) -> bool {
    let share = case.share(hotspot.rows.cost());
    let leader_takes_longer = || {
        let leader = hotspot.rows.leading_lanes()[0];
        let spent = Spent::of(case, hotspot, leader).ticks;
        let mut suspects = hotspot.rows.leading_lanes();
        suspects.sort_unstable();
        let peers =
            [Peers::among_ranks(case, hotspot, &suspects), Peers::among_threads(case, hotspot, leader, &suspects)];
        peers.iter().filter_map(Peers::typical).any(|typical| spent > (1.0 + LEAST_EXCESS / 2.0) * typical.ticks)
    };
    share >= LEAST_STRUCTURAL_COST || (share >= LEAST_COST && leader_takes_longer())
}

impl Verdict {
    pub fn of(case: &Case, hotspot: &Hotspot, study: &Study) -> Verdict {
        /// The head of a chain waits for nobody, and has a good part of its cost.
        const LEAST_IN_CHAINS: f64 = 0.25;
        let kind_of = |excess: &Excess| case.analysis.wait(excess.wait).kind();
        let all_lanes = || study.lanes.iter().map(|study| study.lane).collect();
        if study.share_where(|excess| kind_of(excess) == WaitKind::Lock) >= 0.5 {
            return Verdict { story: Story::LockContention, lanes: hotspot.rows.lanes_above(0.1) };
        }
        let among_threads =
            study.share_where(|excess| matches!(kind_of(excess), WaitKind::OmpBarrier | WaitKind::Tasks)) >= 0.5;
        if among_threads && case.construct_around(hotspot.path) == Some(Construct::Single) {
            return Verdict { story: Story::SingleThread, lanes: all_lanes() };
        }
        let mut suspects = hotspot.rows.leading_lanes();
        suspects.sort_unstable();
        let peers_of = |lane| match among_threads {
            true => Peers::among_threads(case, hotspot, lane, &suspects),
            false => Peers::among_ranks(case, hotspot, &suspects),
        };
        let peers = peers_of(study.leader().lane);
        let are_few = are_always_the_same(study, &suspects, &peers);
        if are_few && let Some(verdict) = imbalance(case, hotspot, study, &peers, among_threads, peers_of) {
            return verdict;
        }
        let waiters_have_not_done_it =
            study.share_where(|excess| excess.spent_by_waiter < excess.spent / 4.0) >= MOST_OF_IT;
        let is_one_to_one = study.waiting.kind.is_for_a_message()
            || matches!(study.waiting.kind, WaitKind::LateBroadcast | WaitKind::LateGatherRoot);
        let takes_turns = waiters_have_not_done_it && study.lanes.len() > 1;
        if takes_turns && peers.count() > 2 && study.share_where(|excess| excess.is_in_chain) >= LEAST_IN_CHAINS {
            Verdict { story: Story::Chain, lanes: all_lanes() }
        } else if waiters_have_not_done_it && is_one_to_one && are_few {
            Verdict { story: Story::Late { are_few }, lanes: suspects }
        } else if takes_turns && is_one_to_one && peers.others.is_empty() && is_in_every_step(case, study) {
            Verdict { story: Story::Late { are_few }, lanes: all_lanes() }
        } else {
            Verdict { story: Story::Varying { among_threads }, lanes: all_lanes() }
        }
    }
}

fn is_in_every_step(case: &Case, study: &Study) -> bool {
    study.pattern(case) == Pattern::Steady
}

/// Either the leading lane is late whenever any is, or few lanes are, and each too often for chance.
fn are_always_the_same(study: &Study, suspects: &[LaneId], peers: &Peers) -> bool {
    const TIMES_BEYOND_CHANCE: usize = 3;
    let of_suspects = || study.lanes.iter().filter(|study| suspects.binary_search(&study.lane).is_ok());
    let times_late: usize = of_suspects().map(|study| notable(&study.occurrences).len()).sum();
    let are_few = 4 * suspects.len() <= peers.count() && times_late >= TIMES_BEYOND_CHANCE * suspects.len();
    are_few || study.persistence() >= MOST_OF_IT
}

/// None unless the leading lane takes longer in the hotspot than its peers, by more than jitter would give.
fn imbalance(
    case: &Case,
    hotspot: &Hotspot,
    study: &Study,
    peers: &Peers,
    among_threads: bool,
    peers_of: impl Fn(LaneId) -> Peers,
) -> Option<Verdict> {
    /// Jitter is taken to stay below this in a single step, and to even out with the root of their number.
    const MOST_JITTER: f64 = 0.25;
    /// Of the leading lane's surplus.
    const LEAST_SURPLUS: f64 = 0.3;
    let leader = study.leader();
    let slowest = Spent::of(case, hotspot, leader.lane);
    let explains = |peer: &Spent| slowest.ticks - peer.ticks >= leader.saved.total() / 2.0;
    // Where most peers are as slow as the leading lane, the few that wait for it are the ones to compare with.
    let first_waiter = study.waiters().first().copied();
    let waiter = peers.all.iter().copied().find(|peer| Some(peer.lane) == first_waiter);
    let typical = peers.typical().filter(explains).or(waiter.filter(explains))?;
    let surplus = slowest.ticks - typical.ticks;
    let excess = leader.saved.total().min(surplus);
    let usual = slowest.ticks - excess;
    let noise = (MOST_JITTER * usual / (leader.occurrences.len() as f64).sqrt()).min(peers.widest_scatter());
    if excess <= noise.max(LEAST_EXCESS * usual) {
        return None;
    }
    let is_slow = |&lane: &LaneId| {
        let is_in_other_team = among_threads && peers.all.iter().all(|peer| peer.lane != lane);
        let typical = if is_in_other_team { peers_of(lane).typical() } else { Some(typical) };
        typical.is_some_and(|typical| Spent::of(case, hotspot, lane).ticks - typical.ticks >= LEAST_SURPLUS * surplus)
    };
    let lanes = study.lanes.iter().map(|study| study.lane).filter(is_slow).collect();
    let rest = peers.all.iter().copied().filter(|peer| peer.ticks - typical.ticks < LEAST_SURPLUS * surplus).collect();
    Some(Verdict {
        story: Story::Imbalance(Imbalance { among_threads, slowest, typical, rest, peers: peers.count() }),
        lanes,
    })
}
