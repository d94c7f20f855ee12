//! From one clock's times to another's. Times are ticks after the recorded time zero.

/// Adds `offset + drift * time` to a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line {
    pub offset: f64,
    pub drift: f64,
}

impl Line {
    pub const IDENTITY: Line = Line { offset: 0.0, drift: 0.0 };
    /// Crystals differ by 100 ppm at most, and NTP slews by up to 500. A steeper trend is the program's.
    pub const MOST_DRIFT: f64 = 2e-3;

    pub fn shift_at(self, time: f64) -> f64 {
        self.offset + self.drift * time
    }

    pub fn then(self, next: Line) -> Line {
        Line { offset: self.offset + next.shift_at(self.offset), drift: self.drift + next.drift * (1.0 + self.drift) }
    }

    pub fn inverse(self) -> Line {
        Line { offset: -self.offset / (1.0 + self.drift), drift: -self.drift / (1.0 + self.drift) }
    }
}
