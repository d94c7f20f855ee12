//! What the window says on standard error.

use std::io::Write;

use model::text;

/// Standard error may be closed, and that is no reason to stop.
pub fn say(message: &str) {
    _ = writeln!(std::io::stderr(), "{}", text::printable_lines(message));
}
