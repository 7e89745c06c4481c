//! Exactly what was sent for a call.

use crate::text::Mode;
use crate::trial::{StageId, StageState};
use crate::tui::Session;
use crate::tui::widgets::{Frame, Passage, words};

pub fn content(session: &Session, call: StageId) -> (Frame, Vec<Passage<'_>>) {
    let (theme, mut frame) = (&session.ui.theme, Frame::titled(format!("Prompt: {}", call.name), true));
    let Some(stage) = session.trial().stage(call) else {
        return (frame, vec![Passage::note("This stage has not begun.", theme.dim)]);
    };
    let tense = match stage.state {
        StageState::Missing => "would be sent to",
        StageState::Edited => "not sent, as the text is edited; for",
        _ => "sent to",
    };
    frame.status = words(format!("{tense} {}", stage.model), theme.dim).into();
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
    (frame, passages)
}
