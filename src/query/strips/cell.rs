//! One bucket's time per function, and the cell that it comes to.

use crate::trace::{FunctionId, IdVec};

/// Functions of one class share a layer. Classes stack in their order.
pub type Class = u16;

/// The class of functions that must stay visible however little time they have.
pub const EMPHASISED: Class = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// For up to three classes, in order: the function with the most time.
    pub functions: [FunctionId; 3],
    /// Each layer's share of the bucket, in 255ths. What is left over is idle.
    pub shares: [u8; 3],
    /// Each function's share of its layer, in 255ths.
    pub leads: [u8; 3],
    /// A shown call starts or ends in this bucket.
    pub has_edge: bool,
}

impl Cell {
    /// The function that has nearly all of the bucket.
    pub fn filled_by(&self) -> Option<FunctionId> {
        const NEARLY_ALL: u8 = 235;
        (0..3).find(|&layer| self.shares[layer].min(self.leads[layer]) >= NEARLY_ALL).map(|layer| self.functions[layer])
    }
}

/// Sums one bucket's time per function.
pub(super) struct Tally {
    /// By function id plus one. Slot 0 takes the time outside any call.
    ticks: Vec<f64>,
    touched: Vec<u32>,
    /// Per class: its ticks, and its leading function's ticks and id.
    classes: Vec<(Class, f64, f64, FunctionId)>,
}

impl Tally {
    pub fn new(functions: usize) -> Self {
        Tally { ticks: vec![0.0; functions + 1], touched: Vec::new(), classes: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, slot: u32, ticks: f64) {
        let total = &mut self.ticks[slot as usize];
        if *total == 0.0 && ticks > 0.0 {
            self.touched.push(slot);
        }
        *total += ticks;
    }

    pub fn take_cell(&mut self, class_of: &IdVec<FunctionId, Class>, has_edge: bool) -> Cell {
        const LEAST_EMPHASISED_SHARE: f64 = 0.4;
        let idle = std::mem::take(&mut self.ticks[0]);
        self.classes.clear();
        for slot in self.touched.drain(..).filter(|&slot| slot > 0) {
            let (function, ticks) = (FunctionId(slot - 1), std::mem::take(&mut self.ticks[slot as usize]));
            match self.classes.iter_mut().find(|entry| entry.0 == class_of[function]) {
                Some((_, total, most, leader)) => {
                    *total += ticks;
                    if ticks > *most {
                        (*most, *leader) = (ticks, function);
                    }
                }
                None => self.classes.push((class_of[function], ticks, ticks, function)),
            }
        }
        let mut busy: f64 = self.classes.iter().map(|entry| entry.1).sum();
        if let Some((_, total, ..)) = self.classes.iter_mut().find(|entry| entry.0 == EMPHASISED) {
            let raised = total.max((busy + idle - *total) * LEAST_EMPHASISED_SHARE / (1.0 - LEAST_EMPHASISED_SHARE));
            (busy, *total) = (busy + raised - *total, raised);
        }
        if self.classes.len() > 3 {
            self.classes.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            self.classes.truncate(3);
        }
        self.classes.sort_unstable_by_key(|entry| entry.0);
        let scale = 255.0 * busy / (busy + idle) / self.classes.iter().map(|entry| entry.1).sum::<f64>();
        let (mut cell, mut above) = (Cell { has_edge, ..Cell::default() }, 0.0_f64);
        for (layer, &(_, total, most, function)) in self.classes.iter().enumerate() {
            let below = above + total * scale;
            (cell.functions[layer], cell.shares[layer]) = (function, (below + 0.5) as u8 - (above + 0.5) as u8);
            cell.leads[layer] = (255.0 * most / total) as u8;
            above = below;
        }
        cell
    }
}
