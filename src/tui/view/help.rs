//! Every key, from the keymap.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Frame, padded, words};
use super::passage::Passage;
use crate::tui::keymap::ENTRIES;
use crate::tui::state::{Hit, Page};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let mut passages = Vec::new();
    for group in ENTRIES.chunk_by(|a, b| a.group == b.group) {
        passages.push(Passage::note(group[0].group, theme.heading));
        passages.extend(group.iter().map(|entry| {
            let keys =
                words(padded(&format!("  {}", app.keymap.keys(entry.action).join(" ")), 19), theme.key);
            Passage::note(entry.description, Style::new()).labelled(keys).tight()
        }));
    }
    passages.push(Passage::note("Tags", theme.heading));
    passages.extend(app.known_techniques().iter().map(|technique| {
        let tag = words(padded(&format!("  {}", technique.tag()), 19), theme.tag(technique).bold());
        Passage::note(technique.words(), theme.highlight(technique)).labelled(tag).tight()
    }));
    let inside = canvas.pane(area, Frame::titled("Help", true));
    canvas.hit(area, Hit::Pane(0));
    canvas.read(&page.readers[0], inside, &passages, false);
}
