//! Every function with its group and description, as Markdown.

use std::io::{self, Write};

use model::{Catalogue, Filter, Shown};

use crate::escape::markdown_cell;

pub fn write(catalogue: &Catalogue, filter: &Filter, out: &mut dyn Write) -> io::Result<()> {
    let legend = &catalogue.legend;
    let shown = Shown::new(catalogue, filter);
    let mut functions: Vec<_> = catalogue.functions.indices().filter(|&id| shown.has_function[id]).collect();
    functions.sort_by_key(|&id| (legend.group_of[id], &catalogue.functions[id].name));
    writeln!(out, "# Functions of {}\n", markdown_cell(&catalogue.facts.title()))?;
    writeln!(out, "| Function | Group | Description |\n|---|---|---|")?;
    for id in functions {
        let cells = [catalogue.functions[id].label(), &legend.group(id).name, &legend.description_of[id]];
        writeln!(out, "| {} |", cells.map(markdown_cell).join(" | "))?;
    }
    Ok(())
}
