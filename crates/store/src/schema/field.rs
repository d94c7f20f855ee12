//! One field of a record: what it means, and how it is stored.

use model::{CommId, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub field_type: FieldType,
}

/// What a stored field means, for code that shows any record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// `u64::MAX` stands for "undefined", here and in `Bytes`.
    Unsigned,
    Bytes,
    Signed,
    Time,
    /// Of a definition that has no name.
    Id,
    /// A key of the trace's strings. The next three are keys of its other names.
    String,
    Parameter,
    Handle,
    File,
    /// A key of the trace's windows.
    Window,
    Comm,
    /// An index into [`model::PARADIGMS`].
    Paradigm,
    /// [`MeasurementOnOff::OFF`](crate::schema::MeasurementOnOff::OFF), or else on.
    MeasurementMode,
}

/// A field's value. Every field is stored in 64 bits.
pub(super) trait Stored: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! stored_integers {
    ($($integer:ty),*) => {$(
        impl Stored for $integer {
            #[inline]
            fn to_bits(self) -> u64 {
                self as u64
            }

            #[inline]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

stored_integers!(u8, u32, u64, i64);

impl Stored for Tick {
    #[inline]
    fn to_bits(self) -> u64 {
        self.0
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        Tick(bits)
    }
}

impl Stored for CommId {
    #[inline]
    fn to_bits(self) -> u64 {
        self.0.into()
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        CommId(bits as u32)
    }
}
