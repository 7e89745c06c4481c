//! One stage in a pane: its state on the border, and its text or the reason there is none.

use std::time::Instant;

use indicatif::DecimalBytes;
use ratatui::prelude::{Line, Rect};

use super::reading::Reading;
use crate::model::{Prefill, Status};
use crate::text;
use crate::trial::{Stage, StageId, StageName, StageState, TextPart, Trial};
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, gauge, words};
use crate::tui::{Action, Session};

/// What it takes to draw one of the four panes.
pub struct Pane<'a, 'canvas> {
    pub session: &'a Session,
    pub reading: &'a Reading,
    pub canvas: &'a mut Canvas<'canvas>,
    pub reader: &'a mut Reader,
    pub frame: Frame,
    pub area: Rect,
}

#[derive(Default)]
pub struct Content<'a> {
    pub status: Line<'static>,
    pub before: Vec<Passage<'a>>,
    /// The stage's own reply, where it has begun.
    pub reply: Option<Passage<'a>>,
    pub after: Vec<Passage<'a>>,
    pub streaming: bool,
}

impl Content<'_> {
    pub fn draw(self, canvas: &mut Canvas<'_>, reader: &mut Reader, inside: Rect) {
        let passages: Vec<_> = self.before.into_iter().chain(self.reply).chain(self.after).collect();
        canvas.read(reader, inside, &passages, self.streaming);
    }
}

pub fn draw(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>, id: StageId) {
    let content = content(session, reading, id);
    let inside = canvas.pane(area, Frame { status: content.status.clone(), ..frame });
    content.draw(canvas, reader, inside);
}

/// A few words on where a stage stands.
pub fn state(session: &Session, stage: &Stage) -> Line<'static> {
    let (theme, completion) = (&session.ui.theme, &stage.completion);
    let speed = |tokens: u32, seconds: f64| {
        let rate = f64::from(tokens) / seconds;
        if seconds >= 0.5 { format!(", {rate:.*}/s", usize::from(rate < 3.0)) } else { String::new() }
    };
    let (text, style) = match &stage.state {
        StageState::Missing => ("not run".into(), theme.dim),
        StageState::Queued if session.runs.is_paused => ("paused".into(), theme.warn),
        StageState::Queued => ("queued".into(), theme.dim),
        StageState::Waiting(Status::Retrying { at, .. }) => {
            (format!("retry in {} s", seconds_until(*at)), theme.warn)
        }
        StageState::Waiting(Status::Downloading { .. }) => ("downloading".into(), theme.accent),
        StageState::Waiting(Status::Loading(_)) => ("loading".into(), theme.accent),
        StageState::Waiting(_) => ("waiting".into(), theme.accent),
        StageState::Streaming { since } => {
            // Servers count tokens only at the end.
            let tokens = (completion.reply.len() + completion.reasoning.len()).div_ceil(4) as u32;
            (format!("streaming ~{tokens} tok{}", speed(tokens, since.elapsed().as_secs_f64())), theme.accent)
        }
        StageState::Done { reused, seconds } => {
            let (about, tokens) =
                (if completion.usage.estimated { "~" } else { "" }, completion.usage.completion_tokens);
            let text = if session.is_recorded() {
                format!("recorded · {about}{tokens} tok")
            } else if *reused {
                format!("reused · {about}{tokens} tok")
            } else {
                format!("{about}{tokens} tok{}", speed(tokens, *seconds))
            };
            (text, theme.dim)
        }
        StageState::Edited
            if stage.id.name == StageName::CONTROL && session.shown.job.given_text(stage.id).is_none() =>
        {
            (session.shown.job.variant.control.meaning(), theme.warn)
        }
        StageState::Edited => ("edited".into(), theme.warn),
        StageState::Failed(_) => ("failed".into(), theme.bad),
        StageState::Cancelled => ("cancelled".into(), theme.warn),
    };
    let mut line = Line::default();
    if stage.is_cut_off() {
        line.extend([words("cut off", theme.warn), words(" · ", theme.dim)]);
    }
    if !completion.adaptations.is_empty() {
        line.extend([words("request changed", theme.warn), words(" · ", theme.dim)]);
    }
    line.push_span(words(text, style));
    line
}

fn seconds_until(at: Instant) -> u64 {
    at.saturating_duration_since(Instant::now()).as_secs_f64().ceil() as u64
}

pub fn content<'a>(session: &'a Session, reading: &Reading, id: StageId) -> Content<'a> {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let Some(stage) = trial.stage(id).filter(|stage| stage.state != StageState::Missing) else {
        return without_text(session, id);
    };
    let (reply, reasoning) = (stage.reply(), stage.completion.reasoning.trim());
    let kept =
        session.shown.job.given_start(id).map(|start| (0..Prefill::parse(start).reply.len(), theme.dim));
    // The quote's bytes count the white space that is trimmed here.
    let trimmed = stage.completion.reasoning.len() - stage.completion.reasoning.trim_start().len();
    let in_trimmed = |(bytes, style)| (text::shifted_back(&bytes, trimmed), style);
    let quoted = reading.quote_in(session, Some(id), TextPart::Thinking).map(in_trimmed);
    let (fold, quoted_in_reply) =
        (session.key(Action::Fold), reading.quote_in(session, Some(id), TextPart::Reply));
    let thinking = match (reasoning.is_empty(), reading.is_thinking_folded) {
        (true, _) => None,
        (false, true) => Some(Passage::note(format!("▸ thinking, folded ({fold} unfolds)"), theme.dim)),
        (false, false) => {
            let text = Passage::prose(reasoning).styled(theme.dim.italic()).marked(quoted);
            Some(text.labelled(words("▾ ", theme.dim)))
        }
    };
    Content {
        status: state(session, stage),
        before: thinking.into_iter().collect(),
        reply: Some(Passage::prose(reply).main().marked(kept).marked(quoted_in_reply)),
        after: explanation(session, stage).into_iter().collect(),
        streaming: stage.is_running(),
    }
}

/// Why a stage's text is not coming, or ended early.
pub fn explanation<'a>(session: &Session, stage: &Stage) -> Option<Passage<'a>> {
    let (theme, run, model) = (&session.ui.theme, session.key(Action::Run), session.key(Action::Model));
    let bar = |share: f64| <[String; 2]>::from(gauge(share, 24)).concat();
    let (text, style) = match &stage.state {
        StageState::Failed(why) => {
            (format!("{why}\n\n{run} tries again; {model} chooses another model."), theme.bad)
        }
        StageState::Cancelled => (format!("Cancelled. {run} runs this stage again."), theme.warn),
        StageState::Waiting(Status::Retrying { at, attempt, cause }) => {
            (format!("{cause}\nRetry {attempt} in {} s.", seconds_until(*at)), theme.warn)
        }
        StageState::Waiting(Status::Downloading { what, done, total }) => {
            let of = total.map(|total| {
                format!(" of {}\n{}", DecimalBytes(total), bar(*done as f64 / total.max(1) as f64))
            });
            (format!("Downloading {what}\n{}{}", DecimalBytes(*done), of.unwrap_or_default()), theme.accent)
        }
        StageState::Waiting(Status::Loading(what)) => (what.clone(), theme.accent),
        StageState::Waiting(Status::ReadingPrompt { done, total }) => {
            (format!("Reading the prompt\n{}", bar(f64::from(*done) / f64::from((*total).max(1)))), theme.dim)
        }
        StageState::Waiting(Status::Waiting) => (format!("Waiting for {}…", stage.model.short()), theme.dim),
        StageState::Queued => ("Queued behind other calls.".into(), theme.dim),
        _ => {
            // A lowered cap matters only to a reply that reached it; the page of what was sent has them all.
            let matters = |words: &&String| stage.is_cut_off() || !words.starts_with("the token cap");
            let adaptations: Vec<&str> =
                stage.completion.adaptations.iter().filter(matters).map(String::as_str).collect();
            if adaptations.is_empty() {
                return None;
            }
            (format!("The request was changed for this server: {}.", adaptations.join("; ")), theme.warn)
        }
    };
    Some(Passage::note(text, style))
}

/// The trial whose texts fill the panes until the one on show has run: that of the variant before, or the recording's.
fn earlier_trial(session: &Session) -> Option<&Trial> {
    let (shown, job) = (&session.shown, &session.shown.job);
    if job.intervention.is_some() || session.is_recorded() {
        return None;
    }
    let of_other_variant =
        shown.stored.context.earlier.as_ref().filter(|earlier| earlier.job.variant != job.variant);
    let earlier = of_other_variant.or(shown.recorded_before())?;
    // A further sample or rotation is new, not stale, unless the other variant has that very one.
    let number = (job.sample, job.rotation);
    let has_number = [(0, 0), (earlier.job.sample, earlier.job.rotation)].contains(&number);
    if has_number { Some(earlier) } else { None }
}

fn without_text(session: &Session, id: StageId) -> Content<'_> {
    let (theme, trial, run) = (&session.ui.theme, session.trial(), session.key(Action::Run));
    let note = |status: &str, text: String, style| Content {
        status: words(status, style).into(),
        before: vec![Passage::note(text, style)],
        ..Content::default()
    };
    if trial.verdict.as_ref().is_some_and(|verdict| verdict.reason.is_some()) {
        return note("", "Not run, since an earlier stage wrote no text.".into(), theme.dim);
    }
    if session.is_running() {
        return note("waiting", "Waiting for the stages before.".into(), theme.dim);
    }
    if let Some(earlier) = earlier_trial(session)
        && let Some(stage) =
            if id == session.trial().solution_call() { earlier.solution_stage() } else { earlier.stage(id) }
    {
        let is_recorded =
            session.shown.recorded_before().is_some_and(|recorded| std::ptr::eq(recorded, earlier));
        let mut content = if is_recorded {
            let model = trial.job.variant.models_label();
            let text = format!("This is the recorded text. {run} has {model} write a new one.");
            note("recorded", text, theme.warn)
        } else {
            let changes = trial.job.variant.changes_from(&earlier.job.variant).join(", ");
            note("stale", format!("Stale: {changes}. {run} runs it."), theme.warn)
        };
        content.after.push(Passage::prose(stage.reply()).styled(theme.dim).main());
        return content;
    }
    let is_next =
        trial.stages.iter().find(|stage| !stage.is_finished()).is_none_or(|stage| stage.id.name == id.name);
    note("", format!("Press {run} to run."), if is_next { theme.accent } else { theme.dim })
}
