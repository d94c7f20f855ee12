//! Opens an archive as a command's options see it.

use std::sync::Arc;

use model::query::{Analyse, Analysed, Input, Subject};
use model::{Asker, Catalogue, Connect, Filter, RepairReason, RepairWhen, Span};
use report::clocks::describe_repair;
use report::findings::Trimmed;
use scene::{Colouring, View, ViewFile};

use crate::arguments::Command;
use crate::console;
use crate::error::Error;

pub struct OpenRun {
    pub asker: Asker,
    pub catalogue: Arc<Catalogue>,
    /// What the view options keep.
    pub subject: Subject,
    /// If the command needs the analysis.
    pub analysed: Option<Analysed>,
    /// That of the view file, before the options.
    saved_view: Option<View>,
    /// Whether the user gave the start of the range, and its end.
    has_start: bool,
    has_end: bool,
}

impl OpenRun {
    /// The range without start-up and shut-down. An end that the user gave stays.
    pub fn trimmed_range(&self) -> Trimmed {
        let asked = self.subject.span;
        let after_start_up = self.catalogue.after_start_up;
        let trimmed = Span {
            start: if self.has_start { asked.start } else { after_start_up.start },
            end: if self.has_end { asked.end } else { after_start_up.end },
        };
        Trimmed { span: if trimmed.ticks() == 0 { asked } else { trimmed }, asked }
    }

    /// What the view file and the options show together.
    pub fn take_view(&mut self) -> View {
        let filter = Filter::clone(&self.subject.filter);
        let Some(mut view) = self.saved_view.take() else {
            return View::new(self.catalogue.clone(), filter, self.subject.span);
        };
        view.apply(scene::Command::Filter(filter));
        view.apply(scene::Command::Show(self.subject.span));
        view
    }
}

pub fn open(input: Input, command: &Command, connect: &Connect) -> Result<OpenRun, Error> {
    let mut options = command.input().view_options();
    let view_file = ViewFile::named_by(&mut options)?;
    let legends = legend::read_files(platform::folders::configuration().as_deref(), options.legend.as_deref())?;
    let asker = Asker::new(connect());
    let has_findings = matches!(command, Command::Findings(_) | Command::Report { .. });
    let unasked = if has_findings { RepairWhen::ItMatters } else { RepairWhen::Never };
    let catalogue = console::load(&asker, options.open(input, command.input().access(), unasked, legends))?;
    warn(&catalogue, command);
    let naming_the_run = |error| match command {
        Command::Compare(_) => Error::OptionInOneRun { anchor: catalogue.facts.anchor.clone(), error },
        _ => Error::Option(error),
    };
    let run = catalogue.clock.run;
    let saved_view = view_file.as_ref().map(|file| restore(file, &asker, &catalogue)).transpose()?;
    let saved_span = saved_view.as_ref().map_or(run, View::span);
    let saved_filter = saved_view.as_ref().map(|view| view.filter().clone()).unwrap_or_default();
    let draws_analysis = matches!(command, Command::Render(_)) && view_file.is_some_and(|file| file.draws_analysis());
    let subject = Subject {
        span: options.span(&catalogue, saved_span).map_err(naming_the_run)?,
        filter: Arc::new(options.filter(&catalogue, &saved_filter).map_err(naming_the_run)?),
        with_analysis: command.needs_analysis() || draws_analysis,
        ..Subject::whole(&catalogue)
    };
    let analysed = if subject.with_analysis { Some(asker.ask(Analyse)?) } else { None };
    let has_start = options.from.is_some() || subject.span.start > run.start;
    let has_end = options.to.is_some() || subject.span.end < run.end;
    Ok(OpenRun { asker, catalogue, subject, analysed, saved_view, has_start, has_end })
}

fn restore(file: &ViewFile, asker: &Asker, catalogue: &Arc<Catalogue>) -> Result<View, Error> {
    let mut view = View::new(catalogue.clone(), Filter::default(), catalogue.clock.run);
    let restoration = file.restoration(asker, catalogue, &Colouring::default())?;
    for problem in restoration.problems {
        console::say(&format!("warning: {problem}"));
    }
    for command in restoration.commands {
        view.apply(command);
    }
    file.add_annotations(&mut view);
    Ok(view)
}

fn warn(catalogue: &Catalogue, command: &Command) {
    if matches!(command, Command::Info(_)) {
        // Its trust report has the rest.
        return console::warn(report::warnings::of_losses(&catalogue.diagnostics));
    }
    if let Some(shifts) = describe_repair(catalogue) {
        let is_automatic = catalogue.repair.as_ref().is_some_and(|repair| repair.reason == RepairReason::Automatic);
        let why = if is_automatic { " (the clocks disagree; --no-repair-clocks keeps them as recorded)" } else { "" };
        console::say(&format!("clock repair: {shifts}{why}"));
    }
    console::warn(report::warnings::of_losses(&catalogue.diagnostics));
    if !command.reports_analysis() {
        console::warn(report::warnings::of_flaws(&catalogue.diagnostics));
    }
}
