//! Passes values between ranks. Their columns stay in the index file, and only the places travel.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use model::ProcessId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shares::Shares;
use super::{Parcel, Ranks};
use crate::column_file::with_writable_columns;
use crate::{ColumnFile, Lane, MappedFile, with_columns_into};

const LEADER: usize = 0;

pub struct Job {
    ranks: Arc<dyn Ranks>,
    columns: Arc<ColumnFile>,
    path: PathBuf,
    shares: OnceLock<Shares>,
}

impl Job {
    /// # Safety
    ///
    /// `columns` is shared among `ranks`, and writes to the file at `path`. Each rank has a job like this one.
    pub unsafe fn new(ranks: Arc<dyn Ranks>, columns: Arc<ColumnFile>, path: PathBuf) -> Self {
        Job { ranks, columns, path, shares: OnceLock::new() }
    }

    pub fn rank(&self) -> usize {
        self.ranks.rank()
    }

    pub fn rank_count(&self) -> usize {
        self.ranks.count()
    }

    /// Fixes the shares, before anything asks for them.
    pub(crate) fn divide(&self, bytes_of_processes: &[u64]) -> io::Result<()> {
        self.shares.get_or_init(|| Shares::balanced(bytes_of_processes, self.rank_count()));
        let bytes = bytes_of_processes.iter().copied().fold(0, u64::saturating_add);
        self.ranks.keep_to_share(bytes / self.rank_count() as u64, self.path.parent().unwrap_or(&self.path))
    }

    /// This rank's processes.
    pub fn share(&self) -> Range<u32> {
        self.shares.get().map_or(0..0, |shares| shares.of(self.rank()))
    }

    /// This rank's run of so many equal items.
    pub fn part_of(&self, count: usize) -> Range<usize> {
        let edge = |rank| count * rank / self.rank_count();
        edge(self.rank())..edge(self.rank() + 1)
    }

    pub fn owner_of(&self, process: ProcessId) -> Option<usize> {
        self.shares.get()?.owner_of(process)
    }

    /// One for each rank.
    pub fn empty_parcels(&self) -> Vec<Parcel> {
        vec![Parcel::default(); self.rank_count()]
    }

    /// Sends each rank its parcel, and returns the one from each.
    pub fn exchange(&self, outgoing: Vec<Parcel>) -> Vec<Parcel> {
        let incoming = self.ranks.exchange(outgoing.into_iter().map(|parcel| parcel.bytes).collect());
        incoming.into_iter().map(|bytes| Parcel { bytes }).collect()
    }

    /// All in one write. Handed over from memory, each column would have to ask the leader for its place.
    pub(crate) fn spill<'a>(&self, lanes: impl Iterator<Item = &'a mut Lane>) -> io::Result<()> {
        self.columns.spill(lanes)
    }

    /// Its columns are dropped, so that they are the receiver's alone.
    fn encode(&self, value: impl Serialize) -> io::Result<Vec<u8>> {
        with_columns_into(&self.columns, || postcard::to_stdvec(&value))?.map_err(io::Error::other)
    }

    /// With [`Self::reopen`] on the other side, this is all that NFS asks for.
    fn make_visible(&self) -> io::Result<()> {
        self.columns.skip_to_end();
        if self.ranks.are_on_one_machine() { Ok(()) } else { self.columns.sync() }
    }

    fn reopen(&self) -> io::Result<File> {
        File::options().read(true).write(true).open(&self.path)
    }

    /// The leader gets each rank's value, and may change its columns. The others get nothing.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: T) -> io::Result<Option<Vec<T>>> {
        let mut outgoing = self.empty_parcels();
        if self.rank() != LEADER {
            outgoing[LEADER].bytes = self.encode(value)?;
            self.make_visible()?;
            self.exchange(outgoing);
            return Ok(None);
        }
        let incoming = self.exchange(outgoing);
        let of_others = incoming.into_iter().skip(1).map(|parcel| postcard::from_bytes(&parcel.bytes));
        let decode = || std::iter::once(Ok(value)).chain(of_others).collect::<Result<_, _>>();
        // SAFETY: their senders have dropped these columns, and nobody else knows of them.
        unsafe { with_writable_columns(&self.reopen()?, decode) }?.map(Some).map_err(io::Error::other)
    }

    /// Tells all ranks where `encoded` lies in the file.
    fn announce(&self, encoded: &[u8]) -> io::Result<Vec<Parcel>> {
        let place = self.columns.append(encoded)?;
        self.make_visible()?;
        let mut parcel = Parcel::default();
        parcel.push([place.start, place.end]);
        Ok(self.exchange(vec![parcel; self.rank_count()]))
    }

    fn map_announced<T: DeserializeOwned>(&self, incoming: &[Parcel]) -> io::Result<T> {
        let [start, end] = incoming[LEADER].unpacker().value().ok_or(io::ErrorKind::InvalidData)?;
        // SAFETY: the leader has dropped the columns that could write to these bytes, or has promised not to use them.
        let mapped = unsafe { MappedFile::new(&self.reopen()?) }?;
        let encoded = mapped.bytes_at(&(start..end)).ok_or(io::ErrorKind::UnexpectedEof)?;
        mapped.with_columns(|| postcard::from_bytes(encoded)).map_err(io::Error::other)
    }

    /// The leader passes a value, and all ranks get it with its columns read-only.
    pub fn broadcast<T: Serialize + DeserializeOwned>(&self, value: Option<T>) -> io::Result<T> {
        match value {
            Some(value) => self.map_announced(&self.announce(&self.encode(value)?)?),
            None => self.borrow(),
        }
    }

    /// The leader keeps its value, and the others [`Self::borrow`] it.
    ///
    /// # Safety
    ///
    /// Its columns must not change until the others have dropped theirs.
    pub unsafe fn lend(&self, value: &impl Serialize) -> io::Result<()> {
        self.announce(&self.encode(value)?).map(drop)
    }

    pub fn borrow<T: DeserializeOwned>(&self) -> io::Result<T> {
        self.map_announced(&self.exchange(self.empty_parcels()))
    }
}
