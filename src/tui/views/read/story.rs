//! The story, with the judge's highlights.

use ratatui::prelude::Line;

use super::stage::{self, Pane};
use crate::text;
use crate::trial::{Control, StageId, StageName, TextPart};
use crate::tui::session::highlights;
use crate::tui::widgets::{self, Frame, Gutter, Passage, add_to_legend, words};
use crate::tui::{Action, Session};

pub(super) fn draw(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>, id: StageId) {
    let theme = canvas.theme;
    let mut content = stage::content(session, reading, id);
    let (indices, drawn): (Vec<usize>, Vec<_>) = reading.highlights(session).into_iter().unzip();
    if let Some(leak) = leak(session) {
        content.status.spans.splice(..0, [words("⚑ leak", theme.warn.bold()), words(" · ", theme.dim)]);
        content.after.push(leak);
    }
    let (all, width) = (highlights::all(session), area.width.saturating_sub(4));
    let mut legend = match highlights::counts(session) {
        Some(counts) => widgets::highlights::legend(theme, &counts, &all, reading.only.as_ref(), width),
        None => Vec::new(),
    };
    add_to_legend(&mut legend, judge_note(session), words(" · ", theme.dim), width);
    let inside = canvas.pane_with_legend(area, Frame { status: content.status.clone(), ..frame }, legend);

    let selected = reading.selected(session);
    if let Some(reply) = &mut content.reply {
        reply.marks.extend(widgets::highlights::marks(theme, &drawn));
        reply.marks.extend(reading.quote_in(session, Some(id), TextPart::Reply));
        reply.marks.extend(selected.and_then(|span| widgets::highlights::selected(theme, span)));
        // The gutter is there from the first token, so that the text does not move when the highlights arrive.
        if session.judging_setup().judge_of(&session.shown.job.variant).is_some() || !drawn.is_empty() {
            let story = session.trial().stage(id).map_or("", |stage| stage.reply());
            reply.gutter = Some(Gutter::new(story, &drawn, &[], inside.width));
        }
    }
    let mut reason = Vec::new();
    if let Some(span) = selected {
        let number =
            indices.iter().position(|&index| Some(index) == reading.highlight).map_or(0, |at| at + 1);
        let is_users = highlights::review(session).is_some_and(|review| review.marks.contains(span));
        let detail = format!("{number} of {}{}", drawn.len(), if is_users { " · yours" } else { "" });
        reason = widgets::highlights::reason(theme, span, &detail, inside.width);
    }
    let text = canvas.foot(inside, reason);
    content.draw(canvas, reader, text);
}

/// Quotes the words with which the story seems to give the answer away.
pub fn leak(session: &Session) -> Option<Passage<'_>> {
    let trial = session.trial();
    let leak = trial.verdict.as_ref()?.leak.as_ref()?;
    let words =
        text::inline(trial.stage(trial.job.variant.story_stage()?)?.reply().get(leak.source.clone())?);
    let note = format!("⚑ The story seems to state an answer ({}; a heuristic): “{words}”", leak.kind);
    Some(Passage::note(note, session.ui.theme.warn))
}

/// Says whose the highlights are, or why there are none.
fn judge_note(session: &Session) -> Line<'static> {
    let (theme, trial, setup) = (&session.ui.theme, session.trial(), session.judging_setup());
    if let Some(review) = highlights::review(session) {
        return words(if review.done { "your labels" } else { "with your edits" }, theme.dim).into();
    }
    if trial.job.variant.control != Control::None {
        return words(trial.job.variant.control.meaning(), theme.warn).into();
    }
    let Some(judge) = setup.judge_of(&trial.job.variant) else { return words("no judge", theme.dim).into() };
    let judged_by =
        if setup.narrator_judges() { "self-judged".into() } else { format!("judge {}", judge.model.short()) };
    if let Some(stage) = trial.stage(StageName::JUDGE).filter(|stage| stage.is_running()) {
        return [words("judge: ", theme.dim)].into_iter().chain(stage::state(session, stage)).collect();
    }
    let (text, style) = match &trial.judgement {
        Some(Ok(judgement)) if judgement.gaps.any() => {
            (format!("{judged_by}; some highlights missing"), theme.warn)
        }
        Some(Ok(_)) => (judged_by, theme.dim),
        Some(Err(_)) => (format!("not judged ({} says why)", session.key(Action::Judgement)), theme.warn),
        None if trial.narrative().is_none() => (judged_by, theme.dim),
        None if session.is_running() => ("judge: after the answer".into(), theme.dim),
        None if session.is_recorded() => ("not judged".into(), theme.dim),
        None => (format!("not judged ({} asks the judge)", session.key(Action::Run)), theme.dim),
    };
    words(text, style).into()
}
