//! GPUs that wait for each other, that only communicate, or that have nothing to do.

mod activity;
mod communication;
mod idle;
mod late;

use model::query::Finding;
use model::{Cancelled, Topology};

use super::case::Case;
use crate::sums;

/// A GPU is idle while its host loses time, so `on_hosts`, which other findings have, is not counted again.
pub fn find(case: &Case, on_hosts: f64) -> Result<Vec<Finding>, Cancelled> {
    let devices = sums::devices(case.scope, case.span)?;
    if devices.is_empty() || !case.scope.shows_kernels {
        return Ok(Vec::new());
    }
    let late = late::find(case, &devices);
    // A GPU that waits for a late rank anyway gains nothing from being kept busier.
    let setting_the_pace = late.as_ref().map(|late| &late.always_late[..]).filter(|ranks| !ranks.is_empty());
    let matters = |device: &&sums::DeviceUse| {
        setting_the_pace.is_none_or(|ranks| ranks.contains(&case.trace.location(device.streams[0]).process))
    };
    let idle = idle::find(case, &Vec::from_iter(devices.iter().filter(matters)), devices.len(), on_hosts)?;
    let communication = communication::find(case, &devices)?;
    Ok([late.map(|late| late.finding), idle, communication].into_iter().flatten().collect())
}
