//! The words that differ between two texts, kept from frame to frame.

use ratatui::prelude::Rect;

use super::{Canvas, Frame, Goal, Passage, Reader, halves};
use crate::text::{self, Mode, WordDiff};
use crate::trial::{Digest, identity};

/// The differences between two texts, with the texts' digests.
#[derive(Default)]
pub struct KeptDiff(Option<([Digest; 2], WordDiff)>);

impl KeptDiff {
    /// The differences, and whether they are new.
    pub fn of(&mut self, old: &str, new: &str) -> (&WordDiff, bool) {
        let texts = [old, new].map(identity::text);
        self.0.take_if(|(digests, _)| *digests != texts);
        let is_new = self.0.is_none();
        (&self.0.get_or_insert_with(|| (texts, text::word_diff(old, new))).1, is_new)
    }
}

impl Canvas<'_> {
    /// An old version beside a new one, each with its title, scrolled to where they first differ.
    pub fn two_versions(
        &mut self,
        area: Rect,
        kept: &mut KeptDiff,
        readers: &mut [Reader; 2],
        sides: [(&str, &str); 2],
    ) {
        let (diff, is_new) = kept.of(sides[0].1, sides[1].1);
        let marks = [(&diff.removed, self.theme.removed), (&diff.added, self.theme.added)];
        for (side, area) in halves(area).into_iter().enumerate() {
            let ((title, text), (bytes, style)) = (sides[side], marks[side]);
            let inside = self.pane(area, Frame::titled(title, false));
            let passage =
                Passage::new(text, Mode::Raw).main().marked(bytes.iter().map(|bytes| (bytes.clone(), style)));
            if is_new || readers[side].area != inside {
                let first =
                    bytes.first().or(marks[1 - side].0.first()).map(|first| first.start.min(text.len()));
                readers[side].goal = first.map(|start| Goal::Bytes(start..start + 1));
            }
            self.read(&mut readers[side], inside, &[passage], false);
        }
    }
}
