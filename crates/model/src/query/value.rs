//! One cell of a table: a value that knows its unit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{demangled, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Missing,
    Text(Arc<str>),
    /// Text from the archive, which may be empty.
    Name(Arc<str>),
    /// A rank, a tag or one of the archive's ids.
    Id(u64),
    Ids(Vec<u64>),
    /// A call path, outermost first.
    Names(Vec<Arc<str>>),
    Count(u64),
    Bytes(u128),
    Seconds(f64),
    /// Seconds more, or less.
    Change(f64),
    /// Seconds after time zero.
    Instant(f64),
    BytesPerSecond(f64),
    /// In a unit that another column gives.
    Number(f64),
    /// The same, where a float would round it.
    Whole(i128),
    /// From 0 to 1.
    Share(f64),
    Ratio(f64),
}

impl Value {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Value::Text(text.into())
    }

    pub fn name(name: impl Into<Arc<str>>) -> Self {
        Value::Name(name.into())
    }

    pub fn or_missing<T>(value: Option<T>, present: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Value::Missing, present)
    }

    pub fn for_people(&self) -> String {
        const LONGEST_NAME: usize = 72;
        match *self {
            Value::Missing => "-".into(),
            Value::Text(ref name) => text::shortened(name, LONGEST_NAME),
            Value::Name(ref name) => text::shortened(&demangled(text::or_unnamed(name)), LONGEST_NAME),
            Value::Id(id) => id.to_string(),
            Value::Ids(ref ids) => ids.iter().map(u64::to_string).collect::<Vec<_>>().join(" "),
            Value::Names(ref names) => {
                text::shortened(&Vec::from_iter(names.iter().map(|name| demangled(name))).join(" › "), LONGEST_NAME)
            }
            Value::Ratio(ratio) => format!("{ratio:.2}"),
            Value::Count(count) => text::count(count),
            Value::Bytes(bytes) => text::bytes(bytes),
            Value::Seconds(seconds) => text::duration(seconds),
            Value::Change(0.0) => text::duration(0.0),
            Value::Change(seconds) => text::signed_duration(seconds),
            Value::Instant(seconds) => text::instant(seconds, seconds * 1e-6),
            Value::BytesPerSecond(rate) => format!("{}/s", text::bytes(rate as u128)),
            Value::Number(number) => text::measure(number, ""),
            Value::Whole(number) => text::measure(number as f64, ""),
            Value::Share(share) => text::percent(share),
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Value::Text(_) | Value::Name(_) | Value::Names(_))
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Missing | Value::Text(_) | Value::Name(_) | Value::Names(_) | Value::Ids(_) => None,
            Value::Id(number) | Value::Count(number) => Some(number as f64),
            Value::Bytes(bytes) => Some(bytes as f64),
            Value::Whole(number) => Some(number as f64),
            Value::Number(number)
            | Value::Seconds(number)
            | Value::Change(number)
            | Value::Instant(number)
            | Value::BytesPerSecond(number)
            | Value::Ratio(number)
            | Value::Share(number) => Some(number),
        }
    }
}
