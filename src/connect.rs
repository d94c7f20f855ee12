//! Picks the source that answers the window and the commands.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use engine::Engine;
use model::{Connect, Source};
use relay::Relay;

use crate::arguments::RemoteArguments;

/// With this, every query and reply is encoded and delayed. docs/contributing.md says what for.
const DELAY_VARIABLE: &str = "TRACELANE_RELAY_MS";

#[derive(Debug, thiserror::Error)]
#[error("{DELAY_VARIABLE} must be a whole number of milliseconds up to 65535.")]
pub struct BadDelay;

fn relay_delay() -> Result<Option<Duration>, BadDelay> {
    let Some(typed) = std::env::var_os(DELAY_VARIABLE).filter(|typed| !typed.is_empty()) else { return Ok(None) };
    let milliseconds: u16 = typed.to_string_lossy().trim().parse().map_err(|_| BadDelay)?;
    Ok(Some(Duration::from_millis(milliseconds.into())))
}

pub fn to_engine() -> Result<Connect, BadDelay> {
    let delay = relay_delay()?;
    Ok(Arc::new(move || -> Arc<dyn Source> {
        let engine = Arc::new(Engine::new(platform::folders::cache()));
        match delay {
            Some(delay) => Arc::new(Relay::new(engine, delay)),
            None => engine,
        }
    }))
}

/// Its sources also open `host:path`. `askpass` asks for passwords where there is no terminal.
pub fn anywhere(local: Connect, arguments: &RemoteArguments, askpass: Option<PathBuf>) -> Connect {
    let RemoteArguments { remote_program: program, threads } = arguments.clone();
    let ssh = std::env::var("TRACELANE_SSH").unwrap_or_default();
    remote::routed(
        local,
        remote::Options { ssh, program, threads, askpass, folder: platform::folders::configuration() },
    )
}
