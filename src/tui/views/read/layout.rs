//! Room for the four panes: the focused one grows, and none keeps rows that its neighbour lacks.

use ratatui::layout::{Constraint, Layout, Rect};

use super::question;
use super::reading::{Reading, SIDEBAR, Slot};
use crate::trial::{Stage, StageId, StageState};
use crate::tui::session::Session;
use crate::tui::widgets::{Gutter, Reader, split_top};

/// The columns and rows that a border and its margin take.
const BORDER: (u16, u16) = (4, 2);
/// The least width of a column that gives way.
const NARROW: u16 = 38;

pub fn areas(session: &Session, reading: &Reading, question: &mut Reader, area: Rect) -> [Rect; 4] {
    let slots = reading.slots(session);
    let need = |pane: usize, width: u16| {
        slots[pane].map_or(0, |slot| rows_needed(session, reading, slot, width, area.height))
    };
    let columns = [Constraint::Length(left_width(reading.focus, &slots, area, need)), Constraint::Fill(1)];
    let [left, right] = Layout::horizontal(columns).areas(area);

    let split = |upper: usize, column: Rect, needs: [u16; 2], usual: u16| {
        let rows = match (slots[upper], slots[upper + 1]) {
            (None, _) => 0,
            (_, None) => column.height,
            _ => upper_rows(
                column.height,
                usual,
                needs,
                reading.focus.checked_sub(upper).filter(|&pane| pane < 2),
            ),
        };
        split_top(column, rows.into())
    };
    let question_rows = question::height(session, reading, question, left.width);
    let usual_question_rows = question_rows.clamp(area.height / 4, area.height * 7 / 10);
    let [question, second] = split(0, left, [question_rows, need(1, left.width)], usual_question_rows);
    let [third, answer] =
        split(2, right, [2, 3].map(|pane| need(pane, right.width)), (area.height * 5 + 4) / 8);
    [question, second, third, answer]
}

/// The width of the left column. `need` gives the rows that a pane needs at a width.
fn left_width(focus: usize, slots: &[Option<Slot>; 4], area: Rect, need: impl Fn(usize, u16) -> u16) -> u16 {
    let usual = area.width * 9 / 20;
    if focus == SIDEBAR {
        return usual;
    }
    let is_left = focus < 2;
    let usual_rows = match slots[focus ^ 1] {
        None => area.height,
        Some(_) if is_left => area.height / 2,
        Some(_) => area.height * 5 / 8,
    };
    if need(focus, if is_left { usual } else { area.width - usual }) <= usual_rows {
        return usual;
    }
    if is_left {
        return (area.width * 11 / 20).min(area.width.saturating_sub(NARROW)).max(usual);
    }
    let quarter = (area.width / 4).max(NARROW);
    let left_fits = need(0, quarter) + need(1, quarter) <= area.height;
    usual.min(if left_fits { quarter } else { quarter.max(area.width / 3) })
}

/// The rows of the upper of two panes. `focus` says which has it, if one does.
fn upper_rows(height: u16, usual: u16, needs: [u16; 2], focus: Option<usize>) -> u16 {
    let least = (height / 5).clamp(3, 8);
    let most_for =
        |pane: usize| height - if focus == Some(pane) { least } else { needs[1 - pane].clamp(least, height) };
    let upper = usual.max(needs[0].min(most_for(0)));
    let lower = (height - usual).max(needs[1].min(most_for(1)));
    if upper > usual && (focus != Some(1) || lower == height - usual) { upper } else { height - lower }
}

/// Estimates from its raw text how many rows a pane needs, up to one more than `most`.
fn rows_needed(session: &Session, reading: &Reading, slot: Slot, width: u16, most: u16) -> u16 {
    let trial = session.trial();
    let of = |id: StageId| {
        let mut stage = trial.stage(id).filter(|stage| stage.state != StageState::Missing);
        // A stale pane shows the earlier trial's text, and keeps its size while the new one streams.
        if !stage.is_some_and(Stage::is_finished) {
            let earlier = super::stage::earlier_trial(session).and_then(|earlier| earlier.stage(id));
            stage = earlier.into_iter().chain(stage).max_by_key(|stage| stage.reply().len());
        }
        match stage {
            None => Vec::new(),
            Some(stage) if reading.is_thinking_folded => vec![stage.reply()],
            Some(stage) => vec![&stage.completion.reasoning, stage.reply()],
        }
    };
    let (texts, indent): (Vec<&str>, _) = match slot {
        Slot::Outline => return most.min(trial.stages.len() as u16 + BORDER.1),
        Slot::Question => (
            [&trial.question.text].into_iter().chain(&trial.question.options).map(String::as_str).collect(),
            0,
        ),
        Slot::Story(id) => (of(id), Gutter::TWO_LANES),
        Slot::Stage(id) | Slot::Strip(id) => (of(id), 0),
        Slot::Picked => (of(reading.picked_call(session)), 0),
        Slot::Answer => (of(session.solution_call()), 0),
    };
    // Wrapping at words wastes a few columns of each row.
    let columns = usize::from(width.saturating_sub(BORDER.0 + indent + 3).max(1));
    let lines = texts.into_iter().flat_map(str::lines).take(most.into());
    let rows: usize = lines
        .map(|line| line.chars().take(columns * usize::from(most)).count().div_ceil(columns).max(1))
        .sum();
    (rows + usize::from(BORDER.1) + 1).min(usize::from(most) + 1) as u16
}
