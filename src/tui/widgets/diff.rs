//! Two versions of a text side by side, with the words that differ marked.

use ratatui::prelude::Rect;

use super::{Canvas, Frame, Goal, Passage, Reader, halves};
use crate::text::{self, Mode, WordDiff};
use crate::trial::{Digest, identity};

#[derive(Default)]
pub struct DiffPanes {
    /// The differences are kept from frame to frame, under the texts' digests.
    kept: Option<([Digest; 2], WordDiff)>,
    readers: [Reader; 2],
}

impl DiffPanes {
    /// Draws the old title and text beside the new, scrolled to where they first differ.
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, sides: [(&str, &str); 2]) {
        let [old, new] = sides.map(|(_, text)| text);
        let digests = [old, new].map(identity::text);
        self.kept.take_if(|(kept, _)| *kept != digests);
        let is_new = self.kept.is_none();
        let (_, diff) = self.kept.get_or_insert_with(|| (digests, text::word_diff(old, new)));
        let marks = [(&diff.removed, canvas.theme.removed), (&diff.added, canvas.theme.added)];
        for (side, (area, reader)) in halves(area).into_iter().zip(&mut self.readers).enumerate() {
            let ((title, text), (bytes, style)) = (sides[side], marks[side]);
            let inside = canvas.pane(area, Frame::titled(title, false));
            let passage =
                Passage::new(text, Mode::Raw).main().marked(bytes.iter().map(|bytes| (bytes.clone(), style)));
            if is_new || reader.area != inside {
                let first = bytes.first().or(marks[1 - side].0.first());
                let start = first.map_or(0, |first| first.start.min(text.len()));
                reader.goal = Some(Goal::Bytes(start..start + 1));
            }
            canvas.read(reader, inside, &[passage], false);
        }
    }
}
