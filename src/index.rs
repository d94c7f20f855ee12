//! The `index` command.

use std::path::Path;

use model::query::{BuildIndex, DeleteIndices, IndexEntry, IndexFlaw, ListIndices, Timings};
use model::{Asker, Connect, SourcePath, text};

use crate::arguments::Index;
use crate::console;
use crate::error::Error;

fn describe(entry: &IndexEntry) -> String {
    let archive = entry.archive.as_ref().unwrap_or(&entry.path);
    let state = entry.flaw.map_or("current", IndexFlaw::describe);
    format!("{:>9}  {state:<22}  {}", text::bytes(entry.bytes), text::printable(&archive.to_string_lossy()))
}

pub fn run(options: &Index, connect: &Connect) -> Result<(), Error> {
    let asker = Asker::new(connect());
    match options.archive.as_deref() {
        _ if options.list => list(&asker),
        Some(archive) if !options.delete => build(&asker, archive, options),
        archive => delete(&asker, archive),
    }
}

fn list(asker: &Asker) -> Result<(), Error> {
    for entry in asker.ask(ListIndices)? {
        console::print_line(&describe(&entry))?;
    }
    Ok(())
}

fn build(asker: &Asker, archive: &Path, options: &Index) -> Result<(), Error> {
    platform::output::tidy_up_on_signal();
    let folder = options.folder.as_deref().map(SourcePath::from);
    let built = console::load(asker, BuildIndex { archive: archive.into(), merges: options.merge, folder })?;
    console::warn(report::warnings::of_losses(&built.diagnostics));
    console::warn(report::warnings::of_flaws(&built.diagnostics));
    if options.timings {
        console::say(&report::timings::lines(&asker.ask(Timings)?).join("\n"));
    }
    let path = built.path.to_string_lossy();
    Ok(console::print_line(&format!("Wrote {} ({})", text::printable(&path), text::bytes(built.bytes)))?)
}

/// Without an archive, all of them.
fn delete(asker: &Asker, archive: Option<&Path>) -> Result<(), Error> {
    asker.stream(DeleteIndices { archive: archive.map(SourcePath::from) }, |entry| {
        Ok(console::print_line(&format!("Deleted {}", describe(&entry).trim_start()))?)
    })
}
