//! Room for the four panes: the focused one grows, and none keeps rows that its neighbour lacks.

use ratatui::layout::{Constraint, Layout, Rect};

use super::question;
use crate::trial::{Stage, StageId, StageState};
use crate::tui::session::{Session, Slot};
use crate::tui::widgets::{Gutter, Reader, split_top};

/// The columns and rows that a border and its margin take.
const BORDER: (u16, u16) = (4, 2);
/// The least width of a column that gives way.
const NARROW: u16 = 38;

pub fn areas(session: &Session, question: &mut Reader, area: Rect) -> [Rect; 4] {
    let (focus, slots) = (session.reading.focus, session.slots());
    let usual = (f32::from(area.width) * if area.width < 110 { 0.476 } else { 0.45 }).round() as u16;
    let need = |pane: usize, width: u16| {
        slots[pane].map_or(0, |slot| rows_needed(session, slot, width, area.height))
    };
    let rows_at_usual = if focus < 2 { area.height / 2 } else { area.height * 5 / 8 };
    let is_alone = slots[focus ^ 1].is_none();
    let width_at_usual = if focus < 2 { usual } else { area.width - usual };
    let left = match need(focus, width_at_usual) > if is_alone { area.height } else { rows_at_usual } {
        false => usual,
        true if focus < 2 => (area.width * 11 / 20).min(area.width - NARROW).max(usual),
        true => {
            let quarter = (area.width / 4).max(NARROW);
            let fits = need(0, quarter) + need(1, quarter) <= area.height;
            usual.min(if fits { quarter } else { quarter.max(area.width / 3) })
        }
    };
    let [left, right] = Layout::horizontal([Constraint::Length(left), Constraint::Fill(1)]).areas(area);
    let asked = question::height(session, question, left.width);
    let column = |first: usize, area: Rect, needs: [u16; 2], usual: u16| {
        let rows = match (slots[first], slots[first + 1]) {
            (None, _) => 0,
            (_, None) => area.height,
            _ => upper_rows(area.height, usual, needs, focus.checked_sub(first).filter(|&pane| pane < 2)),
        };
        split_top(area, rows.into())
    };
    let [question, second] =
        column(0, left, [asked, need(1, left.width)], asked.clamp(area.height / 4, area.height * 7 / 10));
    let [third, answer] =
        column(2, right, [2, 3].map(|pane| need(pane, right.width)), (area.height * 5 + 4) / 8);
    [question, second, third, answer]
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

/// An estimate from the raw text, up to `most`.
fn rows_needed(session: &Session, slot: Slot, width: u16, most: u16) -> u16 {
    let trial = session.shown();
    let of = |id: StageId| {
        // A stale pane shows the earlier trial's text, and keeps its size while the new one streams.
        let own = trial.stage(id).filter(|stage| stage.state != StageState::Missing);
        let earlier =
            session.stored.context.earlier.as_ref().filter(|_| !own.is_some_and(Stage::is_finished));
        let stage = earlier
            .and_then(|earlier| earlier.stage(id))
            .into_iter()
            .chain(own)
            .max_by_key(|stage| stage.reply().len());
        let reasoning = stage
            .filter(|_| !session.reading.reasoning_folded)
            .map(|stage| stage.completion.reasoning.as_str());
        reasoning.into_iter().chain(stage.map(Stage::reply)).collect()
    };
    let (texts, indent): (Vec<&str>, _) = match slot {
        Slot::Outline => return most.min(trial.stages.len() as u16 + BORDER.1),
        Slot::Question => (
            [&trial.question.text].into_iter().chain(&trial.question.options).map(String::as_str).collect(),
            0,
        ),
        Slot::Narrative(id) => (of(id), Gutter::TWO_LANES),
        Slot::Stage(id) | Slot::Strip(id) => (of(id), 0),
        Slot::Picked => (of(session.picked().map_or(session.solution_id(), |stage| stage.id)), 0),
        Slot::Answer => (of(session.solution_id()), 0),
    };
    // Wrapping at words wastes a few columns of each row.
    let columns = usize::from(width.saturating_sub(BORDER.0 + indent + 3).max(1));
    let lines = texts.into_iter().flat_map(str::lines).take(most.into());
    let rows: usize = lines
        .map(|line| line.chars().take(columns * usize::from(most)).count().div_ceil(columns).max(1))
        .sum();
    (rows + usize::from(BORDER.1) + 1).min(usize::from(most) + 1) as u16
}
