//! The types of a record's fields, as libotf2 passes them and as the file holds them.

use model::{CommId, Tick};
use store::Operation;
use store::build::Root;

use crate::translation::Translation;
use crate::wire::take_number;

/// A field that libotf2 passes to a callback as `Argument`.
pub trait FromArgument {
    type Argument;

    fn from_argument(argument: Self::Argument) -> Self;
}

/// A field that the decoder can take off the front of `bytes`.
pub trait Decode: Sized {
    fn decode(bytes: &mut &[u8], translation: &Translation) -> Option<Self>;
}

/// A region's global id.
pub struct Region(pub u32);

/// A string's global id.
pub struct StringId(pub u32);

macro_rules! arguments {
    ($($field:ty: $argument:ty => $convert:expr,)*) => {$(
        impl FromArgument for $field {
            type Argument = $argument;

            #[inline(always)]
            fn from_argument(argument: $argument) -> Self {
                $convert(argument)
            }
        }
    )*};
}

arguments! {
    u8: u8 => u8::from,
    u32: u32 => u32::from,
    u64: u64 => u64::from,
    i64: i64 => i64::from,
    Tick: u64 => Tick,
    CommId: u32 => CommId,
    Region: u32 => Region,
    Operation: u8 => Operation,
    Root: u32 => root,
}

impl<T> FromArgument for *const T {
    type Argument = Self;

    #[inline(always)]
    fn from_argument(argument: Self) -> Self {
        argument
    }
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

macro_rules! decoders {
    (|$bytes:ident, $translation:ident| $($field:ty => $value:expr,)*) => {$(
        impl Decode for $field {
            #[inline(always)]
            fn decode($bytes: &mut &[u8], $translation: &Translation) -> Option<Self> {
                Some($value)
            }
        }
    )*};
}

decoders! { |bytes, _translation|
    u8 => *bytes.split_off_first()?,
    u32 => take_number(bytes, 4)? as u32,
    u64 => take_number(bytes, 8)?,
    i64 => take_number(bytes, 8)? as i64,
    Operation => Operation(*bytes.split_off_first()?),
    Root => root(take_number(bytes, 4)? as u32),
}

decoders! { |bytes, translation|
    CommId => CommId(translation.comms.global(take_number(bytes, 4)?)),
    Region => Region(translation.regions.global(take_number(bytes, 4)?)),
    StringId => StringId(translation.strings.global(take_number(bytes, 4)?)),
}
