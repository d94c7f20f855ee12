//! What streams do.

use model::Function;

use super::database::{Cell, ReadError};
use super::processes::{GlobalId, StreamId};
use super::{Export, string};
use crate::nccl::{Facts, Kernel};
use crate::staged::{Detail, Times};

#[derive(Clone, Copy)]
enum Work {
    Kernel,
    /// Nsight records a graph's kernels only with `--cuda-graph-trace=node`.
    Graph,
    Copy,
    Fill,
}

/// By CUPTI's number for the kind of copy.
fn name_of_copy(kind: Option<i64>) -> &'static str {
    match kind {
        Some(1 | 3 | 11) => "Memcpy HtoD",
        Some(2 | 4 | 12) => "Memcpy DtoH",
        Some(9) => "Memcpy HtoH",
        Some(10) => "Memcpy PtoP",
        _ => "Memcpy DtoD",
    }
}

fn stream_of(device: Cell, stream: Cell) -> StreamId {
    StreamId { device: device.integer().unwrap_or(0), stream: stream.integer().unwrap_or(0) }
}

impl Export<'_> {
    pub(super) fn add_gpu_work(&mut self) -> Result<(), ReadError> {
        self.add_table("CUPTI_ACTIVITY_KIND_KERNEL", Work::Kernel, "demangledName")?;
        self.add_table("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Work::Graph, "graphId")?;
        self.add_table("CUPTI_ACTIVITY_KIND_MEMCPY", Work::Copy, "copyKind")?;
        self.add_table("CUPTI_ACTIVITY_KIND_MEMSET", Work::Fill, "memKind")?;
        self.add_awaited_streams()
    }

    /// The column `naming` tells what each row is.
    fn add_table(&mut self, table: &'static str, work: Work, naming: &'static str) -> Result<(), ReadError> {
        let columns = ["start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes", naming];
        self.database.scan(table, columns, |[start, end, process, device, stream, correlation, bytes, what]| {
            let Some(times): Option<Times> = start.until(end) else { return };
            let (name, role) = match work {
                Work::Kernel => (string(&self.strings, what.integer()), "kernel"),
                Work::Graph => ("CUDA graph", "kernel"),
                Work::Copy => (name_of_copy(what.integer()), "data_transfer"),
                Work::Fill => ("Memset", "data_transfer"),
            };
            let function =
                self.functions.number(name.as_bytes(), |name| Function::of_kind(name, "unknown", role).into());
            let correlation = correlation.positive();
            let lane = self.processes.stream(GlobalId(process.integer().unwrap_or(0)), stream_of(device, stream));
            let call = lane.add_detailed(times, Detail { function, correlation, bytes: bytes.positive(), duration: 0 });
            if self.functions.all[function as usize].function.is_gpu_communication() {
                lane.nccl_kernels.push(Kernel { call, times, correlation, facts: Facts::default() });
            }
        })
    }

    fn add_awaited_streams(&mut self) -> Result<(), ReadError> {
        const STREAM_SYNCHRONIZE: i64 = 3;
        let columns = ["globalPid", "deviceId", "streamId", "correlationId", "syncType"];
        self.database.scan(
            "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
            columns,
            |[process, device, stream, correlation, kind]| {
                if let Some((process, correlation)) = process.integer().zip(correlation.positive())
                    && kind.integer() == Some(STREAM_SYNCHRONIZE)
                {
                    let awaited = &mut self.processes.of(GlobalId(process)).process.awaited_streams;
                    awaited.insert(correlation.get(), stream_of(device, stream).key().into());
                }
            },
        )
    }
}
