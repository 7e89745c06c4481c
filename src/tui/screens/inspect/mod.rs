//! Why a trial went as it did: the answer and its source, other variants, and the expert beside the model.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::causes;
use super::trial::{answer, narrative, question};
use crate::analysis::samples_words;
use crate::trial::{Correction, Note};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Hit, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, LineInput, Passage, Reader, halves, outcome, split_top, words};

#[derive(Default)]
pub struct Inspect {
    readers: [Reader; 3],
    focus: usize,
}

impl Screen for Inspect {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let trial = session.shown();
        let title = format!("Inspect {}", trial.question.id);
        if trial.verdict.is_none() {
            let inside = canvas.pane(area, Frame::titled(title, true));
            return canvas.hint(
                inside,
                &format!(
                    "No answer yet. {} runs this trial; {} goes to the next failure.",
                    session.key(Action::Run),
                    session.key(Action::NextFailure)
                ),
            );
        }
        let facts = facts(session);
        let [top, bottom] = split_top(area, (facts.len() + 4).min(usize::from(area.height / 2)));
        let [left, right] = halves(bottom);
        let status = outcome::verdict(theme, trial, Some(&session.stored.context.note));
        let inside = canvas.pane(top, Frame { status, ..Frame::titled(title, self.focus == 0) });
        canvas.read(&mut self.readers[0], inside, &facts, false);

        let inside = canvas.pane(left, Frame::titled("The model's reasoning", self.focus == 1));
        answer::content(session).draw(canvas, &mut self.readers[1], inside);

        let inside = canvas.pane(right, Frame::titled("The set's explanation", self.focus == 2));
        let explanation =
            trial.question.explanation.as_deref().map(|text| Passage::science(session, text).main());
        canvas.read(
            &mut self.readers[2],
            inside,
            &[explanation.unwrap_or(Passage::note("This question comes with none.", theme.dim))],
            false,
        );
        [top, left, right].into_iter().enumerate().for_each(|(pane, area)| canvas.hit(area, Hit::Pane(pane)));
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, NextFailure, Trace, Blame, Causes, Correct, Star, Note, Tags, NextPane, Next, Help]
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self, _: &Session) -> usize {
        self.focus
    }

    fn set_focus(&mut self, _: &mut Session, pane: usize) {
        self.focus = pane;
    }
}

fn facts(session: &Session) -> Vec<Passage<'_>> {
    let (theme, trial, note) = (&session.theme, session.shown(), &session.stored.context.note);
    let label = |text: &str| words(format!("{text:<10}"), theme.dim);
    let fact = |name: &str, text: String, style| Passage::note(text, style).labelled(label(name));
    let mut facts = Vec::new();
    for index in 0..trial.question.options.len() {
        let (name, style) = match question::standing(session, index) {
            (true, true) => ("chosen ✓", theme.good),
            (true, false) => ("right", theme.good),
            (false, true) => ("chosen ✗", theme.bad),
            (false, false) => continue,
        };
        let letter = Span::styled(format!("{}  ", crate::question::letter(index)), style.bold());
        facts.push(
            Passage::science(session, &trial.question.options[index]).labelled(vec![label(name), letter]),
        );
    }
    if let Some(verdict) = &trial.verdict {
        let read = verdict.answer.as_ref().map_or("no answer".into(), ToString::to_string);
        facts.push(fact(
            "read",
            if verdict.followed_up { format!("{read}, after asking again") } else { read },
            Style::new(),
        ));
        let source =
            verdict.source.as_ref().and_then(|(stage, bytes)| excerpt(trial.stage(*stage)?.reply(), bytes));
        facts.extend(source.map(|(line, bytes)| {
            fact("from", line.into(), Style::new()).marked([(bytes, theme.key.underlined())])
        }));
    }
    if let Some((summary, theirs)) =
        session.summary().and_then(|trial| Some((trial, trial.their_reading.as_ref()?)))
    {
        let score = theirs.score.map(|score| format!(", and scored it {score}")).unwrap_or_default();
        let words = format!("the other tool read {}{score}", theirs.words.as_deref().unwrap_or("no answer"));
        facts.push(fact("imported", words, if summary.is_disputed() { theme.warn } else { Style::new() }));
    }
    let correction = note.correction.as_ref().map(|correction| match correction {
        Correction::Answer(None) => "no answer".into(),
        _ => correction.to_string(),
    });
    facts.extend(
        correction.map(|answer| fact("corrected", format!("{answer}, which reports count"), theme.warn)),
    );
    let samples = samples_words(session.summaries(session.position));
    facts.extend(samples.map(|words| fact("samples", words, Style::new())));
    facts.extend(narrative::leak(session).map(|leak| leak.labelled(label("flag"))));
    let cause = session.summary().and_then(|trial| causes::opinion_words(session, trial, None));
    facts.extend(cause.map(|words| fact("cause", words.join(" "), Style::new())));
    let tags = note.tags.iter().map(|tag| format!("#{tag}"));
    let remarks: Vec<String> =
        note.starred.then(|| "★".into()).into_iter().chain(tags).chain([note.text.clone()]).collect();
    facts.extend(
        Some(remarks.join(" ")).filter(|text| !text.is_empty()).map(|text| fact("note", text, theme.warn)),
    );
    for (row, (mark, variants)) in others(session).into_iter().enumerate() {
        let lead = vec![label(if row == 0 { "others" } else { "" }), mark, Span::raw("  ")];
        facts.push(Passage::note(variants.join(", "), Style::new()).labelled(lead));
    }
    facts.into_iter().map(Passage::tight).collect()
}

/// The other variants that have run this question, by how they did.
fn others(session: &Session) -> Vec<(Span<'static>, Vec<String>)> {
    let (results, mut groups) = (&session.results, Vec::<(Span<'static>, Vec<String>)>::new());
    for (index, (named, label)) in results.variants.iter().zip(results.short_labels()).enumerate() {
        let trials = results.cell(index, session.position);
        if named.variant != session.job.variant && !named.hidden && !trials.is_empty() {
            let mark = outcome::cell(&session.theme, trials, false);
            match groups.iter_mut().find(|(known, _)| *known == mark) {
                Some((_, labels)) => labels.push(label),
                None => groups.push((mark, vec![label])),
            }
        }
    }
    groups
}

/// The words around `bytes` on their line, and where `bytes` are in them.
fn excerpt<'a>(reply: &'a str, bytes: &Range<usize>) -> Option<(&'a str, Range<usize>)> {
    let (before, after) = (reply.get(..bytes.start)?, reply.get(bytes.end..)?);
    let start = before
        .rfind('\n')
        .map_or(0, |line| line + 1)
        .max(before.ceil_char_boundary(bytes.start.saturating_sub(60)));
    let end = bytes.end + after.find('\n').unwrap_or(after.len()).min(after.floor_char_boundary(30));
    Some((&reply[start..end], bytes.start - start..bytes.end - start))
}

pub fn ask_for_note(session: &mut Session) {
    session.open(LineInput::new("note", &session.stored.context.note.text, |session, text| {
        session.annotate(|note| note.text = text.into());
        Ok(())
    }));
}

pub fn ask_for_tags(session: &mut Session) {
    session.open(LineInput::new("tags", &session.stored.context.note.tags.join(" "), |session, text| {
        session.annotate(|note| note.tags = Note::tags_in(text));
        Ok(())
    }));
}
