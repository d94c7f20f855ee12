//! Faults are planted at random in a simulated run.

mod losses;
mod properties;
mod ranks;
mod stage;
mod threads;
