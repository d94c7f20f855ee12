mod collectives;
pub mod helpers;
mod messages;
mod one_sided;
mod threads;
mod whole;
