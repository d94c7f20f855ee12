//! Numbers and names as people read them.

use std::borrow::Cow;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct TimeUnit {
    pub symbol: &'static str,
    pub seconds: f64,
}

/// The unit in which `seconds` is at least 1.
pub fn time_unit(seconds: f64) -> TimeUnit {
    const SECOND: TimeUnit = TimeUnit { symbol: "s", seconds: 1.0 };
    const PICOSECOND: TimeUnit = TimeUnit { symbol: "ps", seconds: 1e-12 };
    const UNITS: [TimeUnit; 4] = [
        SECOND,
        TimeUnit { symbol: "ms", seconds: 1e-3 },
        TimeUnit { symbol: "µs", seconds: 1e-6 },
        TimeUnit { symbol: "ns", seconds: 1e-9 },
    ];
    // 999.6 ms would round to "1000 ms".
    let fitting = UNITS.into_iter().find(|unit| seconds.abs() >= unit.seconds * 0.9995);
    fitting.unwrap_or(if seconds == 0.0 { SECOND } else { PICOSECOND })
}

fn three_digits(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// Such as `1.24 ms`.
pub fn duration(seconds: f64) -> String {
    let unit = time_unit(seconds);
    format!("{} {}", three_digits(seconds / unit.seconds), unit.symbol)
}

pub fn signed_duration(seconds: f64) -> String {
    format!("{}{}", if seconds < 0.0 { '-' } else { '+' }, duration(seconds.abs()))
}

/// The decimals that show a difference of `step`.
pub fn decimals_for(step: f64) -> usize {
    (-step.log10() - 1e-6).ceil().clamp(0.0, 12.0) as usize
}

/// Such as `1.240375 ms`, with the digits that show a difference of `resolution` seconds.
pub fn instant(seconds: f64, resolution: f64) -> String {
    let unit = time_unit(seconds);
    let decimals = if seconds == 0.0 { 0 } else { decimals_for(resolution / unit.seconds) };
    format!("{:.decimals$} {}", seconds / unit.seconds, unit.symbol)
}

/// Such as `8 KiB` or `1.50 MiB`.
pub fn bytes(bytes: impl Into<u128>) -> String {
    let mut value = bytes.into() as f64;
    let mut unit = "B";
    for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
        if value >= 1024.0 {
            value /= 1024.0;
            unit = larger;
        }
    }
    if value.fract() == 0.0 { format!("{value} {unit}") } else { format!("{} {unit}", three_digits(value)) }
}

/// Such as `1,234,567`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Such as `1 message` or `2,000 messages`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Such as `3.10 G/s` or `227 W`.
pub fn measure(value: f64, unit: &str) -> String {
    let prefixes = [
        ("P", 1e15),
        ("T", 1e12),
        ("G", 1e9),
        ("M", 1e6),
        ("k", 1e3),
        ("", 1e-2),
        ("m", 1e-3),
        ("µ", 1e-6),
        ("n", 1e-9),
    ];
    let (prefix, factor) = prefixes
        .into_iter()
        .find(|(_, least)| value.abs() >= *least)
        .filter(|(prefix, _)| !prefix.is_empty())
        .unwrap_or(("", 1.0));
    let gap = if !prefix.is_empty() && unit.len() > 2 && !unit.starts_with('/') { " " } else { "" };
    let number = match value / factor {
        number if value.abs() >= 1e18 => format!("{number:.2e}"),
        number if (1e-2..0.09995).contains(&number.abs()) => format!("{number:.4}"),
        number if (1e-2..0.9995).contains(&number.abs()) => format!("{number:.3}"),
        number => three_digits(number),
    };
    format!("{number} {prefix}{gap}{}", printable(unit)).trim_end().into()
}

/// An empty sum is minus zero, which adding zero makes plain.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", share * 100.0 + 0.0) }
}

/// Rising numbers as `0-7,12`.
pub fn number_ranges(numbers: impl Iterator<Item = u32>) -> String {
    let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some(last) if number == *last.end() || number.checked_sub(1) == Some(*last.end()) => {
                *last = *last.start()..=number
            }
            _ => ranges.push(number..=number),
        }
    }
    range_list(&ranges)
}

/// Such as `0-7,12`.
pub fn range_list(ranges: &[RangeInclusive<u32>]) -> String {
    let item = |range: &RangeInclusive<u32>| match range.start() == range.end() {
        true => range.start().to_string(),
        false => format!("{}-{}", range.start(), range.end()),
    };
    ranges.iter().map(item).collect::<Vec<_>>().join(",")
}

/// A part of a message.
pub struct Piece<'a> {
    pub text: &'a str,
    /// It stood between backticks, as names and commands do.
    pub is_code: bool,
}

/// A backtick that has no partner stays text.
pub fn pieces(mut message: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = message.split_once('`')
        && let Some((code, rest)) = after.split_once('`')
    {
        pieces.extend([Piece { text: before, is_code: false }, Piece { text: code, is_code: true }]);
        message = rest;
    }
    pieces.push(Piece { text: message, is_code: false });
    pieces
}

/// A name that would show as nothing gets a stand-in.
pub fn or_unnamed(name: &str) -> &str {
    if name.trim().is_empty() { "(no name)" } else { name }
}

/// Whether a character could steer a terminal, reorder a line, or break XML.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with each unprintable character written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Like [`printable`], for a message of several lines.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// Printable, and cut in the middle to at most `most` characters: a C++ name says most at its two ends.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return printable(text).into_owned();
    }
    let tail = most.saturating_sub(1) * 2 / 5;
    let head_end = text.char_indices().nth(most.saturating_sub(1) - tail).map_or(0, |(at, _)| at);
    let tail_start = text.char_indices().rev().take(tail).last().map_or(text.len(), |(at, _)| at);
    format!("{}…{}", printable(&text[..head_end]), printable(&text[tail_start..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_have_units_and_three_digits() {
        let durations = [0.0, 1.238e-3, 0.9996, 12.34, 3600.0, 4e-8, -2.5e-6, 5e-13].map(duration);
        assert_eq!(durations, ["0 s", "1.24 ms", "1.00 s", "12.3 s", "3600 s", "40.0 ns", "-2.50 µs", "0.50 ps"]);
        assert_eq!([0u64, 1023, 8192, 1536, 8 << 30].map(bytes), ["0 B", "1023 B", "8 KiB", "1.50 KiB", "8 GiB"]);
        assert_eq!([0, 999, 1_234_567].map(count), ["0", "999", "1,234,567"]);
        assert_eq!(
            [0.0, 0.01234, -0.5, 0.9996, 1.19e-4].map(|value| measure(value, "")),
            ["0", "0.0123", "-0.500", "1.00", "119 µ"]
        );
        assert_eq!(instant(1.240375e-3, 1e-9), "1.240375 ms");
        assert_eq!(instant(1.240375e-3, 2e-5), "1.24 ms");
    }

    #[test]
    fn ranks_fold_into_ranges() {
        assert_eq!(number_ranges([0, 1, 2, 2, 3, 7, 9, 10].into_iter()), "0-3,7,9-10");
    }

    #[test]
    fn names_stay_text() {
        assert_eq!(printable("\x1b[31mred\n\u{202e}é"), "\\u{1b}[31mred\\n\\u{202e}é");
        assert_eq!(shortened("ääääääääääöööööööööö", 6), "äää…öö");
        assert_eq!(shortened("short", 5), "short");
    }
}
