//! JSON that is safe to print. Reports and the export share it.

use std::io::{self, Write};

use serde::Serialize;

use crate::text;

/// Also escapes the control characters that JSON allows but a terminal obeys.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for piece in fragment.split_inclusive(text::is_unprintable) {
            match piece.char_indices().next_back().filter(|&(_, last)| text::is_unprintable(last)) {
                Some((at, last)) => write!(out, "{}\\u{:04x}", &piece[..at], u32::from(last))?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }
}

pub fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, TerminalSafe))?)
}
