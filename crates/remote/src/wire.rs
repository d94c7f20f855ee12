//! What goes through the pipe: a greeting, and then frames of a length and a deflated value.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use model::query::{Query, Reply};
use model::{Failure, Priority};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The server's first line is this and its [`VERSION`]. What a login script prints comes before.
pub const GREETING: &str = "tracelane serves protocol ";
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("PROTOCOL"));

/// Replies to one query that may be on their way, or not yet taken.
pub const REPLIES_IN_FLIGHT: usize = 8;
/// Packed or not.
pub const MOST_REQUEST_BYTES: u64 = 256 << 20;
pub const MOST_RESPONSE_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QueryId(pub u64);

/// Each has an archive of its own, so that one login serves a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(pub u64);

#[derive(Serialize, Deserialize)]
pub enum Request {
    Ask {
        id: QueryId,
        session: SessionId,
        query: Box<Query>,
        priority: Priority,
    },
    /// Makes room for one more reply.
    Taken(QueryId),
    Cancel(QueryId),
    Close(SessionId),
}

#[derive(Serialize, Deserialize)]
pub struct Response {
    pub id: QueryId,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    Reply(Reply),
    End(Result<(), Failure>),
}

pub fn frame(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut packer = DeflateEncoder::new(vec![0; size_of::<u32>()], Compression::new(2));
    packer.write_all(&postcard::to_stdvec(value).map_err(io::Error::other)?)?;
    let mut frame = packer.finish()?;
    let length = u32::try_from(frame.len() - size_of::<u32>()).map_err(io::Error::other)?;
    frame[..size_of::<u32>()].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// The pipe's end is `UnexpectedEof`, and bytes that are no frame are `InvalidData`. Memory grows only with what arrives.
pub fn read_frame<T: DeserializeOwned>(input: &mut impl Read, most_bytes: u64) -> io::Result<T> {
    let invalid = || io::Error::from(io::ErrorKind::InvalidData);
    let mut length = [0; size_of::<u32>()];
    input.read_exact(&mut length)?;
    let length =
        Some(u64::from(u32::from_le_bytes(length))).filter(|&length| length <= most_bytes).ok_or_else(invalid)?;
    let mut packed = Vec::new();
    if input.take(length).read_to_end(&mut packed)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut encoded = Vec::new();
    DeflateDecoder::new(&packed[..]).take(most_bytes).read_to_end(&mut encoded).map_err(|_| invalid())?;
    postcard::from_bytes(&encoded).map_err(|_| invalid())
}

#[cfg(test)]
mod tests {
    use model::FunctionId;
    use model::query::{Cell, RowData};

    use super::*;

    #[test]
    fn a_row_keeps_its_cells() {
        let functions = [7, 300, 0].map(FunctionId);
        let mixed = Cell { functions, shares: [200, 90, 5], leads: [255, 3, 40], has_edge: true };
        let cells = vec![Cell::default(), mixed, mixed, Cell { has_edge: false, ..mixed }, mixed];
        let framed = frame(&RowData { cells: cells.clone(), ..RowData::default() }).unwrap();
        assert_eq!(read_frame::<RowData>(&mut &framed[..], 1000).unwrap().cells, cells);
    }

    #[test]
    fn a_frame_beyond_the_limit_is_refused_packed_or_not() {
        let framed = frame(&vec![0u8; 100_000]).unwrap();
        let read = |bytes: &[u8], most| {
            read_frame::<Vec<u8>>(&mut &*bytes, most).map(|value| value.len()).map_err(|error| error.kind())
        };
        assert_eq!(read(&framed, 200_000), Ok(100_000));
        assert_eq!(read(&framed, 50_000), Err(io::ErrorKind::InvalidData));
        assert_eq!(read(&[0xff; 4], MOST_RESPONSE_BYTES), Err(io::ErrorKind::InvalidData));
        assert_eq!(read(&framed[..framed.len() - 1], 200_000), Err(io::ErrorKind::UnexpectedEof));
    }
}
