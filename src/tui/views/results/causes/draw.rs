//! The ranked causes, the trials of one, and the words that the analyst quotes.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::{CausesPage, GROUPS, TEXT, TRIALS};
use crate::analysis::causes::{Heading, HunchTest, TrialGroup, ranked};
use crate::analysis::{Scope, counted};
use crate::model::ModelSpec;
use crate::text;
use crate::trial::{OTHER_CAUSE, Summary};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::views::results::LIST_WIDTH;
use crate::tui::widgets::{
    Canvas, Frame, Goal, Hit, Passage, gauge, id_column, outcome, padded, split_top, words, wrapped,
};

const GAUGE: usize = 8;

pub fn draw(page: &mut CausesPage, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
    if page.groups.is_empty() {
        let [many, ask] = [Action::RunMany, Action::Ask].map(|action| session.key(action));
        let inside = canvas.pane(area, Frame::titled("Causes", true));
        let hint = format!(
            "This variant has no failure here. {many} runs it on many questions, and {ask} asks about its trials."
        );
        return canvas.hint(inside, &hint);
    }
    let [mut left, mut right] =
        Layout::horizontal([Constraint::Length((area.width * 2 / 5).min(60)), Constraint::Fill(1)])
            .areas(area);
    if session.ui.shows_one_pane(area.width + LIST_WIDTH) {
        let rest =
            canvas.strip(area, vec!["Causes".into(), "Trials".into(), "Text".into()], page.focus, Hit::Pane);
        (left, right) = if page.focus == GROUPS { (rest, Rect::ZERO) } else { (Rect::ZERO, rest) };
    }
    if !left.is_empty() {
        draw_groups(page, session, canvas, left);
    }
    if !right.is_empty() {
        let [list, text] =
            split_top(right, (page.members().len().max(1) + 2).min(usize::from(area.height / 3).max(3)));
        draw_trials(page, canvas, list);
        draw_text(page, session, canvas, text);
    }
}

fn draw_groups(page: &mut CausesPage, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
    let theme = canvas.theme;
    let failures = page.trials.iter().filter(|&&index| page.results.trials[index].needs_cause()).count();
    let filtered = words(if session.slice().is_some() { "filtered: " } else { "" }, theme.warn);
    let status = vec![filtered, words(counted(failures, "failure"), theme.dim)].into();
    let [list, about] = split_top(area, (page.groups.len() + 2).min(usize::from(area.height * 3 / 5)));
    let inside = canvas.pane(list, Frame { status, ..Frame::titled("Causes", page.focus == GROUPS) });
    canvas.hit(area, Hit::Pane(GROUPS));
    let bar = usize::from(inside.width).saturating_sub(26).min(GAUGE);
    canvas.rows(inside, &mut page.tops[GROUPS], page.group, page.groups.len(), |index| {
        let TrialGroup { heading, trials } = &page.groups[index];
        let (name, style, of) = match heading {
            Heading::Cause(_) => (heading.name(), Style::new(), failures),
            Heading::Unexplained => (heading.name(), theme.dim, failures),
            Heading::Tag(_) => (heading.name(), theme.warn, failures),
            Heading::Hunch(question) => (format!("? {question}"), theme.accent, page.trials.len()),
        };
        let (filled, rest) = gauge(trials.len() as f64 / of.max(1) as f64, bar);
        let name = padded(&text::one_line(&name), usize::from(inside.width).saturating_sub(bar + 7));
        let count = words(format!(" {:>4} ", trials.len()), Style::new());
        Line::from(vec![words(name, style), count, words(filled, theme.accent), words(rest, theme.border)])
    });
    let passages = match &page.groups[page.group].heading {
        Heading::Hunch(question) => about_question(page, session, question),
        _ => about_cause(page, session),
    };
    let inside = canvas.pane(about, Frame::default());
    canvas.read(&mut page.readers[GROUPS], inside, &passages, false);
}

/// How the answers to a yes-or-no question differ between passes and failures.
fn about_question(page: &CausesPage, session: &Session, question: &str) -> Vec<Passage<'static>> {
    let (theme, test) = (&session.ui.theme, HunchTest::new(&page.results, &page.trials, question));
    let mut lines = Vec::from_iter(test.lines());
    if test.unasked > 0 {
        lines.push(format!("Not asked yet: {}; {} goes on.", test.unasked, session.key(Action::Explain)));
    }
    vec![
        Passage::note(question.to_owned(), theme.accent),
        Passage::note(lines.join("\n"), Style::new()),
        Passage::note(
            "Yes and no are a model's opinion, and a difference is no proof of a cause.",
            theme.dim,
        ),
    ]
}

/// What the selected heading means, and its counts by stage, by subject and by variant.
fn about_cause(page: &CausesPage, session: &Session) -> Vec<Passage<'static>> {
    let (results, group, setup) = (&page.results, &page.groups[page.group], session.shown_setup());
    let listed =
        setup.causes().unwrap_or_default().into_iter().find(|cause| cause.name == group.heading.name());
    let meaning = match (&group.heading, listed, group.proposed(results)) {
        (Heading::Cause(_), Some(listed), _) => listed.meaning,
        (Heading::Cause(_), _, Some(meaning)) => format!("Proposed by the analyst: {meaning}"),
        (Heading::Cause(name), ..) if name == OTHER_CAUSE => "None on the list fits.".into(),
        (Heading::Cause(_), ..) => "It is not on the list of causes.".into(),
        (Heading::Tag(_), ..) => "Your tag.".into(),
        _ => {
            let (key, analyst) = (session.key(Action::Explain), setup.analyst_model().short());
            format!("{key} has the analyst, {analyst}, read each failure and name its cause.")
        }
    };
    let members = || group.trials.iter().map(|&index| &results.trials[index]);
    let method = &session.shown.job.variant.method;
    let stages = members()
        .filter_map(|trial| trial.opinion(None))
        .map(|opinion| opinion.stage().map_or("the question", |stage| method.label(stage)));
    let subjects = members().map(|trial| &*results.questions[trial.question].subject);
    let (labels, all_trials) =
        (results.short_labels(), Scope { slice: session.slice(), ..Scope::default() }.counted(results));
    let in_any_variant =
        all_trials.iter().map(|&index| &results.trials[index]).filter(|trial| group.heading.has(trial));
    let variants = in_any_variant.map(|trial| &*labels[trial.variant]);

    let mut passages = vec![Passage::note(meaning, Style::new())];
    for (heading, mut counts) in
        [("By stage", ranked(stages)), ("By subject", ranked(subjects)), ("By variant", ranked(variants))]
    {
        counts.retain(|(name, _)| !name.is_empty());
        if !counts.is_empty() {
            passages.push(Passage::note(heading, session.ui.theme.dim));
            passages.extend(
                counts
                    .iter()
                    .map(|(name, count)| Passage::note(format!("{count:>4}  {name}"), Style::new()).tight()),
            );
        }
    }
    passages
}

fn draw_trials(page: &mut CausesPage, canvas: &mut Canvas<'_>, area: Rect) {
    let (theme, results, group) = (canvas.theme, &page.results, &page.groups[page.group]);
    let count = group.trials.len();
    let status = words(format!("{} of {count}", count.min(page.row + 1)), theme.dim).into();
    let title = if group.heading.ask().is_some() { "Yes".into() } else { group.heading.name() };
    let inside = canvas.pane(area, Frame { status, ..Frame::titled(title, page.focus == TRIALS) });
    canvas.hit(area, Hit::Pane(TRIALS));
    let question = |trial: &Summary| &results.questions[trial.question];
    let widths =
        group.trials.iter().take(1000).map(|&index| text::width(&question(&results.trials[index]).id));
    let width = widths.max().unwrap_or(0).min(usize::from(inside.width / 3));
    canvas.rows(inside, &mut page.tops[TRIALS], page.row, count, |row| {
        let trial = &results.trials[group.trials[row]];
        let reason = trial.opinion(group.heading.ask()).map(|opinion| &opinion.reason);
        let said = reason.filter(|reason| !reason.is_empty()).unwrap_or(&question(trial).text);
        let id = words(format!(" {} ", id_column(&question(trial).id, width)), theme.accent);
        vec![
            outcome::mark(theme, Some(trial.outcome)),
            id,
            words(&said[..said.floor_char_boundary(400)], Style::new()),
        ]
        .into()
    });
}

/// What has been said of a trial, and by whom: its cause, or the answer to `question`.
pub fn opinion_words(session: &Session, trial: &Summary, question: Option<&str>) -> Option<String> {
    let mut sentences = Vec::new();
    if let (Some(cause), None) = (trial.own_cause(), question) {
        sentences.push(format!("You say: {cause}."));
    }
    if let Some(opinion) = trial.opinion(question) {
        let analyst =
            opinion.analyst.parse().map_or(opinion.analyst.clone(), |model: ModelSpec| model.short());
        let claim = opinion.cause().unwrap_or(if opinion.holds() { "yes" } else { "no" });
        let stage =
            opinion.stage().map(|stage| format!(", in {}", session.shown.job.variant.method.label(stage)));
        sentences.push(format!(
            "In the opinion of {analyst}: {claim}{}. {}",
            stage.unwrap_or_default(),
            opinion.reason
        ));
    }
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}

/// Draws the opinion, over the text that it quotes or the stage that it names.
fn draw_text(page: &mut CausesPage, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
    let theme = canvas.theme;
    let Some((summary, trial)) =
        page.selected().and_then(|summary| Some((summary, session.find_trial(summary.id)?)))
    else {
        let inside = canvas.pane(area, Frame::default());
        return canvas
            .hint(inside, if page.members().is_empty() { "The analyst said yes of no trial." } else { "" });
    };
    let opinion = page.opinion();
    let quote = opinion.and_then(|opinion| opinion.quote.clone());
    let call = match &quote {
        Some(quote) => quote.stage,
        None => opinion
            .and_then(|opinion| opinion.stage())
            .map(Into::into)
            .or(trial.solution_stage().map(|stage| stage.id)),
    };
    let mut frame = Frame::titled(
        call.map_or("Question".into(), |id| trial.job.variant.method.call_title(id)),
        page.focus == TEXT,
    );
    frame.status = outcome::verdict(theme, trial, summary.note.as_deref());
    if opinion.is_some() && quote.is_none() {
        frame.footer = words("the analyst gave no quote that is in the trial", theme.warn).into();
    }
    let mut inside = canvas.pane(area, frame);
    canvas.hit(area, Hit::Pane(TEXT));
    if let Some(said) = opinion_words(session, summary, page.heading().and_then(Heading::ask)) {
        let mut lead = wrapped(&said, inside.width, theme.warn);
        lead.truncate(usize::from(inside.height / 2));
        lead.push(Line::default());
        inside = canvas.lead(inside, lead);
    }

    let part = quote.as_ref().map(|quote| quote.part).unwrap_or_default();
    let text = call.map_or(&*trial.question.text, |id| trial.stage(id).map_or("", |stage| stage.text(part)));
    if page.scrolled != Some((trial.id, page.group)) {
        page.scrolled = Some((trial.id, page.group));
        page.readers[TEXT].goal = quote.as_ref().map(|quote| Goal::Bytes(quote.bytes.clone()));
    }
    let passage =
        Passage::prose(text).main().marked(quote.map(|quote| (quote.bytes, theme.found.underlined())));
    canvas.read(&mut page.readers[TEXT], inside, &[passage], false);
}
