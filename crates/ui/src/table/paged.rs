//! Keeps a table up to date with the view.

use std::sync::Arc;

use eframe::egui;
use model::Priority;
use model::query::{Subject, Table, TableKind, TablePage};

use super::grid::{Grid, TableResponse};
use super::paging::rows_around;
use crate::frame::FrameContext;
use crate::widgets::placeholder;
use crate::work::{Answered, Latest, Superseded};

/// A report that follows the view, in the order that the user chose.
#[derive(Default)]
pub struct PagedTable {
    grid: Grid,
    pages: Latest<Table>,
    shown: Option<Arc<Answered<Table>>>,
}

impl PagedTable {
    /// The page that is on screen.
    pub fn page(&self) -> Option<&TablePage> {
        Some(&self.shown.as_ref()?.answer)
    }

    /// The question for all rows of the table that is on screen, in its order.
    pub fn whole(&self) -> Option<Table> {
        Some(Table { rows: 0..usize::MAX, ..self.shown.as_ref()?.question.clone() })
    }

    /// `if_empty` says why there are no rows.
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, kind: TableKind, if_empty: &str) {
        self.ask(frame, kind);
        self.show(ui, frame, if_empty);
    }

    pub fn ask(&mut self, frame: &FrameContext, kind: TableKind) {
        self.ask_about(frame, frame.subject(), kind);
    }

    pub fn ask_about(&mut self, frame: &FrameContext, subject: Subject, kind: TableKind) {
        let rows = rows_around(self.grid.wanted_rows());
        let question = Table { subject, kind, sort: self.grid.sort, rows: rows.clone() };
        // The source has kept the table that is on screen, so another page of it is cheap.
        let is_kept = self.shown.as_ref().is_some_and(|shown| is_same_table(&shown.question, &question));
        let has_causes =
            matches!(question.kind, TableKind::Causes | TableKind::CallTree { .. } | TableKind::Changes { .. });
        let priority =
            if has_causes && question.subject.with_analysis && !is_kept { Priority::Idle } else { Priority::Normal };
        let superseded = if is_kept { Superseded::Overtake } else { Superseded::Cancel };
        let Some(last) = frame.ask_at(priority, &mut self.pages, question, superseded) else { return };
        if last.answer.rows.is_empty() && last.answer.total_rows > 0 {
            // The table has shrunk, and ends before the rows that were on screen.
            self.grid.scroll_within(last.answer.total_rows);
            if rows_around(self.grid.wanted_rows()) != rows {
                frame.connection.jobs().context.request_repaint();
            }
        } else {
            self.shown = Some(last);
        }
    }

    /// For a table whose question cannot be put yet. It keeps showing its page.
    pub fn cancel(&mut self) {
        self.pages.cancel();
    }

    pub fn show(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, if_empty: &str) -> TableResponse {
        let Some(shown) = self.shown.as_ref().filter(|shown| shown.answer.total_rows > 0) else {
            placeholder(ui, if self.shown.is_some() { if_empty } else { "Counting…" });
            return TableResponse::default();
        };
        let asked = rows_around(self.grid.wanted_rows());
        let response = self.grid.ui(ui, frame, &shown.answer);
        if rows_around(self.grid.wanted_rows()) != asked {
            ui.ctx().request_repaint();
        }
        response
    }
}

fn is_same_table(a: &Table, b: &Table) -> bool {
    a.subject == b.subject && a.kind == b.kind && a.sort == b.sort
}
