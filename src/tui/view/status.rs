//! The rows above the bottom bar: a background run, a notice, and what to know about this trial.

use indicatif::HumanDuration;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{words, wrapped};
use crate::model::ModelSpec;
use crate::tui::keymap::Action;
use crate::tui::state::{App, Page, Run, Tab};

pub fn lines(app: &App, area: Rect) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'static>> =
        app.background_run().map(|run| progress(app, run)).into_iter().collect();
    match &app.notice {
        Some(notice) => {
            let (sign, style) = if notice.is_error { ("! ", app.theme.bad) } else { ("", app.theme.accent) };
            let rows = wrapped(&format!("{sign}{}", notice.text), area.width - 2, style);
            lines.extend(rows.into_iter().take(usize::from(area.height / 5)));
        }
        // Always a row, so that a notice does not move the panes.
        None => lines.push(standing_note(app, area.width)),
    }
    lines.iter_mut().for_each(|line| line.spans.insert(0, Span::raw(" ")));
    lines
}

/// What a probe's page says until all its trials have ended.
pub fn unfinished(app: &App, page: &Page) -> (&'static str, Style) {
    match app.runs.iter().any(|run| Some(run.id) == page.view.run()) {
        true => ("Running…", app.theme.accent),
        false => {
            ("Stopped early, so there is no finding. Starting it again goes on from here.", app.theme.bad)
        }
    }
}

/// `share` of `width` columns, filled.
pub fn gauge(share: f64, width: usize) -> (String, String) {
    let filled = ((share * width as f64).round() as usize).min(width);
    ("━".repeat(filled), "─".repeat(width - filled))
}

fn progress(app: &App, run: &Run) -> Line<'static> {
    let (filled, rest) = gauge(run.done as f64 / run.total.max(1) as f64, 12);
    let left = run.began.elapsed().mul_f64((run.total - run.done) as f64 / run.done.max(1) as f64);
    let facts = [
        Some(format!(" {}/{}", run.done, run.total)),
        (run.score.1 > 0).then(|| format!("score {:.3}", run.score.0 / run.score.1 as f64)),
        (run.errors > 0).then(|| format!("{} errors", run.errors)),
        if app.paused {
            Some("paused".into())
        } else {
            (run.done > 0).then(|| format!("{:#} left", HumanDuration(left)))
        },
    ];
    let keys = format!(
        "  {} {}  {} stop",
        app.key(Action::Pause),
        if app.paused { "resume" } else { "pause" },
        app.key(Action::StopMany)
    );
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    vec![
        words(filled, app.theme.accent),
        words(rest, app.theme.border),
        words(facts, Style::new()),
        words(keys, app.theme.dim),
    ]
    .into()
}

fn standing_note(app: &App, width: u16) -> Line<'static> {
    let (theme, note) = (&app.theme, &app.stored.context.note);
    if app.tab != Tab::Explorer || !app.overlays.is_empty() {
        return Line::default();
    }
    if let Some(change) = &app.job.intervention {
        let keys = format!(
            " · in no figure · {} compares · {} returns",
            app.key(Action::Compare),
            app.key(Action::Back)
        );
        return vec![words(format!("Intervention: {}", change.label), theme.warn), words(keys, theme.dim)]
            .into();
    }
    let children = app.stored.context.interventions.len();
    let facts = [
        note.starred.then(|| "★".to_owned()),
        (!note.tags.is_empty()).then(|| format!("#{}", note.tags.join(" #"))),
        (!note.text.is_empty()).then(|| note.text.clone()),
        (children > 0).then(|| {
            format!(
                "{children} intervention{} ({} lists)",
                if children == 1 { "" } else { "s" },
                app.key(Action::Interventions)
            )
        }),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if !facts.is_empty() {
        return words(facts.join(" · "), theme.warn).into();
    }
    if !app.job.variant.models().any(|model| matches!(model, ModelSpec::Builtin { .. })) {
        return Line::default();
    }
    let key = app.key(Action::Model);
    let text = match width {
        120.. => format!(
            "A model this small shows the workings, but will not answer graduate questions. Press {key} to choose a better one."
        ),
        _ => format!("This small model shows the workings but fails graduate questions; {key} for better."),
    };
    words(text, theme.dim).into()
}
