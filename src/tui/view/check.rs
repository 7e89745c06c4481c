//! Whether an edit helped: the old wording afresh against the new one afresh.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Frame, id_column, padded, words, wrapped};
use super::{outcome, status};
use crate::analysis;
use crate::probe::EditCheck;
use crate::tui::state::{Page, Probed};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, check: &EditCheck, ended: &[Probed], area: Rect) {
    let theme = canvas.theme;
    let scores = |pair: &[Probed]| pair[0]?.1.zip(pair[1]?.1);
    let pairs: Vec<(f64, f64)> = ended.chunks(2).filter_map(scores).collect();
    let (paired, done) = (analysis::paired(&pairs), ended.iter().flatten().count());
    let status = words(format!("{done} of {} trials", ended.len()), theme.dim).into();
    let inside = canvas.pane(area, Frame { status, ..Frame::titled("Did the edit help?", true) });

    let (finding, style) = match (paired.p < 0.05, paired.difference > 0.0) {
        _ if done < ended.len() => status::unfinished(canvas.app, page),
        _ if paired.n == 0 => ("No pair could be compared.", theme.bad),
        (false, _) => ("No effect that can be told from noise.", Style::new()),
        (true, true) => ("The edit helped on these questions.", theme.good),
        (true, false) => ("The edit did harm on these questions.", theme.bad),
    };
    let unchanged = paired.n - paired.fixed - paired.broken;
    let counts = format!(
        "{} fixed, {} broken, {unchanged} unchanged; p {}.",
        paired.fixed,
        paired.broken,
        analysis::p_text(paired.p)
    );
    let method = "Both wordings are rolled afresh, since any new roll \"fixes\" some failures. Failures are over-represented here, so this is no estimate of the set's score.";
    let id_width = usize::from(inside.width / 3).min(32);
    let mut lead = wrapped(&format!("{finding} {counts}"), inside.width, style.bold());
    let failed = |pair: &&[Probed]| pair.iter().flatten().any(|(_, score)| score.is_none());
    if let errors @ 1.. = ended.chunks(2).filter(failed).count() {
        lead.extend(wrapped(
            &format!("{errors} pairs ended in error and are left out."),
            inside.width,
            theme.bad,
        ));
    }
    lead.extend(wrapped(method, inside.width, theme.dim));
    lead.extend([
        Line::default(),
        words(format!(" {} stored   old  new", padded("question", id_width)), theme.dim).into(),
    ]);
    let rest = canvas.lead(inside, lead);
    canvas.rows(rest, &page.top, page.cursor, check.pairs.len(), |index| {
        let (pair, endings) = (&check.pairs[index], &ended[2 * index..2 * index + 2]);
        let mark = |ending: Probed| outcome::mark(theme, ending.map(|(outcome, _)| outcome));
        let change = match scores(endings) {
            Some((old, new)) if new > old => words("fixed", theme.good),
            Some((old, new)) if new < old => words("broken", theme.bad),
            Some(_) => words("unchanged", theme.dim),
            None => Span::raw(""),
        };
        let id = words(id_column(&pair.old.question.id, id_width), Style::new());
        let stored = words(if pair.had_failed { " failed    " } else { " passed    " }, theme.dim);
        vec![id, stored, mark(endings[0]), Span::raw("    "), mark(endings[1]), Span::raw("   "), change]
            .into()
    });
}
