//! The rows above the footer: the runs under way, and a notice or else what to know about this trial.

use indicatif::HumanDuration;
use ratatui::prelude::{Line, Rect, Span, Style};

use crate::analysis::counted;
use crate::model::{ModelSpec, NO_PREFILL};
use crate::tui::session::{Purpose, Run, View};
use crate::tui::widgets::{gauge, plain, words, wrapped};
use crate::tui::{Action, Session};

pub fn lines(session: &Session, screen: Rect) -> Vec<Line<'static>> {
    let theme = &session.ui.theme;
    let runs = session.runs.all.iter().filter(|run| !run.purpose.is_single());
    let mut lines: Vec<Line<'static>> = runs.take(2).map(|run| progress(session, run)).collect();
    let (text, style) = match &session.ui.notice {
        Some(notice) if notice.is_error => (format!("! {}", notice.text), theme.bad),
        Some(notice) => (notice.text.clone(), theme.accent),
        None => standing_note(session),
    };
    let mut note = wrapped(&text, screen.width - 2, style);
    // There is always a row, so that a short notice does not move the panes.
    note.resize(note.len().clamp(1, usize::from(screen.height / 5)), Line::default());
    lines.extend(note);
    for line in &mut lines {
        line.spans.insert(0, Span::raw(" "));
    }
    lines
}

fn progress(session: &Session, run: &Run) -> Line<'static> {
    let theme = &session.ui.theme;
    let mut keys = format!("  {} stop", session.key(Action::StopAll));
    if run.total == 0 {
        return vec![words(format!("» {}", run.title), theme.accent), words(keys, theme.dim)].into();
    }
    let mut facts = vec![format!(" {}/{}", run.done, run.total)];
    if !run.scores.is_empty() {
        facts.push(format!("score {:.0}%", 100.0 * run.scores.iter().sum::<f64>() / run.scores.len() as f64));
    }
    if run.errors > 0 {
        facts.push(counted(run.errors, "error"));
    }
    let is_paused = session.runs.is_paused && run.purpose == Purpose::Many;
    if is_paused {
        facts.push("paused".into());
    } else if run.done > 0 {
        let left = run.began.elapsed().mul_f64(run.total.saturating_sub(run.done) as f64 / run.done as f64);
        facts.push(format!("{:#} left", HumanDuration(left)));
    }
    if run.purpose == Purpose::Many {
        keys =
            format!("  {} {}{keys}", session.key(Action::Pause), if is_paused { "resume" } else { "pause" });
    }
    let (filled, rest) = gauge(run.done as f64 / run.total as f64, 12);
    let facts = plain(facts.join(" · "));
    vec![words(filled, theme.accent), words(rest, theme.border), facts, words(keys, theme.dim)].into()
}

fn standing_note(session: &Session) -> (String, Style) {
    let theme = &session.ui.theme;
    if let Some(problem) = &session.selection.filter.problem {
        return (problem.clone(), theme.bad);
    }
    if session.ui.view == View::Results || session.ui.is_covered {
        return Default::default();
    }
    let facts = facts_of_trial(session);
    let variant = &session.shown.job.variant;
    if !facts.is_empty() {
        (facts.join(" · "), theme.warn)
    } else if session.ui.view != View::Read {
        Default::default()
    } else if session.is_recorded() {
        let run = session.key(Action::Run);
        let model = variant.models_label();
        (format!("Recorded from {model}, unedited. {run} goes on with a live model."), theme.accent)
    } else if variant.models().any(ModelSpec::is_tiny) {
        let key = session.key(Action::Model);
        (format!("A model this small fails graduate questions; {key} chooses a better one."), theme.dim)
    } else {
        Default::default()
    }
}

/// What sets the trial on show apart from the first, counted sample of a question.
fn facts_of_trial(session: &Session) -> Vec<String> {
    let (job, context) = (&session.shown.job, &session.shown.stored.context);
    let mut facts = Vec::new();
    if let Some(change) = &job.intervention {
        facts.push(format!("Experiment: {} · counts in no score", change.label));
        let mut adaptations = session.trial().stages.iter().flat_map(|stage| &stage.completion.adaptations);
        if adaptations.any(|words| words == NO_PREFILL) {
            facts.push("no prefill: the model was asked to go on".into());
        }
    } else if !context.interventions.is_empty() {
        let experiments = counted(context.interventions.len(), "experiment");
        facts.push(format!("{experiments} ({} lists)", session.key(Action::Interventions)));
    }
    let rotations = job.question.arrangements(job.variant.order);
    let note = &context.note;
    let others = [
        (job.sample > 0, format!("sample {}", job.sample + 1)),
        (rotations > 1, format!("rotation {}/{rotations}", job.rotation + 1)),
        (session.summary().is_some_and(|trial| !trial.is_counted), "not counted".into()),
        (session.selection.is_held_out(session.shown.position), "held out".into()),
        (session.runs.ahead.is_on, format!("ahead {}", session.runs.ahead.questions)),
        (session.shown.pinned.is_some(), "a trial is pinned".into()),
        (note.starred, "★".into()),
        (!note.tags.is_empty(), format!("#{}", note.tags.join(" #"))),
        (!note.text.is_empty(), crate::text::clip(&note.text, 60).into_owned()),
    ];
    facts.extend(others.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact));
    facts
}
