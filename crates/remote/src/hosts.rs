//! The logins that are open, and the program that each host was last given.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use model::{Cancel, Failure};

use crate::link::{Link, locked};
use crate::ssh::Ssh;

#[derive(Default)]
pub struct Options {
    /// A program, or a command line, that stands in for ssh. Empty for ssh itself.
    pub ssh: String,
    pub program: Option<String>,
    pub threads: Option<usize>,
    /// What asks for a password where there is no terminal.
    pub askpass: Option<PathBuf>,
    /// Of the user's settings.
    pub folder: Option<PathBuf>,
}

pub struct Hosts {
    options: Options,
    /// Each is locked during its host's login, so that nobody is asked for two passwords at once.
    links: Mutex<HashMap<String, Arc<Mutex<Weak<Link>>>>>,
}

/// By host.
type Programs = BTreeMap<String, String>;

impl Hosts {
    pub fn new(options: Options) -> Self {
        Hosts { options, links: Mutex::default() }
    }

    pub fn link_to(&self, host: &str, cancel: &Cancel) -> Result<Arc<Link>, Failure> {
        let slot = locked(&self.links).entry(host.into()).or_default().clone();
        let mut slot = locked(&slot);
        if let Some(link) = slot.upgrade().filter(|link| link.is_alive()) {
            return Ok(link);
        }
        crate::distrust::expect_nonsense();
        let mut programs = self.programs()?;
        let program = self.options.program.as_ref().or(programs.get(host)).cloned().unwrap_or_default();
        let link = Arc::new(Link::over(Ssh::start(host, &program, &self.options)?, host, cancel)?);
        if self.options.program.is_some() && programs.insert(host.into(), program.clone()) != Some(program) {
            // The option works without being remembered.
            _ = self.remember(&programs);
        }
        *slot = Arc::downgrade(&link);
        Ok(link)
    }

    fn file(&self) -> Option<PathBuf> {
        Some(self.options.folder.as_ref()?.join("remote-programs.json"))
    }

    fn programs(&self) -> Result<Programs, Failure> {
        let Some((file, text)) =
            self.file().and_then(|file| std::fs::read_to_string(&file).ok().map(|text| (file, text)))
        else {
            return Ok(Programs::new());
        };
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| Failure::CannotOpen {
            message: format!("{} is damaged: {error}.\nMend or delete it.", file.display()),
        })
    }

    fn remember(&self, programs: &Programs) -> io::Result<()> {
        let Some((folder, file)) = self.options.folder.as_ref().zip(self.file()) else { return Ok(()) };
        std::fs::create_dir_all(folder)?;
        platform::output::replace(&file, |out| Ok(serde_json::to_writer_pretty(out, programs)?))
    }
}
