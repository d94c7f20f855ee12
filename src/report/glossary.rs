//! Every function with its group and description, as Markdown.

use std::io::{self, Write};

use crate::query::Scope;
use crate::text;

/// `text` such that Markdown shows it as it is, within one cell of a table.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = text::printable(&text.replace(['\n', '\r'], " ")).chars().collect();
    let escape = |(at, &character): (usize, &char)| match character {
        // Within a word an underscore means nothing, and the name stays searchable.
        '_' if at > 0
            && characters[at - 1].is_alphanumeric()
            && characters.get(at + 1).is_some_and(|next| next.is_alphanumeric()) =>
        {
            "_".into()
        }
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => format!("\\{character}"),
        _ => character.to_string(),
    };
    characters.iter().enumerate().map(escape).collect()
}

pub fn write(scope: &Scope, out: &mut dyn Write) -> io::Result<()> {
    let (trace, legend) = (&scope.trace, &scope.legend);
    let mut functions: Vec<_> = trace.functions.ids().filter(|&id| scope.shows_function[id]).collect();
    functions.sort_by_key(|&id| (legend.group_of[id], &trace.functions[id].name));
    writeln!(out, "# Functions of {}\n\n| Function | Group | Description |\n|---|---|---|", escaped(&trace.title()))?;
    for id in functions {
        let cells = [trace.functions[id].label(), &legend.groups[legend.group_of[id]].name, &legend.description_of[id]];
        writeln!(out, "| {} |", cells.map(escaped).join(" | "))?;
    }
    Ok(())
}
