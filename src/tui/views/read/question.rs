//! The question, with its options marked once there is an answer.

use ratatui::prelude::Span;

use super::reading::Reading;
use super::stage::Pane;
use crate::answer::Answer;
use crate::question::{Gold, Layout, letter};
use crate::trial::TextPart;
use crate::tui::Session;
use crate::tui::widgets::{Frame, Passage, Reader, outcome, words};

pub(super) fn draw(Pane { session, reading, canvas, reader, frame, area }: Pane<'_, '_>) {
    let (theme, question) = (canvas.theme, &session.trial().question);
    let footer = match &question.gold {
        None => words("no right answer: unscored", theme.dim),
        Some(gold) if reading.may_show_right_answer(session) => {
            words(format!("right answer: {}", outcome::brief(gold)), theme.good)
        }
        Some(_) => Span::default(),
    };
    let about = if question.subject.is_empty() { question.kind.name() } else { &question.subject };
    let status = words(format!("{about} · {}", question.id), theme.dim).into();
    let inside = canvas.pane(area, Frame { status, footer: footer.into(), ..frame });
    canvas.read(reader, inside, &passages(session, reading), false);
}

/// The rows that the question's pane needs to show all of it.
pub(super) fn height(session: &Session, reading: &Reading, reader: &mut Reader, width: u16) -> u16 {
    let rows = reader.rows_for(&passages(session, reading), width.saturating_sub(4), session.ui.is_raw);
    u16::try_from(rows + 2).unwrap_or(u16::MAX)
}

fn passages<'a>(session: &'a Session, reading: &Reading) -> Vec<Passage<'a>> {
    let (theme, question) = (&session.ui.theme, &session.trial().question);
    let shows_right = reading.may_show_right_answer(session);
    let quote = reading.quote_in(session, None, TextPart::Reply);
    let mut passages = vec![Passage::science(&question.text).main().marked(quote)];
    if question.layout != Layout::InText {
        for index in 0..question.options.len() {
            let option = option(session, index, shows_right);
            passages.push(if index == 0 { option } else { option.tight() });
        }
    }
    // The border has room for a short answer only.
    if shows_right
        && let Some(gold) = &question.gold
        && outcome::brief(gold) != outcome::readable(gold)
    {
        passages.push(Passage::note(outcome::readable(gold), theme.good).labelled(words("✓ ", theme.good)));
    }
    passages
}

pub fn is_right(session: &Session, option: usize) -> bool {
    matches!(&session.trial().question.gold, Some(Gold::Options(right)) if right.contains(&option))
}

pub fn is_chosen(session: &Session, option: usize) -> bool {
    let answer = session.trial().answer(&session.shown.stored.context.note);
    matches!(answer, Some(Answer::Options(chosen)) if chosen.contains(&option))
}

fn option(session: &Session, index: usize, shows_right: bool) -> Passage<'_> {
    let (theme, question) = (&session.ui.theme, &session.trial().question);
    let (sign, style) = match (shows_right && is_right(session, index), is_chosen(session, index)) {
        (true, _) => ("✓", theme.good),
        (false, true) if question.gold.is_some() => ("✗", theme.bad),
        (false, true) => ("›", theme.accent),
        (false, false) => (" ", theme.accent),
    };
    let text = if question.options[index].trim().is_empty() { "…" } else { &question.options[index] };
    Passage::science(text).labelled(Span::styled(format!("{sign} {}  ", letter(index)), style.bold()))
}
