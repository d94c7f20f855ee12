use std::sync::Arc;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use model::query::{
    Access, Analyse, HoldIdleWork, Input, LegendText, Loading, Open, Overview, Reply, Subject, Timings,
};
use model::{Asker, Cancel, Catalogue, Failure, LaneId, LinkKind, Phase, Priority, Progress, Question};

use super::Engine;
use crate::loading::with_reports;
use crate::responder::Responder;

fn open_example() -> Open {
    Open::new(Input::Example, Access::default())
}

fn asker() -> Asker {
    Asker::new(Arc::new(Engine::new(None)))
}

fn open(asker: &Asker, question: Open) -> Arc<Catalogue> {
    let Ok(Loading::Done(catalogue)) = asker.ask(question) else { panic!("a load ends with its catalogue") };
    catalogue
}

#[test]
fn an_archive_must_be_opened_first_and_then_has_a_catalogue() {
    let asker = asker();
    assert_eq!(asker.ask(Analyse), Err(Failure::NotOpen));
    let catalogue = open(&asker, open_example());
    assert_eq!((catalogue.processes.len(), catalogue.lanes.len()), (8, 16));
    assert_eq!(catalogue.contents.links, [LinkKind::Blocking, LinkKind::NonBlocking]);
    assert!(catalogue.contents.has_collectives && !catalogue.contents.has_counters);
    let main_thread = &catalogue.lanes[LaneId(0)];
    let worker = &catalogue.lanes[LaneId(1)];
    assert_eq!((main_thread.depth, main_thread.communicates), (4, true));
    assert_eq!((worker.depth, worker.communicates), (2, false));
}

#[test]
fn a_lanes_series_are_those_of_the_tracks() {
    let scope = crate::testing::scope_of(&synthetic::medley());
    let catalogue = &scope.catalogue;
    assert!(!catalogue.tracks.is_empty());
    for (lane, entry) in catalogue.lanes.iter_enumerated() {
        let mut listed = entry.series.clone();
        listed.sort_by_key(|series| series.track);
        assert_eq!(listed, catalogue.tracks.iter().flat_map(|track| track.series_on(lane)).collect::<Vec<_>>());
    }
}

#[test]
fn a_faulty_legend_opens_nothing() {
    let asker = asker();
    let legends = vec![LegendText { name: "mine.toml".into(), text: "[[".into() }];
    let failure = asker.ask(Open { legends, ..open_example() }).unwrap_err();
    assert!(matches!(&failure, Failure::CannotOpen { message } if message.contains("mine.toml")), "{failure:?}");
    assert_eq!(asker.ask(Analyse), Err(Failure::NotOpen));
}

#[test]
fn the_analysis_is_made_once_and_counts_as_a_phase() {
    let asker = asker();
    let catalogue = open(&asker, open_example());
    let analyses = || {
        let timings = asker.ask(Timings).unwrap();
        assert_eq!(timings.events, catalogue.events());
        timings.phases.iter().filter(|timing| timing.phase == Phase::Analysis).count()
    };
    asker.ask(Overview { subject: Subject::whole(&catalogue), buckets: 10 }).unwrap();
    assert_eq!(analyses(), 0);
    asker
        .ask(Overview { subject: Subject { with_analysis: true, ..Subject::whole(&catalogue) }, buckets: 10 })
        .unwrap();
    assert_eq!(analyses(), 1);
    assert!(asker.ask(Analyse).unwrap().has_waits);
    assert_eq!(analyses(), 1);
}

#[test]
fn replies_come_on_the_asking_thread_and_never_to_a_cancelled_query() {
    let asker = asker();
    let subject = Subject::whole(&open(&asker, open_example()));
    for priority in [Priority::Normal, Priority::BelowFrames, Priority::Low] {
        let cancel = Cancel::default();
        let mut threads = Vec::new();
        let mut ask = || {
            let query = Overview { subject: subject.clone(), buckets: 10 }.into();
            asker.source.ask(query, priority, &cancel, &mut |_| threads.push(thread::current().id()))
        };
        assert_eq!(ask(), Ok(()));
        cancel.set();
        assert_eq!(ask(), Err(Failure::Cancelled));
        assert_eq!(threads, [thread::current().id()]);
    }
    assert_eq!(asker.ask(HoldIdleWork { duration: Duration::ZERO }), Ok(()));
}

#[test]
fn work_that_is_cancelled_midway_is_dropped() {
    let cancel = &Cancel::default();
    let responder = Responder { priority: Priority::Normal, cancel, receive: &mut |_| {} };
    assert!(responder.run(|| cancel.set()).is_err());
}

#[test]
fn a_long_load_reports_its_lanes_once_and_its_progress_until_it_ends() {
    let progress = Progress::default();
    progress.lane_names.set(vec![["rank 0".into(), "main".into()]]).unwrap();
    let (report, reports) = mpsc::channel();
    let mut names = 0;
    let mut receive = |reply: Reply| match Open::answer(reply) {
        Some(Loading::LaneNames(_)) => names += 1,
        Some(Loading::Progress(_)) => drop(report.send(())),
        other => panic!("{other:?}"),
    };
    let mut responder = Responder { priority: Priority::Normal, cancel: &Cancel::default(), receive: &mut receive };
    let until_two_reports = move || Ok(reports.iter().take(2).count());
    assert_eq!(with_reports::<Open, _, _>(&mut responder, &progress, until_two_reports), Ok(2));
    assert_eq!(names, 1);
}
