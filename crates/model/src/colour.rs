//! sRGB colours.

use bytemuck::{Pod, Zeroable};

/// Red, green, blue and opacity, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    pub const WHITE: Colour = Colour::rgb(0xffffff);
    pub const BLACK: Colour = Colour::rgb(0x000000);

    pub const fn rgb(hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Colour([red, green, blue, 255])
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        let Colour([red, green, blue, _]) = self;
        Colour([red, green, blue, (opacity * 255.0) as u8])
    }

    pub fn opacity(self) -> f32 {
        let Colour([.., opacity]) = self;
        f32::from(opacity) / 255.0
    }

    /// `share` of the way from this to `other`.
    #[inline]
    pub fn mixed(self, other: Colour, share: f32) -> Self {
        let weight = (share * 256.0) as u32;
        Colour(std::array::from_fn(|i| {
            ((u32::from(self.0[i]) * (256 - weight) + u32::from(other.0[i]) * weight) >> 8) as u8
        }))
    }

    /// Near-black or white, whichever reads better on this.
    pub fn legible_ink(self) -> Colour {
        let [red, green, blue, _] = self.0.map(|channel| (f32::from(channel) / 255.0).powf(2.2));
        if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.27 { Colour::rgb(0x0b0d10) } else { Colour::WHITE }
    }

    /// As `#rrggbb`.
    pub fn hex(self) -> String {
        let Colour([red, green, blue, _]) = self;
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// From `#rrggbb` or `#rgb`, with or without the `#`.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('#');
        let digits: String =
            if digits.len() == 3 { digits.chars().flat_map(|digit| [digit; 2]).collect() } else { digits.into() };
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u32::from_str_radix(&digits, 16).ok().filter(|_| is_hex).map(Colour::rgb)
    }
}

impl serde::Serialize for Colour {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.hex())
    }
}

impl<'de> serde::Deserialize<'de> for Colour {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        Colour::from_hex(&text)
            .ok_or_else(|| serde::de::Error::custom(format!("`{text}` is not a colour such as \"#3f88c5\"")))
    }
}
