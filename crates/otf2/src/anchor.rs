//! The anchor file, checked before libotf2 allocates on the counts in it.

use std::ffi::CStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use model::limits;
use otf2_sys as sys;
use platform::ArchivePaths;
use store::build::PastLimit;

use crate::error::OpenError;
use crate::wire::{ByteOrder, CHUNK_HEADER};

const MAGIC: &[u8] = ArchivePaths::ANCHOR_MAGIC;

pub struct Version {
    pub major: u8,
    pub minor: u8,
    pub patch: u8,
}

pub struct Anchor {
    pub version: Version,
    pub machine: String,
    pub creator: String,
    pub description: String,
    pub event_chunk_bytes: usize,
    pub definition_chunk_bytes: usize,
    pub locations: u64,
    pub definitions: u64,
    pub in_sion_containers: bool,
}

struct Fields<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl Fields<'_> {
    fn number(&mut self, bytes: usize) -> Option<u64> {
        Some(self.order.number(self.rest.split_off(..bytes)?))
    }

    fn text(&mut self) -> Option<String> {
        let text = CStr::from_bytes_until_nul(self.rest).ok()?;
        self.rest = &self.rest[text.count_bytes() + 1..];
        Some(text.to_string_lossy().into_owned())
    }
}

/// Nothing if the bytes end early.
fn parse_fields(mut fields: Fields) -> Option<Anchor> {
    let anchor_format = fields.number(1)?;
    let _trace_format = fields.number(1)?;
    let major = fields.number(1)? as u8;
    let minor = fields.number(1)? as u8;
    let patch = fields.number(1)? as u8;
    let event_chunk_bytes = fields.number(8)? as usize;
    let definition_chunk_bytes = fields.number(8)? as usize;
    let in_sion_containers = fields.number(1)? == u64::from(sys::OTF2_SUBSTRATE_SION);
    let _compression = fields.number(1)?;
    let locations = fields.number(8)?;
    let definitions = fields.number(8)?;
    let machine = fields.text()?;
    let creator = fields.text()?;
    let description = fields.text()?;
    if anchor_format > 1 {
        for _name_or_value in 0..2 * fields.number(4)? {
            fields.text()?;
        }
        let _trace_id = fields.number(8)?;
    }
    if anchor_format > 2 {
        let _snapshots_and_thumbnails = fields.number(8)?;
    }
    let _end = fields.number(1)?;
    Some(Anchor {
        version: Version { major, minor, patch },
        machine,
        creator,
        description,
        event_chunk_bytes,
        definition_chunk_bytes,
        locations,
        definitions,
        in_sion_containers,
    })
}

impl Anchor {
    pub fn read(path: &Path) -> Result<Self, OpenError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::ANCHOR_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| OpenError::from_io(path.into(), error, OpenError::AnchorMissing))?;
        Self::parse(&bytes, path)
    }

    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, OpenError> {
        let damaged = |how: &str| OpenError::AnchorDamaged(path.into(), how.into());
        let past_limit = |what, limit| Err(PastLimit { path: path.into(), what, limit }.into());
        let fields = match bytes {
            [] => return Err(damaged("it is empty")),
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => return Err(OpenError::Packed(path.into())),
            [CHUNK_HEADER, order, rest @ ..] if rest.starts_with(MAGIC) => Fields {
                rest: &rest[MAGIC.len()..],
                order: ByteOrder::from_mark(*order).ok_or_else(|| damaged("its byte order is unknown"))?,
            },
            _ if bytes.iter().all(|&byte| byte == 0) => return Err(damaged("it holds only zeros")),
            _ => return Err(OpenError::NotAnAnchor(path.into())),
        };
        if bytes.len() as u64 > limits::ANCHOR_BYTES {
            return past_limit("too many bytes for an anchor".into(), limits::ANCHOR_BYTES);
        }
        let anchor = parse_fields(fields).ok_or_else(|| damaged("it is cut short"))?;
        if anchor.locations > limits::LOCATIONS {
            return past_limit(format!("{} locations", anchor.locations), limits::LOCATIONS);
        }
        if anchor.definitions > limits::DEFINITIONS {
            return past_limit(format!("{} definitions", anchor.definitions), limits::DEFINITIONS);
        }
        for size in [anchor.event_chunk_bytes, anchor.definition_chunk_bytes] {
            if !limits::CHUNK_BYTES.contains(&size) {
                return Err(damaged(&format!("its chunk size is {size} bytes, and OTF2 allows 256 KiB to 16 MiB")));
            }
        }
        Ok(anchor)
    }
}
