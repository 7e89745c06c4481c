//! Text being edited: a prompt, a file, a stage's text or a new question.

use std::cell::RefCell;

use ratatui::style::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::{Editable, Reader};
use crate::prompt::tidy;
use crate::trial::{Job, StageId, identity};
use crate::tui::theme::Theme;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Editable(Editable),
    /// What a stage of this trial wrote.
    Text(Job, StageId),
    Question,
}

impl Target {
    /// Names its draft.
    pub fn key(&self) -> String {
        match self {
            Self::Editable(editable) => editable.name(),
            Self::Text(job, stage) => identity::draft(job.id(), job.part(*stage)),
            Self::Question => "question".into(),
        }
    }
}

pub struct Editor {
    pub target: Target,
    pub area: TextArea<'static>,
    /// The text before any edit.
    pub saved: String,
    pub preview: RefCell<Reader>,
    pub searching: bool,
}

impl Editor {
    pub fn new(target: Target, saved: &str, theme: &Theme) -> Self {
        let mut area = TextArea::from(saved.lines());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(theme.selection);
        area.set_line_number_style(theme.dim);
        area.set_max_histories(10_000);
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        let mut editor =
            Self { target, area, saved: tidy(saved), preview: RefCell::default(), searching: false };
        editor.search("", theme);
        editor
    }

    pub fn text(&self) -> String {
        tidy(&self.area.lines().join("\n"))
    }

    pub fn is_changed(&self) -> bool {
        self.text() != self.saved
    }

    /// Replaces everything, in a way that undo can take back.
    pub fn replace(&mut self, text: &str) {
        self.area.select_all();
        self.area.insert_str(tidy(text));
    }

    /// The text area highlights one pattern: the needle, or else the placeholders.
    pub fn search(&mut self, needle: &str, theme: &Theme) {
        self.searching = !needle.is_empty();
        let (pattern, style) = match &self.target {
            _ if self.searching => (format!("(?i){}", regex::escape(needle)), theme.found),
            Target::Editable(Editable::Prompt { stage, .. }) => {
                let names: Vec<String> = stage.rules.offered.iter().map(|name| regex::escape(name)).collect();
                (format!(r"\{{\{{[ \t]*({})[ \t]*\}}\}}", names.join("|")), theme.key)
            }
            Target::Editable(Editable::File(_)) => (r"^\[\[\w+\]\]|\{\{ *[\w-]+ *\}\}".into(), theme.key),
            _ => (String::new(), Style::new()),
        };
        // Only a needle too large for a pattern fails, and that matches nothing anyway.
        let _ = self.area.set_search_pattern(pattern);
        self.area.set_search_style(style);
    }
}
