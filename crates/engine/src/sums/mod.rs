//! Lists and sums over a range of the run, for the tables, the charts and the findings.

mod amount;
mod call_tree;
mod collectives;
mod comm_times;
mod comparison;
mod counters;
mod devices;
mod efficiency;
mod events;
mod io;
mod matrix;
mod messages;
mod profile;
mod ranks;
mod shares;
mod summary;
#[cfg(test)]
mod tests;
mod transfers;
mod waiting;

pub use amount::{AmountOf, Ranks};
pub use call_tree::{Amounts, CallTree, TreeNode, call_tree, flame_graph};
pub use collectives::{CollectiveSum, collective_sums, participation};
pub use comm_times::comm_times;
pub use comparison::{Change, Changes, run_times};
pub use counters::{TrackSummary, growth_by_function, track_summaries};
pub use devices::{DeviceUse, IdleCause, IdlePart, KernelSum, devices, kernels};
pub use efficiency::{efficiencies, main_threads};
pub use events::{Content, Event, events};
pub use io::{FileSum, files, io_operation};
pub use matrix::{RankPair, matrix, rank_pairs};
pub use messages::{Unmatched, messages, size_histogram};
pub use profile::{FunctionProfile, OtherComms, path_totals, profile, split_profile};
pub use ranks::{lanes_by_time, rank_bars};
pub use shares::{all_shares, page_of_shares};
pub use summary::summary;
pub use transfers::{TransferSum, transfers};
pub use waiting::{CauseSum, PathSum, WaitSum, causes, critical_path, waits};
