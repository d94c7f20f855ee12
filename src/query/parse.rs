//! Times, sizes, number lists and names, as people type them.

use std::ops::RangeInclusive;

use crate::text;
use crate::trace::{Clock, CommId, Span, Trace};

/// Splits a quantity such as `1.5 ms` into its number and its unit in lower case.
fn quantity(typed: &str, example: &str) -> Result<(f64, String), String> {
    let typed = typed.trim();
    let number = typed.trim_end_matches(char::is_alphabetic);
    let unit = typed[number.len()..].to_lowercase();
    if number.contains(',') {
        return Err(format!("a comma may mark decimals or thousands; use a point and no separators, as in {example}"));
    }
    match number.trim_end().parse::<f64>() {
        Ok(value) if value < 0.0 => Err("it cannot be negative".into()),
        Ok(value) if value.is_finite() => Ok((value, unit)),
        _ => Err(format!("expected a number and a unit, such as {example}")),
    }
}

pub fn seconds(typed: &str) -> Result<f64, String> {
    let (value, unit) = quantity(typed, "1.5s or 200ms")?;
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
        "m" => return Err("`m` could be minutes or milliseconds; write min or ms".into()),
        _ => return Err(format!("`{unit}` is no unit of time; use h, min, s, ms, us, ns or ps")),
    })
}

/// Such as `8 KiB` or `2MB`. A bare `k`, `M` or `G` is binary, as message sizes usually are.
pub fn bytes(typed: &str) -> Result<u64, String> {
    let (value, unit) = quantity(typed, "512 or 8 KiB")?;
    let factor = match unit.as_str() {
        "" | "b" | "byte" | "bytes" => 1.0,
        "k" | "kib" => 1024.0,
        "m" | "mib" => 1024f64.powi(2),
        "g" | "gib" => 1024f64.powi(3),
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        _ => return Err(format!("`{unit}` is no unit of size; use B, KiB, MiB or GiB")),
    };
    Ok((value * factor).round() as u64)
}

/// Ranks or tags.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberList(Vec<RangeInclusive<u32>>);

impl NumberList {
    /// Such as `0-7, 12`. Spaces or semicolons may separate items, and `..` or a typographer's dash may stand for `-`.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let plain = typed.trim().trim_matches(['[', ']']).replace(['–', '—', '−'], "-").replace("..", "-");
        let tight = plain.split('-').map(str::trim).collect::<Vec<_>>().join("-");
        let items = tight.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|item| !item.is_empty());
        let parse_item = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            match (first.parse::<u32>(), last.parse::<u32>()) {
                (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
                (Ok(first), Ok(last)) => Err(format!("`{item}` runs backwards; write {last}-{first}")),
                _ => Err(format!("`{item}` is neither a whole number nor a range; write a list such as 0-7,12")),
            }
        };
        let ranges = items.map(parse_item).collect::<Result<Vec<_>, _>>()?;
        if ranges.is_empty() {
            Err("the list is empty; write one such as 0-7,12".into())
        } else {
            Ok(NumberList(ranges))
        }
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }

    /// Fails if an item names none of the trace's ranks, since that is most likely a slip.
    pub fn check_ranks(&self, trace: &Trace) -> Result<(), String> {
        let exists = |range: &&RangeInclusive<u32>| {
            let first = trace.processes.partition_point(|process| process.rank < *range.start());
            trace.processes.get(first).is_some_and(|process| range.contains(&process.rank))
        };
        let Some(absent) = self.0.iter().find(|range| !exists(range)) else { return Ok(()) };
        let known = text::shortened(&trace.rank_list(trace.processes.ids()), 200);
        Err(format!("There is no rank {}. This archive has ranks {known}.", NumberList(vec![absent.clone()])))
    }
}

impl From<u32> for NumberList {
    fn from(number: u32) -> Self {
        NumberList(vec![number..=number])
    }
}

impl std::fmt::Display for NumberList {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let item = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        f.write_str(&self.0.iter().map(item).collect::<Vec<_>>().join(","))
    }
}

/// The part of the run between two times in seconds.
pub fn window(clock: &Clock, from: Option<f64>, to: Option<f64>) -> Result<Span, String> {
    let start = from.map_or(clock.run.start, |seconds| clock.tick_at(seconds));
    let end = to.map_or(clock.run.end, |seconds| clock.tick_at(seconds).min(clock.run.end));
    if start > clock.run.end {
        let (from, length) = (text::duration(from.unwrap_or_default()), clock.duration(clock.run.ticks()));
        Err(format!(
            "The range starts at {from}, but the run is only {length} long. A time without a unit is in seconds."
        ))
    } else if start > end {
        Err("The range ends before it starts.".into())
    } else {
        Ok(Span { start, end })
    }
}

/// The communicator with this name or id. `id:3` and `name:3` tell the two apart.
pub fn comm(trace: &Trace, typed: &str) -> Result<CommId, String> {
    let (typed, all) = (typed.trim(), || trace.comms.iter().map(|comm| comm.id));
    let name = typed.strip_prefix("name:").unwrap_or(typed).trim();
    let id = typed
        .strip_prefix("id:")
        .unwrap_or(typed)
        .trim()
        .parse()
        .ok()
        .map(CommId)
        .filter(|&id| trace.comm(id).is_some());
    let mut found: Vec<_> = all().filter(|&comm| Some(comm) == id || trace.comm_name(comm).trim() == name).collect();
    if found.is_empty() {
        let name = name.to_lowercase();
        let is_named = |comm: &CommId| {
            [trace.comm_name(*comm), format!("comm {comm}")].iter().any(|own| own.trim().to_lowercase() == name)
        };
        found = all().filter(is_named).collect();
    }
    let typed = text::printable(typed);
    match found.as_slice() {
        [only] => Ok(*only),
        [] if trace.comms.is_empty() => Err(format!("There is no communicator `{typed}`: this archive has none.")),
        [] => Err(format!(
            "There is no communicator `{typed}`. These are known, by id and name:{}",
            listing(trace, all().collect())
        )),
        [first, ..] => Err(format!(
            "`{typed}` fits several communicators. Choose one by its id, as in id:{first}.{}",
            listing(trace, found.clone())
        )),
    }
}

fn listing(trace: &Trace, mut comms: Vec<CommId>) -> String {
    const MOST: usize = 60;
    let is_idle = |id: &CommId| trace.comm(*id).is_none_or(|comm| comm.traffic.uses() == 0);
    comms.sort_by_key(is_idle);
    let lines =
        comms.iter().take(MOST).map(|&id| format!("\n  {id:>4}  {}", text::shortened(&trace.comm_name(id), 100)));
    let rest = (comms.len() > MOST)
        .then(|| format!("\n  and {} more; `tracelane info --format json` lists all", comms.len() - MOST));
    lines.chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert!(seconds(typed).unwrap_err().contains(cause), "{typed}");
        }
    }

    #[test]
    fn sizes_are_taken_as_typed() {
        assert_eq!(["8 KiB", "8k", "8192", "8.192kB"].map(bytes), [Ok(8192), Ok(8192), Ok(8192), Ok(8192)]);
    }

    #[test]
    fn lists_are_taken_as_typed() {
        for typed in ["0-7,12", " 0 - 7 , 12, ", "0–7 12", "[0..7; 12]"] {
            assert_eq!(NumberList::parse(typed).unwrap().to_string(), "0-7,12", "{typed}");
        }
        for (typed, cause) in
            [("7-0", "backwards"), ("", "empty"), ("1.5", "neither"), ("-3", "neither"), ("99999999999", "neither")]
        {
            assert!(NumberList::parse(typed).unwrap_err().contains(cause), "{typed}");
        }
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
                seconds(&typed).is_ok_and(|value| value >= 0.0) || seconds(&typed).is_err_and(|why| !why.is_empty()),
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
