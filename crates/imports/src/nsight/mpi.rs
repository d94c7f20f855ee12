//! MPI's calls, with messages and collectives where their communicators are known.

use model::limits::LOCATIONS;
use model::{CommId, Function};
use rustc_hash::{FxHashMap, FxHashSet};
use store::Operation;
use store::build::{CollectivePart, Envelope, Event, Root};

use super::database::{Cell, ReadError};
use super::processes::GlobalId;
use super::{Export, string};
use crate::staged::{Detail, DetailId, Inside, Membership, Moment, Times};

const TABLES: [&str; 4] = ["MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"];

/// A call has a row for each of its requests, and MPI_Sendrecv one for each direction.
struct Row {
    thread: GlobalId,
    times: Times,
    name: Option<i64>,
    comm: Option<i64>,
    request: Option<u64>,
    tag: Option<u32>,
    /// The other end, or the root.
    peer: Option<u32>,
    sent: u64,
    received: u64,
}

/// A communicator as one rank knows it. Its handle may later be another's.
struct Created {
    time: i64,
    membership: Membership,
}

#[derive(Default)]
struct Linker {
    /// By rank and handle.
    comms: FxHashMap<(u32, i64), Vec<Created>>,
    /// What the wait for a request completes, by process and handle.
    pending: FxHashMap<(GlobalId, u64), Event<'static>>,
    call: Option<OpenCall>,
}

struct OpenCall {
    thread: GlobalId,
    times: Times,
    id: DetailId,
    rows: usize,
}

fn rank_in(cell: Cell) -> Option<u32> {
    u32::try_from(cell.integer()?).ok().filter(|&rank| u64::from(rank) < LOCATIONS)
}

/// What stands at a call's start and at its end.
#[derive(Default)]
struct Events {
    first: Option<Event<'static>>,
    last: Option<Event<'static>>,
}

fn events_of(operation: &str, row: &Row, comm: CommId, nth_row: usize) -> Events {
    let blocking = operation.strip_prefix('i').unwrap_or(operation);
    let request = row.request.filter(|_| blocking != operation);
    if let Some(operation) = Operation::named(blocking) {
        let root = row.peer.map_or(Root::None, Root::Rank);
        let part = CollectivePart { operation, root, sent: row.sent, received: row.received };
        return Events {
            first: Some(Event::CollectiveBegin { request }),
            last: Some(Event::CollectiveEnd { comm, part, request }),
        };
    }
    let Some((peer, tag)) = row.peer.zip(row.tag) else { return Events::default() };
    let envelope = Envelope { peer, comm, tag, bytes: row.sent };
    match (blocking, nth_row) {
        ("send" | "ssend" | "bsend" | "rsend", _) | ("sendrecv" | "sendrecv_replace", 0) => Events {
            first: Some(Event::Send { envelope, request }),
            last: request.map(|request| Event::SendCompleted { request }),
        },
        ("recv" | "sendrecv" | "sendrecv_replace", _) => Events {
            first: request.map(|request| Event::ReceivePosted { request }),
            last: Some(Event::Receive { envelope, request }),
        },
        _ => Events::default(),
    }
}

impl Export<'_> {
    pub(super) fn add_mpi(&mut self) -> Result<(), ReadError> {
        self.database.scan("MPI_RANKS", ["globalTid", "rank"], |[thread, rank]| {
            if let Some(thread) = thread.integer() {
                self.processes.of(GlobalId(thread)).process.rank = rank_in(rank);
            }
        })?;
        let mut rows = self.mpi_rows()?;
        rows.sort_by_key(|row| (row.times.start, row.thread));
        let mut linker = Linker { comms: self.communicators(&rows)?, ..Linker::default() };
        for row in &rows {
            self.add_row(row, &mut linker);
        }
        Ok(())
    }

    fn mpi_rows(&self) -> Result<Vec<Row>, ReadError> {
        #[rustfmt::skip]
        const COLUMNS: [&str; 11] =
            ["start", "end", "globalTid", "textId", "commHandle", "requestHandle", "tag", "remoteRank", "rootRank", "size", "recvSize"];
        let mut rows = Vec::new();
        for table in TABLES {
            self.database.scan(
                table,
                COLUMNS,
                |[start, end, thread, name, comm, request, tag, peer, root, sent, received]| {
                    let Some((times, thread)) = start.until(end).zip(thread.integer().map(GlobalId)) else { return };
                    rows.push(Row {
                        thread,
                        times,
                        name: name.integer(),
                        comm: comm.integer(),
                        request: request.integer().map(i64::cast_unsigned),
                        tag: tag.integer().and_then(|tag| tag.try_into().ok()),
                        peer: rank_in(peer).or(rank_in(root)),
                        sent: sent.positive().map_or(0, u64::from),
                        received: received.positive().map_or(0, u64::from),
                    });
                },
            )?;
        }
        Ok(rows)
    }

    fn communicators(&mut self, rows: &[Row]) -> Result<FxHashMap<(u32, i64), Vec<Created>>, ReadError> {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        let mut world_size = None;
        let columns = ["rank", "timestamp", "commHandle", "localRank", "size", "groupRoot", "groupRootUid"];
        self.database.scan("MPI_COMMUNICATORS", columns, |[rank, time, handle, local_rank, size, root, number]| {
            let Some((key, rank)) = rank_in(rank).zip(handle.integer()).zip(rank_in(local_rank)) else { return };
            let Some((root, number)) = root.integer().zip(number.integer()) else { return };
            world_size = world_size.max(rank_in(size));
            let name = format!("MPI communicator {number} of rank {root}");
            let membership = Membership { key: name.clone(), name, rank, is_of_flows: false };
            all.entry(key).or_default().push(Created { time: time.integer().unwrap_or(0), membership });
        })?;
        // Older exports list none. A program that uses only one handle uses the world.
        let handles: FxHashSet<_> = rows.iter().filter_map(|row| Some((row.thread.process(), row.comm?))).collect();
        let uses_only_one = all.is_empty()
            && handles.len() == handles.iter().map(|(process, _)| process).collect::<FxHashSet<_>>().len();
        for (process, handle) in handles {
            let process = &mut self.processes.of(process).process;
            process.world_size = world_size;
            if let Some(rank) = process.rank.filter(|_| uses_only_one) {
                let membership =
                    Membership { key: "world".into(), name: "MPI_COMM_WORLD".into(), rank, is_of_flows: false };
                all.insert((rank, handle), vec![Created { time: i64::MIN, membership }]);
            }
        }
        Ok(all)
    }

    fn add_row(&mut self, row: &Row, linker: &mut Linker) {
        let name = string(&self.strings, row.name).as_bytes();
        let function = self.functions.number(name, |name| Function::of_kind(name, "mpi", "function").into());
        let operation = self.functions.all[function as usize].function.mpi_operation().unwrap_or_default();
        let same_call = linker.call.take().filter(|call| call.thread == row.thread && call.times == row.times);
        let call = linker.call.insert(same_call.unwrap_or_else(|| {
            let id =
                self.processes.thread(row.thread).add_detailed(row.times, Detail { function, ..Detail::default() });
            OpenCall { thread: row.thread, times: row.times, id, rows: 0 }
        }));
        let process = &mut self.processes.of(row.thread).process;
        let known = process.rank.zip(row.comm).and_then(|key| linker.comms.get(&key)).into_iter().flatten();
        let created = known.filter(|created| created.time <= row.times.end).max_by_key(|created| created.time);
        let comm = created.map(|created| process.join(created.membership.clone()));
        let mut events = comm.map(|comm| events_of(&operation, row, comm, call.rows)).unwrap_or_default();
        call.rows += 1;
        if let Some(request) = row.request.map(|request| (row.thread.process(), request)) {
            if operation.starts_with("wait") {
                events.last = linker.pending.remove(&request);
            } else if operation.starts_with('i') {
                linker.pending.extend(events.last.take().map(|event| (request, event)));
            }
        }
        let at = |moment, event: Option<_>| event.map(|event| Inside { call: call.id, moment, event });
        let inside = [at(Moment::AfterEnter, events.first), at(Moment::BeforeLeave, events.last)];
        self.processes.thread(row.thread).inside.extend(inside.into_iter().flatten());
    }
}
