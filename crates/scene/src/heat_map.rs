//! The communication matrix as an image, binned where there are more ranks than pixels.

use std::ops::Range;
use std::sync::Arc;

use model::query::{BinnedMatrix, Flow, MatrixBin};
use model::{Clock, ProcessId, text};

use crate::shapes::Image;
use crate::theme::{Theme, ramp};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Measure {
    Count,
    #[default]
    Bytes,
    Time,
}

impl Measure {
    fn of(self, flow: &Flow) -> u128 {
        match self {
            Measure::Count => flow.messages.into(),
            Measure::Bytes => flow.bytes,
            Measure::Time => flow.ticks,
        }
    }

    pub fn format(self, value: u128, clock: &Clock) -> String {
        match self {
            Measure::Count => text::count(value as u64),
            Measure::Bytes => text::bytes(value),
            Measure::Time => clock.duration(value),
        }
    }
}

pub struct HeatMap {
    /// Those on both axes: the shown ones and their partners.
    pub processes: Vec<ProcessId>,
    per_bin: usize,
    /// In order of sender and receiver.
    cells: Vec<MatrixBin>,
    pub measure: Measure,
    pub most: u128,
    /// Senders run down, and receivers across.
    pub image: Arc<Image>,
}

impl HeatMap {
    pub fn new(matrix: BinnedMatrix, measure: Measure, theme: &Theme) -> Self {
        let processes: Vec<_> = matrix.processes().collect();
        let BinnedMatrix { per_bin, cells, .. } = matrix;
        let bins = processes.len().div_ceil(per_bin).max(1);
        let most = cells.iter().map(|cell| measure.of(&cell.flow)).max().unwrap_or(0);
        let mut image = Image::filled(bins, bins, theme.background);
        for cell in &cells {
            let share = measure.of(&cell.flow) as f64 / most.max(1) as f64;
            *image.pixel_mut(cell.receiver_bin, cell.sender_bin) = ramp(share as f32);
        }
        HeatMap { processes, per_bin, cells, measure, most, image: Arc::new(image) }
    }

    /// Whether nobody communicates.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn bins(&self) -> usize {
        self.image.width
    }

    /// Indices into `processes`.
    pub fn bin(&self, bin: usize) -> Range<usize> {
        bin * self.per_bin..self.processes.len().min((bin + 1) * self.per_bin)
    }

    pub fn flow(&self, sender_bin: usize, receiver_bin: usize) -> Option<&Flow> {
        let found =
            self.cells.binary_search_by_key(&(sender_bin, receiver_bin), |cell| (cell.sender_bin, cell.receiver_bin));
        Some(&self.cells[found.ok()?].flow)
    }
}
