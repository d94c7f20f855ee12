//! The samples in a legend.

use model::query::Analysed;
use model::{Catalogue, Colour, Diagnostic, InterruptionKind, LinkKind, Mark, WaitKind};

use crate::arrows::Arrow;
use crate::bands::Band;
use crate::shapes::{Area, Pen, Scene, Shape, point};
use crate::theme::{Theme, ramp, wait_colour};
use crate::timeline::{Picture, StripScale};
use crate::view::{Paint, View};

pub const SYMBOL_WIDTH: f32 = 26.0;
const SWATCH_WIDTH: f32 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Swatch(Colour),
    Arrow(LinkKind),
    Band,
    Hatched(InterruptionKind),
    Mark(Mark),
    Waiting,
    CriticalPath,
    /// The calls on communicators that are not chosen.
    OtherComms,
    Plot,
    /// The scale of a heat map.
    Ramp,
}

impl Symbol {
    pub fn of_strip(strip: &StripScale) -> Symbol {
        if strip.is_heat { Symbol::Ramp } else { Symbol::Plot }
    }

    /// At most [`SYMBOL_WIDTH`].
    pub(crate) fn width(self) -> f32 {
        if let Symbol::Swatch(_) = self { SWATCH_WIDTH } else { SYMBOL_WIDTH }
    }

    /// A sample that starts at `x` and is centred on `y`.
    pub fn draw(self, scene: &mut Scene, x: f32, y: f32, theme: &Theme) {
        let left = x + 2.0;
        let right = x + 23.0;
        let ys = y - 6.0..y + 6.0;
        match self {
            Symbol::Swatch(colour) => scene.fill(Area::new(x..x + SWATCH_WIDTH, ys), colour),
            Symbol::Arrow(kind) => Arrow::new(point(left, y), point(right, y), kind).draw(scene, theme.ink, 1.0),
            Symbol::Band => {
                let band = Band { pieces: vec![Area::new(x + 6.5..x + 19.5, ys)], is_blocking: true };
                band.draw(scene, theme.ink, 1.0);
            }
            Symbol::Mark(mark) => {
                let right = if mark == Mark::Point { x + 4.0 } else { right };
                scene.fill(Area::new(left..right, y..y + 5.0), theme.mark(mark));
            }
            Symbol::Waiting => {
                let colour = wait_colour(WaitKind::LateSender);
                let pen = Pen::solid(colour.mixed(Colour::WHITE, 0.5), 1.8);
                scene.fill(Area::new(left..right, ys), colour);
                for start in [x + 3.0, x + 11.0] {
                    scene.line(point(start, y - 5.5), point(start + 11.0, y + 5.5), pen);
                }
            }
            Symbol::CriticalPath => {
                for pen in theme.path_pens() {
                    scene.line(point(left, y), point(right, y), pen);
                }
            }
            Symbol::OtherComms => {
                scene.fill(Area::new(left..right, ys), theme.dimmed(wait_colour(WaitKind::LateSender)))
            }
            Symbol::Plot => {
                let corners =
                    [point(left, y + 4.0), point(x + 10.0, y + 4.0), point(x + 10.0, y - 4.0), point(right, y - 4.0)];
                scene.add(Shape::Line(corners.into(), Pen::solid(theme.accent, 1.0)));
            }
            Symbol::Ramp => {
                for step in (0..12u8).map(f32::from) {
                    let start = x + 2.0 * step;
                    scene.fill(Area::new(start..start + 2.2, ys.clone()), ramp(step / 11.0));
                }
            }
            Symbol::Hatched(kind) => {
                let pen = Pen::solid(theme.hatching(kind), 2.5);
                for middle in [x + 6.0, x + 13.0, x + 20.0] {
                    scene.line(point(middle - 4.0, ys.end), point(middle + 4.0, ys.start), pen);
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct NamedSymbol {
    pub symbol: Symbol,
    pub name: &'static str,
}

const COLLECTIVE: NamedSymbol = NamedSymbol { symbol: Symbol::Band, name: "Collective" };

fn of_link(kind: LinkKind) -> NamedSymbol {
    NamedSymbol { symbol: Symbol::Arrow(kind), name: kind.name() }
}

/// All that can be on the view's lanes, anywhere in the run.
pub fn legend_symbols(view: &View) -> Vec<NamedSymbol> {
    let contents = &view.catalogue().contents;
    let mut symbols: Vec<_> = contents.links.iter().copied().map(of_link).collect();
    if contents.has_collectives {
        symbols.push(COLLECTIVE);
    }
    symbols.extend(of_analysis(view.analysed(), view.paint()));
    symbols.extend(on_lanes(view.catalogue()));
    symbols
}

/// The kinds of communication that a picture shows.
pub fn used_in(picture: &Picture) -> Vec<NamedSymbol> {
    let is_used = |kind: &LinkKind| picture.arrows.iter().any(|arrow| arrow.shape.kind == *kind);
    let mut symbols: Vec<_> = LinkKind::ALL.into_iter().filter(is_used).map(of_link).collect();
    if !picture.bands.is_empty() {
        symbols.push(COLLECTIVE);
    }
    symbols
}

/// What the analysis and the filters add to the lanes.
pub fn of_analysis(analysed: Option<Analysed>, paint: &Paint) -> Vec<NamedSymbol> {
    let mut symbols = Vec::new();
    if analysed.is_some_and(|analysed| analysed.has_waits) && !paint.shows_waiting {
        symbols.push(NamedSymbol { symbol: Symbol::Waiting, name: "Waiting" });
    }
    if !paint.communicating.is_empty() {
        symbols.push(NamedSymbol { symbol: Symbol::OtherComms, name: "On other communicators" });
    }
    if paint.shows_critical_path {
        symbols.push(NamedSymbol { symbol: Symbol::CriticalPath, name: "Critical path" });
    }
    symbols
}

/// The kinds of interruption and mark that a run has.
pub fn on_lanes(catalogue: &Catalogue) -> Vec<NamedSymbol> {
    let mut symbols = Vec::new();
    if catalogue.diagnostics.count(Diagnostic::BufferFlush) > 0 {
        symbols.push(NamedSymbol { symbol: Symbol::Hatched(InterruptionKind::BufferFlush), name: "Buffer flush" });
    }
    if catalogue.diagnostics.count(Diagnostic::MeasurementOff) > 0 {
        symbols
            .push(NamedSymbol { symbol: Symbol::Hatched(InterruptionKind::MeasurementOff), name: "Measurement off" });
    }
    for &mark in &catalogue.contents.marks {
        symbols.push(NamedSymbol { symbol: Symbol::Mark(mark), name: mark.name() });
    }
    symbols
}
