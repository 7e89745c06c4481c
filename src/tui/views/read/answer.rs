//! The final reasoning, with the words that the answer was read from.

use ratatui::prelude::{Line, Span};

use super::reading::{Reading, Slot};
use super::stage::{self, Content, Pane};
use crate::trial::{Outcome, StageId, StageName, StageState};
use crate::tui::widgets::{Frame, Passage, outcome};
use crate::tui::{Action, Session};

pub fn draw(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>) {
    let content = content(session, reading);
    let verdict = session.verdict_line();
    let state = content.status.clone();
    let (status, footer) = if verdict.width() > 0 { (verdict, state) } else { (state, Line::default()) };
    let inside = canvas.pane(area, Frame { status, footer, ..frame });
    content.draw(canvas, reader, inside);
}

fn content<'a>(session: &'a Session, reading: &Reading) -> Content<'a> {
    let (theme, trial, solution) = (&session.ui.theme, session.trial(), session.trial().solution_call());
    let read_from = |id: StageId| {
        let verdict = trial.verdict.as_ref()?;
        let (_, bytes) = verdict.source.clone().filter(|(stage, _)| *stage == id)?;
        Some((bytes, theme.outcome(verdict.outcome).bold().underlined()))
    };
    let mut content = stage::content(session, reading, solution);
    // Among many candidates, none is the answer until the method has chosen.
    if !trial.job.variant.method.last().is_single() && trial.solution().is_none() && content.reply.is_some() {
        let waiting = Passage::note("The answer comes when a candidate has been kept.", theme.dim);
        content = Content { before: vec![waiting], ..Content::default() };
    }
    content.reply = content.reply.map(|reply| reply.marked(read_from(solution)));
    if let Some(second) = trial.stage(StageName::FOLLOW_UP).filter(|stage| stage.state != StageState::Missing)
    {
        let label = Span::styled("asked again: ", theme.warn);
        content.after.push(Passage::prose(second.reply()).labelled(label).marked(read_from(second.id)));
        content.after.extend(stage::explanation(session, second));
        content.streaming |= second.is_running();
    }
    content.after.extend(grade(session));
    if let Some(reason) = trial.verdict.as_ref().and_then(|verdict| verdict.reason.as_ref())
        && trial.solution().is_none_or(|text| text.trim().is_empty())
    {
        if content.reply.is_none() {
            content.before.clear();
        }
        content.before.push(Passage::note(format!("No answer: {reason}."), theme.warn));
    }
    let failed_in_sight = trial.stages.iter().any(|stage| matches!(stage.state, StageState::Failed(_)));
    if content.reply.is_none()
        && let Some(error) = trial.verdict.as_ref().and_then(|verdict| verdict.error.as_ref())
    {
        let plain_method = !reading.slots(session).contains(&Some(Slot::Outline));
        let text = if failed_in_sight && plain_method { "An earlier stage failed." } else { error };
        content.before = vec![Passage::note(text, theme.bad)];
    }
    content
}

/// Why the answer has its grade, in a few words, and what the user can do if it has none.
fn grade(session: &Session) -> Option<Passage<'static>> {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let corrected = trial.corrected(&session.shown.stored.context.note);
    let verdict = corrected.as_ref().or(trial.verdict.as_ref())?;
    let mut words = verdict.why.clone();
    if verdict.outcome == Outcome::Ungraded {
        let overrule = session.key(Action::Correct);
        words += &match trial.stage(StageName::GRADER).map(|call| &call.state) {
            Some(StageState::Failed(error)) => format!(": {error}"),
            Some(StageState::Missing) => {
                format!("; {} asks the grader, and {overrule} takes your grade", session.key(Action::Run))
            }
            Some(StageState::Done { .. } | StageState::Cancelled) | None => {
                format!("; {overrule} takes your grade")
            }
            Some(_) => "; asking the grader…".into(),
        };
    }
    let style = theme.outcome(verdict.outcome);
    let sign = Span::styled(format!("{} ", outcome::sign(verdict.outcome)), style.bold());
    if words.is_empty() { None } else { Some(Passage::note(words, style).labelled(sign)) }
}
