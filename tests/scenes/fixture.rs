//! A view of an archive, with the source that answers its questions.

use std::path::Path;
use std::sync::Arc;

use engine::Engine;
use model::query::{Access, Analyse, Find, Found, Input, Loading, Open, Target};
use model::{Asker, Filter, FunctionId, LaneId, Question, Span, Tick, Track};
use scene::{Arrangement, Colouring, Command, Geometry, Layout, Medium, Picture, PictureRequest, Point, Theme, View};
use synthetic::Archive;

pub const WIDTH: f32 = 1000.0;
const LANE_HEIGHT: f32 = 20.0;

pub fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

pub struct Fixture {
    pub asker: Asker,
    pub view: View,
}

impl Fixture {
    pub fn of(archive: &Archive) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Fixture::open(&archive.write(&folder.path().join("run")).unwrap())
    }

    pub fn open(anchor: &Path) -> Self {
        let asker = Asker::new(Arc::new(Engine::new(None)));
        let input = Input::Path(anchor.into());
        let open = Open::new(input, Access::WithoutIndex);
        let Loading::Done(catalogue) = asker.ask(open).unwrap() else { panic!("the load did not end") };
        let run = catalogue.clock.run;
        Fixture { asker, view: View::new(catalogue, Filter::default(), run) }
    }

    pub fn ask<Q: Question>(&self, question: Q) -> Q::Answer {
        self.asker.ask(question).unwrap()
    }

    pub fn find(&self, target: Target) -> Found {
        self.ask(Find { subject: self.view.subject(self.view.span()), target }).unwrap()
    }

    pub fn function(&self, name: &str) -> FunctionId {
        self.view.catalogue().functions.position(|function| &*function.name == name).unwrap()
    }

    pub fn track(&self, name: &str) -> Arc<Track> {
        self.view.catalogue().tracks.iter().find(|track| &*track.name == name).unwrap().clone()
    }

    pub fn analyse(&mut self) {
        self.view.apply(Command::Analysed(self.ask(Analyse)));
    }

    pub fn arrange(&mut self, arrangement: Arrangement) {
        self.view.apply(Command::Arrange(arrangement));
    }

    pub fn expand(&mut self, lane: LaneId) {
        self.arrange(Arrangement { expanded: [lane].into(), ..Arrangement::default() });
    }

    pub fn colour(&mut self, colouring: Colouring) {
        self.view.apply(Command::Colour(colouring));
    }

    pub fn hide_function(&mut self, name: &str) {
        let mut filter = self.view.filter().clone();
        filter.hidden_functions.insert(self.function(name));
        self.view.apply(Command::Filter(filter));
    }

    pub fn geometry(&self) -> Geometry {
        let layout = Layout::new(self.view.rows(), self.view.catalogue().lanes.len(), 400.0, Some(LANE_HEIGHT));
        Geometry { span: self.view.span(), width: WIDTH, layout: Arc::new(layout), scroll: 0.0 }
    }

    pub fn picture(&self) -> Picture {
        self.picture_in(self.geometry())
    }

    pub fn picture_in(&self, geometry: Geometry) -> Picture {
        let request = PictureRequest::new(&self.view, geometry, Theme::LIGHT, 1.0, Medium::File);
        let data = self.ask(request.question());
        Picture::new(request, data)
    }

    pub fn found_at(&self, picture: &Picture, at: Point) -> Option<Found> {
        picture.hit(at)?.find(&self.asker, &picture.request.subject).unwrap()
    }
}
