//! The view as a picture for a report: title, ruler, lane names, lanes and legend.

mod symbols;

use std::sync::Arc;
pub use symbols::Symbol;

use super::arrows::{Arrow, ArrowStyle};
use super::bands::Band;
use super::heat::ramp;
use super::marks::Mark;
use super::names::Columns;
use super::ruler::{self, Ruler};
use super::scene::{Align, Area, Pen, Scene, Shape, point};
use super::timeline::{DENSITY_HEIGHT, Picture, Request};
use super::{Geometry, Theme, font, lanes, measurement, waiting};
use crate::analysis::WaitKind;
use crate::legend::Colour;
use crate::query::Scope;
use crate::query::profile::{FunctionProfile, profile};
use crate::query::waiting::kind_shares;
use crate::report::filters::describe_filters;
use crate::text;
use crate::trace::{Diagnostic, GroupId, InterruptionKind, Span, Trace};
use crate::view::{ColourBy, Layout, Paint, Row, View};

const MARGIN: f32 = 10.0;
const TITLE_HEIGHT: f32 = 32.0;
const LINE_HEIGHT: f32 = 19.0;
const TEXT_SIZE: f32 = 12.0;
pub const SYMBOL_WIDTH: f32 = 26.0;

/// All that a page needs of a view, in a form that another thread can take.
pub struct Page {
    pub scope: Arc<Scope>,
    pub paint: Arc<Paint>,
    pub colour_by: ColourBy,
    pub rows: Arc<[Row]>,
    pub span: Span,
    pub measured: Option<Span>,
    /// The lane height and scroll position, where the lanes are not to be fitted.
    pub scrolled: Option<(f32, f32)>,
    pub theme: Theme,
}

/// Each group's share of the time, largest first.
pub fn group_shares(scope: &Scope, profile: &[FunctionProfile]) -> Vec<(GroupId, f64)> {
    let mut shares = scope.legend.groups.map(|_| None);
    profile.iter().for_each(|row| *shares[scope.legend.group_of[row.function]].get_or_insert(0.0) += row.share);
    let mut shares: Vec<(GroupId, f64)> = shares.pairs().filter_map(|(id, share)| Some((id, (*share)?))).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

impl Page {
    pub fn of(view: &View, theme: Theme) -> Self {
        let (scope, paint, rows) = (view.scope().clone(), view.paint().clone(), view.rows().clone());
        Page {
            scope,
            paint,
            colour_by: view.colouring().by,
            rows,
            span: view.span(),
            measured: view.measured(),
            scrolled: None,
            theme,
        }
    }

    /// The height of everything above and below the lanes, on a page with room for all of it.
    pub const FRAME_HEIGHT: f32 = TITLE_HEIGHT + ruler::HEIGHT + DENSITY_HEIGHT + 3.0 * LINE_HEIGHT + MARGIN;

    /// `scale` is the pixels per point that the page will be drawn at.
    pub fn scene(&self, width: f32, height: f32, scale: f32) -> Scene {
        let (trace, theme) = (&*self.scope.trace, &self.theme);
        let legend_lines = if height >= 300.0 { 3 } else { 0 };
        let columns = Columns::new(trace).within(width / 3.0);
        let (names, xs) = (MARGIN..MARGIN + columns.width(), MARGIN + columns.width()..width - MARGIN);
        let lanes_top = TITLE_HEIGHT + ruler::HEIGHT + DENSITY_HEIGHT;
        let room = height - lanes_top - MARGIN - legend_lines as f32 * LINE_HEIGHT;
        let layout = Arc::new(Layout::new(
            &self.rows,
            trace.lanes.len(),
            room,
            self.scrolled.map(|(lane_height, _)| lane_height),
        ));
        let (ys, scroll) =
            (lanes_top..lanes_top + room.min(layout.height()).round(), self.scrolled.map_or(0.0, |(_, scroll)| scroll));
        let geometry = Geometry { span: self.span, width: xs.end - xs.start, layout, scroll };
        let ruler = Ruler::new(&trace.clock, self.span, geometry.width);
        let picture = Picture::new(Request {
            scope: self.scope.clone(),
            paint: self.paint.clone(),
            geometry: geometry.clone(),
            theme: *theme,
            scale,
            is_for_screen: false,
        });

        let mut scene = Scene::default();
        scene.fill(Area::new(0.0..width, 0.0..height), theme.background);
        scene.fill(Area::new(MARGIN..xs.end, TITLE_HEIGHT..lanes_top), theme.panel);
        scene.fill(Area::new(names.clone(), ys.clone()), theme.panel);
        self.title(&mut scene, width);
        if legend_lines > 0 {
            self.legend(&mut scene, &picture, width, ys.end + 6.0);
        }
        let has_density = trace.has_communication();
        let measured = self.measured.filter(|span| span.touches(self.span));
        let measured = measured.map(|span| measurement::scene(&trace.clock, &geometry, span, 0.0, theme));
        let insets = [
            (names.clone(), TITLE_HEIGHT..lanes_top, ruler.corner(columns.width(), has_density, theme)),
            (xs.clone(), TITLE_HEIGHT..TITLE_HEIGHT + ruler::HEIGHT, ruler.scene(geometry.width, theme)),
            (xs.clone(), lanes_top - DENSITY_HEIGHT..lanes_top, picture.density),
            (names, ys.clone(), columns.scene(trace, &geometry, theme, false)),
            (xs.clone(), ys.clone(), picture.lanes),
            (xs, ys, measured.unwrap_or_default()),
        ];
        insets.into_iter().for_each(|(xs, ys, inset)| scene.add(Shape::Inset(Area::new(xs, ys), inset)));
        scene
    }

    fn title(&self, scene: &mut Scene, width: f32) {
        let (trace, y) = (&self.scope.trace, TITLE_HEIGHT / 2.0);
        let title = font::fitted(&trace.title(), 15.0, width / 2.0 - MARGIN).unwrap_or_default();
        let [from, to] =
            [self.span.start, self.span.end].map(|tick| trace.clock.instant(tick, self.span.ticks() / 100));
        let facts = [format!("{from} to {to}"), text::counted(self.scope.lanes.len() as u64, "lane")];
        let facts: Vec<_> =
            facts.into_iter().chain(describe_filters(&self.scope).into_iter().map(|(words, _)| words)).collect();
        let facts = font::fitted(&facts.join("  ·  "), TEXT_SIZE, width - 4.0 * MARGIN - font::width(&title, 15.0));
        scene.text(point(MARGIN, y), Align::Left, title, 15.0, self.theme.text);
        scene.text(point(width - MARGIN, y), Align::Right, facts.unwrap_or_default(), TEXT_SIZE, self.theme.weak_text);
    }

    /// Two lines of colours, with as many functions as fit, and a line on the communication.
    fn legend(&self, scene: &mut Scene, picture: &Picture, width: f32, top: f32) {
        let (scope, profile, colour_of) =
            (&self.scope, profile(&self.scope, self.span), lanes::colours(&self.paint, &self.theme));
        let entry = |colour, name: &str, share| {
            (Symbol::Swatch(colour), format!("{} {}", text::shortened(name, 36), text::percent(share)))
        };
        let of_group =
            |(id, share): (GroupId, f64)| entry(scope.legend.groups[id].colour(), &scope.legend.groups[id].name, share);
        let of_function = |row: &FunctionProfile| {
            entry(colour_of[row.function], scope.trace.functions[row.function].label(), row.share)
        };
        let colours: Vec<_> = match self.colour_by {
            _ if self.paint.shows_heat() => {
                Vec::from_iter(picture.shading_note.clone().map(|note| (Symbol::Ramp, note)))
            }
            _ if self.paint.shows_waiting => kind_shares(scope, self.span)
                .into_iter()
                .map(|(kind, share)| entry(waiting::colour_of(kind), kind.title(), share))
                .collect(),
            ColourBy::Group => group_shares(scope, &profile).into_iter().map(of_group).collect(),
            ColourBy::Function | ColourBy::Waiting => profile
                .iter()
                .filter(|row| row.share > 0.0 && !self.paint.is_dimmed(row.function))
                .map(of_function)
                .collect(),
        };
        let (mut colours, mut y) = (colours.as_slice(), top + LINE_HEIGHT / 2.0);
        for is_last in [false, true] {
            let (shown, x) = self.legend_line(scene, colours, y, width - if is_last { 80.0 } else { 0.0 });
            colours = &colours[shown..];
            if is_last && !colours.is_empty() {
                scene.text(
                    point(x, y),
                    Align::Left,
                    format!("and {} more", colours.len()),
                    TEXT_SIZE,
                    self.theme.weak_text,
                );
            }
            y += if shown > 0 { LINE_HEIGHT } else { 0.0 };
        }
        let symbols: Vec<_> = Symbol::used_in(picture)
            .into_iter()
            .chain(Symbol::of_analysis(scope, &self.paint))
            .chain(Symbol::on_lanes(&scope.trace))
            .map(|(symbol, name)| (symbol, name.to_owned()))
            .collect();
        let x = self.legend_line(scene, &symbols, y, width).1;
        if let Some(note) = picture
            .folding_note()
            .or(picture.shading_note.clone().filter(|_| !self.paint.shows_heat()))
            .and_then(|note| font::fitted(&note, TEXT_SIZE, width - MARGIN - x))
        {
            scene.text(point(x, y), Align::Left, note, TEXT_SIZE, self.theme.weak_text);
        }
    }

    /// Returns how many of the entries fit, and where they end.
    fn legend_line(&self, scene: &mut Scene, entries: &[(Symbol, String)], y: f32, width: f32) -> (usize, f32) {
        let mut x = MARGIN;
        for (shown, (symbol, label)) in entries.iter().enumerate() {
            let label_width = font::width(label, TEXT_SIZE);
            if x + SYMBOL_WIDTH + label_width > width - MARGIN {
                return (shown, x);
            }
            x += symbol.draw(scene, x, y, &self.theme) + 5.0;
            scene.text(point(x, y), Align::Left, label.clone(), TEXT_SIZE, self.theme.text);
            x += label_width + 16.0;
        }
        (entries.len(), x)
    }
}
