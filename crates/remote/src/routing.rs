//! A source that answers here or on another machine, by the path that it is given. Far paths come back with their host.

use std::sync::{Arc, Mutex};

use model::query::{BuildIndex, DeleteIndices, Input, Loading, Open, Query, Reply};
use model::{Cancel, Connect, Failure, Priority, Source, SourcePath};

use crate::address::{Address, on_host};
use crate::hosts::{Hosts, Options};
use crate::link::locked;
use crate::session::Session;

struct Router {
    local: Arc<dyn Source>,
    hosts: Arc<Hosts>,
    /// That of the last archive that was named, unless it is local.
    far: Mutex<Option<Arc<Session>>>,
}

/// Its sources share one login to each host.
pub fn routed(local: Connect, options: Options) -> Connect {
    let hosts = Arc::new(Hosts::new(options));
    Arc::new(move || Arc::new(Router { local: local(), hosts: hosts.clone(), far: Mutex::default() }))
}

pub fn archive_in(query: &mut Query) -> Option<&mut SourcePath> {
    match query {
        Query::Open(Open { input: Input::Path(path) | Input::Merged(path), .. })
        | Query::BuildIndex(BuildIndex { archive: path, .. })
        | Query::DeleteIndices(DeleteIndices { archive: Some(path) }) => Some(path),
        _ => None,
    }
}

fn path_in(reply: &mut Reply) -> Option<&mut SourcePath> {
    match reply {
        Reply::Open(loading) => {
            let Loading::Done(catalogue) = &mut **loading else { return None };
            Some(&mut Arc::get_mut(catalogue)?.facts.anchor)
        }
        Reply::BuildIndex(loading) => {
            let Loading::Done(built) = &mut **loading else { return None };
            Some(&mut built.path)
        }
        Reply::DeleteIndices(entry) => Some(&mut entry.path),
        Reply::ReadSource(source) => Some(&mut (**source).as_mut().ok()?.path),
        _ => None,
    }
}

fn with_host(failure: Failure, host: &str) -> Failure {
    let there = |message| format!("On {host}: {message}");
    match failure {
        Failure::SeveralArchives { folder, anchors, message } => Failure::SeveralArchives {
            folder: on_host(host, &folder),
            anchors: anchors.iter().map(|anchor| on_host(host, anchor)).collect(),
            message: there(message),
        },
        Failure::CannotOpen { message } => Failure::CannotOpen { message: there(message) },
        Failure::TooLarge { message } => Failure::TooLarge { message: there(message) },
        Failure::Index { message } => Failure::Index { message: there(message) },
        Failure::IndexLost { message } => Failure::IndexLost { message: there(message) },
        other => other,
    }
}

impl Source for Router {
    fn ask(
        &self,
        mut query: Query,
        priority: Priority,
        cancel: &Cancel,
        receive: &mut dyn FnMut(Reply),
    ) -> Result<(), Failure> {
        if let Some(given) = archive_in(&mut query) {
            let mut session = None;
            if let Some(Address { host, path }) = Address::of(given)? {
                *given = path;
                session = Some(Arc::new(Session::new(host, self.hosts.clone(), cancel)?));
            }
            *locked(&self.far) = session;
        }
        let Some(far) = locked(&self.far).clone() else { return self.local.ask(query, priority, cancel, receive) };
        let outcome = far.ask(query, priority, cancel, &mut |mut reply| {
            if let Some(path) = path_in(&mut reply) {
                *path = on_host(&far.host, path);
            }
            receive(reply);
        });
        outcome.map_err(|failure| with_host(failure, &far.host))
    }
}
