//! Draws the versions: where their race stands, a row for each, and how the selected one differs from the current.

use ratatui::prelude::{Line, Rect, Style};

use super::VERSIONS;
use super::versions::{Row, Versions};
use crate::analysis::{LaneState, counted};
use crate::text;
use crate::tui::widgets::{Canvas, Frame, Hit, padded, split_top, words, wrapped};
use crate::tui::{Action, Session};
use crate::workspace::probe::improve::Race;

const HEADINGS: [&str; 4] = ["version", "", "score", "against the current version"];

/// The rows that the table wants, with its border.
pub fn height(versions: &Versions, session: &Session, width: u16) -> usize {
    race_lines(versions, session, width.saturating_sub(4)).len() + versions.rows.len() + 3
}

pub fn draw_with_difference(versions: &mut Versions, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
    let details = details(versions, session, area.width.saturating_sub(4));
    let rows = (height(versions, session, area.width) + details.len())
        .min(usize::from(area.height).saturating_sub(4));
    let [table, texts] = split_top(area, rows);
    draw(versions, session, canvas, table, true);
    if let Some(row) = versions.rows.get(versions.cursor) {
        let sides = [("Current", &*versions.current), (&*row.name, &*row.text)];
        versions.diff.draw(canvas, texts, sides);
    }
}

pub fn draw(versions: &mut Versions, session: &Session, canvas: &mut Canvas<'_>, area: Rect, focused: bool) {
    let theme = canvas.theme;
    let mut frame = Frame::titled(format!("Versions of {}", versions.of.name()), focused);
    frame.status = words(session.slice().map(|slice| slice.label).unwrap_or_default(), theme.warn).into();
    if versions.scores.len() > 2 {
        frame.footer = words("p is not corrected for the number of versions tried", theme.dim).into();
    }
    let mut inside = canvas.pane(area, frame);
    canvas.hit(area, Hit::Pane(VERSIONS));
    if focused {
        inside = canvas.foot(inside, details(versions, session, inside.width));
    }

    let cells: Vec<[String; 4]> = versions.rows.iter().map(|row| cells(versions, session, row)).collect();
    let widths = [0, 1, 2, 3].map(|column| {
        let widest =
            cells.iter().map(|row| text::width(&row[column])).fold(HEADINGS[column].len(), usize::max);
        if column == 0 { widest.min(24) } else { widest }
    });
    let line = |sign: &str, row: [&str; 4], style: Style| {
        let cells = row.into_iter().zip(widths).map(|(cell, width)| words(padded(cell, width) + "  ", style));
        [words(sign, theme.accent)].into_iter().chain(cells).collect::<Line<'static>>()
    };
    let mut lead = race_lines(versions, session, inside.width);
    lead.truncate(usize::from(inside.height).saturating_sub(1 + versions.rows.len().min(3)));
    lead.push(line("   ", HEADINGS, theme.dim));
    let list = canvas.lead(inside, lead);
    let cursor = if focused { Some(versions.cursor) } else { None };
    canvas.rows(list, &mut versions.top, cursor, cells.len(), |index| {
        let text = &versions.rows[index].text;
        let is_better = versions.race.state_of(text) == Some(LaneState::Better);
        let style = if is_better { theme.good.bold() } else { Style::new() };
        let sign = if *text == versions.current { "● " } else { "  " };
        line(sign, cells[index].each_ref().map(String::as_str), style)
    });
}

fn cells(versions: &Versions, session: &Session, row: &Row) -> [String; 4] {
    let stored = versions.scores.get(&row.text);
    let score = stored.map_or("not run".into(), |stored| format!("{} of {}", stored.score, stored.n));
    let score = versions.score_in_race(&row.text).unwrap_or(score);
    let against = match versions.race.latest.as_ref().zip(versions.race.entry_of(&row.text)) {
        _ if row.text == versions.current => "(this is it)".into(),
        Some((race, entry)) => {
            let standing = race.standing(entry).paired;
            let is_racing = versions.race.is_running(session) && !versions.race.is_proposing;
            let state = match race.board.contest.lanes[entry].state {
                LaneState::Racing if is_racing => "racing",
                LaneState::Racing => "waits to race",
                LaneState::Behind => "behind",
                LaneState::Better => "better",
                LaneState::NoBetter => "no better",
                LaneState::Undecided => "cannot tell",
            };
            match standing.n {
                0 => state.into(),
                tried => format!("{state}: won {}, lost {} of {tried}", standing.fixed, standing.broken),
            }
        }
        None => stored.and_then(|stored| stored.difference.clone()).unwrap_or_default(),
    };
    [text::one_line(&row.name), row.origin.clone(), score, against]
}

/// More about the selected version: its score's interval, its gain in the race, and the analyst's reason for it.
fn details(versions: &Versions, session: &Session, width: u16) -> Vec<Line<'static>> {
    let Some(row) = versions.rows.get(versions.cursor) else { return Vec::new() };
    let mut sentences = Vec::new();
    let stored = versions.scores.get(&row.text).filter(|_| versions.score_in_race(&row.text).is_none());
    sentences.extend(stored.map(|stored| format!("Its score's 95% interval is {}.", stored.interval)));
    if let Some(race) = &versions.race.latest {
        if let Some(standing) = versions.race.entry_of(&row.text).map(|entry| race.standing(entry))
            && let Some(gain) = standing.gain_words()
        {
            let evidence = format!("It has {:.0}% of the evidence for a win.", 100.0 * standing.progress);
            let next = "Results lacks the current version's side of a race. To compare there, save this one and test it again.";
            sentences.extend([gain, if versions.race.is_running(session) { evidence } else { next.into() }]);
        }
        let proposed = race.candidates.iter().find(|one| one.wording == row.text && one.proposer.is_some());
        sentences
            .extend(proposed.map(|one| format!("The analyst's reason: {}", text::one_line(&one.reason))));
    }
    if sentences.is_empty() {
        return Vec::new();
    }
    wrapped(&sentences.join(" "), width, session.ui.theme.dim).into_iter().take(3).collect()
}

/// Where the race stands, and what a reader must know of that. There are no lines without a race.
fn race_lines(versions: &Versions, session: &Session, width: u16) -> Vec<Line<'static>> {
    let (theme, Some(race)) = (&session.ui.theme, &versions.race.latest) else { return Vec::new() };
    let mut sentences = Vec::new();
    if versions.race.is_running(session) && versions.race.is_proposing {
        sentences.push(("The analyst is reading failures…".into(), theme.accent));
    } else if !race.entries.is_empty() {
        sentences.push(verdict(versions, session, race));
        sentences.extend(race.warnings().into_iter().map(|warning| (warning, theme.warn)));
        if race.winner().is_none() {
            sentences.push((race.power_words(), theme.dim));
        }
        let style = if race.held_out_result().is_some() { Style::new() } else { theme.dim };
        sentences.push((race.held_out_words(), style));
    }
    for rejected in &race.rejected {
        let what = text::one_line(&rejected.what);
        sentences.push((format!("Rejected, as {}: {}", rejected.why, text::clip(&what, 60)), theme.warn));
    }
    sentences.iter().flat_map(|(text, style)| wrapped(text, width, *style)).collect()
}

fn verdict(versions: &Versions, session: &Session, race: &Race) -> (String, Style) {
    let (theme, key) = (&session.ui.theme, session.key(Action::Race));
    match race.verdict_words() {
        Some(verdict) if race.winner().is_some() => (verdict, theme.good.bold()),
        Some(verdict) => (verdict, Style::new().bold()),
        None if versions.race.is_running(session) => {
            let trials = counted(race.board.trials_ended(), "trial");
            (format!("Racing: {trials} so far."), theme.accent)
        }
        None => (format!("{key} starts the race, and shows its cost first."), Style::new().bold()),
    }
}
