//! Tests on archives that libotf2 wrote.

mod calls;
mod clocks;
mod collectives;
mod decoder;
mod helpers;
mod loading;
mod messages;
mod odd_contents;
mod records;
mod repair;
