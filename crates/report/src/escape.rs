//! Keeps names from a trace text, in CSV, HTML and Markdown.

use model::text;

/// `name`, such that no spreadsheet takes it for a formula and no terminal for a command.
pub fn csv_text(name: &str) -> String {
    let guard = if name.starts_with('\t') || name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let lines = name.split('\t').map(text::printable_lines);
    guard.to_owned() + &lines.collect::<Vec<_>>().join("\t")
}

/// `text` such that Markdown shows it as it is, within one cell of a table.
pub fn markdown_cell(text: &str) -> String {
    let characters: Vec<char> = text::printable(&text.replace(['\n', '\r'], " ")).chars().collect();
    let is_in_word = |place: usize| {
        place > 0
            && characters[place - 1].is_alphanumeric()
            && characters.get(place + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (place, &character) in characters.iter().enumerate() {
        match character {
            // Within a word an underscore means nothing, and the name stays searchable.
            '_' if is_in_word(place) => escaped.push('_'),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `text` such that HTML and SVG show it as it is, between tags.
pub fn html_text(text: &str) -> String {
    text::printable_lines(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
