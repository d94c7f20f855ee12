//! What a picture shows at a point.

use std::sync::Arc;

use model::query::{CounterLevel, Find, Found, LevelReading, Pick, RowKind, SeriesChoice, Subject, Target};
use model::{Asker, Failure, Item, Track, text};

use super::marks::STRIP_HEIGHT;
use super::picture::Picture;
use crate::shapes::{Area, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Item(Item),
    /// Only the source knows the calls and marks. If it finds none, it is the band that the point is inside.
    Pick {
        pick: Pick,
        fallback: Option<Item>,
    },
}

impl Hit {
    pub fn find(self, asker: &Asker, subject: &Subject) -> Result<Option<Found>, Failure> {
        let find = |target| asker.ask(Find { subject: subject.clone(), target });
        match self {
            Hit::Item(item) => find(Target::Item(item)),
            Hit::Pick { pick, fallback } => {
                let found = find(Target::At(pick))?;
                match fallback {
                    Some(band) if found.is_none() => find(Target::Item(band)),
                    _ => Ok(found),
                }
            }
        }
    }
}

/// The question for a counter's level at a point.
#[derive(Clone, Debug, PartialEq)]
pub struct CounterProbe {
    pub question: CounterLevel,
    track: Arc<Track>,
}

impl CounterProbe {
    pub fn describe(&self, reading: &LevelReading) -> String {
        let Track { name, unit, .. } = &*self.track;
        let name = match &reading.coverage {
            Some(coverage) => format!("{name} of {coverage}"),
            None => name.to_string(),
        };
        let least = text::measure(reading.range.least, unit);
        let most = text::measure(reading.range.most, unit);
        let level = if least == most { most } else { format!("{least} to {most}") };
        format!("{}: {level}", text::shortened(&name, 120))
    }
}

/// A narrow piece would be all edge, and leave nothing to its call.
fn is_on_edge(piece: Area, at: Point) -> bool {
    const REACH: f32 = 2.0;
    let is_near = |x: &f32| Area { left: x - REACH, right: x + REACH, ..piece }.contains(at);
    piece.width() >= 5.0 * REACH && [piece.left, piece.right].iter().any(is_near)
}

impl Picture {
    /// What is drawn at a point. A band is picked by its edge, and leaves its inside to the call.
    pub fn hit(&self, at: Point) -> Option<Hit> {
        let line_at = || self.arrow_at(at).or_else(|| self.band_with(|piece| is_on_edge(piece, at)));
        let is_on_label = self.labels.iter().any(|label| label.contains(at));
        if let Some(item) = self.flag_at(at).or_else(|| line_at().filter(|_| !is_on_label)) {
            return Some(Hit::Item(item));
        }
        let band = self.band_with(|piece| piece.contains(at));
        match self.pick_at(at) {
            Some(pick) => Some(Hit::Pick { pick, fallback: band }),
            None => band.map(Hit::Item),
        }
    }

    fn flag_at(&self, at: Point) -> Option<Item> {
        self.flags.iter().find(|flag| flag.shape.contains(at)).map(|flag| flag.item)
    }

    fn arrow_at(&self, at: Point) -> Option<Item> {
        let near = self.arrows.iter().filter(|arrow| arrow.shape.is_hit_at(at));
        near.min_by(|a, b| a.shape.distance_to(at).total_cmp(&b.shape.distance_to(at))).map(|arrow| arrow.item)
    }

    fn band_with(&self, is_wanted: impl Fn(Area) -> bool) -> Option<Item> {
        self.bands.iter().find(|band| band.shape.pieces.iter().any(|&piece| is_wanted(piece))).map(|band| band.item)
    }

    /// A mark comes before the call in the lane's strip, and after it above.
    fn pick_at(&self, at: Point) -> Option<Pick> {
        let geometry = &self.request.geometry;
        let index = geometry.row_at(at.y)?;
        let row = geometry.row(index);
        let ys = geometry.extent(index);
        let pick = Pick {
            lane: row.lane()?,
            level: row.level(),
            call_at: row.plot.is_none().then(|| geometry.tick_under(at.x)),
            mark_in: row.kind.has_marks().then(|| geometry.span_under(at.x - 2.0..at.x + 2.0)),
            prefers_mark: ys.end - at.y <= (STRIP_HEIGHT + 3.0).min((ys.end - ys.start) / 3.0),
        };
        (pick.call_at.is_some() || pick.mark_in.is_some()).then_some(pick)
    }

    /// For the counter that is drawn at a point, if one is.
    pub fn counter_at(&self, at: Point) -> Option<CounterProbe> {
        let geometry = &self.request.geometry;
        let row = geometry.row(geometry.row_at(at.y)?);
        let span = geometry.span_under(at.x..at.x + 1.0);
        let probe =
            |track: &Arc<Track>, series| CounterProbe { question: CounterLevel { series, span }, track: track.clone() };
        match self.request.paint.shading.as_ref().filter(|_| row.kind != RowKind::Counter) {
            Some(shading) => {
                Some(probe(&shading.track, SeriesChoice::Covering { track: shading.track.id, lane: row.lane()? }))
            }
            None => row.plot.as_ref().map(|plot| probe(&plot.track, SeriesChoice::Plot(plot.series))),
        }
    }
}
