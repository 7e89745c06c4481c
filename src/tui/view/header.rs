//! The top two rows: where you are, which variant this is, and how it differs from the default.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, fitted, split_top, words};
use crate::trial::{Outcome, is_held_out};
use crate::tui::state::{App, Hit, Tab};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let [first, second] = split_top(area, 1);
    canvas.buffer.set_style(first, theme.bar);
    let (place, tally) = (place(app), tally(app));
    let room = usize::from(first.width).saturating_sub(place.width() + tally.width() + 4);
    let (long, short) = (cast(app, true), cast(app, false));
    let cast = fitted(if long.width() <= room { long } else { short }, room);
    let x = (place.width() + 2 + (room - cast.width()) / 2).min(first.width.into()) as u16;
    canvas.line(Rect { x: first.x + x, width: first.width - x, ..first }, cast);
    canvas.line(first, tally.right_aligned());
    canvas.line(first, place);

    let mut x = second.x;
    for tab in Tab::ALL {
        let style = if tab == app.tab { theme.key.underlined() } else { theme.dim };
        let place = Rect { x, width: tab.title().len() as u16 + 2, ..second }.intersection(second);
        canvas.line(place, vec![Span::raw(" "), Span::styled(tab.title(), style)]);
        canvas.hit(place, Hit::Tab(tab));
        x = place.right();
    }
    let rest = Rect { x, width: second.right().saturating_sub(x + 1), ..second };
    canvas.line(rest, departures(app).right_aligned());
}

fn place(app: &App) -> Line<'static> {
    let (theme, question) = (&app.theme, &app.job.question);
    let name = crate::text::clip(&app.set.name, 24);
    let mut spans = vec![
        Span::styled(" sot ", theme.key),
        words(format!(" {name} {}/{}", app.position + 1, app.set.questions.len()), Style::new().bold()),
    ];
    if !question.subject.is_empty() {
        spans.push(words(format!(" · {}", crate::text::clip(&question.subject, 16)), Style::new()));
    }
    spans.into()
}

fn cast(app: &App, long: bool) -> Line<'static> {
    let variant = &app.job.variant;
    let mut spans =
        vec![words(format!("{} · {}", variant.method.name, variant.models_label()), Style::new())];
    if long && variant.narrates() {
        let judge = app.setup.judge_of(variant).map(|judge| {
            if judge.stand_in { "stand-in judge".into() } else { format!("judge {}", judge.model.short()) }
        });
        spans.push(words(format!(" · {}", judge.unwrap_or("no judge".into())), app.theme.dim));
    }
    spans.into()
}

fn tally(app: &App) -> Line<'static> {
    let (theme, results, variant) = (&app.theme, &app.results, app.variant_index());
    let own = variant
        .into_iter()
        .flat_map(|variant| results.of_variant(variant))
        .filter(|trial| trial.score.is_some());
    let own = own.filter(|trial| !is_held_out(&results.questions[trial.question], results.held_out));
    let (right, others): (Vec<_>, Vec<_>) = own.partition(|trial| trial.outcome == Outcome::Correct);
    let mut spans = vec![
        Span::styled(format!("✓ {}", right.len()), theme.good),
        Span::styled(format!("  ✗ {} ", others.len()), theme.bad),
    ];
    if app.spending.dollars > 0.0 || app.spending.unpriced > 0 {
        spans.push(Span::raw(format!(" {} ", app.spending.label())));
    }
    spans.into()
}

fn departures(app: &App) -> Line<'static> {
    let (theme, job) = (&app.theme, &app.job);
    let turns = job.question.arrangements(job.variant.order);
    let facts = [
        app.is_visiting().then(|| "visiting".to_owned()),
        (job.sample > 0).then(|| format!("sample {}", job.sample + 1)),
        (turns > 1).then(|| format!("rotation {}/{turns}", job.rotation + 1)),
        is_held_out(&job.question, app.results.held_out).then(|| "held out".into()),
        app.list.filter.narrows().then(|| format!("{} filtered", app.list.steps.len())),
        app.shown()
            .stages
            .iter()
            .any(|stage| !stage.completion.adaptations.is_empty())
            .then(|| "adapted".into()),
        app.pinned.as_ref().map(|_| "pin set".into()),
    ];
    let mut spans: Vec<_> =
        facts.into_iter().flatten().map(|fact| words(format!("{fact} · "), theme.accent)).collect();
    spans.push(match app.departures() {
        departures if departures.is_empty() => words("default variant", theme.dim),
        departures => words(departures.join(" · "), theme.warn),
    });
    spans.into()
}
