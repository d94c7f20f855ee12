//! What the window shows in place of a trace.

use std::path::PathBuf;

use eframe::egui::{self, RichText};

use super::actions::Action;
use super::widgets::Explained;
use crate::load::{LoadError, Part, Progress};
use crate::opening::{Failure, Source, Way};
use crate::otf2::OpenError;
use crate::query::parse::{self, NumberList};
use crate::settings::Settings;
use crate::text;

pub enum Choice {
    Act(Action),
    Open(PathBuf),
    OneOfSeveral(PathBuf),
    /// The same archive, another way.
    Reopen(Way),
    /// Cancels a load, or leaves a failure.
    Back,
}

/// A column in the middle of the window.
fn page(ui: &mut egui::Ui, heading: &str, contents: impl FnOnce(&mut egui::Ui) -> Option<Choice>) -> Option<Choice> {
    const WIDTH: f32 = 620.0;
    let shown = egui::CentralPanel::default_margins().show(ui, |ui| {
        let room = ui.max_rect();
        let column = room
            .shrink2(egui::vec2((room.width() - WIDTH).max(0.0) / 2.0, 0.0))
            .with_min_y(room.top() + room.height() * 0.16);
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(column));
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.spacing_mut().button_padding = egui::vec2(14.0, 6.0);
        ui.label(RichText::new(heading).size(28.0));
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut ui, contents).inner
    });
    shown.inner
}

fn open_buttons(ui: &mut egui::Ui) -> Option<Choice> {
    let offered = [Action::Open, Action::OpenPath, Action::OpenExample];
    let clicked = offered.map(|action| {
        ui.button(action.label()).on_hover_text(action.tooltip(ui.ctx())).clicked().then_some(Choice::Act(action))
    });
    clicked.into_iter().flatten().next()
}

fn path_link(ui: &mut egui::Ui, path: &str) -> bool {
    let link =
        egui::Button::new(RichText::new(text::shortened(path, 85)).color(ui.visuals().hyperlink_color)).frame(false);
    ui.add(link.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(text::printable(path)).clicked()
}

pub fn recent(ui: &mut egui::Ui, settings: &Settings) -> Option<Choice> {
    settings.recent().fold(None, |chosen, path| path_link(ui, path).then(|| Choice::Open(path.into())).or(chosen))
}

pub fn start(ui: &mut egui::Ui, settings: &Settings) -> Option<Choice> {
    page(ui, "tracelane", |ui| {
        ui.label("See where an MPI, OpenMP or GPU run spends its time.");
        ui.weak("Open an OTF2 archive from Score-P, EZTrace or another tracer, or drop its .otf2 file or folder here.");
        let chosen = ui.horizontal_wrapped(open_buttons).inner;
        if settings.recent().next().is_some() {
            ui.add_space(10.0);
            ui.heading("Recent");
        }
        ui.spacing_mut().item_spacing.y = 3.0;
        recent(ui, settings).or(chosen)
    })
}

/// The ways to open a trace that is slow to load, or too big for memory.
#[derive(Default)]
pub struct Alternatives {
    /// Ranks, start and end, as typed.
    typed: [String; 3],
}

impl Alternatives {
    fn part(&self) -> Result<Part, String> {
        let [ranks, from, to] = self.typed.each_ref().map(|typed| Some(typed.trim()).filter(|typed| !typed.is_empty()));
        Ok(Part {
            ranks: ranks.map(NumberList::parse).transpose()?,
            from: from.map(parse::seconds).transpose()?,
            to: to.map(parse::seconds).transpose()?,
        })
    }

    fn ui(&mut self, ui: &mut egui::Ui) -> Option<Choice> {
        let index = ui.horizontal_wrapped(|ui| {
            let clicked = ui
                .button("Build an index")
                .on_hover_text("It goes in your cache folder, and takes about 16 bytes for each event")
                .clicked();
            ui.weak("It then opens at once, and need not fit in memory.");
            clicked.then_some(Way::BuildIndex)
        });
        let part = ui.horizontal_wrapped(|ui| {
            let part = self.part();
            let clicked = ui
                .add_enabled(
                    part.as_ref().is_ok_and(|part| *part != Part::default()),
                    egui::Button::new("Load only this part"),
                )
                .explained("Type ranks, a time range or both; the trace is marked as partial")
                .clicked();
            for (typed, (name, hint)) in
                self.typed.iter_mut().zip([("Ranks", "0-7, 12"), ("From", "1.5 s"), ("To", "2 s")])
            {
                let label = ui.label(name);
                ui.add(egui::TextEdit::singleline(typed).hint_text(hint).desired_width(80.0))
                    .labelled_by(label.id)
                    .on_hover_text(format!("Such as {hint}; leave it empty for all"));
            }
            part.map_err(|problem| ui.colored_label(ui.visuals().warn_fg_color, text::printable(&problem)))
                .ok()
                .filter(|_| clicked)
                .map(Way::Part)
        });
        index.inner.or(part.inner).map(Choice::Reopen)
    }
}

pub fn loading(
    ui: &mut egui::Ui,
    source: &Source,
    progress: &Progress,
    alternatives: Option<&mut Alternatives>,
) -> Option<Choice> {
    /// About three seconds' worth.
    const LARGE_BYTES: u64 = 1 << 30;
    ui.ctx().request_repaint_after_secs(0.2);
    page(ui, "Opening", |ui| {
        ui.label(match source {
            Source::Path(path) => text::shortened(&path.to_string_lossy(), 200),
            Source::Example => "The synthetic example".into(),
        });
        let (read, total) = progress.bytes();
        ui.add(egui::ProgressBar::new(read as f32 / total.max(1) as f32).desired_height(10.0));
        let amount =
            if total > 0 { format!(": {} of {}", text::bytes(read), text::bytes(total)) } else { String::new() };
        ui.weak(format!("{}{amount}", progress.phase().activity()));
        let cancelled = ui.button("Cancel").on_hover_text("Stop loading (Escape)").clicked().then_some(Choice::Back);
        let chosen = alternatives.filter(|_| total > LARGE_BYTES).and_then(|alternatives| alternatives.ui(ui));
        if let Some(names) = progress.lane_names.get() {
            ui.heading(text::counted(names.len() as u64, "lane"));
            ui.spacing_mut().item_spacing.y = 2.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows(
                ui,
                ui.text_style_height(&egui::TextStyle::Body),
                names.len(),
                |ui, rows| {
                    names[rows].iter().for_each(|name| _ = ui.label(text::shortened(&name.join(", "), 80)));
                },
            );
        }
        cancelled.or(chosen)
    })
}

pub fn failure(
    ui: &mut egui::Ui,
    failure: &Failure,
    has_trace: bool,
    alternatives: &mut Alternatives,
) -> Option<Choice> {
    let several = match failure {
        Failure::Load(LoadError::Open(OpenError::Several { folder, anchors })) => Some((folder, anchors)),
        _ => None,
    };
    page(ui, if several.is_some() { "Choose an archive" } else { "This cannot be opened" }, |ui| {
        let mut chosen = None;
        if let Some((folder, anchors)) = several {
            ui.label(format!("{} holds {} archives.", text::printable(&folder.to_string_lossy()), anchors.len()));
            for anchor in anchors {
                if path_link(ui, &anchor.strip_prefix(folder).unwrap_or(anchor).to_string_lossy()) {
                    chosen = Some(Choice::OneOfSeveral(anchor.clone()));
                }
            }
        } else {
            let message = text::printable_lines(&failure.to_string());
            let (cause, advice) = message.split_once('\n').unwrap_or((&message, ""));
            ui.label(RichText::new(cause).color(ui.visuals().warn_fg_color));
            ui.label(advice);
            if matches!(failure, Failure::Load(LoadError::OutOfMemory { .. } | LoadError::IndexNotWritten(..))) {
                chosen = alternatives.ui(ui);
            }
        }
        let buttons = ui.horizontal_wrapped(|ui| {
            let hint = if has_trace { "Return to the archive that is open" } else { "Return to the start page" };
            open_buttons(ui).or(ui.button("Back").on_hover_text(hint).clicked().then_some(Choice::Back))
        });
        buttons.inner.or(chosen)
    })
}
