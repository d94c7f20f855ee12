//! The two streams of a command: its report, and what it says beside that.

use std::io::{self, BufWriter, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};
use model::query::Loading;
use model::{Asker, Failure, ProgressReport, Question, text};
use report::ReportError;

#[derive(Debug, thiserror::Error)]
pub enum PrintError {
    #[error(transparent)]
    Source(Failure),
    #[error("The report cannot be written: {0}.")]
    Write(io::Error),
}

/// Writes to standard output. A closed pipe ends it quietly.
pub fn print<E: Into<ReportError>>(write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<(), PrintError> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).map_err(E::into).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => Ok(()),
        Err(ReportError::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(ReportError::Write(error)) => Err(PrintError::Write(error)),
        Err(ReportError::Source(failure)) => Err(PrintError::Source(failure)),
    }
}

pub fn print_line(line: &str) -> Result<(), PrintError> {
    print(|out| writeln!(out, "{line}"))
}

/// Standard error may be closed, and that is no reason to stop.
pub fn say(message: &str) {
    _ = writeln!(io::stderr(), "{}", text::printable_lines(message));
}

fn show_progress(bar: &ProgressBar, progress: ProgressReport) {
    bar.set_message(progress.phase.activity());
    bar.set_length(progress.total_bytes.max(1));
    bar.set_position(progress.read_bytes);
}

fn new_progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:22} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Asks for a load, with a progress bar if it takes a while and standard error is a terminal.
pub fn load<T>(asker: &Asker, question: impl Question<Answer = Loading<T>>) -> Result<T, Failure> {
    let mut bar = None;
    let mut loaded = None;
    let outcome = asker.stream(question, |news| {
        match news {
            Loading::Progress(progress) if io::stderr().is_terminal() => {
                show_progress(bar.get_or_insert_with(new_progress_bar), progress)
            }
            Loading::Progress(_) | Loading::LaneNames(_) => {}
            Loading::Done(result) => loaded = Some(result),
        }
        Ok::<(), Failure>(())
    });
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    outcome?;
    loaded.ok_or(Failure::Protocol)
}

pub fn warn(warnings: impl IntoIterator<Item = String>) {
    for warning in warnings {
        say(&format!("warning: {warning}"));
    }
}
