//! The final reasoning, with the words that the answer was read from.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::stage::{self, Content};
use crate::trial::{StageId, StageName, StageState};
use crate::tui::session::{Session, Slot};
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, outcome};

pub fn draw(canvas: &mut Canvas<'_>, reader: &mut Reader, frame: Frame, area: Rect) {
    let session = canvas.session;
    let content = content(session);
    let verdict = outcome::verdict(canvas.theme, session.shown(), Some(&session.stored.context.note));
    let (status, footer) = if verdict.width() > 0 {
        (verdict, content.status.clone())
    } else {
        (content.status.clone(), Line::default())
    };
    let inside = canvas.pane(area, Frame { status, footer, ..frame });
    content.draw(canvas, reader, inside);
}

pub fn content(session: &Session) -> Content<'_> {
    let (theme, trial, solution) = (&session.theme, session.shown(), session.solution_id());
    let read_from = |id: StageId| {
        let verdict = trial.verdict.as_ref()?;
        let (_, bytes) = verdict.source.clone().filter(|(stage, _)| *stage == id)?;
        Some((bytes, theme.outcome(verdict.outcome).bold().underlined()))
    };
    let mut content = stage::content(session, solution);
    // Among many candidates, none is the answer until the method has chosen.
    if !session.job.variant.method.last().is_single() && trial.solution().is_none() && content.reply.is_some()
    {
        let waiting = Passage::note("The answer comes when a candidate has been kept.", theme.dim);
        content = Content {
            status: Line::default(),
            before: vec![waiting],
            reply: None,
            after: Vec::new(),
            streaming: false,
        };
    }
    content.reply = content.reply.map(|reply| reply.marked(read_from(solution)));
    if let Some(second) = trial.stage(StageName::FOLLOW_UP).filter(|stage| stage.state != StageState::Missing)
    {
        let label = Span::styled("asked again: ", theme.warn);
        content
            .after
            .push(Passage::prose(session, second.reply()).labelled(label).marked(read_from(second.id)));
        content.after.extend(stage::explanation(session, second));
        content.streaming |= second.is_running();
    }
    if let Some(reason) = trial.verdict.as_ref().and_then(|verdict| verdict.reason.as_ref())
        && trial.solution().is_none_or(|text| text.trim().is_empty())
    {
        if content.reply.is_none() {
            content.before.clear();
        }
        content.before.push(Passage::note(format!("No answer: {reason}."), theme.warn));
    }
    let failed_in_sight = trial.stages.iter().any(|stage| matches!(stage.state, StageState::Failed(_)));
    if let Some(error) =
        trial.verdict.as_ref().and_then(|verdict| verdict.error.as_ref()).filter(|_| content.reply.is_none())
    {
        let plain_method = !session.slots().contains(&Some(Slot::Outline));
        let text = if failed_in_sight && plain_method { "An earlier stage failed." } else { error };
        content.before = vec![Passage::note(text, theme.bad)];
    }
    content
}
