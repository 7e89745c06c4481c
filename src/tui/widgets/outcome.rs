//! Outcomes as marks and words, which say it without colour too.

use ratatui::prelude::{Line, Span};

use super::words;
use crate::answer::Answer;
use crate::text;
use crate::trial::{Note, Outcome, Summary, Trial, Verdict};
use crate::tui::theme::Theme;

/// Two spaces part the entries.
pub const LEGEND: &str =
    "✓ right  ◐ partial  ✗ wrong  ? no answer  ◇ ungraded  ~ truncated  ! error  ± mixed  » running";

const LONGEST_BRIEF: usize = 24;

pub fn sign(outcome: Outcome) -> &'static str {
    ["✓", "◐", "✗", "?", "~", "!", "○", "◇"][outcome as usize]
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

/// An answer on one line, with its LaTeX as Unicode.
pub fn readable(answer: &Answer) -> String {
    let written = answer.to_string();
    let has_words = written.split(' ').any(|word| word.len() > 3 && word.chars().all(char::is_alphabetic));
    let is_bare_formula = written.contains(['\\', '^', '_', '√']) && !written.contains('$') && !has_words;
    text::inline(&if is_bare_formula { format!("${}$", written.replace('√', "\\sqrt ")) } else { written })
}

/// As much of an answer as a border has room for.
pub fn brief(answer: &Answer) -> String {
    text::clip(&readable(answer), LONGEST_BRIEF).into_owned()
}

/// Such as `✗ D, right: C`. A correction counts here as it does in reports.
pub fn verdict(theme: &Theme, trial: &Trial, note: Option<&Note>) -> Line<'static> {
    let Some(verdict) = &trial.verdict else { return Line::default() };
    let corrected = note.and_then(|note| trial.corrected(note));
    let &Verdict { outcome, ref answer, .. } = corrected.as_ref().unwrap_or(verdict);
    let answer = answer.as_ref().map(brief);
    let gold =
        trial.question.gold.as_ref().map(|gold| format!(", right: {}", brief(gold))).unwrap_or_default();
    let text = match (outcome, answer) {
        (Outcome::Correct, Some(answer)) => answer,
        (Outcome::Unscored, Some(answer)) => format!("{answer}, unscored"),
        (Outcome::Ungraded, Some(answer)) => format!("{answer}, ungraded"),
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
    let answer = words(format!("{} {text}", sign(outcome)), theme.outcome(outcome).bold());
    Line::from(vec![answer, words(how, theme.dim)])
}
