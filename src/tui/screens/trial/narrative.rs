//! The narrative, lit by the judge.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::stage;
use crate::text;
use crate::trial::{Span, StageId, StageName};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Gutter, Passage, Reader, outcome, split_top, words, wrapped};

pub fn draw(canvas: &mut Canvas<'_>, reader: &mut Reader, frame: Frame, id: StageId, area: Rect) {
    let session = canvas.session;
    let mut content = stage::content(session, id);
    if leak(session).is_some() {
        content
            .status
            .spans
            .splice(..0, [words("⚑ leak", session.theme.warn.bold()), words(" · ", session.theme.dim)]);
    }
    let inside = canvas
        .pane(area, Frame { status: content.status.clone(), footer: footer(session, area.width), ..frame });
    let spans = session.spans();
    if let Some(reply) = &mut content.reply {
        reply.marks = marks(session, &spans);
        // There from the first token, so the text does not move when a judgement with one lane arrives.
        reply.gutter = session
            .setup
            .judge_of(&session.job.variant)
            .map(|_| Gutter::new(spans.iter().map(|(_, span)| *span), inside.width));
    }
    content.after.extend(leak(session));
    let reason = session.selected_span().map(|span| reason(session, span, inside.width)).unwrap_or_default();
    let [text, below] =
        split_top(inside, usize::from(inside.height) - reason.len().min(usize::from(inside.height / 2)));
    canvas.lines(below, reason);
    content.draw(canvas, reader, text);
}

fn marks(session: &Session, spans: &[(usize, &Span)]) -> Vec<(Range<usize>, Style)> {
    let theme = &session.theme;
    let mut spans: Vec<&Span> = spans.iter().map(|(_, span)| *span).collect();
    // The shorter lies on top, and where two techniques meet the words are underlined in the other's colour.
    spans.sort_by_key(|span| std::cmp::Reverse(span.highlight().len()));
    let mut marks: Vec<_> =
        spans.iter().map(|span| (span.highlight(), theme.highlight(&span.technique))).collect();
    for (index, over) in spans.iter().enumerate() {
        for under in spans[..index].iter().filter(|under| under.technique != over.technique) {
            let (a, b) = (over.highlight(), under.highlight());
            let both = a.start.max(b.start)..a.end.min(b.end);
            marks.extend((!both.is_empty()).then(|| (both, theme.tag(&under.technique).underlined().bold())));
        }
    }
    marks.extend(session.selected_span().map(|span| match &span.quote {
        Some(quote) => (quote.clone(), Style { bg: theme.text.bg, ..theme.tag(&span.technique) }.reversed()),
        // Whole paragraphs in reverse would glare.
        None => (span.sentences.clone(), theme.highlight(&span.technique).bold()),
    }));
    marks
}

fn reason(session: &Session, span: &Span, width: u16) -> Vec<Line<'static>> {
    let (spans, style) = (session.spans(), session.theme.tag(&span.technique));
    let number =
        spans.iter().position(|(index, _)| Some(*index) == session.reading.span).map_or(0, |at| at + 1);
    let title =
        format!("── {} {} · {number} of {} ", span.technique.tag(), span.technique.words(), spans.len());
    let rule = "─".repeat(usize::from(width).saturating_sub(text::width(&title)));
    let reason = if span.reason.trim().is_empty() { "The judge gave no reason." } else { span.reason.trim() };
    [Line::styled(title + &rule, style)]
        .into_iter()
        .chain(wrapped(reason, width, Style::new().italic()))
        .collect()
}

/// Shows the words with which a narrative seems to give the answer away.
pub fn leak(session: &Session) -> Option<Passage<'_>> {
    let trial = session.shown();
    let leak = trial.verdict.as_ref()?.leak.as_ref()?;
    let words = text::inline(trial.narrative()?.get(leak.source.clone())?);
    Some(Passage::note(
        format!("⚑ The narrative seems to state an answer ({}; a heuristic): “{words}”", leak.kind),
        session.theme.warn,
    ))
}

fn footer(session: &Session, width: u16) -> Line<'static> {
    let (theme, trial) = (&session.theme, session.shown());
    let Some(judge) = session.setup.judge_of(&session.job.variant) else {
        return words("no judge", theme.dim).into();
    };
    let who = if judge.stand_in { "stand-in judge" } else { "judge" };
    match (&trial.judgement, trial.stage(StageName::JUDGE)) {
        (_, Some(stage)) if stage.is_running() => {
            [words(format!("{who}: "), theme.dim)].into_iter().chain(stage::state(session, stage)).collect()
        }
        (Some(Ok(judgement)), _) => {
            let mut line = outcome::counts(
                theme,
                &judgement.counts(),
                session.reading.only.as_ref(),
                if width < 60 { " " } else { " · " },
            );
            line.extend(judgement.partial.then(|| words(" +?", theme.warn)));
            line.extend(
                judge
                    .stand_in
                    .then(|| words(if width < 60 { " stand-in" } else { " · stand-in judge" }, theme.dim)),
            );
            line
        }
        (Some(Err(_)), _) => {
            words(format!("not judged ({} says why)", session.key(Action::Judgement)), theme.warn).into()
        }
        _ if trial.narrative().is_none() => words(who, theme.dim).into(),
        _ if session.is_running() => words(format!("{who}: after the answer"), theme.dim).into(),
        _ => words(format!("not judged ({} asks the {who})", session.key(Action::Run)), theme.dim).into(),
    }
}
