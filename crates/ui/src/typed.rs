//! Reading what is typed into a field.

use model::parse::{QuantityError, RangeError};
use model::{NoSuchRank, NumberListError, OffsetError, OffsetSyntaxError};

#[derive(Debug, thiserror::Error)]
pub enum TypedError {
    #[error(transparent)]
    Quantity(#[from] QuantityError),
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error(transparent)]
    List(#[from] NumberListError),
    #[error(transparent)]
    Rank(#[from] NoSuchRank),
    #[error(transparent)]
    OffsetSyntax(#[from] OffsetSyntaxError),
    #[error(transparent)]
    Offset(#[from] OffsetError),
    #[error("Type six hex digits.")]
    Colour,
}

/// An empty field stands for no value.
pub fn optional<T, E>(typed: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Option<T>, E> {
    if typed.trim().is_empty() { Ok(None) } else { parse(typed).map(Some) }
}
