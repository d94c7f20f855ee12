//! A row's cells on the wire: without repeats, and one field after the other. So they deflate to half the size.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Cell;
use crate::FunctionId;

#[derive(Default, Serialize, Deserialize)]
struct Planes {
    /// For each bucket. The others have an item for each bucket that is no repeat.
    is_repeat: Vec<bool>,
    functions: [Vec<FunctionId>; 3],
    /// The middle layer's is replaced by the sum of all, which is mostly 255.
    shares: [Vec<u8>; 3],
    leads: [Vec<u8>; 3],
    has_edge: Vec<bool>,
}

impl Planes {
    fn push(&mut self, cell: &Cell) {
        let [first, middle, last] = cell.shares;
        let shares = [first, middle.wrapping_add(first).wrapping_add(last), last];
        for (layer, share) in shares.into_iter().enumerate() {
            self.functions[layer].push(cell.functions[layer]);
            self.shares[layer].push(share);
            self.leads[layer].push(cell.leads[layer]);
        }
        self.has_edge.push(cell.has_edge);
    }

    fn get(&self, index: usize) -> Option<Cell> {
        let [first, sum, last] = layers(&self.shares, index)?;
        Some(Cell {
            functions: layers(&self.functions, index)?,
            shares: [first, sum.wrapping_sub(first).wrapping_sub(last), last],
            leads: layers(&self.leads, index)?,
            has_edge: *self.has_edge.get(index)?,
        })
    }
}

fn layers<T: Copy>([first, middle, last]: &[Vec<T>; 3], index: usize) -> Option<[T; 3]> {
    Some([*first.get(index)?, *middle.get(index)?, *last.get(index)?])
}

pub fn serialize<S: Serializer>(cells: &[Cell], serializer: S) -> Result<S::Ok, S::Error> {
    let mut planes = Planes::default();
    let mut previous = None;
    for cell in cells {
        let is_repeat = previous.replace(cell) == Some(cell);
        planes.is_repeat.push(is_repeat);
        if !is_repeat {
            planes.push(cell);
        }
    }
    planes.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Cell>, D::Error> {
    let planes = Planes::deserialize(deserializer)?;
    let mut distinct = (0..).map_while(|index| planes.get(index));
    let mut cells = Vec::with_capacity(planes.is_repeat.len());
    for &is_repeat in &planes.is_repeat {
        let cell = if is_repeat { cells.last().copied() } else { distinct.next() };
        cells.push(cell.ok_or_else(|| D::Error::custom("a cell is missing"))?);
    }
    Ok(cells)
}
