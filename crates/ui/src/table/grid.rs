//! A table's headings and the rows on screen, with its scrolling and its choice of order.

use std::ops::Range;

use eframe::egui::{self, Key, Rect, Sense, vec2};
use model::query::{CallPathKey, Sort, TablePage, Value};
use scene::Theme;

use super::columns::{PlacedColumn, ROW_HEIGHT, lay_out};
use super::row::PlacedRow;
use crate::frame::FrameContext;
use crate::style::rgba;
use crate::widgets::{SCROLLBAR_WIDTH, Scrollbar, mark_focus, name_area};

#[derive(Default)]
pub struct TableResponse {
    /// The first cell of the row that was clicked.
    pub clicked: Option<Value>,
    /// The call path whose callees were asked to show or hide.
    pub toggled: Option<CallPathKey>,
}

#[derive(Default)]
pub struct Grid {
    pub sort: Option<Sort>,
    /// Where the user has scrolled to.
    first_row: f64,
    /// How many whole rows fit.
    visible_rows: usize,
    /// It lags behind `first_row` until a page with those rows has come.
    first_drawn: usize,
    /// An arrow key was pressed in the last frame, so the focus has moved by now.
    follows_focus: bool,
}

impl Grid {
    pub fn wanted_rows(&self) -> Range<usize> {
        let first = self.first_row as usize;
        first..first + self.visible_rows + 1
    }

    pub fn scroll_within(&mut self, total_rows: usize) {
        self.first_row = self.first_row.min(total_rows.saturating_sub(self.visible_rows.max(1)) as f64);
    }

    /// `page` has a row.
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, page: &TablePage) -> TableResponse {
        let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        ui.painter().rect_filled(area, 0.0, rgba(frame.theme.background));
        if ui.rect_contains_pointer(area) {
            self.first_row -= f64::from(ui.input(|input| input.smooth_scroll_delta().y) / ROW_HEIGHT);
        }
        self.visible_rows = ((area.height() / ROW_HEIGHT).floor() - 1.0).max(1.0) as usize;
        let (body, bar) = area.split_left_right_at_x(area.right() - SCROLLBAR_WIDTH);
        let rect = bar.with_min_y(area.top() + ROW_HEIGHT);
        let scrollbar = Scrollbar { rect, visible: self.visible_rows as f64, total: page.total_rows as f64 };
        scrollbar.ui(ui, &mut self.first_row, &frame.theme);
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(body));
        let scrolled = egui::ScrollArea::horizontal().auto_shrink(false);
        scrolled.show(&mut inner, |ui| self.contents(ui, frame, page, body.width())).inner
    }

    /// The wanted rows if the page has them, and otherwise those of its rows that are nearest to the last drawn.
    fn rows_to_draw(&mut self, page: &TablePage) -> Range<usize> {
        let wanted = self.wanted_rows();
        let end = page.first_row + page.rows.len();
        self.first_drawn = if wanted.start >= page.first_row && wanted.end.min(page.total_rows) <= end {
            wanted.start
        } else {
            self.first_drawn.min(end.saturating_sub(wanted.len())).max(page.first_row)
        };
        self.first_drawn..end.min(self.first_drawn + wanted.len())
    }

    fn contents(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, page: &TablePage, room: f32) -> TableResponse {
        let drawn = self.rows_to_draw(page);
        let rows = &page.rows[drawn.start - page.first_row..drawn.end - page.first_row];
        let columns = lay_out(&page.headings, rows, ui.max_rect().left(), room);
        let width = columns.last().map_or(0.0, |last| last.xs.max - columns[0].xs.min);
        let (all, _) = ui.allocate_exact_size(vec2(width, ui.available_height()), Sense::hover());
        ui.shrink_clip_rect(all);
        let line =
            |nth: usize| Rect::from_min_size(all.min + vec2(0.0, nth as f32 * ROW_HEIGHT), vec2(width, ROW_HEIGHT));
        ui.painter().hline(all.x_range(), line(0).bottom() - 0.5, (1.0, rgba(frame.theme.rule)));
        for column in &columns {
            self.heading(ui, column, line(0), &frame.theme);
        }
        let mut response = TableResponse::default();
        for (nth, row) in rows.iter().enumerate() {
            let index = drawn.start + nth;
            let of_row = PlacedRow { index, row, columns: &columns, rect: line(nth + 1) }.ui(ui, frame);
            if of_row.is_clicked {
                response.clicked = row.cells.first().cloned();
            }
            if of_row.is_toggled {
                response.toggled = row.tree.map(|place| place.key);
            }
            if of_row.has_focus {
                self.follow_arrows(ui, index);
            }
        }
        response
    }

    /// Keeps a row on either side of the focused one on screen, since the arrow keys can only move to what is there.
    fn follow_arrows(&mut self, ui: &egui::Ui, focused: usize) {
        let has_moved = ui.input(|input| input.key_pressed(Key::ArrowUp) || input.key_pressed(Key::ArrowDown));
        if std::mem::replace(&mut self.follows_focus, has_moved) {
            let row = focused as f64;
            self.first_row = self.first_row.min(row - 1.0).max(row + 1.0 - self.visible_rows as f64);
            ui.ctx().request_repaint();
        }
    }

    fn heading(&mut self, ui: &egui::Ui, column: &PlacedColumn, line: Rect, theme: &Theme) {
        let rect = Rect::from_x_y_ranges(column.xs, line.y_range());
        let response = ui.interact(rect, ui.scope_id().with((column.index, "heading")), Sense::click());
        name_area(&response, || format!("Sort by {}", column.title));
        let sort = self.sort.filter(|sort| sort.column == column.index);
        let title = match sort {
            Some(sort) => format!("{} {}", column.title, if sort.falling { "▾" } else { "▴" }),
            None => column.title.clone(),
        };
        let is_lit = sort.is_some() || response.hovered();
        mark_focus(ui, &response);
        column.write(ui, line, 0.0, title, if is_lit { theme.accent } else { theme.weak_text });
        if response.on_hover_text("Sort by this column").clicked() {
            let falling = sort.map_or(!column.is_text, |sort| !sort.falling);
            self.sort = Some(Sort { column: column.index, falling });
            self.first_row = 0.0;
            ui.ctx().request_repaint();
        }
    }
}
