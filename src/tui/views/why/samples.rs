//! The pane of fresh solves with and without a change: the finding, the rates, and the parts by their effect.

use ratatui::prelude::Style;

use super::findings::Findings;
use crate::analysis::{FIRST_PART, counted, p_text};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Passage, gauge, words};
use crate::tui::{Action, Session};
use crate::workspace::probe::blame::BlameFinding;
use crate::workspace::probe::trace::percent;

const GAUGE: usize = 8;

/// How much of its shade a part gets whose effect may be noise.
const FAINT: f64 = 0.29;

pub fn passages<'a>(session: &'a Session, findings: &'a Findings) -> Vec<Passage<'a>> {
    let Some(blame) = findings.samples(session) else { return Vec::new() };
    let (theme, finding, is_finished) = (&session.ui.theme, blame.finding(), blame.is_finished());
    let (more, solves) = (session.key(Action::Samples), counted(finding.solves, "fresh solve"));
    let mut passages = if !is_finished && findings.is_running(session) {
        vec![Passage::note(format!("Running… {solves} so far"), theme.accent)]
    } else if !is_finished {
        vec![Passage::note(format!("Stopped early, with no finding. {more} goes on."), theme.bad)]
    } else if finding.tallies[0].of == 0 {
        vec![Passage::note("No sample could be scored.", theme.bad)]
    } else {
        let has_found = (1..finding.tallies.len()).any(|arm| finding.sampling.is_found(arm));
        let style = if has_found { theme.warn } else { Style::new() };
        vec![
            Passage::note(finding.summary(&blame.parts), style.bold()),
            Passage::note(format!("This rests on {solves}. {more} takes as many again."), theme.dim).tight(),
        ]
    };
    if let Some(why) = &blame.latest_error {
        let errors = counted(finding.errors, "sample");
        let text = format!("Left out after an error: {errors}. The latest: {why}");
        passages.push(Passage::note(text, theme.bad).tight());
    }

    let row = |arm: usize, name: &str| rate(theme, &finding, arm, name, is_finished);
    match &blame.changed_job().intervention {
        Some(change) if blame.parts.is_empty() => {
            passages.extend([row(0, "The original"), row(1, &change.label).tight()])
        }
        _ => passages.extend([row(0, "With the whole story"), row(1, "Without the whole story").tight()]),
    }
    for arm in if is_finished { finding.ranked() } else { (FIRST_PART..finding.tallies.len()).collect() } {
        let part = &blame.parts[arm - FIRST_PART];
        // A part whose removal helps is the bad one.
        let shade =
            theme.heat(-finding.change(arm) * if finding.sampling.is_found(arm) { 1.0 } else { FAINT });
        passages.push(row(arm, &format!("Without {}", part.name)));
        let text = Passage::prose(blame.story.get(part.bytes.clone()).unwrap_or(""));
        passages.push(text.styled(shade).labelled(" ".repeat(GAUGE + 1)).tight());
    }
    passages
}

fn rate<'a>(theme: &Theme, finding: &BlameFinding, arm: usize, name: &str, is_finished: bool) -> Passage<'a> {
    let (tally, is_found) = (finding.tallies[arm], finding.sampling.is_found(arm));
    let mut text = format!("{name}: {} of {} right", tally.right, tally.of);
    if is_finished
        && arm < FIRST_PART
        && let Some(interval) = tally.interval()
    {
        text += &format!(" ({} to {})", percent(interval.low), percent(interval.high));
    }
    if is_finished && arm > 0 {
        let test = match finding.sampling.p[arm] {
            Some(p) => format!("p {}{}", p_text(p), if is_found { "" } else { " (may be noise)" }),
            None => "dropped early".into(),
        };
        text += &format!(", {:+.0} points, {test}", 100.0 * finding.change(arm));
    }
    let style = match arm {
        _ if is_found => theme.warn.bold(),
        ..FIRST_PART => Style::new(),
        _ => theme.dim,
    };
    let (filled, rest) = gauge(tally.rate().unwrap_or(0.0), GAUGE);
    Passage::note(text, style).labelled(vec![words(filled, theme.good), words(rest + " ", theme.border)])
}
