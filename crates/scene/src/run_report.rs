//! The HTML report, with a picture of the run and one of each finding.

use std::collections::BTreeSet;
use std::io::{self, Write};

use model::query::{Analyse, Finding, Findings};
use model::{Asker, LaneId, Span};
use report::findings::Trimmed;
use report::html::{Figures, RunReport};

use crate::file::{PictureError, svg};
use crate::page::Page;
use crate::shapes::Size;
use crate::theme::Theme;
use crate::timeline::Medium;
use crate::view::{Arrangement, Command, View};

const WIDTH: f32 = 1000.0;
const MOST_LANES_HEIGHT: f32 = 320.0;

/// Those that keep a finding in sight where lanes are thin.
pub fn lanes_to_pin(finding: &Finding) -> BTreeSet<LaneId> {
    const MOST: usize = 4;
    finding.lanes.iter().copied().take(MOST).collect()
}

fn figure(asker: &Asker, view: &mut View, span: Span, finding: Option<&Finding>) -> Result<String, PictureError> {
    const LABELLED_LANE: f32 = 16.0;
    const PIXELS_PER_POINT: f32 = 2.0;
    let lanes = view.shown().lanes.len() as f32;
    let pinned = finding.filter(|_| lanes * LABELLED_LANE > MOST_LANES_HEIGHT).map(lanes_to_pin).unwrap_or_default();
    view.apply(Command::Arrange(Arrangement { pinned, ..Arrangement::default() }));
    view.apply(Command::Show(span));
    let lanes_height = (lanes * 1.5 * LABELLED_LANE).clamp(MOST_LANES_HEIGHT / 1.8, MOST_LANES_HEIGHT);
    let size = Size { width: WIDTH, height: (lanes_height + Page::frame_height(WIDTH)).round() };
    Ok(svg::document(&Page::of(view, Theme::LIGHT).scene(asker, size, PIXELS_PER_POINT, Medium::File)?, size)?)
}

/// Of `range`, through the view's filters and with its notes. The view is used up.
pub fn write_report(asker: &Asker, mut view: View, range: Trimmed, out: &mut dyn Write) -> io::Result<()> {
    view.apply(Command::Analysed(asker.ask(Analyse).map_err(io::Error::other)?));
    let subject = view.subject(range.span);
    let diagnosis = asker.ask(Findings { subject: subject.clone() }).map_err(io::Error::other)?;
    let mut figures =
        Figures { run: figure(asker, &mut view, range.span, diagnosis.findings.first())?, findings: Vec::new() };
    for finding in &diagnosis.findings {
        let span = view.zoom().framing(finding.worst.span);
        figures.findings.push(figure(asker, &mut view, span, Some(finding))?);
    }
    let report = RunReport { catalogue: view.catalogue(), subject, range, diagnosis, figures, notes: view.notes() };
    Ok(report.write(asker, out)?)
}
