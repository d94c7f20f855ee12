//! The types of a record's fields, as libotf2 passes them and as the file holds them.

use model::{CommId, Tick};
use otf2_sys as sys;
use store::Operation;
use store::build::Root;

use crate::translation::{IdKind, Translation};
use crate::wire::take_number;

pub trait Field {
    /// What libotf2 passes to a callback.
    type Argument;
    type Value;

    fn from_argument(argument: Self::Argument) -> Self::Value;

    /// Takes it off the front of `bytes`. Nothing if it is damaged.
    fn decode(bytes: &mut &[u8], translation: &mut Translation) -> Option<Self::Value>;
}

/// An id that a location's mapping table of that number makes global.
pub struct Id<const KIND: u32>;

pub type AttributeId = Id<{ sys::OTF2_MAPPING_ATTRIBUTE }>;
pub type Context = Id<{ sys::OTF2_MAPPING_CALLING_CONTEXT }>;
pub type File = Id<{ sys::OTF2_MAPPING_IO_FILE }>;
pub type Generator = Id<{ sys::OTF2_MAPPING_INTERRUPT_GENERATOR }>;
pub type Group = Id<{ sys::OTF2_MAPPING_GROUP }>;
pub type Handle = Id<{ sys::OTF2_MAPPING_IO_HANDLE }>;
pub type MetricId = Id<{ sys::OTF2_MAPPING_METRIC }>;
pub type Parameter = Id<{ sys::OTF2_MAPPING_PARAMETER }>;
pub type Region = Id<{ sys::OTF2_MAPPING_REGION }>;
pub type StringId = Id<{ sys::OTF2_MAPPING_STRING }>;
pub type Window = Id<{ sys::OTF2_MAPPING_RMA_WIN }>;

impl<const KIND: u32> Id<KIND> {
    #[inline(always)]
    pub fn global(local: u64, translation: &Translation) -> u32 {
        translation.global(IdKind(KIND), local) as u32
    }
}

impl<const KIND: u32> Field for Id<KIND> {
    type Argument = u32;
    type Value = u32;

    #[inline(always)]
    fn from_argument(id: u32) -> u32 {
        id
    }

    #[inline(always)]
    fn decode(bytes: &mut &[u8], translation: &mut Translation) -> Option<u32> {
        Some(Self::global(take_number(bytes, 4)?, translation))
    }
}

macro_rules! fields {
    (|$bytes:ident, $translation:ident| $($field:ty: $argument:ty = $decode:expr => $convert:expr,)*) => {$(
        impl Field for $field {
            type Argument = $argument;
            type Value = Self;

            #[inline(always)]
            fn from_argument(argument: $argument) -> Self {
                $convert(argument)
            }

            #[inline(always)]
            fn decode($bytes: &mut &[u8], $translation: &mut Translation) -> Option<Self> {
                Some($convert($decode))
            }
        }
    )*};
}

fields! { |bytes, _translation|
    u8: u8 = *bytes.split_off_first()? => u8::from,
    u32: u32 = take_number(bytes, 4)? as u32 => u32::from,
    u64: u64 = take_number(bytes, 8)? => u64::from,
    i64: i64 = take_number(bytes, 8)? as i64 => i64::from,
    Operation: u8 = *bytes.split_off_first()? => Operation,
    Root: u32 = take_number(bytes, 4)? as u32 => root,
}

fields! { |bytes, translation|
    Tick: u64 = translation.time(u64::from_le_bytes(take_bytes(bytes)?)).0 => Tick,
    CommId: u32 = Id::<{ sys::OTF2_MAPPING_COMM }>::decode(bytes, translation)? => CommId,
}

#[inline(always)]
pub fn take_bytes<const COUNT: usize>(bytes: &mut &[u8]) -> Option<[u8; COUNT]> {
    bytes.split_off(..COUNT)?.first_chunk().copied()
}

#[inline(always)]
fn root(recorded: u32) -> Root {
    const ROOT_SELF: u32 = u32::MAX - 1;
    const ROOT_THIS_GROUP: u32 = u32::MAX - 2;
    match recorded {
        ROOT_SELF => Root::ThisProcess,
        ROOT_THIS_GROUP.. => Root::None,
        rank => Root::Rank(rank),
    }
}
