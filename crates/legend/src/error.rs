//! What can be wrong with a legend file.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum LegendError {
    #[error("The legend file {name} cannot be read: {cause}.{}", encoding_remedy(cause))]
    Unreadable { name: String, cause: io::Error },
    #[error("The legend file {name}, {mistake}.")]
    Invalid { name: String, mistake: Mistake },
}

/// Its message starts with its line.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("line {line}: {}{}", message.trim_end(), syntax_remedy(message))]
    Syntax { line: usize, message: String },
    #[error("line {line}: this format is from a newer tracelane")]
    NewerFormat { line: usize },
    #[error("lines {first_line} and {line}: two entries for the {what} `{name}`; merge them")]
    Duplicate { first_line: usize, line: usize, what: &'static str, name: String },
    #[error("line {line}: {problem}")]
    Entry { line: usize, problem: EntryError },
}

#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    #[error("this entry's pattern is not valid: {}", reason.trim_end())]
    Pattern { reason: String },
    #[error("`{word}` is no {what}; use one of {}", known.join(", "))]
    UnknownWord { word: String, what: &'static str, known: &'static [&'static str] },
    #[error("this entry does not say which functions it is for; give it a name or a pattern")]
    NoCondition,
}

impl EntryError {
    pub(crate) fn pattern(cause: impl std::error::Error) -> Self {
        EntryError::Pattern { reason: cause.to_string() }
    }
}

fn encoding_remedy(cause: &io::Error) -> &'static str {
    if cause.kind() == io::ErrorKind::InvalidData { " Save it as UTF-8." } else { "" }
}

/// What to write, where the parser's message is for a common mistake.
fn syntax_remedy(message: &str) -> &'static str {
    if message.contains("map, expected a sequence") {
        "; an entry starts with double brackets, as in [[function]] or [[group]]"
    } else if message.contains("escape") {
        "; put text with a backslash in 'single quotes'"
    } else {
        ""
    }
}
