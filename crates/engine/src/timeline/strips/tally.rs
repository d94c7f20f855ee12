//! One bucket's time per function, and the cell that it comes to.

use std::collections::BTreeSet;

use model::query::Cell;
use model::{FunctionId, IndexVec, MapItems};

use crate::scope::Scope;

/// Functions of one class share a layer. Classes stack in their order.
pub type Class = u16;

/// The class of functions that must stay visible however little time they have.
const EMPHASISED: Class = 0;
const LAYERS: usize = 3;

/// One class for the emphasised functions, and after it one for each group.
pub fn classes(scope: &Scope, emphasised: &BTreeSet<FunctionId>) -> IndexVec<FunctionId, Class> {
    let mut class_of = scope.legend().group_of.map(|group| 1 + group.0 as Class);
    for &function in emphasised {
        class_of[function] = EMPHASISED;
    }
    class_of
}

/// A function's place in a [`Tally`].
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(u32);

impl Slot {
    /// For the time outside any call.
    pub const IDLE: Slot = Slot(0);

    #[inline]
    pub fn of(function: FunctionId) -> Slot {
        Slot(function.0 + 1)
    }

    #[inline]
    fn function(self) -> Option<FunctionId> {
        self.0.checked_sub(1).map(FunctionId)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

struct Layer {
    class: Class,
    ticks: f64,
    /// The function that has the most of them.
    leader: FunctionId,
    leaders_ticks: f64,
}

pub struct Tally {
    /// A shown call starts or ends in the bucket.
    pub has_edge: bool,
    /// By slot.
    ticks: Vec<f64>,
    touched: Vec<Slot>,
    layers: Vec<Layer>,
}

impl Tally {
    pub fn new(functions: usize) -> Self {
        Tally { has_edge: false, ticks: vec![0.0; functions + 1], touched: Vec::new(), layers: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, slot: Slot, ticks: f64) {
        let total = &mut self.ticks[slot.index()];
        if *total == 0.0 && ticks > 0.0 {
            self.touched.push(slot);
        }
        *total += ticks;
    }

    /// Leaves the tally empty for the next bucket.
    pub fn take_cell(&mut self, class_of: &IndexVec<FunctionId, Class>) -> Cell {
        let idle = std::mem::take(&mut self.ticks[Slot::IDLE.index()]);
        self.gather_layers(class_of);
        let busy = self.raise_emphasised(idle);
        if self.layers.len() > LAYERS {
            self.layers.sort_unstable_by(|a, b| b.ticks.total_cmp(&a.ticks));
            self.layers.truncate(LAYERS);
        }
        self.layers.sort_unstable_by_key(|layer| layer.class);

        let share_per_tick = 255.0 * busy / (busy + idle) / self.layered_ticks();
        let mut cell = Cell { has_edge: std::mem::take(&mut self.has_edge), ..Cell::default() };
        let mut above = 0.0_f64;
        for (index, layer) in self.layers.iter().enumerate() {
            let below = above + layer.ticks * share_per_tick;
            cell.functions[index] = layer.leader;
            cell.shares[index] = (below + 0.5) as u8 - (above + 0.5) as u8;
            cell.leads[index] = (255.0 * layer.leaders_ticks / layer.ticks) as u8;
            above = below;
        }
        cell
    }

    #[inline]
    fn layered_ticks(&self) -> f64 {
        self.layers.iter().map(|layer| layer.ticks).sum()
    }

    /// Moves each function's ticks into the layer of its class.
    #[inline]
    fn gather_layers(&mut self, class_of: &IndexVec<FunctionId, Class>) {
        self.layers.clear();
        for slot in self.touched.drain(..) {
            let Some(function) = slot.function() else { continue };
            let class = class_of[function];
            let ticks = std::mem::take(&mut self.ticks[slot.index()]);
            let Some(layer) = self.layers.iter_mut().find(|layer| layer.class == class) else {
                self.layers.push(Layer { class, ticks, leader: function, leaders_ticks: ticks });
                continue;
            };
            layer.ticks += ticks;
            if ticks > layer.leaders_ticks {
                layer.leader = function;
                layer.leaders_ticks = ticks;
            }
        }
    }

    /// Gives the emphasised layer its least share, and returns the ticks that all layers then have.
    #[inline]
    fn raise_emphasised(&mut self, idle: f64) -> f64 {
        const LEAST_SHARE: f64 = 0.4;
        let busy = self.layered_ticks();
        let Some(layer) = self.layers.iter_mut().find(|layer| layer.class == EMPHASISED) else { return busy };
        let measured = layer.ticks;
        layer.ticks = measured.max((busy + idle - measured) * LEAST_SHARE / (1.0 - LEAST_SHARE));
        busy + layer.ticks - measured
    }
}
