//! Saving a table, an export or a picture.

use std::sync::Arc;

use model::query::Table;
use scene::{Page, Scroll, Size};

use super::state::Session;
use crate::dialogs::{Document, SaveDialog};
use crate::style::theme_of;

impl Session {
    pub(super) fn save_table(&mut self, name: &str, table: Table) {
        self.offer_to_save("Save the table", &format!("-{name}.csv"), Document::Table(table));
    }

    pub(super) fn export(&mut self) {
        let subject = self.run.view.subject(self.run.view.focus());
        self.offer_to_save("Export for Perfetto", ".json", Document::Export(subject));
    }

    /// The picture has the timeline's width, lane height and scroll position.
    pub(super) fn save_picture(&mut self) {
        let timeline = &self.run.timeline;
        let Some(layout) = timeline.viewport.layout() else { return };
        let width = timeline.viewport.area.width() + timeline.names.width() + 20.0;
        let lanes_height = layout.height().min(layout.viewport_height).ceil().max(170.0);
        let size = Size { width: width.round(), height: (lanes_height + Page::FRAME_HEIGHT).round() };
        let scroll = Scroll { lane_height: layout.lane_height, offset: timeline.viewport.scroll as f32 };
        let page = Arc::new(Page::of(&self.run.view, theme_of(self.context())).scrolled(scroll));
        let title = if self.comparison.is_some() {
            "Save a picture of run A"
        } else if self.shows_steps {
            "Save a picture of the upper timeline"
        } else {
            "Save a picture"
        };
        self.offer_to_save(title, ".png", Document::Picture { page, size });
    }

    /// The name that it suggests is the run's, with this `ending`.
    fn offer_to_save(&mut self, title: &'static str, ending: &str, document: Document) {
        let facts = &self.run.view.catalogue().facts;
        self.save_dialog = Some(SaveDialog::new(title, &(facts.title() + ending), document, facts.anchor.clone()));
    }
}
