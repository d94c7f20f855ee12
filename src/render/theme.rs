//! The colours of everything but functions.

use crate::legend::Colour;
use crate::trace::InterruptionKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    pub background: Colour,
    /// Behind names and rulers.
    pub panel: Colour,
    /// A lane outside any call.
    pub idle: Colour,
    pub rule: Colour,
    pub text: Colour,
    pub weak_text: Colour,
    /// Arrows and bands.
    pub ink: Colour,
    pub accent: Colour,
    pub warning: Colour,
}

impl Theme {
    pub const LIGHT: Theme = Theme {
        background: Colour::rgb(0xffffff),
        panel: Colour::rgb(0xf5f6f8),
        idle: Colour::rgb(0xeceef1),
        rule: Colour::rgb(0xd3d7de),
        text: Colour::rgb(0x14181f),
        weak_text: Colour::rgb(0x4d5664),
        ink: Colour::rgb(0x0e1116),
        accent: Colour::rgb(0x1559c7),
        warning: Colour::rgb(0xa34700),
    };

    pub const DARK: Theme = Theme {
        background: Colour::rgb(0x14171c),
        panel: Colour::rgb(0x1d2128),
        idle: Colour::rgb(0x262b33),
        rule: Colour::rgb(0x39404b),
        text: Colour::rgb(0xe9ecf1),
        weak_text: Colour::rgb(0xa3acba),
        ink: Colour::rgb(0xffffff),
        accent: Colour::rgb(0x7db7ff),
        warning: Colour::rgb(0xffc14d),
    };

    pub fn hatching(&self, kind: InterruptionKind) -> Colour {
        if kind == InterruptionKind::BufferFlush { self.ink } else { self.rule.mixed(self.weak_text, 0.3) }
    }

    /// A function's colour while others stand out.
    pub fn dimmed(&self, colour: Colour) -> Colour {
        let [red, green, blue, _] = colour.0.map(u32::from);
        Colour::rgb((3 * red + 6 * green + blue) / 10 * 0x010101).mixed(self.idle, 0.72)
    }
}
