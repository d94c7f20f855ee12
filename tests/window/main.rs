//! Drives the whole window, without a display. The suite runs twice: on the engine itself, and through the relay.

#![allow(clippy::duplicate_mod)]

mod archives;
mod spy;

#[path = "."]
mod direct {
    mod suite;

    const RELAY_MS: Option<u64> = None;
}

#[path = "."]
mod relayed {
    mod suite;

    const RELAY_MS: Option<u64> = Some(1);
}
