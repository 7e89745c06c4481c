//! A page over Read that is all text, and is about one call of the trial on show.

use ratatui::prelude::Rect;

use crate::trial::StageId;
use crate::tui::Session;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::widgets::{Canvas, Frame, Passage, Reader};

type Content = fn(&Session, StageId) -> (Frame, Vec<Passage<'_>>);

struct TextPage {
    call: StageId,
    content: Content,
    readers: [Reader; 1],
}

pub fn open(session: &mut Session, call: StageId, content: Content) {
    session.screens.open(TextPage { call, content, readers: Default::default() });
}

impl Screen for TextPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let (frame, passages) = (self.content)(session, self.call);
        canvas.page(area, frame, 0, &mut self.readers[0], &passages);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Down "scroll", Next, Edit "edit its prompt", Model, Search, Resample "ask again"]
    }

    fn call(&self, _: &Session) -> Option<StageId> {
        Some(self.call)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}
