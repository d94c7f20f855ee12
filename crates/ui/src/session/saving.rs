//! Saving a table, an export, a picture, a report or the view.

use std::sync::Arc;

use model::query::Table;
use scene::{Colouring, Page, Run, Scroll, Size, ViewFile};

use super::state::Session;
use crate::dialogs::{Document, SaveDialog, Wanted};
use crate::style::theme_of;

impl Session {
    pub(super) fn save_table(&mut self, run: Run, name: &str, table: Table) {
        self.active = run;
        self.offer_to_save("Save the table", &format!("-{name}.csv"), Document::Table(table));
    }

    pub(super) fn export(&mut self) {
        let subject = self.pane().view.subject(self.pane().view.focus());
        self.offer_to_save("Export for Perfetto", ".json", Document::Export(subject));
    }

    pub(super) fn save_report(&mut self) {
        let view = &self.pane().view;
        let Colouring { picked, borrowed, .. } = view.colouring().clone();
        let colouring = Colouring { picked, borrowed, ..Colouring::default() };
        let report = Document::Report { catalogue: view.catalogue().clone(), colouring, notes: view.notes().into() };
        self.offer_to_save("Save a report", ".html", report);
    }

    pub(super) fn save_view(&mut self) {
        self.active = Run::First;
        let file = ViewFile::of(&self.run.view, &self.origin.options);
        self.offer_to_save("Save the view", &format!(".{}", Wanted::VIEW_ENDING), Document::View(Arc::new(file)));
    }

    /// The picture has the timeline's width, lane height and scroll position.
    pub(super) fn save_picture(&mut self) {
        let timeline = &self.pane().timeline;
        let Some(layout) = timeline.viewport.layout() else { return };
        let width = timeline.viewport.area.width()
            + timeline.names.beside_lanes_in(timeline.viewport.area.width() / 0.8).width()
            + 20.0;
        let lanes_height = layout.height().min(layout.viewport_height).ceil().max(170.0);
        let size = Size { width: width.round(), height: (lanes_height + Page::frame_height(width)).round() };
        let scroll = Scroll { lane_height: layout.lane_height, offset: timeline.viewport.scroll as f32 };
        let page = Arc::new(Page::of(&self.pane().view, theme_of(self.context())).scrolled(scroll));
        let title = if self.comparison.is_some() {
            if self.active == Run::First { "Save a picture of run A" } else { "Save a picture of run B" }
        } else if self.shows_steps {
            "Save a picture of the upper timeline"
        } else {
            "Save a picture"
        };
        self.offer_to_save(title, ".png", Document::Picture { page, size });
    }

    /// The name that it suggests is the run's, with this `ending`.
    fn offer_to_save(&mut self, title: &'static str, ending: &str, document: Document) {
        let facts = &self.pane().view.catalogue().facts;
        self.save_dialog = Some(SaveDialog::new(title, &(facts.title() + ending), document, facts.anchor.clone()));
    }
}
