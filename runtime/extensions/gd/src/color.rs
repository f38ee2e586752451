//! Colours as PHP programs see them.

/// The alpha of what cannot be seen. 0 is opaque.
pub const CLEAR: u8 = 127;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Color {
    pub rgb: [u8; 3],
    pub alpha: u8,
}

impl Color {
    pub fn unpack(packed: u32) -> Color {
        let [alpha, rgb @ ..] = packed.to_be_bytes();
        Color { rgb, alpha: alpha & CLEAR }
    }

    pub fn pack(self) -> u32 {
        let [red, green, blue] = self.rgb;
        u32::from_be_bytes([self.alpha, red, green, blue])
    }

    /// From a file's sample: grey or red, green and blue, and perhaps an opacity.
    pub fn from_samples(samples: &[u8]) -> Color {
        let (rgb, opacity) = match *samples {
            [gray] => ([gray; 3], u8::MAX),
            [gray, opacity] => ([gray; 3], opacity),
            [red, green, blue] => ([red, green, blue], u8::MAX),
            [red, green, blue, opacity, ..] => ([red, green, blue], opacity),
            [] => return Color::default(),
        };
        Color { rgb, alpha: CLEAR - (opacity >> 1) }
    }

    pub fn rgba(self) -> [u8; 4] {
        let [red, green, blue] = self.rgb;
        [red, green, blue, u8::MAX - (self.alpha << 1 | self.alpha >> 6)]
    }

    pub fn over(self, below: Color) -> Color {
        if self.alpha == CLEAR {
            return below;
        }
        if self.alpha == 0 || below.alpha == CLEAR {
            return self;
        }
        let [clear, above_alpha, below_alpha] = [CLEAR, self.alpha, below.alpha].map(u32::from);
        let (above_weight, below_weight) = (clear - above_alpha, (clear - below_alpha) * above_alpha / clear);
        let mix = |channel: usize| {
            let sum = u32::from(self.rgb[channel]) * above_weight + u32::from(below.rgb[channel]) * below_weight;
            (sum / (above_weight + below_weight)) as u8
        };
        Color { rgb: std::array::from_fn(mix), alpha: (above_alpha * below_alpha / clear) as u8 }
    }

    /// The square of the distance.
    pub fn distance(self, other: Color) -> u32 {
        let pairs = self.pack().to_be_bytes().into_iter().zip(other.pack().to_be_bytes());
        pairs.map(|(own, other)| u32::from(own.abs_diff(other)).pow(2)).sum()
    }
}
