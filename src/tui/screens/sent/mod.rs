//! Exactly what was sent for a stage.

use ratatui::layout::Rect;

use crate::text::Mode;
use crate::trial::{StageId, StageState};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Hit, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, words};

pub struct Sent {
    call: StageId,
    readers: [Reader; 1],
}

impl Sent {
    pub fn new(call: StageId) -> Self {
        Self { call, readers: Default::default() }
    }
}

impl Screen for Sent {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let stage = session.shown().stage(self.call);
        let tense = match stage.map(|stage| &stage.state) {
            Some(StageState::Missing) => "would be sent to",
            Some(StageState::Edited) => "not sent, as the text is edited; for",
            _ => "sent to",
        };
        let status = stage.map(|stage| format!("{tense} {}", stage.model)).unwrap_or_default();
        let inside = canvas.pane(
            area,
            Frame {
                status: words(status, theme.dim).into(),
                ..Frame::titled(format!("Prompt: {}", self.call.name), true)
            },
        );
        let Some(stage) = stage else {
            return canvas.hint(
                inside,
                &format!("This stage has not begun. {} runs the trial.", session.key(Action::Run)),
            );
        };
        let mut passages = Vec::new();
        for (index, message) in stage.messages.iter().enumerate() {
            let content = Passage::new(&*message.content, Mode::Raw).tight();
            passages.push(Passage::note(format!("{:?}", message.role), theme.heading));
            passages.push(if index + 1 == stage.messages.len() { content.main() } else { content });
        }
        let completion = &stage.completion;
        if !completion.sent.is_null() {
            passages.push(Passage::note("Parameters", theme.heading));
            passages.extend(
                completion.adaptations.iter().map(|change| Passage::note(&**change, theme.warn).tight()),
            );
            passages.push(Passage::new(format!("{:#}", completion.sent), Mode::Json).tight());
            let (usage, reported) =
                (completion.usage, completion.reported_model.as_deref().unwrap_or("no name"));
            let about = if usage.estimated { "about " } else { "" };
            let facts = format!(
                "The server reported {reported}; {about}{} tokens in and {} out.",
                usage.prompt_tokens, usage.completion_tokens
            );
            passages.push(Passage::note(facts, theme.dim));
        }
        canvas.hit(area, Hit::Pane(0));
        canvas.read(&mut self.readers[0], inside, &passages, false);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Edit, Copy, Search, Next, Help]
    }

    fn call(&self) -> Option<StageId> {
        Some(self.call)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}
