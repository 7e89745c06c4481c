//! Why a trial went as it did: the answer and its source, other variants, and the expert beside the model.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::canvas::{Canvas, Frame, halves, split_top, words};
use super::passage::Passage;
use super::{answer, narrative, outcome, question};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Hit, Page};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let trial = app.shown();
    let title = format!("Inspect {}", trial.question.id);
    if trial.verdict.is_none() {
        let inside = canvas.pane(area, Frame::titled(title, true));
        return canvas.hint(
            inside,
            &format!(
                "No answer yet. {} runs this trial; {} goes to the next failure.",
                app.key(Action::Run),
                app.key(Action::NextFailure)
            ),
        );
    }
    let facts = facts(app);
    let [top, bottom] = split_top(area, (facts.len() + 4).min(usize::from(area.height / 2)));
    let [left, right] = halves(bottom);
    let status = outcome::verdict(theme, trial, Some(&app.stored.context.note));
    let inside = canvas.pane(top, Frame { status, ..Frame::titled(title, page.focus == 0) });
    canvas.read(&page.readers[0], inside, &facts, false);

    let inside = canvas.pane(left, Frame::titled("The model's reasoning", page.focus == 1));
    answer::content(app).draw(canvas, &page.readers[1], inside);

    let inside = canvas.pane(right, Frame::titled("The set's explanation", page.focus == 2));
    let explanation = trial.question.explanation.as_deref().map(|text| Passage::science(app, text).main());
    canvas.read(
        &page.readers[2],
        inside,
        &[explanation.unwrap_or(Passage::note("This question comes with none.", theme.dim))],
        false,
    );
    [top, left, right].into_iter().enumerate().for_each(|(pane, area)| canvas.hit(area, Hit::Pane(pane)));
}

fn facts(app: &App) -> Vec<Passage<'_>> {
    let (theme, trial, note) = (&app.theme, app.shown(), &app.stored.context.note);
    let label = |text: &str| words(format!("{text:<10}"), theme.dim);
    let fact = |name: &str, text: String, style| Passage::note(text, style).labelled(label(name));
    let mut facts = Vec::new();
    for index in 0..trial.question.options.len() {
        let (name, style) = match question::standing(app, index) {
            (true, true) => ("chosen ✓", theme.good),
            (true, false) => ("right", theme.good),
            (false, true) => ("chosen ✗", theme.bad),
            (false, false) => continue,
        };
        let letter = Span::styled(format!("{}  ", crate::question::letter(index)), style.bold());
        facts.push(Passage::science(app, &trial.question.options[index]).labelled(vec![label(name), letter]));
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
    let correction = note
        .correction
        .as_ref()
        .map(|answer| answer.as_ref().map_or("no answer".into(), ToString::to_string));
    facts.extend(
        correction.map(|answer| fact("corrected", format!("{answer}, which reports count"), theme.warn)),
    );
    facts.extend(narrative::leak(app).map(|leak| leak.labelled(label("flag"))));
    let tags = note.tags.iter().map(|tag| format!("#{tag}"));
    let remarks: Vec<String> =
        note.starred.then(|| "★".into()).into_iter().chain(tags).chain([note.text.clone()]).collect();
    facts.extend(
        Some(remarks.join(" ")).filter(|text| !text.is_empty()).map(|text| fact("note", text, theme.warn)),
    );
    let mut heading = "others";
    for (index, named) in
        app.results.variants.iter().enumerate().filter(|(_, named)| named.variant != app.job.variant)
    {
        let trials = app.results.cell(index, app.position);
        if !trials.is_empty() {
            let lead = vec![
                label(std::mem::take(&mut heading)),
                outcome::cell(theme, trials, false),
                Span::raw("  "),
            ];
            facts.push(Passage::note(&*named.name, Style::new()).labelled(lead));
        }
    }
    facts.into_iter().map(Passage::tight).collect()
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
