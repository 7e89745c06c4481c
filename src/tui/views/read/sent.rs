//! Exactly what was sent for a call.

use ratatui::layout::Rect;

use crate::text::Mode;
use crate::trial::{Stage, StageId, StageState};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::Session;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, words};

struct SentPage {
    call: StageId,
    readers: [Reader; 1],
}

pub fn open(session: &mut Session, call: StageId) {
    session.screens.open(SentPage { call, readers: Default::default() });
}

impl Screen for SentPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let mut frame = Frame::titled(format!("Prompt: {}", self.call.name), true);
        let Some(stage) = session.trial().stage(self.call) else {
            let inside = canvas.pane(area, frame);
            return canvas.hint(
                inside,
                &format!("This stage has not begun. {} runs the trial.", session.key(Action::Run)),
            );
        };
        let tense = match stage.state {
            StageState::Missing => "would be sent to",
            StageState::Edited => "not sent, as the text is edited; for",
            _ => "sent to",
        };
        frame.status = words(format!("{tense} {}", stage.model), canvas.theme.dim).into();
        canvas.page(area, frame, 0, &mut self.readers[0], &passages(canvas.theme, stage));
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Down "scroll", Edit, Search, Next, Copy "copy"]
    }

    fn call(&self, _: &Session) -> Option<StageId> {
        Some(self.call)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}

fn passages<'a>(theme: &Theme, stage: &'a Stage) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    for (index, message) in stage.messages.iter().enumerate() {
        let content = Passage::new(&*message.content, Mode::Raw).tight();
        passages.push(Passage::note(format!("{:?}", message.role), theme.heading));
        passages.push(if index + 1 == stage.messages.len() { content.main() } else { content });
    }
    let completion = &stage.completion;
    if !completion.sent.is_null() {
        passages.push(Passage::note("Parameters", theme.heading));
        passages
            .extend(completion.adaptations.iter().map(|change| Passage::note(&**change, theme.warn).tight()));
        passages.push(Passage::new(format!("{:#}", completion.sent), Mode::Json).tight());
        let (usage, reported) = (completion.usage, completion.reported_model.as_deref().unwrap_or("no name"));
        let about = if usage.estimated { "about " } else { "" };
        let tokens = format!("{about}{} tokens in and {} out", usage.prompt_tokens, usage.completion_tokens);
        passages.push(Passage::note(format!("The server reported {reported}; {tokens}."), theme.dim));
    }
    passages
}
