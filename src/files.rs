//! The commands that write a file.

use std::io::{self, Write};
use std::path::Path;

use platform::output::{self, Destination};
use scene::{Colouring, Command, Page, Theme};

use crate::arguments::Render;
use crate::console;
use crate::error::Error;
use crate::opening::OpenRun;

/// `-` is standard output.
fn save(run: &OpenRun, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    if path.as_os_str() == "-" {
        return Ok(console::print(write)?);
    }
    output::tidy_up_on_signal();
    Ok(output::save(&run.catalogue.facts.anchor, path, write)?)
}

pub fn export(run: &OpenRun, path: &Path) -> Result<(), Error> {
    save(run, path, |out| Ok(report::write_export(&run.asker, run.subject.clone(), out)?))
}

pub fn report(run: &mut OpenRun, path: &Path) -> Result<(), Error> {
    let view = run.take_view();
    save(run, path, |out| scene::write_report(&run.asker, view, run.trimmed_range(), out))
}

pub fn render(run: &mut OpenRun, options: &Render) -> Result<(), Error> {
    const PIXELS_PER_POINT: f32 = 1.0;
    let mut view = run.take_view();
    if let Some(analysed) = run.analysed {
        view.apply(Command::Analysed(analysed));
    }
    let saved = view.colouring().clone();
    view.apply(Command::Colour(Colouring {
        by: options.colour.unwrap_or(saved.by),
        blend: options.blend.unwrap_or(saved.blend),
        shows_critical_path: options.critical_path || saved.shows_critical_path,
        ..saved
    }));
    let page = Page::of(&view, if options.dark { Theme::DARK } else { Theme::LIGHT });
    let file = &options.output;
    let scene = file.format.scene(&page, &run.asker, options.size, PIXELS_PER_POINT);
    let anchor = &run.catalogue.facts.anchor;
    // Among thousands of event files the check takes as long as the encoding, and neither needs a second core.
    let (destination, bytes) = rayon::join(
        || Destination::checked(anchor, &file.path),
        || file.format.encode_scene(&scene?, options.size, PIXELS_PER_POINT),
    );
    output::tidy_up_on_signal();
    Ok(destination?.save(|out| out.write_all(&bytes?))?)
}
