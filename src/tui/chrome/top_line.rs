//! The top line: the views, which set, model and variant is on show, and how that variant has done.

use ratatui::prelude::{Line, Rect, Span, Style};

use crate::text;
use crate::trial::Outcome;
use crate::tui::Session;
use crate::tui::session::View;
use crate::tui::widgets::{Canvas, Hit, plain, split_top, words};

/// The columns that the views' names take.
const VIEWS_WIDTH: u16 = 22;

/// Draws the line, and returns the area below it. What is on show is never cut to fit: it takes a second row.
pub fn draw(session: &Session, canvas: &mut Canvas<'_>, area: Rect) -> Rect {
    let (on_show, spending) = (on_show(session), spending(session));
    let mut at_right = Line::from(vec![tally(session), spending.clone()]);
    let room = usize::from(area.width.saturating_sub(VIEWS_WIDTH));
    let has_one_row = on_show.width() + spending.width() < room;
    if has_one_row && on_show.width() + at_right.width() >= room {
        at_right = spending.into();
    }

    let [rows, below] = split_top(area, if has_one_row { 1 } else { 2 });
    let [first, second] = split_top(rows, 1);
    canvas.buffer.set_style(rows, canvas.theme.bar);
    canvas.line(first, at_right.right_aligned());
    let names = View::ALL.map(|view| view.title().into()).into();
    canvas.strip(Rect { width: VIEWS_WIDTH, ..first }, names, session.ui.view as usize, Hit::View);
    let (row, indent) = if has_one_row { (first, VIEWS_WIDTH) } else { (second, 1) };
    canvas.line(Rect { x: row.x + indent, width: row.width - indent, ..row }, on_show);
    below
}

fn on_show(session: &Session) -> Line<'static> {
    let (theme, selection, variant) = (&session.ui.theme, &session.selection, &session.shown.job.variant);
    let set =
        selection.set.read_only.as_ref().map_or(&selection.set.name, |recording| &recording.live_set.name);
    let number = selection.steps.iter().position(|&step| step == session.shown.position);
    let number = number.map_or("-".into(), |index| (index + 1).to_string());
    let place = format!("{} {number}/{}", text::clip(set, 24), selection.steps.len());
    let mut line = Line::from(words(place, Style::new().bold()));
    if selection.filter.narrows() {
        line.push_span(words(" filtered", theme.warn));
    }
    if session.is_recorded() {
        line.extend([plain(" · "), words("recorded", theme.accent.bold())]);
    }
    line.push_span(plain(format!(" · {} · ", variant.models_label())));
    match selection.named(variant).and_then(|named| named.alias.as_ref()) {
        Some(alias) => line.push_span(words(alias, theme.warn)),
        None => {
            line.push_span(plain(&variant.method.name));
            line.extend(
                selection
                    .results
                    .departures(variant)
                    .iter()
                    .map(|part| words(format!(" {part}"), theme.warn)),
            );
        }
    }
    line
}

fn tally(session: &Session) -> Span<'static> {
    let Some(variant) = session.variant_index() else { return Span::default() };
    let mut scored = Vec::from_iter(session.selection.results.of_variant(variant));
    scored
        .retain(|one| one.is_counted && one.score.is_some() && !session.selection.is_held_out(one.question));
    let count = |outcome: Outcome| scored.iter().filter(|trial| trial.outcome == outcome).count();
    Span::raw(match (count(Outcome::Correct), count(Outcome::Partial), scored.len()) {
        (_, _, 0) => String::new(),
        (right, 0, all) => format!("{right} of {all} right "),
        (right, partly, all) => format!("{right} of {all} right, {partly} partly "),
    })
}

fn spending(session: &Session) -> Span<'static> {
    let spending = &session.runs.spending;
    let has_spent = spending.dollars > 0.0 || spending.unpriced > 0;
    words(if has_spent { format!(" {} ", spending.label()) } else { String::new() }, session.ui.theme.warn)
}
