//! What threads do: calls of the GPU's libraries, and NVTX ranges.

use model::Function;

use super::database::ReadError;
use super::processes::GlobalId;
use super::{Export, string};
use crate::nccl::{Action, Announcement, Facts};
use crate::staged::{Detail, Edge, Note};

/// NVTX's types of event.
const MARK: i64 = 34;
const THREAD_NAME: i64 = 39;
const RANGES: [i64; 2] = [59, 60];

/// PyTorch appends these to an operator's name, which would make each call a function of its own.
fn without_call_details(name: &str) -> &str {
    const DETAILS: [&str; 4] = [", seq = ", ", stashed seq = ", ", op_id = ", ", sizes = "];
    &name[..DETAILS.iter().filter_map(|detail| name.find(detail)).min().unwrap_or(name.len())]
}

impl Export<'_> {
    pub(super) fn add_api_calls(&mut self) -> Result<(), ReadError> {
        for table in ["CUPTI_ACTIVITY_KIND_RUNTIME", "CUBLAS_EVENTS", "CUDNN_EVENTS"] {
            let columns = ["start", "end", "globalTid", "nameId", "correlationId"];
            self.database.scan(table, columns, |[start, end, thread, name, correlation]| {
                let Some((times, thread)) = start.until(end).zip(thread.integer()) else { return };
                let name = string(&self.strings, name.integer()).as_bytes();
                let function = self.functions.number(name, |name| Function::of_kind(name, "cuda", "wrapper").into());
                let detail = Detail { function, correlation: correlation.positive(), ..Detail::default() };
                self.processes.thread(GlobalId(thread)).add_detailed(times, detail);
            })?;
        }
        Ok(())
    }

    pub(super) fn add_ranges(&mut self) -> Result<(), ReadError> {
        const MOST_MARKS: usize = 1000;
        let columns = ["start", "end", "eventType", "globalTid", "text", "textId"];
        self.database.scan("NVTX_EVENTS", columns, |[start, end, kind, thread, text, text_id]| {
            let Some((time, thread)) = start.integer().zip(thread.integer().map(GlobalId)) else { return };
            let text = text.text();
            let name =
                without_call_details(if text.is_empty() { string(&self.strings, text_id.integer()) } else { &text });
            match kind.integer().unwrap_or(0) {
                MARK if self.notes.len() < MOST_MARKS => self.notes.push(Note { time, text: name.into() }),
                // Before MPI had tables of its own, this gave the rank.
                THREAD_NAME => {
                    let process = &mut self.processes.of(thread).process;
                    process.rank = process.rank.or(name.strip_prefix("MPI Rank ").and_then(|rank| rank.parse().ok()));
                }
                kind if RANGES.contains(&kind) => {
                    let function =
                        self.functions.number(name.as_bytes(), |name| Function::of_kind(name, "cuda", "code").into());
                    let lane = self.processes.thread(thread);
                    let Some(times) = start.until(end) else {
                        return lane.edges.push(Edge { time, function: Some(function) });
                    };
                    lane.add_call(function, times);
                    if name.starts_with("nccl") {
                        lane.announcements.push(Announcement {
                            times,
                            facts: Facts { action: Action::named(name), ..Facts::default() },
                        });
                    }
                }
                _ => {}
            }
        })
    }

    pub(super) fn add_names(&mut self) -> Result<(), ReadError> {
        for (id, recorded) in &mut self.processes.0 {
            recorded.process.name = Some(format!("Process {}", id.pid()));
        }
        self.database.scan("PROCESSES", ["globalPid", "name"], |[id, name]| {
            let Some(id) = id.integer().map(GlobalId) else { return };
            if let Some(recorded) = self.processes.0.get_mut(&id.process()) {
                let name = name.text();
                recorded.process.name = Some(format!("{} ({})", name.rsplit('/').next().unwrap_or_default(), id.pid()));
            }
        })?;
        self.database.scan("ThreadNames", ["globalTid", "nameId"], |[id, name]| {
            let Some(id) = id.integer().map(GlobalId) else { return };
            let name = string(&self.strings, name.integer());
            let lane = self.processes.0.get_mut(&id.process()).and_then(|recorded| recorded.threads.get_mut(&id.tid()));
            if let Some(lane) = lane.filter(|_| !name.is_empty()) {
                lane.name = format!("{name} ({})", id.tid());
            }
        })
    }
}
