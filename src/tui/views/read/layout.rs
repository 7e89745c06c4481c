//! Room for the four panes. The question and the answer take what they need, and the focused pane's column is wider.

use ratatui::prelude::{Constraint, Layout, Rect};

use super::reading::{ANSWER, Reading, STORY};
use super::{question, stage};
use crate::trial::Stage;
use crate::tui::Session;
use crate::tui::widgets::{Reader, split_top};

/// The rows that a pane keeps when its neighbour has the focus.
const LEAST_ROWS: u16 = 6;

pub fn areas(session: &Session, reading: &Reading, question: &mut Reader, area: Rect) -> [Rect; 4] {
    let (slots, height) = (reading.slots(session), area.height);
    let left_share = if reading.focus < STORY { 55 } else { 40 };
    let [left, right] =
        Layout::horizontal([Constraint::Percentage(left_share), Constraint::Fill(1)]).areas(area);
    let most_rows = |pane: usize, usual: u16| {
        if reading.focus == pane { height.saturating_sub(LEAST_ROWS) } else { usual }
    };

    let usual = if reading.focus == 1 { height / 3 } else { height * 7 / 10 };
    let question_rows = question::height(session, reading, question, left.width).min(most_rows(0, usual));
    let [question, second] = split_top(left, if slots[1].is_some() { question_rows } else { height }.into());

    let answer_rows = answer_rows(session, right.width).min(most_rows(ANSWER, height * 3 / 8));
    let [third, answer] =
        split_top(right, if slots[STORY].is_some() { height - answer_rows } else { 0 }.into());
    [question, second, third, answer]
}

/// Estimates the rows of the answer's pane. Until the answer is whole it takes all it may, so that nothing moves.
fn answer_rows(session: &Session, width: u16) -> u16 {
    let trial = session.trial();
    let finished = trial.solution_stage().filter(|stage| Stage::is_finished(stage));
    let Some(answer) = finished.filter(|answer| stage::explanation(session, answer).is_none()) else {
        return u16::MAX;
    };
    // Wrapping at words wastes a few columns of each row.
    let columns = usize::from(width.saturating_sub(8).max(1));
    let lines = answer.completion.reasoning.lines().chain(answer.reply().lines()).take(200);
    let rows: usize = lines.map(|line| line.len().div_ceil(columns).max(1)).sum();
    // The rows to spare are for the border, the grade and an answer that was asked for again.
    u16::try_from(rows + 5).unwrap_or(u16::MAX)
}
