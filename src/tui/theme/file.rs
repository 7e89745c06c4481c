//! Theme files: a palette, styles, and the theme they inherit from.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use ratatui::prelude::{Color, Modifier, Style};
use serde::Deserialize;

use crate::{file, spelling};

const BUILT_IN: [(&str, &str); 5] = [
    ("dark", include_str!("../../../themes/dark.toml")),
    ("light", include_str!("../../../themes/light.toml")),
    ("high-contrast", include_str!("../../../themes/high-contrast.toml")),
    ("colour-blind", include_str!("../../../themes/colour-blind.toml")),
    ("terminal", include_str!("../../../themes/terminal.toml")),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ThemeFile {
    inherits: Option<String>,
    palette: BTreeMap<String, String>,
    styles: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a colour, or a table of fg, bg and modifiers")]
enum Entry {
    Colour(String),
    Table {
        fg: Option<String>,
        bg: Option<String>,
        #[serde(default)]
        modifiers: Vec<String>,
    },
}

/// The built-in themes, then the user's in `folder`.
pub fn names(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut own: Vec<String> =
        paths.filter_map(|path| Some(path.file_name()?.to_str()?.strip_suffix(".toml")?.into())).collect();
    own.retain(|name| BUILT_IN.iter().all(|(built_in, _)| built_in != name));
    own.sort();
    BUILT_IN.iter().map(|(name, _)| (*name).into()).chain(own).collect()
}

impl ThemeFile {
    /// With all that it inherits. Every theme stands on `dark` in the end, so none lacks a style.
    pub fn load(name: &str, folder: &Path) -> Result<Self> {
        let (mut merged, mut seen) = (Self::default(), Vec::new());
        let mut next = Some(name.to_owned());
        while let Some(name) = next {
            let path = folder.join(format!("{name}.toml"));
            // A user's theme may inherit from the built-in one of its own name.
            let own = path.is_file() && !seen.contains(&name);
            let text = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
                _ if own => {
                    // A misread letter can only be in a comment or a name, so it needs no warning.
                    file::read_text(&path, &mut Vec::new())
                        .with_context(|| format!("cannot read {}", path.display()))?
                }
                Some((_, text)) => (*text).into(),
                None if path.is_file() => {
                    bail!("{} inherits from itself; change its `inherits`", path.display())
                }
                None => bail!(spelling::unknown("theme", &name, names(folder).iter().map(String::as_str))),
            };
            let mut parent: Self = file::parse_toml(&path, &text, "setting")?;
            next = parent.inherits.take().or_else(|| own.then(|| "dark".into()));
            parent.palette.append(&mut merged.palette);
            parent.styles.append(&mut merged.styles);
            merged = parent;
            seen.push(name);
        }
        Ok(merged)
    }

    pub fn take(&mut self, name: &str) -> Result<Style> {
        let (fg, bg, modifiers) = match self.styles.remove(name) {
            None => return Ok(Style::new()),
            Some(Entry::Colour(fg)) => (Some(fg), None, Vec::new()),
            Some(Entry::Table { fg, bg, modifiers }) => (fg, bg, modifiers),
        };
        let colour = |word: String| {
            let value = self.palette.get(&word).unwrap_or(&word);
            value
                .parse::<Color>()
                .map_err(|_| anyhow!("{name}: \"{value}\" is no colour; use a palette name or #rrggbb"))
        };
        let mut style =
            Style { fg: fg.map(colour).transpose()?, bg: bg.map(colour).transpose()?, ..Style::new() };
        for word in modifiers {
            let known = ["bold", "dim", "italic", "underlined", "reversed"];
            let modifier = Modifier::from_name(&word.to_uppercase());
            style = style
                .add_modifier(modifier.ok_or_else(|| anyhow!(spelling::unknown("modifier", &word, known)))?);
        }
        Ok(style)
    }

    /// A style that nothing has taken.
    pub fn left_over(&self) -> Option<&str> {
        self.styles.keys().next().map(String::as_str)
    }
}
