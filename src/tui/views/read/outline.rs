//! The calls that have no pane of their own: a list for a method that makes many, or a strip beside a story.

use ratatui::prelude::Line;

use super::reading::side_calls;
use super::stage::{self, Pane};
use crate::analysis::counted;
use crate::text;
use crate::trial::{Mark, Stage, StageId, StageState, Trial};
use crate::tui::widgets::{Frame, Hit, Reader, padded, plain, words};
use crate::tui::{Action, Session};

/// A trial's stages in the order of the list: each candidate, then the opinions on it.
pub fn stages(trial: &Trial) -> Vec<&Stage> {
    let subject =
        |stage: &Stage| if let Some(Mark::Opinion { on, .. }) = stage.mark { Some(on) } else { None };
    let mut ordered = Vec::new();
    for candidate in trial.stages.iter().filter(|stage| subject(stage).is_none()) {
        ordered.push(candidate);
        ordered.extend(trial.stages.iter().filter(|stage| subject(stage) == Some(candidate.id)));
    }
    ordered
}

/// Lists the candidates, their votes or scores, and the path that was kept.
pub fn draw(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>) {
    let (theme, stages) = (canvas.theme, stages(session.trial()));
    let done = stages.iter().filter(|stage| stage.is_finished()).count();
    let status = words(format!("{done} of {} done", stages.len()), theme.dim).into();
    let inside = canvas.pane(area, Frame { status, ..frame });
    if stages.iter().all(|stage| stage.state == StageState::Missing) {
        let (key, calls) = (session.key(Action::Run), counted(stages.len(), "call"));
        return canvas.hint(inside, &format!("Press {key} to run. It takes {calls}."));
    }
    let label = |stage: &Stage| session.shown.job.variant.method.call_label(stage.id);
    let width = stages.iter().map(|stage| text::width(&label(stage)) + 3).fold(14, usize::max);
    let picked = reading.picked_call(session);
    let mut top = reader.top;
    let cursor = stages.iter().position(|stage| stage.id == picked);
    canvas.rows(inside, &mut top, cursor, stages.len(), |index| {
        let stage = stages[index];
        let (branch, mut line): (_, Line<'static>) = match &stage.mark {
            Some(Mark::Candidate { standing, kept: true }) => {
                ("● ", words(format!("{standing}, kept"), theme.good).into())
            }
            Some(Mark::Candidate { standing, kept: false }) => ("○ ", plain(standing).into()),
            Some(Mark::Opinion { says, .. }) => ("  └ ", words(says, theme.dim).into()),
            Some(Mark::Unreadable) => ("  ", words("unreadable, left out", theme.warn).into()),
            None => ("  ", stage::state(session, stage)),
        };
        line.spans.insert(0, plain(padded(&format!("{branch}{}", label(stage)), width)));
        line
    });
    *reader = Reader { top, area: inside, rows: stages.len(), ..Reader::default() };
}

/// Draws the `picked` call under a row that names the others.
pub fn draw_strip(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>, picked: StageId) {
    let calls = side_calls(session);
    let at = calls.iter().position(|&id| id == picked).unwrap_or(0);
    let content = stage::content(session, reading, picked);
    let footer = words(format!("{} of {}", at + 1, calls.len()), canvas.theme.dim).into();
    let inside = canvas.pane(area, Frame { status: content.status.clone(), footer, ..frame });
    let text =
        canvas.strip(inside, calls.iter().map(|&id| name_in_strip(session, id)).collect(), at, Hit::Heading);
    content.draw(canvas, reader, text);
}

/// A call's title, with its state or its vote.
fn name_in_strip(session: &Session, id: StageId) -> Line<'static> {
    let theme = &session.ui.theme;
    let mut name = Line::from(plain(session.shown.job.variant.method.call_title(id)));
    match session.trial().stage(id) {
        Some(stage) if stage.is_running() => name.push_span(words(" »", theme.accent)),
        Some(Stage { state: StageState::Failed(_), .. }) => name.push_span(words(" !", theme.bad)),
        Some(Stage { mark: Some(Mark::Candidate { standing, .. }), .. }) => {
            name.push_span(words(format!(" {standing}"), theme.dim))
        }
        _ => {}
    }
    name
}
