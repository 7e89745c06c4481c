//! The text being edited. Every change is stored at once, so that a crash loses none.

use ratatui::prelude::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::Target;
use crate::prompt::tidy;
use crate::tui::Session;
use crate::tui::theme::Theme;
use crate::workspace::Editable;

pub struct EditedText {
    pub target: Target,
    pub area: TextArea<'static>,
    /// The text before any edit.
    pub saved: String,
    pub is_searching: bool,
}

impl EditedText {
    pub fn new(target: Target, saved: &str, theme: &Theme) -> Self {
        let mut area = TextArea::from(saved.lines());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(theme.selection);
        area.set_line_number_style(theme.dim);
        area.set_max_histories(10_000);
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        let mut text = Self { target, area, saved: tidy(saved), is_searching: false };
        text.search("", theme);
        text
    }

    pub fn get(&self) -> String {
        tidy(&self.area.lines().join("\n"))
    }

    /// The text, if it differs from the saved one.
    pub fn unsaved(&self) -> Option<String> {
        Some(self.get()).filter(|text| *text != self.saved)
    }

    pub fn change(&mut self, session: &mut Session, change: impl FnOnce(&mut TextArea<'static>)) {
        let before = self.get();
        change(&mut self.area);
        if self.get() != before {
            let (name, unsaved) = (self.target.draft_name(), self.unsaved());
            session.tasks.write(move |workspace| workspace.save_draft(&name, unsaved.as_deref()));
        }
    }

    /// Replaces everything, in a way that undo can take back.
    pub fn replace(&mut self, session: &mut Session, text: &str) {
        self.change(session, |area| {
            area.select_all();
            area.insert_str(tidy(text));
        });
    }

    /// Colours the matches of `needle`, or without one the placeholders. The text area can colour only one pattern.
    pub fn search(&mut self, needle: &str, theme: &Theme) {
        self.is_searching = !needle.is_empty();
        let (pattern, style) = match &self.target {
            _ if self.is_searching => (format!("(?i){}", regex::escape(needle)), theme.found),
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
        if self.is_searching {
            self.area.search_forward(true);
        }
    }
}
