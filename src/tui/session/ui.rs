//! What holds for the whole screen: keys, colours, the view, and the notice.

use std::sync::Arc;
use std::time::Instant;

use crate::trial::Variant;
use crate::tui::keymap::Keymap;
use crate::tui::theme::Theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Read,
    Why,
    Results,
}

impl View {
    pub const ALL: [Self; 3] = [Self::Read, Self::Why, Self::Results];

    pub fn title(self) -> &'static str {
        ["Read", "Why", "Results"][self as usize]
    }
}

/// The view from which a trial was opened, and the variant that was on show there. Esc returns to both.
pub struct Origin {
    pub view: View,
    pub variant: Arc<Variant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redraw {
    No,
    Soon,
    Now,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// The notice says that something is still to be run, and goes once nothing is.
    pub asks_for_run: bool,
}

impl Notice {
    pub fn new(text: String, is_error: bool) -> Option<Self> {
        if text.is_empty() { None } else { Some(Self { text, is_error, asks_for_run: false }) }
    }
}

pub struct Ui {
    pub keymap: Keymap,
    pub theme: Theme,
    /// The user has chosen no theme, so it follows the terminal's background.
    pub follows_background: bool,
    pub has_light_background: bool,
    /// Models' texts are shown as they came, without Markdown and mathematics.
    pub is_raw: bool,
    /// One pane is shown at a time, however wide the screen is.
    pub is_zoomed: bool,
    pub view: View,
    pub origin: Option<Origin>,
    /// Some page or dialog lies over the view.
    pub is_covered: bool,
    pub notice: Option<Notice>,
    /// Since when a screen has awaited something that the next key must act on, such as the editor's unsaved text.
    pub keys_held_since: Option<Instant>,
    pub redraw: Redraw,
    /// What the screen needs may have changed.
    pub is_unsettled: bool,
}

impl Ui {
    pub fn new(keymap: Keymap, theme: Theme) -> Self {
        Self {
            keymap,
            theme,
            follows_background: false,
            has_light_background: false,
            is_raw: false,
            is_zoomed: false,
            view: View::Read,
            origin: None,
            is_covered: false,
            notice: None,
            keys_held_since: None,
            redraw: Redraw::Now,
            is_unsettled: false,
        }
    }

    /// Whether a screen of this width shows one pane at a time, with a strip for the others.
    pub fn shows_one_pane(&self, width: u16) -> bool {
        self.is_zoomed || width < 100
    }

    pub fn redraw_soon(&mut self) {
        self.redraw = self.redraw.max(Redraw::Soon);
    }

    pub fn shows_error(&self) -> bool {
        self.notice.as_ref().is_some_and(|notice| notice.is_error)
    }
}
