//! A page's legend: two lines of colours, with as many as fit, and one or two on the symbols.

use model::query::Share;
use model::{Catalogue, Colour, FunctionId, GroupId, WaitKind, text};

use super::style::{MARGIN, TEXT_SIZE};
use crate::font;
use crate::shapes::{Align, Point, Scene, point};
use crate::symbols::{NamedSymbol, SYMBOL_WIDTH, Symbol};
use crate::theme::{Theme, wait_colour};
use crate::timeline::StripScale;
use crate::view::Paint;

const LINE_HEIGHT: f32 = 19.0;
/// On a narrower page the symbols get a second line.
const WIDE: f32 = 1000.0;
/// Kept free on the second line, to say how many colours are left out.
const ROOM_FOR_THE_REST: f32 = 80.0;

pub fn legend_height(width: f32) -> f32 {
    LINE_HEIGHT * if width < WIDE { 4.0 } else { 3.0 }
}

pub struct Entry {
    symbol: Symbol,
    label: String,
}

impl Entry {
    fn swatch(colour: Colour, name: &str, share: f64) -> Self {
        Entry {
            symbol: Symbol::Swatch(colour),
            label: format!("{} {}", text::shortened(name, 36), text::percent(share)),
        }
    }

    pub fn of_function(Share { of: function, share }: Share<FunctionId>, catalogue: &Catalogue, paint: &Paint) -> Self {
        Entry::swatch(paint.colour_of[function], catalogue.functions[function].label(), share)
    }

    pub fn of_group(Share { of: group, share }: Share<GroupId>, catalogue: &Catalogue) -> Self {
        let group = &catalogue.legend.groups[group];
        Entry::swatch(group.colour, &group.name, share)
    }

    pub fn of_wait(Share { of: kind, share }: Share<WaitKind>) -> Self {
        Entry::swatch(wait_colour(kind), kind.title(), share)
    }

    pub fn of_strip(strip: &StripScale) -> Self {
        Entry { symbol: Symbol::of_strip(strip), label: strip.describe() }
    }

    pub fn of_ramp(label: String) -> Self {
        Entry { symbol: Symbol::Ramp, label }
    }
}

impl From<NamedSymbol> for Entry {
    fn from(NamedSymbol { symbol, name }: NamedSymbol) -> Self {
        Entry { symbol, label: name.to_owned() }
    }
}

pub struct Legend {
    pub colours: Vec<Entry>,
    pub symbols: Vec<Entry>,
    /// It follows the symbols.
    pub note: Option<String>,
}

impl Legend {
    pub fn draw(&self, scene: &mut Scene, width: f32, top: f32, theme: &Theme) {
        let mut writer = LineWriter { scene, theme, at: point(MARGIN, top + LINE_HEIGHT / 2.0) };
        let rest = writer.write_entries(&self.colours, width);
        writer.end_line();
        let left_out = writer.write_entries(rest, width - ROOM_FOR_THE_REST);
        if !left_out.is_empty() {
            writer.write_note(format!("and {} more", left_out.len()));
        }
        writer.end_line();
        let mut symbols = &self.symbols[..];
        let room_for_note = self.note.as_ref().map_or(0.0, |note| font::width(note, TEXT_SIZE));
        while writer.at.y + LINE_HEIGHT < top + legend_height(width) && !symbols.is_empty() {
            symbols = writer.write_entries(symbols, width);
            writer.end_line();
        }
        writer.write_entries(symbols, width - room_for_note);
        let room = width - MARGIN - writer.at.x;
        if let Some(note) = self.note.as_ref().and_then(|note| font::fitted(note, TEXT_SIZE, room)) {
            writer.write_note(note);
        }
    }
}

struct LineWriter<'a> {
    scene: &'a mut Scene,
    theme: &'a Theme,
    /// Where the next entry goes.
    at: Point,
}

impl LineWriter<'_> {
    /// Returns those that don't fit on a page of this width.
    fn write_entries<'e>(&mut self, entries: &'e [Entry], width: f32) -> &'e [Entry] {
        for (index, Entry { symbol, label }) in entries.iter().enumerate() {
            let label_width = font::width(label, TEXT_SIZE);
            if self.at.x + SYMBOL_WIDTH + label_width > width - MARGIN {
                return &entries[index..];
            }
            symbol.draw(self.scene, self.at.x, self.at.y, self.theme);
            self.at.x += symbol.width() + 5.0;
            self.scene.text(self.at, Align::Left, label.clone(), TEXT_SIZE, self.theme.text);
            self.at.x += label_width + 16.0;
        }
        &[]
    }

    fn write_note(&mut self, note: String) {
        self.scene.text(self.at, Align::Left, note, TEXT_SIZE, self.theme.weak_text);
    }

    /// A line without entries takes no room.
    fn end_line(&mut self) {
        if self.at.x > MARGIN {
            self.at = point(MARGIN, self.at.y + LINE_HEIGHT);
        }
    }
}
