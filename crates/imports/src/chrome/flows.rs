//! Flow events, which become messages without bytes.

use rustc_hash::FxHashMap;

use super::event::RawEvent;

#[derive(Clone, Copy)]
pub struct FlowPoint {
    /// Into the stager's lanes.
    pub place: usize,
    pub time: i64,
    phase: u8,
}

#[derive(Default)]
pub struct Flows {
    /// By category and id, each with a number in the order in which they first occur.
    numbers: FxHashMap<Vec<u8>, usize>,
    points: Vec<Vec<FlowPoint>>,
}

impl Flows {
    /// PyTorch draws these from a launch to its kernel, and from an operator to its gradient's.
    pub fn repeats_other_events(category: &[u8]) -> bool {
        matches!(category, b"ac2g" | b"async" | b"async_cpu_to_gpu" | b"fwdbwd" | b"forward_backward")
    }

    pub fn add(&mut self, event: &RawEvent, phase: u8, place: usize, time: i64) {
        let Some(id) = event.id.text() else { return };
        let number = *self.numbers.entry([event.category(), id.as_bytes()].join(&0)).or_insert(self.points.len());
        self.points.resize_with(self.numbers.len(), Vec::new);
        self.points[number].push(FlowPoint { place, time, phase });
    }

    /// From each start or step to the step or finish after it. An id may be used again after its finish.
    pub fn into_hops(self) -> Vec<[FlowPoint; 2]> {
        let mut hops = Vec::new();
        for mut points in self.points {
            // A flow of no length starts first, and two points are one flow whatever their clocks say.
            let is_one_flow = points.len() == 2;
            points.sort_by_key(|point| {
                (if is_one_flow { 0 } else { point.time }, b"stf".iter().position(|&phase| phase == point.phase))
            });
            hops.extend(points.array_windows().filter(|[from, to]| from.phase != b'f' && to.phase != b's'));
        }
        hops
    }
}
