//! What a command says of an archive's problems, beside its report.

use model::{Diagnostics, Occurrences, Severity, text};

/// Names each file that is lost.
pub fn of_losses(diagnostics: &Diagnostics) -> Vec<String> {
    let mut lines = Vec::new();
    for Occurrences { count, places, .. } in diagnostics.iter().filter(|found| found.kind.severity() == Severity::Loss)
    {
        lines.extend(places.iter().map(|place| text::printable(&place.detail).into_owned()));
        if *count > places.len() as u64 {
            lines.push(format!("and {} more like this", text::count(count - places.len() as u64)));
        }
    }
    lines
}

/// One line for all lesser problems that affect the numbers.
pub fn of_flaws(diagnostics: &Diagnostics) -> Option<String> {
    let flaws = diagnostics.iter().filter(|found| found.kind.severity() == Severity::Warning);
    let counts: Vec<_> = flaws.map(|found| format!("{} {}", text::count(found.count), found.kind.key())).collect();
    (!counts.is_empty()).then(|| format!("{}; `tracelane info` says what that does to the numbers", counts.join(", ")))
}
