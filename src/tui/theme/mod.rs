//! The styles of everything on screen.

mod colour;
mod file;

use std::path::Path;

use anyhow::{Context, Result, bail};
use ratatui::prelude::{Color, Modifier, Style};

pub use colour::Depth;
pub use file::names;

use crate::spelling;
use crate::text::{Ink, Look};
use crate::trial::{MAX_TECHNIQUES, Outcome, Technique, Techniques};

/// In place of a theme's name: follow the terminal's background.
pub const AUTO: &str = "auto";

/// The paper's techniques have styles of their names, and a user's have numbered ones.
fn technique_styles() -> Vec<String> {
    let named = Techniques::papers().names();
    let numbered = (named.len() + 1..=MAX_TECHNIQUES).map(|number| format!("technique-{number}"));
    named.into_iter().chain(numbered).collect()
}

macro_rules! theme {
    ($($style:ident)*) => {
        #[derive(Clone, Debug)]
        pub struct Theme {
            pub title: String,
            $(pub $style: Style,)*
            /// By a technique's position.
            techniques: [Style; MAX_TECHNIQUES],
            pub depth: Depth,
            /// The background, good and bad before they are fitted to the terminal, for blending.
            poles: [Option<Color>; 3],
        }

        fn resolve(title: &str, mut file: file::ThemeFile, depth: Depth) -> Result<Theme> {
            let fit = |style: Style| Style {
                fg: style.fg.and_then(|colour| depth.fit(colour)),
                bg: style.bg.and_then(|colour| depth.fit(colour)),
                ..style
            };
            let (mut techniques, names) = ([Style::new(); MAX_TECHNIQUES], technique_styles());
            for (style, name) in techniques.iter_mut().zip(&names) {
                *style = fit(file.take(name)?);
            }
            let raw = Theme { title: title.into(), $($style: file.take(stringify!($style))?,)* techniques, depth, poles: [None; 3] };
            if let Some(name) = file.left_over() {
                let known = [$(stringify!($style)),*].into_iter().chain(names.iter().map(String::as_str));
                bail!(spelling::unknown("style", name, known));
            }
            Ok(Theme { $($style: fit(raw.$style),)* poles: [raw.text.bg, raw.good.fg, raw.bad.fg], ..raw })
        }
    };
}

theme! {
    text dim accent border focus bar key selection found good bad warn added removed
    heading code math quote link marker keyword literal comment name
}

impl Theme {
    /// Without colour, every theme is the terminal's, which says everything with modifiers too.
    pub fn load(name: &str, folder: &Path, depth: Depth) -> Result<Self> {
        let file = file::ThemeFile::load(if depth == Depth::None { "terminal" } else { name }, folder)?;
        resolve(name, file, depth).with_context(|| format!("the theme {name}"))
    }

    /// The theme for a user who has chosen none.
    pub fn default_name(depth: Depth, light_background: bool) -> &'static str {
        match depth {
            Depth::None | Depth::Sixteen => "terminal",
            _ if light_background => "light",
            _ => "dark",
        }
    }

    pub fn look(&self, look: Look) -> Style {
        let style = match look.ink {
            Ink::Text => Style::new(),
            Ink::Heading => self.heading,
            Ink::Code => self.code,
            Ink::Math => self.math,
            Ink::Quote => self.quote,
            Ink::Link => self.link,
            Ink::Marker => self.marker,
            Ink::Keyword => self.keyword,
            Ink::Literal => self.literal,
            Ink::Comment => self.comment,
            Ink::Name => self.name,
        };
        let mut modifiers = Modifier::empty();
        modifiers.set(Modifier::BOLD, look.bold);
        modifiers.set(Modifier::ITALIC, look.italic);
        modifiers.set(Modifier::CROSSED_OUT, look.strike);
        style.add_modifier(modifiers)
    }

    pub fn tag(&self, technique: &Technique) -> Style {
        Style { bg: None, ..self.techniques[technique.position() % MAX_TECHNIQUES] }
    }

    pub fn highlight(&self, technique: &Technique) -> Style {
        let style = self.techniques[technique.position() % MAX_TECHNIQUES];
        if style.bg.is_some() { Style { fg: None, ..style } } else { style.underlined() }
    }

    pub fn outcome(&self, outcome: Outcome) -> Style {
        match outcome {
            Outcome::Correct => self.good,
            Outcome::Wrong | Outcome::Error => self.bad,
            Outcome::Partial | Outcome::NoAnswer | Outcome::Truncated | Outcome::Ungraded => self.warn,
            Outcome::Unscored => self.dim,
        }
    }

    /// From −1, all bad, to 1, all good.
    pub fn heat(&self, heat: f64) -> Style {
        let [base, good, bad] = self.poles;
        let tint = colour::blend(base, if heat < 0.0 { bad } else { good }, 0.45 * heat.abs().min(1.0));
        match tint.and_then(|tint| self.depth.fit(tint)) {
            Some(tint) => Style::new().bg(tint),
            None if heat.abs() < 0.3 => Style::new(),
            None => if heat < 0.0 { self.bad } else { self.good }.bold(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn luminance(colour: Option<Color>) -> f64 {
        let Some(Color::Rgb(r, g, b)) = colour else { panic!("{colour:?} is not red, green and blue") };
        let linear = |value: u8| ((f64::from(value) / 255.0 + 0.055) / 1.055).powf(2.4);
        0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05
    }

    fn load(name: &str, depth: Depth) -> Theme {
        Theme::load(name, Path::new("no-such-folder"), depth).unwrap()
    }

    #[test]
    fn text_has_the_contrast_that_wcag_asks_for() {
        for name in ["dark", "light", "high-contrast", "colour-blind"] {
            let theme = load(name, Depth::True);
            let inks = [theme.text, theme.dim, theme.accent, theme.good, theme.bad, theme.warn, theme.math];
            let on_base = inks.into_iter().chain(theme.techniques).map(|style| (style.fg, theme.text.bg));
            let on_tints = theme.techniques.map(|style| (theme.text.fg, style.bg));
            for (fg, bg) in on_base.chain(on_tints) {
                let ratio = luminance(fg) / luminance(bg);
                assert!(ratio.max(1.0 / ratio) >= 4.5, "{name}: {fg:?} on {bg:?}");
            }
        }
    }

    #[test]
    fn highlights_differ_in_256_colours_and_show_without_any() {
        for name in ["dark", "light", "high-contrast", "colour-blind"] {
            // The 256 have too few dark hues for a user's techniques too, whose tags tell them apart.
            let (theme, papers) = (load(name, Depth::Indexed), Techniques::papers().len());
            assert!(theme.techniques.iter().all(|style| style.bg != theme.text.bg));
            let tints: std::collections::HashSet<_> =
                theme.techniques[..papers].iter().chain([&theme.text]).map(|style| style.bg).collect();
            assert_eq!(tints.len(), papers + 1, "{name}");
            assert!(tints.iter().all(|tint| matches!(tint, Some(Color::Indexed(_)))));
        }
        assert_eq!(
            load("dark", Depth::None).highlight(Techniques::papers().find("AN").unwrap()),
            Style::new().underlined()
        );
    }

    #[test]
    fn a_users_theme_inherits_and_its_mistakes_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let load = |text: &str| {
            std::fs::write(folder.path().join("mine.toml"), text).unwrap();
            Theme::load("mine", folder.path(), Depth::True).map_err(|error| format!("{error:#}"))
        };
        let theme = load("inherits = 'light'\n[palette]\naccent = '#010203'").unwrap();
        assert_eq!(
            (theme.focus.fg, theme.text.bg),
            (Some(Color::Rgb(1, 2, 3)), Some(Color::Rgb(252, 252, 250)))
        );
        assert!(load("[styles]\nborder = 'bleu'").unwrap_err().contains("\"bleu\" is no colour"));
        assert!(load("[styles]\nboarder = 'red'").unwrap_err().contains("did you mean \"border\""));
        assert!(load("inherits = 'mine'").unwrap_err().contains("inherits from itself"));
    }
}
