//! Scans tables, and never writes: not even a journal beside the file.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use store::build::BuildError;

use crate::load::Watch;
use crate::staged::Times;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Stopped(#[from] BuildError),
    #[error("it is rocpd's")]
    Rocpd,
}

#[derive(Clone, Copy)]
pub struct Cell<'a>(ValueRef<'a>);

impl<'a> Cell<'a> {
    pub fn integer(self) -> Option<i64> {
        self.0.as_i64().ok()
    }

    pub fn positive(self) -> Option<NonZeroU64> {
        NonZeroU64::new(self.integer()?.try_into().ok()?)
    }

    pub fn text(self) -> Cow<'a, str> {
        if let ValueRef::Text(bytes) = self.0 { String::from_utf8_lossy(bytes) } else { "".into() }
    }

    pub fn until(self, end: Cell) -> Option<Times> {
        Some(Times { start: self.integer()?, end: end.integer()? })
    }
}

pub struct Database<'a> {
    connection: Connection,
    /// Views are left out, as one may never end.
    tables: Vec<String>,
    watch: &'a Watch<'a>,
}

impl<'a> Database<'a> {
    pub fn open(path: &Path, watch: &'a Watch) -> Result<Self, ReadError> {
        let address =
            format!("file:{}?immutable=1", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
        let connection =
            Connection::open_with_flags(address, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
        connection.pragma_update(None, "trusted_schema", false)?;
        let listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0";
        let tables = connection.prepare(listing)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Database { connection, tables, watch })
    }

    pub fn has_table_starting(&self, start: &str) -> bool {
        self.tables.iter().any(|table| table.starts_with(start))
    }

    /// A missing table has no rows, and a missing column is null.
    pub fn scan<const N: usize>(
        &self,
        table: &'static str,
        columns: [&'static str; N],
        mut visit: impl FnMut([Cell; N]),
    ) -> Result<(), ReadError> {
        if !self.tables.iter().any(|known| known == table) {
            return Ok(());
        }
        let all = self.connection.prepare(&format!("SELECT * FROM {table}"))?;
        let chosen =
            columns.map(|column| if all.column_index(column).is_ok() { format!("[{column}]") } else { "NULL".into() });
        let mut statement = self.connection.prepare(&format!("SELECT {} FROM {table}", chosen.join(", ")))?;
        let mut rows = statement.query([])?;
        let mut count = 0u64;
        while let Some(row) = rows.next()? {
            visit(std::array::from_fn(|column| Cell(row.get_ref(column).unwrap_or(ValueRef::Null))));
            count += 1;
            if count.is_multiple_of(Watch::EVENTS) {
                self.watch.check()?;
            }
        }
        Ok(())
    }
}
