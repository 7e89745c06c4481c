//! Colours, brought down to what the terminal can show.

use ratatui::prelude::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Sixteen,
    Indexed,
    True,
}

const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

impl Depth {
    pub fn from_env() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let term = variable("TERM");
        if !variable("NO_COLOR").is_empty() {
            Self::None
        } else if ["truecolor", "24bit"].contains(&variable("COLORTERM").as_str())
            || term.contains("direct")
            || cfg!(windows)
        {
            Self::True
        } else if ["linux", "xterm", "screen", "ansi", "xterm-color"].contains(&term.as_str())
            || term.starts_with("vt")
        {
            Self::Sixteen
        } else {
            Self::Indexed
        }
    }

    pub fn fit(self, colour: Color) -> Option<Color> {
        match (self, colour) {
            (Self::None, _) => None,
            (Self::Sixteen | Self::Indexed, Color::Rgb(r, g, b)) => Some(Color::Indexed(index([r, g, b]))),
            _ => Some(colour),
        }
    }
}

/// The nearest of the 256. A tint keeps its hue, though a grey may be nearer.
fn index(rgb: [u8; 3]) -> u8 {
    let (least, most) = (rgb.into_iter().min().unwrap_or(0), rgb.into_iter().max().unwrap_or(0));
    if most - least < 30 {
        let grey = (u16::from(least) + u16::from(most)) / 2;
        return match grey {
            0..4 => 16,
            247.. => 231,
            _ => 232 + (grey.saturating_sub(3) / 10).min(23) as u8,
        };
    }
    let nearest = |value: u8| (0..6).min_by_key(|&step| CUBE[usize::from(step)].abs_diff(value)).unwrap_or(0);
    // The cube has no step between 0 and 95, so a dark tint is told by its strongest channels.
    let dark = |value: u8| u8::from(value - least > (most - least) / 2);
    let [r, g, b] = if most < 115 { rgb.map(dark) } else { rgb.map(nearest) };
    16 + 36 * r + 6 * g + b
}

/// `share` of the way from one colour to another, where both are given as red, green and blue.
pub fn blend(from: Option<Color>, to: Option<Color>, share: f64) -> Option<Color> {
    let (Color::Rgb(r, g, b), Color::Rgb(to_r, to_g, to_b)) = (from?, to?) else { return None };
    let mix = |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * share).round() as u8;
    Some(Color::Rgb(mix(r, to_r), mix(g, to_g), mix(b, to_b)))
}
