//! The samples in a legend.

use super::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Swatch(Colour),
    Arrow(ArrowStyle),
    Band,
    Hatched(InterruptionKind),
    Mark(Mark),
    Waiting,
    CriticalPath,
    /// The scale of a heat map.
    Ramp,
}

impl Symbol {
    /// A sample, at most [`SYMBOL_WIDTH`] wide, that starts at `x` and is centred on `y`. Returns its width.
    pub fn draw(self, scene: &mut Scene, x: f32, y: f32, theme: &Theme) -> f32 {
        match self {
            Symbol::Swatch(colour) => {
                scene.fill(Area::new(x..x + 12.0, y - 6.0..y + 6.0), colour);
                return 12.0;
            }
            Symbol::Arrow(style) => Arrow { from: point(x + 2.0, y), to: point(x + 23.0, y), style, missing: None }
                .draw(scene, theme.ink, 1.0),
            Symbol::Band => Band::covering(Area::new(x + 6.5..x + 19.5, y - 6.0..y + 6.0)).draw(scene, theme.ink, 1.0),
            Symbol::Mark(mark) => scene.fill(
                Area::new(x + 2.0..x + if mark == Mark::Point { 4.0 } else { 23.0 }, y..y + 5.0),
                mark.colour(theme),
            ),
            Symbol::Waiting => {
                let colour = waiting::colour_of(WaitKind::LateSender);
                scene.fill(Area::new(x + 2.0..x + 23.0, y - 6.0..y + 6.0), colour);
                [3.0, 11.0].into_iter().for_each(|dx| {
                    scene.line(
                        point(x + dx, y - 5.5),
                        point(x + dx + 11.0, y + 5.5),
                        Pen::solid(colour.mixed(Colour::WHITE, 0.5), 1.8),
                    )
                });
            }
            Symbol::CriticalPath => {
                waiting::draw_path_line(scene, vec![vec![point(x + 2.0, y), point(x + 23.0, y)]], theme)
            }
            Symbol::Ramp => (0..12u8).map(f32::from).for_each(|step| {
                scene.fill(Area::new(x + 2.0 * step..x + 2.0 * step + 2.2, y - 6.0..y + 6.0), ramp(step / 11.0))
            }),
            Symbol::Hatched(kind) => {
                let pen = Pen::solid(theme.hatching(kind), 2.5);
                [6.0, 13.0, 20.0]
                    .into_iter()
                    .for_each(|dx| scene.line(point(x + dx - 4.0, y + 6.0), point(x + dx + 4.0, y - 6.0), pen));
            }
        }
        SYMBOL_WIDTH
    }

    /// The kinds of interruption and mark that a trace has.
    pub fn on_lanes(trace: &Trace) -> impl Iterator<Item = (Symbol, &'static str)> {
        let kinds = [
            (Diagnostic::BufferFlush, InterruptionKind::BufferFlush, "Buffer flush"),
            (Diagnostic::MeasurementOff, InterruptionKind::MeasurementOff, "Measurement off"),
        ];
        kinds
            .into_iter()
            .filter(|(found, ..)| trace.diagnostics.count(*found) > 0)
            .map(|(_, kind, name)| (Symbol::Hatched(kind), name))
            .chain(
                Mark::ALL
                    .into_iter()
                    .filter(|mark| mark.occurs_in(trace))
                    .map(|mark| (Symbol::Mark(mark), mark.name())),
            )
    }

    /// What the analysis adds to the lanes.
    pub fn of_analysis(scope: &Scope, paint: &Paint) -> impl Iterator<Item = (Symbol, &'static str)> + use<> {
        let has_waits =
            scope.analysis.as_ref().is_some_and(|analysis| analysis.lanes.iter().any(|own| !own.waits.is_empty()));
        let hatched = (has_waits && !paint.shows_waiting).then_some((Symbol::Waiting, "Waiting"));
        hatched.into_iter().chain(paint.shows_critical_path.then_some((Symbol::CriticalPath, "Critical path")))
    }

    /// The kinds of communication that a picture shows.
    pub fn used_in(picture: &Picture) -> Vec<(Symbol, &'static str)> {
        let styles =
            ArrowStyle::ALL.into_iter().filter(|&style| picture.arrows.iter().any(|(_, arrow)| arrow.style == style));
        styles
            .map(|style| (Symbol::Arrow(style), style.name()))
            .chain(picture.bands.first().map(|_| (Symbol::Band, "Collective")))
            .collect()
    }
}
