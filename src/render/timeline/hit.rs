//! What a picture shows at a point.

use super::*;

impl Picture {
    /// The level of the counter that is drawn at a point.
    pub fn counter_at(&self, at: Point) -> Option<String> {
        let Request { scope, paint, geometry, .. } = &self.request;
        let row = &geometry.layout.rows[geometry.layout.row_at(at.y, geometry.scroll)?].row;
        let (name, unit, series) = match (&row.plot, &paint.shading) {
            (Some(plot), _) if row.kind == RowKind::Counter || paint.shading.is_none() => {
                (&plot.name, &plot.unit, &*plot.series)
            }
            (_, shading) => shading.as_ref().and_then(|Shading { track, .. }| {
                Some((&track.name, &track.unit, track.by_lane(&scope.trace)[row.lane()?]?))
            })?,
        };
        let levels =
            series.levels_in(Span::between(geometry.tick_under(at.x), geometry.tick_under(at.x + 1.0))).some()?;
        let [least, most] = [levels.least, levels.most].map(|level| text::measure(level, unit));
        let scope = series.coverage.as_ref().map(|coverage| format!(" of {}", coverage.name)).unwrap_or_default();
        Some(format!(
            "{}: {}",
            text::shortened(&format!("{name}{scope}"), 120),
            if least == most { most } else { format!("{least} to {most}") }
        ))
    }

    /// The mark at a point in a lane's strip, or with `anywhere` also above it.
    fn mark_at(&self, at: Point, anywhere: bool) -> Option<Item> {
        let Request { scope, geometry, .. } = &self.request;
        let index = geometry.layout.row_at(at.y, geometry.scroll)?;
        let (row, ys) = (&geometry.layout.rows[index].row, geometry.layout.extent(index, geometry.scroll));
        let is_in_strip = ys.end - at.y <= (marks::STRIP_HEIGHT + 3.0).min((ys.end - ys.start) / 3.0);
        let lane = row.lane().filter(|_| row.has_marks() && (anywhere || is_in_strip))?;
        let near = Span::between(geometry.tick_under(at.x - 2.0), geometry.tick_under(at.x + 2.0));
        marks::marks_in(scope, lane, near).max_by_key(|(mark, ..)| *mark).map(|(_, id, _)| Item::Record(id))
    }

    /// What is drawn at a point. A band is picked by its edge, and leaves its inside to the call.
    pub fn item_at(&self, at: Point) -> Option<Item> {
        const REACH: f32 = 3.5;
        let Request { scope, geometry, .. } = &self.request;
        let arrows = self
            .arrows
            .iter()
            .map(|(id, arrow)| (arrow.distance_to(at), *id))
            .filter(|(distance, _)| *distance <= REACH);
        let arrow = arrows.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item);
        let flag = self.flags.iter().find(|(_, flag)| flag.contains(at)).map(|(index, _)| Item::Marker(*index));
        let is_on_edge = |piece: &Area| {
            [piece.left, piece.right].iter().any(|x| Area { left: x - REACH, right: x + REACH, ..*piece }.contains(at))
        };
        let band = |holds: &dyn Fn(&Area) -> bool| {
            self.bands.iter().find(|(_, band)| band.pieces.iter().any(holds)).map(|(id, _)| Item::Collective(*id))
        };
        let call = || {
            let row = &geometry.layout.rows[geometry.layout.row_at(at.y, geometry.scroll)?].row;
            let lane = row.lane().filter(|_| row.plot.is_none())?;
            Some(Item::Call(lane, strips::displayed_call(scope, lane, row.level(), geometry.tick_under(at.x))?))
        };
        flag.or(arrow)
            .or_else(|| band(&is_on_edge))
            .or_else(|| self.mark_at(at, false))
            .or_else(call)
            .or_else(|| self.mark_at(at, true))
            .or_else(|| band(&|piece| piece.contains(at)))
    }
}
