//! The tables of GPUs, their idle time and their kernels.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use model::query::Value::{self, Bytes, Count, Missing, Seconds, Share, Text};
use model::query::{Lead, Target};
use model::{Cancelled, FunctionId, LaneId, Span};

use super::cells::{constant, function_name, rank_of, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, DeviceUse, IdleCause, IdlePart, KernelSum};

impl Row for DeviceUse {
    fn lead(&self) -> Lead {
        Lead::Place { lane: self.streams[0], time: None }
    }
}

pub fn devices(scope: &Scope, span: Span) -> Result<TableOf<DeviceUse>, Cancelled> {
    let mut table = TableOf::new(sums::devices(scope, span)?);
    let communicates = table.rows().iter().any(|row| row.communication > 0);
    let if_communicating = |title| communicates.then_some(title);
    let otherwise = |title| (!communicates).then_some(title);
    table.column("rank", "Rank", |scope, row| rank_of(scope, row.streams[0]));
    table.column("device", "Device", |_, row| Text(row.name.clone()));
    table.column("streams", "Streams", |_, row| Count(row.streams.len() as u64));
    table.optionally_titled("kernels_s", otherwise("Kernels"), |scope, row| seconds(scope, row.kernels));
    table.optionally_titled("compute_s", if_communicating("Compute"), |scope, row| seconds(scope, row.compute));
    table.optionally_titled("communication_s", if_communicating("Communication"), |scope, row| {
        seconds(scope, row.communication)
    });
    table.optionally_titled("overlap_s", if_communicating("Overlap"), |scope, row| seconds(scope, row.overlap));
    table.column("copies_in_s", "Copies in", |scope, row| seconds(scope, row.to_device.ticks));
    table.column("bytes_in", "Size in", |_, row| Bytes(row.to_device.bytes));
    table.column("copies_out_s", "Copies out", |scope, row| seconds(scope, row.to_host.ticks));
    table.column("bytes_out", "Size out", |_, row| Bytes(row.to_host.bytes));
    table.column("copies_on_device_s", "On device", |scope, row| seconds(scope, row.on_device.ticks));
    table.column("idle_s", "Idle", |scope, row| seconds(scope, row.idle));
    table.column("idle_share", "Idle share", move |_, row| Share(row.idle as f64 / span.ticks().max(1) as f64));
    table.column("host_synchronising_s", "Host synchronising", |scope, row| seconds(scope, row.host_synchronising));
    table.untitled("kernels", |_, row| Count(row.started));
    table.untitled("kernels_with_launch", |_, row| Count(row.started_with_launch));
    for cause in IdleCause::ALL {
        table.untitled(&format!("idle_{}_s", cause.key()), move |scope, row| {
            seconds(scope, row.idle_parts.iter().filter(|part| part.cause == cause).map(|part| part.ticks).sum::<u64>())
        });
    }
    Ok(table)
}

pub struct IdleRow {
    stream: LaneId,
    device: Arc<str>,
    function: Option<FunctionId>,
    ticks: u64,
    of_device: u64,
    /// The largest of those that it sums.
    part: IdlePart,
}

impl Row for IdleRow {
    fn lead(&self) -> Lead {
        let IdlePart { lane, path, worst, .. } = self.part;
        match self.function {
            Some(_) => Lead::To(Target::PathIn { lane, path, span: worst }),
            None => Lead::Place { lane, time: Some(worst.start) },
        }
    }

    fn function(&self) -> Option<FunctionId> {
        self.function
    }
}

fn idle_rows(scope: &Scope, mut device: DeviceUse) -> impl Iterator<Item = IdleRow> + use<> {
    let mut rows = BTreeMap::new();
    device.idle_parts.sort_by_key(|part| Reverse(part.ticks));
    for part in device.idle_parts {
        let function = scope.trace.lanes[part.lane].calls.function_of(part.path);
        let empty = || IdleRow {
            stream: device.streams[0],
            device: device.name.clone(),
            function,
            ticks: 0,
            of_device: device.idle,
            part,
        };
        rows.entry((part.cause, function)).or_insert_with(empty).ticks += part.ticks;
    }
    rows.into_values()
}

pub fn idling(scope: &Scope, span: Span) -> Result<TableOf<IdleRow>, Cancelled> {
    let mut rows: Vec<_> =
        sums::devices(scope, span)?.into_iter().flat_map(|device| idle_rows(scope, device)).collect();
    rows.sort_by_key(|row| Reverse(row.ticks));
    let mut table = TableOf::new(rows);
    table.column("region", "The host is in", |scope, row| {
        row.function.map_or(constant("(outside any call)"), |function| function_name(scope, function))
    });
    table.column("rank", "Rank", |scope, row| rank_of(scope, row.stream));
    table.column("device", "Device", |_, row| Text(row.device.clone()));
    table.column("cause", "Cause", |_, row| constant(row.part.cause.key()));
    table.column("idle_s", "Idle", |scope, row| seconds(scope, row.ticks));
    table.column("share", "Of its idle time", |_, row| Share(row.ticks as f64 / row.of_device.max(1) as f64));
    Ok(table)
}

impl Row for KernelSum {
    fn lead(&self) -> Lead {
        Lead::To(Target::Item(self.longest))
    }

    fn function(&self) -> Option<FunctionId> {
        Some(self.kernel)
    }
}

pub fn kernels(scope: &Scope, span: Span) -> Result<TableOf<KernelSum>, Cancelled> {
    let mut table = TableOf::new(sums::kernels(scope, span)?);
    table.column("region", "Kernel", |scope, row| function_name(scope, row.kernel));
    table.column("launcher", "Launched from", |scope, row| {
        Value::or_missing(row.launcher, |function| function_name(scope, function))
    });
    table.column("count", "Count", |_, row| Count(row.count));
    table.column("time_s", "Time", |scope, row| seconds(scope, row.ticks));
    table.column("mean_delay_s", "Launch to start", |scope, row| match row.launched {
        0 => Missing,
        launched => Seconds(scope.trace.clock.seconds(row.delay) / launched as f64),
    });
    Ok(table)
}
