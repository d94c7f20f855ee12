//! The communication matrix as an image, binned where there are more ranks than pixels.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Theme;
use super::scene::Image;
use crate::legend::Colour;
use crate::query::Scope;
use crate::query::traffic::{self, Flow};
use crate::text;
use crate::trace::{Clock, ProcessId, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Measure {
    Count,
    #[default]
    Bytes,
    Time,
}

impl Measure {
    pub fn of(self, flow: &Flow) -> u128 {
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

/// A scale from 0 to 1 that rises steadily in lightness, so that it also reads without colour.
pub fn ramp(share: f32) -> Colour {
    const STOPS: [u32; 5] = [0x3b2a7a, 0x35629b, 0x23998c, 0x7ccb58, 0xf7e23e];
    let position = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (position as usize).min(STOPS.len() - 2);
    Colour::rgb(STOPS[stop]).mixed(Colour::rgb(STOPS[stop + 1]), position - stop as f32)
}

pub struct Heat {
    /// Those on both axes: the shown ones and their partners.
    pub processes: Vec<ProcessId>,
    per_bin: usize,
    /// By the sender's bin and the receiver's.
    pub cells: FxHashMap<(usize, usize), Flow>,
    pub measure: Measure,
    pub most: u128,
    /// Senders run down, and receivers across.
    pub image: Arc<Image>,
}

impl Heat {
    pub fn new(scope: &Scope, span: Span, measure: Measure, most_bins: usize, theme: &Theme) -> Self {
        let pairs = traffic::matrix(scope, span);
        let mut is_on_axis = scope.trace.processes.map(|_| false);
        pairs
            .iter()
            .flat_map(|pair| [pair.sender, pair.receiver])
            .chain(scope.processes.iter().copied())
            .for_each(|own| is_on_axis[own] = true);
        let processes: Vec<_> = is_on_axis.ids().filter(|&process| is_on_axis[process]).collect();
        let per_bin = processes.len().div_ceil(most_bins.max(1)).max(1);
        let (bins, bin) = (processes.len().div_ceil(per_bin).max(1), |process| {
            processes.partition_point(|&own| own < process) / per_bin
        });
        let mut cells = FxHashMap::<_, Flow>::default();
        for pair in &pairs {
            cells
                .entry((bin(pair.sender), bin(pair.receiver)))
                .and_modify(|flow| flow.add(&pair.flow))
                .or_insert(pair.flow);
        }
        let most = cells.values().map(|flow| measure.of(flow)).max().unwrap_or(0);
        let mut pixels = vec![theme.background; bins * bins];
        for (&(row, column), flow) in &cells {
            pixels[row * bins + column] = ramp((measure.of(flow) as f64 / most.max(1) as f64) as f32);
        }
        Heat { processes, per_bin, cells, measure, most, image: Arc::new(Image { width: bins, pixels }) }
    }

    pub fn bins(&self) -> usize {
        self.image.width
    }

    /// Indices into `processes`.
    pub fn bin(&self, bin: usize) -> Range<usize> {
        bin * self.per_bin..self.processes.len().min((bin + 1) * self.per_bin)
    }
}
