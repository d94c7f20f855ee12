//! The two bars above the timeline: tools, and the range with the active filters.

mod bookmarks;
mod chips;
mod colours;
mod comms;
mod filters;
mod range;
mod search;

use eframe::egui;

use self::comms::CommList;
use self::filters::FilterForm;
use self::range::RangeFields;
use self::search::SearchBox;
use crate::actions::Action;
use crate::frame::FrameContext;
use crate::work::Computed;

#[derive(Default)]
pub struct Toolbar {
    search: SearchBox,
    comms: CommList,
    filters: FilterForm,
    range: RangeFields,
    numbered_family: Computed<Option<String>>,
    pub joins_numbered: bool,
}

impl Toolbar {
    pub fn focus_search(&mut self) {
        self.search.wants_focus = true;
    }

    pub fn focus_range(&mut self) {
        self.range.focus();
    }

    pub fn tools(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        ui.separator();
        self.comms.ui(ui, frame);
        self.filters.ui(ui, frame);
        colours::menu(ui, frame);
        bookmarks::menu(ui, frame);
        ui.separator();
        self.search.ui(ui, frame);
        ui.separator();
    }

    pub fn range_and_filters(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, layout: Option<&scene::Layout>) {
        ui.horizontal_wrapped(|ui| {
            frame.button(ui, "Undo zoom", Action::UndoZoom);
            frame.button(ui, "Redo", Action::RedoZoom);
            frame.button(ui, "Show all", Action::ShowAll);
            if Action::SkipStartUp.is_possible(frame.view) {
                frame.button(ui, Action::SkipStartUp.label(), Action::SkipStartUp);
            }
            for action in [Action::PreviousStep, Action::NextStep] {
                if action.is_possible(frame.view) {
                    frame.button(ui, action.label(), action);
                }
            }
            ui.separator();
            self.range.ui(ui, frame);
            if layout.is_some_and(|layout| layout.has_shared_rows) {
                colours::blend(ui, frame);
            }
            chips::clock_repair(ui, frame);
            chips::offer_of_index(ui, frame);
            let family = self.numbered_family.get(frame.connection.jobs(), frame.catalogue(), chips::numbered_family);
            chips::numbered(ui, frame, family.as_deref(), self.joins_numbered);
            chips::of_view(ui, frame);
            chips::of_filters(ui, frame);
        });
    }
}
