//! The list of messages, and a histogram of their sizes.

use eframe::egui;
use model::query::{Flow, Lead, SizeClass, SizeHistogram, TableKind, Target};
use model::text;
use report::why_empty;

use crate::frame::FrameContext;
use crate::table::PagedTable;
use crate::widgets::{Bar, BarChart, Split};
use crate::work::Latest;

#[derive(Default)]
pub struct MessagesPanel {
    pub table: PagedTable,
    sizes: Latest<SizeHistogram>,
}

impl MessagesPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let mut split = Split::side_by_side(ui, 0.76);
        self.table.ui(&mut split.first, frame, TableKind::Messages { with_unmatched: true }, why_empty::MESSAGES);
        if let Some(last) = frame.ask(&mut self.sizes, SizeHistogram { subject: frame.subject() }) {
            histogram(&mut split.second, frame, &last.answer);
        }
    }
}

/// The least size of every class from the first to the last, also of the empty ones between.
fn sizes_spanning(classes: &[SizeClass]) -> Vec<u64> {
    let most = classes.last().map_or(0, |class| class.least_bytes);
    let next = |&bytes: &u64| bytes.checked_mul(2).map(|double| double.max(1)).filter(|&double| double <= most);
    std::iter::successors(classes.first().map(|class| class.least_bytes), next).collect()
}

fn histogram(ui: &mut egui::Ui, frame: &mut FrameContext, classes: &[SizeClass]) {
    let sizes = sizes_spanning(classes);
    let flow =
        |bar: usize| -> Option<&Flow> { Some(&classes.iter().find(|class| class.least_bytes == sizes[bar])?.flow) };
    let messages = |bar: usize| flow(bar).map_or(0, |flow| flow.messages);
    let bars: Vec<_> = (0..sizes.len()).map(|bar| Bar::of(messages(bar) as f64)).collect();
    let chart = BarChart {
        title: "Messages by size, from this size to under twice it",
        bars: &bars,
        colour: frame.theme.accent,
        format: &|count| text::count(count as u64),
        label: &|bar| text::bytes(sizes[bar]),
        tooltip: &|bar| {
            let total = text::bytes(flow(bar).map_or(0, |flow| flow.bytes));
            format!("{} from {}, {total} in all", text::counted(messages(bar), "message"), text::bytes(sizes[bar]))
        },
    };
    if let Some(hovered) = chart.ui(ui, &frame.theme)
        && let Some(flow) = flow(hovered.index)
    {
        frame.lead(&hovered.response, &Lead::To(Target::Item(flow.slowest)));
    }
}
