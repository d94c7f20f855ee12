//! One event as the file has it. Producers disagree on which values are numbers and which are strings.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string that need not be UTF-8, and may hold raw line breaks.
#[derive(Default)]
pub struct Bytes<'a>(pub Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for Bytes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Cow<'de, [u8]>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(bytes.into())
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(bytes.to_vec().into())
            }
        }

        deserializer.deserialize_bytes(Visitor).map(Bytes)
    }
}

/// A number or a string, or nothing.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Scalar<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Scalar<'a> {
    /// Without a string's quotes, and with its escapes as they stand.
    pub fn text(self) -> Option<&'a str> {
        self.0.map(|raw| raw.get().trim_matches('"'))
    }

    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// From microseconds. An `f64` would lose the last of 19 digits.
    pub fn nanoseconds(self) -> Option<i64> {
        let text = self.text()?;
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let Some(whole) = whole.parse::<i64>().ok().filter(|_| fraction.bytes().all(|digit| digit.is_ascii_digit()))
        else {
            return Some(text.parse::<f64>().ok()? * 1000.0)
                .filter(|time| time.abs() < i64::MAX as f64)
                .map(|time| time.round() as i64);
        };
        let digits = fraction.bytes().chain([b'0'; 4]).take(4);
        let tenths = digits.fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
        let sign = if text.starts_with('-') { -1 } else { 1 };
        whole.checked_mul(1000)?.checked_add(sign * ((tenths + 5) / 10))
    }
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct RawEvent<'a> {
    #[serde(borrow)]
    ph: Option<Bytes<'a>>,
    #[serde(borrow)]
    cat: Option<Bytes<'a>>,
    #[serde(borrow)]
    name: Option<Bytes<'a>>,
    pub pid: Scalar<'a>,
    pub tid: Scalar<'a>,
    pub ts: Scalar<'a>,
    pub dur: Scalar<'a>,
    pub id: Scalar<'a>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

fn or_empty<'a>(bytes: &'a Option<Bytes>) -> &'a [u8] {
    bytes.as_ref().map_or(&[], |Bytes(bytes)| bytes)
}

impl<'a> RawEvent<'a> {
    pub fn phase(&self) -> Option<u8> {
        or_empty(&self.ph).first().copied()
    }

    pub fn category(&self) -> &[u8] {
        or_empty(&self.cat)
    }

    pub fn name(&self) -> &[u8] {
        or_empty(&self.name)
    }

    /// Most events' are never parsed.
    pub fn arguments<T: Deserialize<'a> + Default>(&self) -> T {
        self.args.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn microseconds_become_exact_nanoseconds() {
        let parse = |text| serde_json::from_str::<Scalar>(text).unwrap().nanoseconds();
        assert_eq!(parse("1712195495520871.003"), Some(1_712_195_495_520_871_003));
        assert_eq!(
            ["7", "\"7.5\"", "-0.25", "1.5e3", "0.0999999"].map(parse),
            [7000, 7500, -250, 1_500_000, 100].map(Some)
        );
        assert_eq!(["null", "1e300", "9223372036854775807", "\"soon\""].map(parse), [None; 4]);
    }
}
