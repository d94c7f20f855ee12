//! The colours of everything but functions.

use model::{Colour, InterruptionKind, Mark, WaitKind};

use crate::shapes::Pen;

pub const PATH_COLOUR: Colour = Colour::rgb(0xe6007e);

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

    pub(crate) fn hatching(&self, kind: InterruptionKind) -> Colour {
        if kind == InterruptionKind::BufferFlush { self.ink } else { self.rule.mixed(self.weak_text, 0.3) }
    }

    pub(crate) fn mark(&self, mark: Mark) -> Colour {
        match mark {
            Mark::Team => Colour::rgb(0x8a6212),
            Mark::Task => Colour::rgb(0xd944b5),
            Mark::Lock => Colour::rgb(0xc1121f),
            Mark::Io => Colour::rgb(0x1d6b2c),
            Mark::Copy => Colour::rgb(0x5b4a9e),
            Mark::Point => self.ink,
        }
    }

    /// The critical path's rim and its line, in the order in which they are drawn.
    pub(crate) fn path_pens(&self) -> impl Iterator<Item = Pen> {
        [Pen::solid(self.background, 4.5), Pen::solid(PATH_COLOUR, 2.5)].into_iter()
    }

    /// A function's colour while others stand out.
    pub fn dimmed(&self, colour: Colour) -> Colour {
        let [red, green, blue, _] = colour.0.map(u32::from);
        Colour::rgb((3 * red + 6 * green + blue) / 10 * 0x010101).mixed(self.idle, 0.72)
    }
}

pub fn wait_colour(kind: WaitKind) -> Colour {
    Colour::rgb(match kind {
        WaitKind::LateSender => 0xd55e00,
        WaitKind::LateReceiver => 0xcc79a7,
        WaitKind::Barrier => 0x8f2d1e,
        WaitKind::AllToAll => 0xe69f00,
        WaitKind::LateBroadcast => 0x56b4e9,
        WaitKind::EarlyReduce => 0x009e73,
        WaitKind::Probe => 0xf08a6c,
        WaitKind::AllToAllV => 0x0072b2,
        WaitKind::EarlyScan => 0x5fc9a8,
        WaitKind::LateGatherRoot => 0x3d7ea6,
        WaitKind::Member => 0x8ab0a0,
        WaitKind::NonBlocking => 0xf2c078,
        WaitKind::Fence => 0xb0413e,
        WaitKind::LatePost => 0xde8fb8,
        WaitKind::EarlyWait => 0x9a4f86,
        WaitKind::File => 0x3f7d3a,
        WaitKind::Creation => 0x6f8fd8,
        WaitKind::Polling => 0xff7f2a,
        WaitKind::Unrecorded => 0xc08a2e,
        WaitKind::Init => 0x7a5a3c,
        WaitKind::Lock => 0xe0306a,
        WaitKind::Tasks => 0xb4c94a,
        WaitKind::Finalize => 0xb5835a,
        WaitKind::OmpBarrier => 0xe3d23a,
        WaitKind::ThreadJoin => 0x7d8f3a,
        WaitKind::Gpu => 0x8e5bc9,
    })
}

/// A scale from 0 to 1 that rises steadily in lightness, so that it also reads without colour.
pub fn ramp(share: f32) -> Colour {
    const STOPS: [u32; 5] = [0x3b2a7a, 0x35629b, 0x23998c, 0x7ccb58, 0xf7e23e];
    let position = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (position as usize).min(STOPS.len() - 2);
    Colour::rgb(STOPS[stop]).mixed(Colour::rgb(STOPS[stop + 1]), position - stop as f32)
}
