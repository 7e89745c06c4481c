//! One key press, by the name that settings and help use.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    ctrl: bool,
    alt: bool,
}

const NAMED: [(&str, KeyCode); 15] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

impl Key {
    /// The character that this key types, if it is no shortcut.
    pub fn typed(self) -> Option<char> {
        self.code.as_char().filter(|_| !self.ctrl && !self.alt)
    }

    pub fn is_escape(self) -> bool {
        self.code == KeyCode::Esc || self.is_ctrl('c')
    }

    pub fn is_ctrl(self, letter: char) -> bool {
        self.ctrl && self.code == KeyCode::Char(letter)
    }
}

/// Shift is left out: it is in the character already, and most terminals cannot add it to Enter.
impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let (ctrl, alt) =
            (event.modifiers.contains(KeyModifiers::CONTROL), event.modifiers.contains(KeyModifiers::ALT));
        // Windows reports AltGr as both.
        let alt_gr = ctrl && alt && event.code.as_char().is_some_and(|c| !c.is_ascii_alphabetic());
        Self { code: event.code, ctrl: ctrl && !alt_gr, alt: alt && !alt_gr }
    }
}

impl std::str::FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let strip = |text: &str, word: &str| {
            let (head, rest) = text.split_once(['-', '+'])?;
            (head.eq_ignore_ascii_case(word) && !rest.is_empty()).then(|| rest.to_owned())
        };
        if let Some(rest) = strip(name, "ctrl") {
            return Ok(Self { ctrl: true, ..rest.to_lowercase().parse()? });
        }
        if let Some(rest) = strip(name, "alt") {
            return Ok(Self { alt: true, ..rest.parse()? });
        }
        let lower = name.to_lowercase();
        let named = NAMED.iter().find(|(known, _)| *known == lower).map(|(_, code)| *code);
        let function =
            || lower.strip_prefix('f')?.parse().ok().filter(|n| (1..=24).contains(n)).map(KeyCode::F);
        let code = name.parse().ok().map(KeyCode::Char).or(named).or_else(function);
        let code = code.ok_or_else(|| {
            format!("\"{name}\" is no key; write it like x, X, ctrl-x, alt-x, f5 or pageup")
        })?;
        Ok(Self { code, ctrl: false, alt: false })
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.ctrl { "ctrl-" } else { "" }, if self.alt { "alt-" } else { "" })?;
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::F(number)) => write!(f, "f{number}"),
            (None, code) => write!(f, "{}", code.as_char().unwrap_or('?')),
        }
    }
}
