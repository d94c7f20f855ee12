//! Opens an archive as a command's options see it.

use std::sync::Arc;

use model::query::{Analyse, Analysed, Input, Open, Subject};
use model::{Asker, Catalogue, Connect, RepairReason, RepairWhen};
use report::clocks::describe_repair;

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
}

pub fn open(input: Input, command: &Command, connect: &Connect) -> Result<OpenRun, Error> {
    let options = command.input().view_options();
    let legends = legend::read_files(platform::folders::configuration().as_deref(), options.legend.as_deref())?;
    let asker = Asker::new(connect());
    let access = command.input().access();
    let unasked = if matches!(command, Command::Findings(_)) { RepairWhen::ItMatters } else { RepairWhen::Never };
    let catalogue = console::load(&asker, Open { input, access, clocks: options.clocks(unasked), legends })?;
    warn(&catalogue, command);
    let naming_the_run = |error| match command {
        Command::Compare { .. } => Error::OptionInOneRun { anchor: catalogue.facts.anchor.clone(), error },
        _ => Error::Option(error),
    };
    let subject = Subject {
        span: options.span(&catalogue).map_err(naming_the_run)?,
        filter: Arc::new(options.filter(&catalogue).map_err(naming_the_run)?),
        with_analysis: command.needs_analysis(),
        ..Subject::whole(&catalogue)
    };
    let analysed = if subject.with_analysis { Some(asker.ask(Analyse)?) } else { None };
    Ok(OpenRun { asker, catalogue, subject, analysed })
}

fn warn(catalogue: &Catalogue, command: &Command) {
    if matches!(command, Command::Info(_)) {
        // Its trust report has the rest.
        return console::warn_of_losses(&catalogue.diagnostics);
    }
    if let Some(shifts) = describe_repair(catalogue) {
        let is_automatic = catalogue.repair.as_ref().is_some_and(|repair| repair.reason == RepairReason::Automatic);
        let why = if is_automatic { " (the clocks disagree; --no-repair-clocks keeps them as recorded)" } else { "" };
        console::say(&format!("clock repair: {shifts}{why}"));
    }
    console::warn_of_losses(&catalogue.diagnostics);
    if !command.reports_analysis() {
        console::warn_of_flaws(&catalogue.diagnostics);
    }
}
