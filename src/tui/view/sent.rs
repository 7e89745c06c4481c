//! Exactly what was sent for a stage.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Frame, words};
use super::passage::Passage;
use crate::text::Mode;
use crate::trial::{StageId, StageState};
use crate::tui::keymap::Action;
use crate::tui::state::{Hit, Page};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, id: StageId, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let stage = app.shown().stage(id);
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
            ..Frame::titled(format!("Prompt: {}", id.name), true)
        },
    );
    let Some(stage) = stage else {
        return canvas
            .hint(inside, &format!("This stage has not begun. {} runs the trial.", app.key(Action::Run)));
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
        passages
            .extend(completion.adaptations.iter().map(|change| Passage::note(&**change, theme.warn).tight()));
        passages.push(Passage::new(format!("{:#}", completion.sent), Mode::Json).tight());
        let (usage, reported) = (completion.usage, completion.reported_model.as_deref().unwrap_or("no name"));
        let about = if usage.estimated { "about " } else { "" };
        let facts = format!(
            "The server reported {reported}; {about}{} tokens in and {} out.",
            usage.prompt_tokens, usage.completion_tokens
        );
        passages.push(Passage::note(facts, theme.dim));
    }
    canvas.hit(area, Hit::Pane(0));
    canvas.read(&page.readers[0], inside, &passages, false);
}
