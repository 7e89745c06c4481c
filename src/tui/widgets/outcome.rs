//! Outcomes as marks and words, which say it without colour too.

use ratatui::text::{Line, Span};

use super::words;
use crate::trial::{Counts, Note, Outcome, Summary, Technique, Trial};
use crate::tui::theme::Theme;

pub const LEGEND: &str = "✓ right ◐ partial ✗ wrong ? no answer ~ truncated ! error ± mixed » running";

/// A border has no room for more counts.
const MOST_WITH_ZEROS: usize = 7;

pub fn sign(outcome: Outcome) -> &'static str {
    ["✓", "◐", "✗", "?", "~", "!", "○"][outcome as usize]
}

pub fn mark(theme: &Theme, outcome: Option<Outcome>) -> Span<'static> {
    outcome
        .map_or(Span::styled("·", theme.dim), |outcome| Span::styled(sign(outcome), theme.outcome(outcome)))
}

/// One mark for all the samples of a question.
pub fn cell(theme: &Theme, trials: &[Summary], running: bool) -> Span<'static> {
    let first = trials.first().map(|trial| trial.outcome);
    if running {
        Span::styled("»", theme.key)
    } else if trials.iter().any(|trial| Some(trial.outcome) != first) {
        Span::styled("±", theme.warn)
    } else {
        mark(theme, first)
    }
}

/// Such as `✗ D, gold is C`. A correction counts here as it does in reports.
pub fn verdict(theme: &Theme, trial: &Trial, note: Option<&Note>) -> Line<'static> {
    let Some(verdict) = &trial.verdict else { return Line::default() };
    let corrected =
        note.and_then(|note| Some((note.corrected(&trial.question)?.0, note.correction.as_ref()?)));
    let (outcome, answer) = corrected.unwrap_or((verdict.outcome, &verdict.answer));
    let answer = answer.as_ref().map(ToString::to_string);
    let gold = trial.question.gold.as_ref().map(|gold| format!(", gold is {gold}")).unwrap_or_default();
    let text = match (outcome, answer) {
        (Outcome::Correct, Some(answer)) => answer,
        (Outcome::Unscored, Some(answer)) => format!("{answer}, unscored"),
        (Outcome::Error, _) => "error".into(),
        (_, Some(answer)) => format!("{answer}{gold}"),
        (_, None) => format!("{}{gold}", outcome.name().replace('-', " ")),
    };
    let how = if corrected.is_some() {
        " (corrected)"
    } else if verdict.followed_up {
        " (asked again)"
    } else {
        ""
    };
    Line::from(vec![
        words(format!("{} {text}", sign(outcome)), theme.outcome(outcome).bold()),
        words(how, theme.dim),
    ])
}

/// `PD 3 · BR 1 · AN 2 · AR 0 · ME 1`.
pub fn counts(
    theme: &Theme,
    counts: &Counts,
    only: Option<&Technique>,
    separator: &'static str,
) -> Line<'static> {
    let is_crowded = counts.techniques.len() > MOST_WITH_ZEROS && counts.uses.iter().any(|&uses| uses > 0);
    let each = counts.iter().filter(|(_, uses)| *uses > 0 || !is_crowded).flat_map(|(technique, count)| {
        let style = if count == 0 || only.is_some_and(|only| only != technique) {
            theme.dim
        } else {
            theme.tag(technique).bold()
        };
        let style = if only == Some(technique) { style.reversed() } else { style };
        [Span::styled(separator, theme.dim), Span::styled(format!("{} {count}", technique.tag()), style)]
    });
    each.skip(1).collect()
}
