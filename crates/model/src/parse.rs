//! Times and sizes, as people type them.

use crate::{Clock, Span, text};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum QuantityError {
    #[error("a comma may mark decimals or thousands; use a point and no separators, as in {example}")]
    Comma { example: &'static str },
    #[error("it cannot be negative")]
    Negative,
    #[error("expected a number and a unit, such as {example}")]
    NoNumber { example: &'static str },
    #[error("`m` could be minutes or milliseconds; write min or ms")]
    MinutesOrMilliseconds,
    #[error("`{0}` is no unit of time; use h, min, s, ms, us, ns or ps")]
    NoUnitOfTime(String),
    #[error("`{0}` is no unit of size; use B, KiB, MiB or GiB")]
    NoUnitOfSize(String),
}

struct Quantity {
    value: f64,
    /// In lower case.
    unit: String,
}

fn quantity(typed: &str, example: &'static str) -> Result<Quantity, QuantityError> {
    let typed = typed.trim();
    let number = typed.trim_end_matches(char::is_alphabetic);
    let unit = typed[number.len()..].to_lowercase();
    if number.contains(',') {
        return Err(QuantityError::Comma { example });
    }
    match number.trim_end().parse::<f64>() {
        Ok(value) if value < 0.0 => Err(QuantityError::Negative),
        Ok(value) if value.is_finite() => Ok(Quantity { value, unit }),
        _ => Err(QuantityError::NoNumber { example }),
    }
}

pub fn seconds(typed: &str) -> Result<f64, QuantityError> {
    let Quantity { value, unit } = quantity(typed, "1.5s or 200ms")?;
    let singular = if unit.len() > 3 { unit.trim_end_matches('s') } else { &unit };
    Ok(match singular {
        "" | "s" | "sec" | "second" => value,
        "ms" | "msec" | "millisecond" => value / 1e3,
        // The micro sign, and the Greek letter that looks the same.
        "us" | "µs" | "μs" | "µ" | "μ" | "usec" | "microsecond" => value / 1e6,
        "ns" | "nsec" | "nanosecond" => value / 1e9,
        "ps" => value / 1e12,
        "min" | "minute" => value * 60.0,
        "h" | "hour" => value * 3600.0,
        "m" => return Err(QuantityError::MinutesOrMilliseconds),
        _ => return Err(QuantityError::NoUnitOfTime(unit)),
    })
}

/// The same, after a sign if there is one.
pub fn signed_seconds(typed: &str) -> Result<f64, QuantityError> {
    match typed.trim().strip_prefix(['-', '−', '–']).map(str::trim_start) {
        Some(size) if size.starts_with(['-', '+']) => Err(QuantityError::NoNumber { example: "-200ms" }),
        Some(size) => Ok(-seconds(size)?),
        None => seconds(typed),
    }
}

/// Such as `8 KiB` or `2MB`. A bare `k`, `M` or `G` is binary, as message sizes usually are.
pub fn bytes(typed: &str) -> Result<u64, QuantityError> {
    let Quantity { value, unit } = quantity(typed, "512 or 8 KiB")?;
    let factor = match unit.as_str() {
        "" | "b" | "byte" | "bytes" => 1.0,
        "k" | "kib" => 1024.0,
        "m" | "mib" => 1024f64.powi(2),
        "g" | "gib" => 1024f64.powi(3),
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        _ => return Err(QuantityError::NoUnitOfSize(unit)),
    };
    Ok((value * factor).round() as u64)
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RangeError {
    #[error(
        "The range starts at {}, but the run is only {} long. A time without a unit is in seconds.",
        text::duration(*from_seconds),
        text::duration(*run_seconds)
    )]
    AfterTheRun { from_seconds: f64, run_seconds: f64 },
    #[error("The range ends before it starts.")]
    Backwards,
}

/// The part of the run between two times in seconds.
pub fn window(clock: &Clock, from: Option<f64>, to: Option<f64>) -> Result<Span, RangeError> {
    let start = from.map_or(clock.run.start, |seconds| clock.tick_at(seconds));
    let end = to.map_or(clock.run.end, |seconds| clock.tick_at(seconds).min(clock.run.end));
    if start > clock.run.end {
        let run_seconds = clock.seconds(clock.run.ticks());
        Err(RangeError::AfterTheRun { from_seconds: from.unwrap_or_default(), run_seconds })
    } else if start > end {
        Err(RangeError::Backwards)
    } else {
        Ok(Span { start, end })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NumberList;

    #[test]
    fn times_are_taken_as_typed() {
        for typed in [
            "1.5ms",
            " 1.5 ms ",
            "1.5 MS",
            "1.5e-3",
            "1.5E-3 s",
            "1500us",
            "1500 µs",
            "1500μs",
            ".0015",
            "1.5\u{a0}msecs",
        ] {
            assert_eq!(seconds(typed), Ok(1.5e-3), "{typed}");
        }
        assert_eq!(seconds("2 minutes"), Ok(120.0));
        for (typed, cause) in
            [("1,5s", "comma"), ("3m", "minutes or milli"), ("-1s", "negative"), ("inf", "number"), ("2 kg", "unit")]
        {
            assert!(seconds(typed).unwrap_err().to_string().contains(cause), "{typed}");
        }
    }

    #[test]
    fn sizes_are_taken_as_typed() {
        assert_eq!(["8 KiB", "8k", "8192", "8.192kB"].map(bytes), [Ok(8192), Ok(8192), Ok(8192), Ok(8192)]);
    }

    #[test]
    fn mutated_options_give_a_sound_value_or_a_message() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["µ", "İ", "-", "..", ",", " ", "e", "9999999999", "e308", "nan", "\0", "–", "s", "K", "[", "+"];
        let mut accepted = 0;
        for _ in 0..50_000 {
            let mut typed: Vec<String> =
                ["1.5 ms", "0-7, 12", "8 KiB", "1e-3"][random.usize(..4)].chars().map(String::from).collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..typed.len());
                typed[at] = [String::new(), pieces[random.usize(..pieces.len())].to_owned() + &typed[at]]
                    [random.usize(..2)]
                .clone();
            }
            let typed = typed.concat();
            assert!(
                seconds(&typed).is_ok_and(|value| value >= 0.0)
                    || seconds(&typed).is_err_and(|why| !why.to_string().is_empty()),
                "{typed}"
            );
            accepted += usize::from(bytes(&typed).is_ok());
            if let Ok(list) = NumberList::parse(&typed) {
                assert_eq!(NumberList::parse(&list.to_string()), Ok(list));
            }
        }
        assert!(accepted > 1000, "the mutations are too wild to reach the parsers' ends");
    }
}
