//! Opens an archive in the background.

use std::path::PathBuf;
use std::sync::Arc;

use model::query::{Loading, Open, Timings};
use model::{Asker, Cancel, Catalogue, Connect, Failure, RepairWhen};
use scene::ViewFile;

use crate::console::say;
use crate::pages::LoadStatus;
use crate::run_pane::RunPane;
use crate::session::{FirstView, Opened, Origin};
use crate::settings::Settings;
use crate::work::{Connection, Job, Jobs};

/// What an archive is opened as.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Main,
    /// The second run of a comparison.
    Second,
}

/// Dropping it cancels the load.
pub struct Load {
    pub role: Role,
    pub status: Arc<LoadStatus>,
    pub job: Job<Result<Opened, Failure>>,
}

/// All that a load needs, for another thread.
pub struct Loader {
    pub connect: Connect,
    pub jobs: Jobs,
    pub origin: Origin,
    pub settings: Settings,
    /// Where the user's own legend is.
    pub configuration: Option<PathBuf>,
    pub prints_timings: bool,
}

impl Loader {
    pub fn start(self, role: Role) -> Load {
        let status = Arc::new(LoadStatus::default());
        let shared_status = status.clone();
        // A failure gets a page of its own, and not a notice.
        let job = self.jobs.clone().start_cancellable(move |cancel| match self.open(cancel, &shared_status) {
            Ok(opened) => Ok(Ok(opened)),
            Err(Failure::Cancelled) => Err(Failure::Cancelled),
            Err(failure) => {
                say(&format!("tracelane: {failure}"));
                Ok(Err(failure))
            }
        });
        Load { role, status, job }
    }

    fn open(mut self, cancel: Cancel, status: &LoadStatus) -> Result<Opened, Failure> {
        let asker = Asker { cancel, ..Asker::new((self.connect)()) };
        let mut notices = Vec::new();
        let file = ViewFile::named_by(&mut self.origin.options).unwrap_or_else(|problem| {
            notices.push(problem.to_string());
            None
        });
        // It shapes the first view only, and not that after a change of clocks.
        self.origin.options.view_file = None;
        let Origin { input, access, options } = self.origin.clone();
        let legends = legend::read_files(self.configuration.as_deref(), options.legend.as_deref());
        let legends = legends.unwrap_or_else(|problem| {
            notices.push(problem.to_string());
            Vec::new()
        });
        let catalogue = load(&asker, options.open(input, access, RepairWhen::ItMatters, legends), status)?;
        if self.prints_timings {
            say(&report::timings::lines(&asker.ask(Timings)?).join("\n"));
        }
        let first_view =
            FirstView { asker: &asker, origin: &self.origin, settings: &self.settings, file, notices: &mut notices };
        let is_new = first_view.is_new(&catalogue);
        let view = first_view.make(catalogue)?;
        let mut run = RunPane::new(Connection::new(asker.source, self.jobs), view);
        run.is_untouched = is_new;
        Ok(Opened { run, origin: self.origin, notices })
    }
}

fn load(asker: &Asker, question: Open, status: &LoadStatus) -> Result<Arc<Catalogue>, Failure> {
    let mut catalogue = None;
    asker.stream(question, |answer| {
        match answer {
            Loading::Progress(report) => *status.progress.lock() = Some(report),
            Loading::LaneNames(names) => {
                status.lane_names.get_or_init(|| names);
            }
            Loading::Done(loaded) => catalogue = Some(loaded),
        }
        Ok::<(), Failure>(())
    })?;
    catalogue.ok_or(Failure::Protocol)
}
