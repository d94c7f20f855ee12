//! What waiting is counted in.

use std::ops::{AddAssign, Mul};

use serde::{Deserialize, Serialize};

/// Ticks of waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// Of those that wait for the lane itself.
    pub direct: f64,
    /// Of those further down the chains.
    pub indirect: f64,
    /// Of both, as the caller weighs them.
    pub weighted: f64,
}

impl Cost {
    pub fn total(self) -> f64 {
        self.direct + self.indirect
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, more: Cost) {
        self.direct += more.direct;
        self.indirect += more.indirect;
        self.weighted += more.weighted;
    }
}

impl Mul<f64> for Cost {
    type Output = Cost;

    #[inline]
    fn mul(self, factor: f64) -> Cost {
        Cost { direct: self.direct * factor, indirect: self.indirect * factor, weighted: self.weighted * factor }
    }
}

/// What a wait counts as.
#[derive(Clone, Copy, Default)]
pub struct Weighed {
    pub ticks: f64,
    pub weighted: f64,
}
