//! The bytes and numbers that all of OTF2's files are made of.

pub const END_OF_CHUNK: u8 = 0;
pub const END_OF_FILE: u8 = 2;
pub const CHUNK_HEADER: u8 = 3;
pub const HEADER_BYTES: usize = 18;
pub const TIMESTAMP: u8 = 5;
pub const ATTRIBUTE_LIST: u8 = 6;
pub const FIRST_EVENT: u8 = 10;
/// As a length, says that 8 bytes of length follow. As an integer's size, stands for "undefined".
pub const ESCAPE: u8 = 0xff;

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub fn from_mark(mark: u8) -> Option<Self> {
        match mark {
            0x42 => Some(Self::Little),
            0x23 => Some(Self::Big),
            _ => None,
        }
    }

    #[inline]
    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }

    /// Takes a compressed integer off the front of `bytes`.
    #[inline(always)]
    pub fn compressed(self, bytes: &mut &[u8]) -> Option<u64> {
        match *bytes.split_off_first()? {
            0 => Some(0),
            1 => bytes.split_off_first().map(|&byte| byte.into()),
            ESCAPE => Some(u64::MAX),
            size @ 2..=8 => Some(self.number(bytes.split_off(..usize::from(size))?)),
            _ => None,
        }
    }
}

/// Takes a little-endian compressed integer of at most `width` bytes off the front of `bytes`.
#[inline(always)]
pub fn take_number(bytes: &mut &[u8], width: u8) -> Option<u64> {
    let size = *bytes.split_off_first()?;
    if size > width {
        return (size == ESCAPE).then_some(u64::MAX >> (64 - 8 * width));
    }
    // Branching on the usual size lets the processor run ahead of the load.
    if size == 1 {
        return bytes.split_off_first().map(|&byte| byte.into());
    }
    let Some(&eight) = bytes.first_chunk() else { return take_last_number(bytes, size) };
    *bytes = bytes.get(usize::from(size)..)?;
    Some(u64::from_le_bytes(eight) & store::low_bytes(size.into()))
}

#[inline(always)]
fn take_last_number(bytes: &mut &[u8], size: u8) -> Option<u64> {
    std::hint::cold_path();
    Some(ByteOrder::Little.number(bytes.split_off(..usize::from(size))?))
}
