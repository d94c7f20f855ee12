//! Two runs' lengths in words.

use model::text;

#[derive(Clone, Copy, Debug)]
pub struct RunLength {
    pub seconds: f64,
    pub ranks: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub first: RunLength,
    pub second: RunLength,
}

impl Lengths {
    /// By how much the second is longer, as a share of the first.
    pub fn growth(self) -> f64 {
        let Lengths { first, second } = self;
        if first.seconds == second.seconds { 0.0 } else { second.seconds / first.seconds - 1.0 }
    }

    /// Such as `B takes 1.20 s, 20.0% longer than A's 1.00 s.`
    pub fn describe(self) -> String {
        let Lengths { first, second } = self;
        let relation = match self.growth() {
            growth if growth.is_infinite() => "against".into(),
            growth if growth.abs() < 0.0005 => "as long as".into(),
            growth if growth > 0.0 => format!("{} longer than", text::percent(growth)),
            growth => format!("{} less than", text::percent(-growth)),
        };
        let mut words =
            format!("B takes {}, {relation} A's {}.", text::duration(second.seconds), text::duration(first.seconds));
        if first.ranks != second.ranks && first.seconds > 0.0 && second.seconds > 0.0 {
            let speed_up = first.seconds / second.seconds;
            words += &format!(
                " On {} against {}, that is a speed-up of {speed_up:.2}: an efficiency of {} for a problem of the same size, or {} for the same work per rank.",
                text::counted(second.ranks as u64, "rank"),
                text::count(first.ranks as u64),
                text::percent(speed_up * first.ranks as f64 / second.ranks as f64),
                text::percent(speed_up),
            );
        }
        words
    }
}
