//! The rows above the bottom bar: a background run, a notice, and what to know about this trial.

use indicatif::{DecimalBytes, HumanDuration};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::model::{ModelSpec, NO_PREFILL};
use crate::tui::keymap::Action;
use crate::tui::screens::Tab;
use crate::tui::session::{Run, Session};
use crate::tui::widgets::{fitted, gauge, words, wrapped};

pub fn lines(session: &Session, area: Rect) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'static>> =
        session.background_run().map(|run| progress(session, run)).into_iter().collect();
    match &session.notice {
        Some(notice) => {
            let (sign, style) =
                if notice.is_error { ("! ", session.theme.bad) } else { ("", session.theme.accent) };
            let rows = wrapped(&format!("{sign}{}", notice.text), area.width - 2, style);
            lines.extend(rows.into_iter().take(usize::from(area.height / 5)));
        }
        // Always a row, so that a notice does not move the panes.
        None => lines.push(standing_note(session, area.width)),
    }
    lines.iter_mut().for_each(|line| line.spans.insert(0, Span::raw(" ")));
    lines
}

fn progress(session: &Session, run: &Run) -> Line<'static> {
    let (filled, rest) = gauge(run.done as f64 / run.total.max(1) as f64, 12);
    let left = run.began.elapsed().mul_f64((run.total - run.done) as f64 / run.done.max(1) as f64);
    let facts = [
        Some(format!(" {}/{}", run.done, run.total)),
        (run.score.1 > 0).then(|| format!("score {:.3}", run.score.0 / run.score.1 as f64)),
        (run.errors > 0).then(|| format!("{} errors", run.errors)),
        if session.paused {
            Some("paused".into())
        } else {
            (run.done > 0).then(|| format!("{:#} left", HumanDuration(left)))
        },
    ];
    let keys = format!(
        "  {} {}  {} stop",
        session.key(Action::Pause),
        if session.paused { "resume" } else { "pause" },
        session.key(Action::StopMany)
    );
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    vec![
        words(filled, session.theme.accent),
        words(rest, session.theme.border),
        words(facts, Style::new()),
        words(keys, session.theme.dim),
    ]
    .into()
}

fn standing_note(session: &Session, width: u16) -> Line<'static> {
    let (theme, note) = (&session.theme, &session.stored.context.note);
    if session.tab != Tab::Explorer || session.is_covered {
        return Line::default();
    }
    if let Some(change) = &session.job.intervention {
        let mut adaptations = session.shown().stages.iter().flat_map(|stage| &stage.completion.adaptations);
        let rest = match adaptations.any(|words| words == NO_PREFILL) {
            true => " · no prefill: the model was asked to go on".into(),
            false => format!(" · in no report · {} samples it", session.key(Action::Samples)),
        };
        let label = fitted(
            words(format!("Intervention: {}", change.label), theme.warn),
            usize::from(width).saturating_sub(rest.len()).max(24),
        );
        return label.into_iter().chain([words(rest, theme.dim)]).collect();
    }
    let children = session.stored.context.interventions.len();
    let facts = [
        note.starred.then(|| "★".to_owned()),
        (!note.tags.is_empty()).then(|| format!("#{}", note.tags.join(" #"))),
        (!note.text.is_empty()).then(|| note.text.clone()),
        (children > 0).then(|| {
            format!(
                "{children} intervention{} ({} lists)",
                if children == 1 { "" } else { "s" },
                session.key(Action::Interventions)
            )
        }),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if !facts.is_empty() {
        return words(facts.join(" · "), theme.warn).into();
    }
    if session.set.is_read_only() {
        return read_only_note(session, width);
    }
    if !session.job.variant.models().any(|model| matches!(model, ModelSpec::Builtin { .. })) {
        return Line::default();
    }
    let key = session.key(Action::Model);
    let text = match width {
        120.. => format!(
            "A model this small shows the workings, but will not answer graduate questions. Press {key} to choose a better one."
        ),
        _ => format!("This small model shows the workings but fails graduate questions; {key} for better."),
    };
    words(text, theme.dim).into()
}

/// Says whose words these are and what to press next, as fully as there is room for.
fn read_only_note(session: &Session, width: u16) -> Line<'static> {
    let (model, trace, run) =
        (session.job.variant.models_label(), session.key(Action::Trace), session.key(Action::Run));
    let download =
        session.stored.download.as_ref().map(|(_, bytes)| format!(" ({} to download)", DecimalBytes(*bytes)));
    let live = format!("{run} runs a live model{}.", download.unwrap_or_default());
    let wordings = [
        format!("Recorded from {model}, unedited. Press {trace} to trace its belief in each answer; {live}"),
        format!("Recorded from {model}. {trace} traces the answer; {live}"),
    ];
    let fitting = wordings.into_iter().find(|text| crate::text::width(text) < usize::from(width));
    words(fitting.unwrap_or(format!("Recorded. {trace} traces it; {live}")), session.theme.accent).into()
}
