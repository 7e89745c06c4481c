//! Every key, from the keymap.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::tui::keymap::{Action, ENTRIES};
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, padded, words};

#[derive(Default)]
pub struct Help {
    readers: [Reader; 1],
}

impl Screen for Help {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let mut passages = Vec::new();
        for group in ENTRIES.chunk_by(|a, b| a.group == b.group) {
            passages.push(Passage::note(group[0].group, theme.heading));
            passages.extend(group.iter().map(|entry| {
                let keys = words(
                    padded(&format!("  {}", session.keymap.keys(entry.action).join(" ")), 19),
                    theme.key,
                );
                Passage::note(entry.description, Style::new()).labelled(keys).tight()
            }));
        }
        passages.push(Passage::note("Tags", theme.heading));
        passages.extend(session.known_techniques().iter().map(|technique| {
            let tag = words(padded(&format!("  {}", technique.tag()), 19), theme.tag(technique).bold());
            Passage::note(technique.words(), theme.highlight(technique)).labelled(tag).tight()
        }));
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
