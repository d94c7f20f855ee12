//! Moves the colours of a run's leading functions apart, also for eyes that lack one kind of cone.

use model::Colour;
use oklab::{LinearRgb, Oklab, Rgb};

/// In Oklab, where 0.02 can just be seen and black is 1 from white.
const LEAST_DISTANCE: f32 = 0.10;
const LEAST_COLOUR_BLIND_DISTANCE: f32 = 0.065;

/// Protanopia, deuteranopia and tritanopia in linear RGB, after Machado, Oliveira and Fernandes (2009).
const DEFICIENCIES: [[[f32; 3]; 3]; 3] = [
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
];

/// One colour as different eyes see it.
#[derive(Clone, Copy)]
struct Seen {
    colour: Colour,
    usually: Oklab,
    colour_blind: [Oklab; 3],
}

fn distance(one: Oklab, other: Oklab) -> f32 {
    (one.l - other.l).hypot(one.a - other.a).hypot(one.b - other.b)
}

impl Seen {
    fn new(colour: Colour) -> Self {
        let Colour([red, green, blue, _]) = colour;
        let usually = oklab::srgb_to_oklab(Rgb::new(red, green, blue));
        let linear = usually.to_linear_rgb();
        let through = |matrix: [[f32; 3]; 3]| {
            let [red, green, blue] =
                matrix.map(|[r, g, b]| (r * linear.r + g * linear.g + b * linear.b).clamp(0.0, 1.0));
            Oklab::from_linear_rgb(LinearRgb::new(red, green, blue))
        };
        Seen { colour, usually, colour_blind: DEFICIENCIES.map(through) }
    }

    fn clearance_from(&self, other: &Seen) -> f32 {
        let colour_blind = self.colour_blind.into_iter().zip(other.colour_blind);
        let each = colour_blind.map(|(one, other)| distance(one, other) / LEAST_COLOUR_BLIND_DISTANCE);
        each.fold(distance(self.usually, other.usually) / LEAST_DISTANCE, f32::min)
    }

    /// It is 1 where all others are far enough.
    fn clearance_among(&self, others: &[Seen]) -> f32 {
        others.iter().map(|other| self.clearance_from(other)).fold(1.0, f32::min)
    }
}

/// At least 1 where every kind of eye tells the two apart at a glance.
pub fn clearance(one: Colour, other: Colour) -> f32 {
    Seen::new(one).clearance_from(&Seen::new(other))
}

/// Colours that still say which group they are of, and stand out on a light and on a dark ground.
fn relatives(group: Colour) -> Vec<Seen> {
    const TURNS_IN_DEGREES: [f32; 9] = [0.0, -12.0, 12.0, -24.0, 24.0, -36.0, 36.0, -48.0, -60.0];
    let Oklab { a, b, .. } = Seen::new(group).usually;
    let mut relatives = Vec::new();
    for lightness in (34..=88u8).step_by(3) {
        // Light and vivid at once would glare.
        let most_chroma = f32::from(100 - lightness) / 100.0 * 0.6;
        for turn in TURNS_IN_DEGREES {
            let hue = b.atan2(a) + turn.to_radians();
            for chroma in [0.45, 0.7, 1.0, 1.25].map(|factor| most_chroma.min(factor * a.hypot(b))) {
                let wanted = Oklab { l: f32::from(lightness) / 100.0, a: chroma * hue.cos(), b: chroma * hue.sin() };
                let Rgb { r, g, b } = wanted.to_srgb();
                relatives.push(Seen::new(Colour([r, g, b, 255])));
            }
        }
    }
    relatives
}

pub struct Leader {
    pub colour: Colour,
    pub group_colour: Colour,
    /// The user chose its colour.
    pub is_fixed: bool,
}

/// Each keeps its colour if it can, so that colours mostly hold across runs. The earlier have the first choice.
pub fn distinct_colours(leaders: &[Leader]) -> Vec<Colour> {
    let fixed = leaders.iter().filter(|leader| leader.is_fixed);
    let mut taken: Vec<_> = fixed.map(|leader| Seen::new(leader.colour)).collect();
    let mut colours = Vec::with_capacity(leaders.len());
    for leader in leaders {
        let mut chosen = Seen::new(leader.colour);
        if !leader.is_fixed && chosen.clearance_among(&taken) < 1.0 {
            let usual = chosen.usually;
            // Nearness only decides among those that are equally clear.
            let merit = |relative: &Seen| relative.clearance_among(&taken) - distance(relative.usually, usual) / 1000.0;
            let rated = relatives(leader.group_colour).into_iter().map(|relative| (merit(&relative), relative));
            chosen = rated.max_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(chosen, |(_, best)| best);
        }
        taken.push(chosen);
        colours.push(chosen.colour);
    }
    colours
}
