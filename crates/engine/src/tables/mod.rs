//! Reports as tables. Their keys are a promise to scripts: add keys, but never rename or remove one.

mod call_tree;
mod cells;
mod changes;
mod communication;
mod counters;
mod devices;
mod diagnosis;
mod events;
mod functions;
mod kinds;
mod pages;
mod rows;
mod sorting;
mod transfers;
mod waiting;

pub use kinds::TableInputs;
pub use pages::KeptTables;

#[cfg(test)]
mod tests;
