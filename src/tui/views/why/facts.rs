//! The pane beside the picture: the right and the chosen answer, how other variants did, and the set's explanation.

use std::ops::Range;

use ratatui::prelude::{Span, Style};

use crate::analysis::samples_words;
use crate::question::letter;
use crate::trial::Correction;
use crate::tui::Session;
use crate::tui::commands::analyst;
use crate::tui::views::read::{question, story};
use crate::tui::widgets::{Passage, outcome, words};

fn label(session: &Session, name: &str) -> Span<'static> {
    words(format!("{name:<10}"), session.ui.theme.dim)
}

pub fn passages(session: &Session) -> Vec<Passage<'_>> {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let mut passages = vec![Passage::science(&trial.question.text)];
    // The right answer is kept back until the model has given its own.
    if trial.verdict.as_ref().is_none_or(|verdict| verdict.error.is_some()) {
        return passages;
    }
    let facts = answers(session).into_iter().chain(remarks(session)).chain(other_variants(session));
    passages.extend(facts.enumerate().map(|(row, fact)| if row == 0 { fact } else { fact.tight() }));
    passages.push(Passage::note("The set's explanation", theme.heading));
    passages.push(match &trial.question.explanation {
        Some(explanation) => Passage::science(explanation).main().tight(),
        None => Passage::note("This question comes with none.", theme.dim).tight(),
    });
    passages
}

/// The right and the chosen options, and the words that the answer was read from.
fn answers(session: &Session) -> Vec<Passage<'_>> {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let mut facts = Vec::new();
    for (index, option) in trial.question.options.iter().enumerate() {
        let (name, style) = match (question::is_right(session, index), question::is_chosen(session, index)) {
            (true, true) => ("chosen ✓", theme.good),
            (true, false) => ("right", theme.good),
            (false, true) => ("chosen ✗", theme.bad),
            (false, false) => continue,
        };
        let letter = words(format!("{}  ", letter(index)), style.bold());
        facts.push(Passage::science(option).labelled(vec![label(session, name), letter]));
    }
    if trial.question.options.is_empty()
        && let Some(gold) = &trial.question.gold
    {
        facts.push(Passage::note(outcome::readable(gold), theme.good).labelled(label(session, "right")));
    }
    let source = trial.verdict.as_ref().and_then(|verdict| verdict.source.as_ref());
    let read_from = source.and_then(|(call, bytes)| excerpt(trial.stage(*call)?.reply(), bytes));
    if let Some((line, bytes)) = read_from {
        facts.push(Passage::row(label(session, "read from"), line).marked([(bytes, theme.key.underlined())]));
    }
    facts
}

/// What the user, the analyst and another tool have said of the trial.
fn remarks(session: &Session) -> Vec<Passage<'_>> {
    let (theme, note) = (&session.ui.theme, &session.shown.stored.context.note);
    let mut facts = Vec::new();
    let mut add =
        |name, text: String, style| facts.push(Passage::row(label(session, name), text).styled(style));
    if let Some(summary) = session.summary() {
        if let Some(theirs) = &summary.their_reading {
            let score = theirs.score.map(|score| format!(", and scored it {score}")).unwrap_or_default();
            let text =
                format!("the other tool read {}{score}", theirs.words.as_deref().unwrap_or("no answer"));
            add("imported", text, if summary.is_disputed() { theme.warn } else { Style::new() });
        }
        if let Some(opinion) = analyst::opinion_words(session, summary, None) {
            add("cause", opinion, Style::new());
        }
    }
    match &note.correction {
        Some(Correction::Answer(None)) => add("corrected", "no answer".into(), theme.warn),
        Some(correction) => add("corrected", format!("{correction}, which reports count"), theme.warn),
        None => {}
    }
    if let Some(samples) = samples_words(session.summaries(session.shown.position)) {
        add("samples", samples, Style::new());
    }
    if !note.text.is_empty() {
        add("note", note.text.clone(), theme.warn);
    }
    facts.extend(story::leak(session).map(|leak| leak.labelled(label(session, "flag"))));
    facts
}

/// The other variants that have run this question, by how they did.
fn other_variants(session: &Session) -> Vec<Passage<'static>> {
    let results = &session.selection.results;
    let mut groups: Vec<(Span<'static>, Vec<String>)> = Vec::new();
    for (index, (named, name)) in results.variants.iter().zip(results.short_labels()).enumerate() {
        let trials = results.cell(index, session.shown.position);
        if named.variant != session.shown.job.variant && !named.hidden && !trials.is_empty() {
            let mark = outcome::cell(&session.ui.theme, trials, false);
            match groups.iter_mut().find(|(known, _)| *known == mark) {
                Some((_, names)) => names.push(name),
                None => groups.push((mark, vec![name])),
            }
        }
    }
    let mut rows = Vec::new();
    for (mark, names) in groups {
        let lead = vec![label(session, if rows.is_empty() { "others" } else { "" }), mark, Span::raw("  ")];
        rows.push(Passage::note(names.join(", "), Style::new()).labelled(lead));
    }
    rows
}

/// The words around `bytes` on their line, and where `bytes` are in them.
fn excerpt<'a>(reply: &'a str, bytes: &Range<usize>) -> Option<(&'a str, Range<usize>)> {
    let (before, after) = (reply.get(..bytes.start)?, reply.get(bytes.end..)?);
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let start = line_start.max(before.ceil_char_boundary(bytes.start.saturating_sub(60)));
    let end = bytes.end + after.find('\n').unwrap_or(after.len()).min(after.floor_char_boundary(30));
    Some((&reply[start..end], bytes.start - start..bytes.end - start))
}
