//! Every key, from the keymap.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::text;
use crate::trial::Technique;
use crate::tui::keymap::{Action, ENTRIES, Entry, Scope};
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, padded, wrapped};

/// The least width of a column, with the gap after it.
const COLUMN: u16 = 47;

/// Keys with their style, and what they do.
type Row = (String, Style, String);

pub struct Help {
    /// That of the screen beneath, whose keys come first.
    scope: Scope,
    readers: [Reader; 1],
}

impl Help {
    pub fn new(scope: Scope) -> Self {
        Self { scope, readers: Default::default() }
    }
}

impl Screen for Help {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let count = (area.width.saturating_sub(2) / COLUMN).max(1);
        let width = area.width.saturating_sub(2) / count;
        let groups = groups(canvas.session, self.scope, width.saturating_sub(2));
        // Whole groups, in columns that are as even as that allows.
        let in_columns = |height: usize| {
            let mut columns: Vec<Vec<&Row>> = Vec::new();
            for group in &groups {
                match columns.last_mut().filter(|column| column.len() + group.len() <= height) {
                    Some(column) => column.extend(group),
                    None => columns.push(group.iter().collect()),
                }
            }
            Some(columns).filter(|columns| columns.len() <= count.into())
        };
        let columns = (1..).find_map(in_columns).unwrap_or_default();
        let passage = |index: usize| {
            let (mut line, mut marks) = (String::new(), Vec::new());
            for column in &columns {
                let (keys, style, text) = column.get(index).copied().cloned().unwrap_or_default();
                marks.push((line.len()..line.len() + keys.len(), style));
                line += &padded(&(keys + &text), width.into());
            }
            Passage::note(format!("{} ", line.trim_end()), Style::new()).marked(marks).tight()
        };
        let passages: Vec<_> = (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(passage).collect();
        canvas.page(area, Frame::titled("Help", true), 0, &mut self.readers[0], &passages);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Search, Palette, Back]
    }

    fn act(&mut self, _: &mut Session, action: Action) -> bool {
        action == Action::Run
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}

/// Each under its heading, wrapped to `width`, with a blank row after it.
fn groups(session: &Session, first: Scope, width: u16) -> Vec<Vec<Row>> {
    let theme = &session.theme;
    let group = |heading: &str, entries: Vec<Row>| {
        let indent = entries.iter().map(|(keys, ..)| text::width(keys) + 2).max().unwrap_or(0);
        let mut rows = vec![(heading.into(), theme.heading, String::new())];
        for (mut keys, style, text) in entries {
            for line in wrapped(&text, width.saturating_sub(indent as u16).max(8), Style::new()) {
                rows.push((padded(&std::mem::take(&mut keys), indent), style, line.to_string()));
            }
        }
        rows.push(Row::default());
        rows
    };
    let row =
        |entry: &Entry| (session.keymap.keys(entry.action).join(" "), theme.key, entry.description.into());
    let mut keys: Vec<_> = ENTRIES.chunk_by(|a, b| a.group == b.group).collect();
    keys.sort_by_key(|all| all[0].scope != first);
    let keys = keys.into_iter().map(|all| group(all[0].group, all.iter().map(row).collect()));
    let tag =
        |technique: &Technique| (technique.tag().into(), theme.tag(technique).bold(), technique.words());
    let signs = [("+", "another tag lies beneath"), ("?", "you have not decided on it")];
    let signs = signs.map(|(sign, meaning)| (sign.into(), theme.dim, meaning.into()));
    keys.chain([group("Tags", session.known_techniques().iter().map(tag).chain(signs).collect())]).collect()
}
