//! The view and its pictures, with the engine as their source.

mod comparison;
mod fixture;
mod ink;
mod pictures;
mod snapshots;
mod transcript;
mod view;
