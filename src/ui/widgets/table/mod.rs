//! Shows a report. Only the rows on screen are touched, so it stays quick with millions.

mod report;

use std::sync::Arc;

use eframe::egui::{self, Align2, FontId, Key, Rangef, Rect, Sense, pos2, vec2};

pub use report::Report;

use super::{SCROLLBAR_WIDTH, mark_focus, name_area, scrollbar};
use crate::legend::Colour;
use crate::query::Scope;
use crate::render::font;
use crate::report::{Sort, Sorted, Table, Target, Value};
use crate::text;
use crate::trace::Span;
use crate::ui::bench::{Bench, LEAD_HINT, Subject};
use crate::ui::job::{Latest, Same};
use crate::ui::style::rgba;

const ROW_HEIGHT: f32 = 18.0;
const TEXT_SIZE: f32 = 12.5;
const PADDING: f32 = 6.0;
const INDENT: f32 = 12.0;

/// What stands before a row's first cell.
#[derive(Default)]
pub struct Prefix {
    pub colour: Option<Colour>,
    pub indent: usize,
    /// For a row with children: whether they show.
    pub is_open: Option<bool>,
}

#[derive(Default)]
pub struct TableView {
    pub sort: Option<Sort>,
    first_row: f64,
    /// An arrow key was pressed in the last frame, so the focus has moved by now.
    follows_focus: bool,
    /// The row that was clicked in the last frame.
    pub clicked: Option<usize>,
}

struct Column {
    index: usize,
    title: String,
    is_text: bool,
    xs: Rangef,
}

impl TableView {
    /// Returns the row whose children were asked to show or hide.
    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        table: &dyn Table,
        prefix: &dyn Fn(usize) -> Prefix,
    ) -> Option<usize> {
        let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        ui.painter().rect_filled(area, 0.0, rgba(bench.theme.background));
        if ui.rect_contains_pointer(area) {
            self.first_row -= f64::from(ui.input(|input| input.smooth_scroll_delta().y) / ROW_HEIGHT);
        }
        let (body, bar) = area.split_left_right_at_x(area.right() - SCROLLBAR_WIDTH);
        let visible = ((area.height() / ROW_HEIGHT).floor() - 1.0).max(1.0);
        scrollbar(
            ui,
            bar.with_min_y(area.top() + ROW_HEIGHT),
            &mut self.first_row,
            [visible.into(), table.rows() as f64],
            &bench.theme,
        );
        let rows = self.first_row as usize..table.rows().min(self.first_row as usize + visible as usize + 1);
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(body));
        let scrolled = egui::ScrollArea::horizontal().auto_shrink(false).show(&mut inner, |ui| {
            let columns = lay_out(table, rows.clone(), prefix, ui.max_rect().left(), body.width());
            let width = columns.last().map_or(0.0, |last| last.xs.max - columns[0].xs.min);
            let (all, _) = ui.allocate_exact_size(vec2(width, ui.available_height()), Sense::hover());
            ui.shrink_clip_rect(all);
            let line =
                |nth: usize| Rect::from_min_size(all.min + vec2(0.0, nth as f32 * ROW_HEIGHT), vec2(width, ROW_HEIGHT));
            self.header(ui, bench, &columns, line(0));
            let replies: Vec<_> = rows
                .clone()
                .map(|row| {
                    (row, show_row(ui, bench, (table, row), &columns, (prefix(row), line(row - rows.start + 1))))
                })
                .collect();
            let row_where =
                |test: fn(&Reply) -> bool| replies.iter().find(|(_, reply)| test(reply)).map(|(row, _)| *row);
            self.clicked = row_where(|reply| reply.is_clicked);
            row_where(|reply| reply.has_focus).into_iter().for_each(|row| self.follow_arrows(ui, row, visible));
            row_where(|reply| reply.is_toggled)
        });
        scrolled.inner
    }

    /// Keeps a row on either side of the focused one on screen, since the arrow keys can only move to what is there.
    fn follow_arrows(&mut self, ui: &egui::Ui, focused: usize, visible: f32) {
        let has_moved = ui.input(|input| input.key_pressed(Key::ArrowUp) || input.key_pressed(Key::ArrowDown));
        if std::mem::replace(&mut self.follows_focus, has_moved) {
            let row = focused as f64;
            self.first_row = self.first_row.min(row - 1.0).max(row + 1.0 - f64::from(visible));
            ui.ctx().request_repaint();
        }
    }

    fn header(&mut self, ui: &mut egui::Ui, bench: &Bench, columns: &[Column], line: Rect) {
        ui.painter().hline(line.x_range(), line.bottom() - 0.5, (1.0, rgba(bench.theme.rule)));
        for column in columns {
            let response = ui.interact(
                Rect::from_x_y_ranges(column.xs, line.y_range()),
                ui.scope_id().with((column.index, "heading")),
                Sense::click(),
            );
            name_area(&response, || format!("Sort by {}", column.title));
            let own = self.sort.filter(|sort| sort.column == column.index);
            let title = own.map_or(column.title.clone(), |sort| {
                format!("{} {}", column.title, if sort.falling { "▾" } else { "▴" })
            });
            let is_lit = own.is_some() || response.hovered();
            mark_focus(ui, &response);
            put(ui, column, line, 0.0, title, if is_lit { bench.theme.accent } else { bench.theme.weak_text });
            if response.on_hover_text("Sort by this column").clicked() {
                self.sort =
                    Some(Sort { column: column.index, falling: own.map_or(!column.is_text, |sort| !sort.falling) });
                self.first_row = 0.0;
                ui.ctx().request_repaint();
            }
        }
    }
}

/// Numbers get the width they need, and the first column of text gets what is left.
fn lay_out(
    table: &dyn Table,
    rows: std::ops::Range<usize>,
    prefix: &dyn Fn(usize) -> Prefix,
    left: f32,
    room: f32,
) -> Vec<Column> {
    const NARROWEST_NAME: f32 = 130.0;
    let titled = table
        .headings()
        .into_iter()
        .enumerate()
        .filter_map(|(index, heading)| Some((index, text::shortened(&heading.title?, 30))));
    let measure = |(index, title): (usize, String)| {
        let widths = rows.clone().map(|row| font::width(&table.cell(row, index).for_people(), TEXT_SIZE));
        // Rounded up, so that scrolling seldom moves a column.
        let width = (widths.fold(font::width(&title, TEXT_SIZE) + 4.0, f32::max) / 8.0).ceil() * 8.0 + 2.0 * PADDING;
        Column {
            index,
            title,
            is_text: table.rows() > 0 && table.cell(0, index).is_text(),
            xs: Rangef::new(0.0, width.min(if room > 800.0 { 460.0 } else { 260.0 })),
        }
    };
    let mut columns: Vec<_> = titled.map(measure).collect();
    let width_of = |columns: &[Column]| columns.iter().map(|column| column.xs.span()).sum::<f32>();
    let slack = |column: &Column| if column.is_text { (column.xs.span() - NARROWEST_NAME).max(0.0) } else { 0.0 };
    // Text gives way if everything then fits.
    let squeeze = (width_of(&columns) - room) / columns.iter().map(slack).sum::<f32>();
    if (0.0..=1.0).contains(&squeeze) {
        columns.iter_mut().for_each(|column| column.xs.max -= (squeeze * slack(column)).ceil());
    }
    let spare = room - width_of(&columns);
    let (each, mut x) = (spare.max(0.0) / columns.len() as f32, left);
    let has_names = rows.clone().next().is_some_and(|row| prefix(row).colour.is_some());
    for (nth, column) in columns.iter_mut().enumerate() {
        let width = match (has_names, nth) {
            (true, 0) => (column.xs.span() + spare).max(NARROWEST_NAME),
            (true, _) => column.xs.span(),
            (false, _) => column.xs.span() + each,
        };
        (column.xs, x) = (Rangef::new(x, x + width), x + width);
    }
    columns
}

fn put(ui: &egui::Ui, column: &Column, line: Rect, indent: f32, text: String, colour: Colour) {
    let (x, anchor) = if column.is_text {
        (column.xs.min + PADDING + indent, Align2::LEFT_CENTER)
    } else {
        (column.xs.max - PADDING, Align2::RIGHT_CENTER)
    };
    // Half a number reads as another number.
    let (x, text) = match ui.clip_rect().right() {
        edge if column.is_text || x <= edge || text.is_empty() => (x, text),
        edge if column.xs.min + 3.0 * PADDING < edge => (edge, "…".into()),
        _ => return,
    };
    ui.painter().text(pos2(x, line.center().y), anchor, text, FontId::proportional(TEXT_SIZE), rgba(colour));
}

struct Reply {
    is_clicked: bool,
    /// Its children were asked to show or hide.
    is_toggled: bool,
    has_focus: bool,
}

fn show_row(
    ui: &mut egui::Ui,
    bench: &mut Bench,
    (table, row): (&dyn Table, usize),
    columns: &[Column],
    (prefix, line): (Prefix, Rect),
) -> Reply {
    let (response, target, theme) =
        (ui.interact(line, ui.scope_id().with(row), Sense::click()), table.target(row), bench.theme);
    let cells = |separator| {
        columns.iter().map(|column| table.cell(row, column.index).for_people()).collect::<Vec<_>>().join(separator)
    };
    name_area(&response, || cells(", "));
    let function = match target {
        Target::Function(function) => Some(function),
        Target::Path(lane, path) => Some(bench.trace().lanes[lane].calls.paths[path].function),
        _ => None,
    };
    let is_selected = bench.view.selected().map(Target::Item) == Some(target)
        || (function.is_some() && function == bench.selected_function());
    let fill = match () {
        () if is_selected => ui.visuals().selection.bg_fill,
        () if response.hovered() => rgba(theme.idle),
        () if row % 2 == 1 => ui.visuals().faint_bg_color,
        () => egui::Color32::TRANSPARENT,
    };
    ui.painter().rect_filled(line, 0.0, fill);
    mark_focus(ui, &response);

    let (mut indent, mut is_toggled) =
        ((prefix.indent as f32 * INDENT).min(columns[0].xs.span() - 90.0).max(0.0), false);
    if let Some(is_open) = prefix.is_open {
        let mark = Rect::from_min_size(line.min + vec2(indent - INDENT + 2.0, 0.0), vec2(INDENT + 4.0, ROW_HEIGHT));
        let toggle = ui.interact(mark, ui.scope_id().with((row, "toggle")), Sense::click());
        name_area(&toggle, || format!("Callees of {}", table.cell(row, columns[0].index).for_people()));
        ui.painter().text(
            mark.center(),
            Align2::CENTER_CENTER,
            if is_open { "▾" } else { "▸" },
            FontId::proportional(14.0),
            rgba(theme.weak_text),
        );
        mark_focus(ui, &toggle);
        is_toggled = toggle.on_hover_text("Show or hide its callees").clicked();
    }
    if let Some(colour) = prefix.colour {
        ui.painter().rect_filled(
            Rect::from_center_size(pos2(line.left() + PADDING + indent + 5.0, line.center().y), vec2(10.0, 10.0)),
            2.0,
            rgba(colour),
        );
        indent += 15.0;
    }
    for column in columns {
        let fitted =
            |text: &str| font::fitted(text, TEXT_SIZE, column.xs.span() - PADDING - indent).unwrap_or_default();
        let text = match table.cell(row, column.index) {
            Value::Text(text) => fitted(&text),
            Value::Name(name) => fitted(crate::text::or_unnamed(&name)),
            value => value.for_people(),
        };
        put(ui, column, line, std::mem::take(&mut indent), text, theme.text);
    }

    bench.lead_to(&response, target);
    response.context_menu(|ui| {
        function.into_iter().for_each(|function| bench.function_menu(ui, function));
        if ui.button("Copy row").on_hover_text("Copy its cells, with tabs between them").clicked() {
            ui.ctx().copy_text(cells("\t"));
        }
    });
    let response = response.on_hover_ui_at_pointer(|ui| {
        let about = function
            .into_iter()
            .flat_map(|own| [&*bench.trace().functions[own].name, &bench.view.scope().legend.description_of[own]]);
        about.filter(|line| !line.is_empty()).for_each(|line| _ = ui.label(text::shortened(line, 600)));
        ui.weak(LEAD_HINT);
    });
    Reply { is_clicked: response.clicked(), is_toggled, has_focus: response.has_focus() }
}
