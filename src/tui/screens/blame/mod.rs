//! The narrative, shaded by what taking each part out does to the rate of right answers.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::probe::{BlameFinding, BlamePlan};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::{Plan, RunId, Session};
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, words};
use crate::{analysis, text};

pub struct BlamePage {
    plan: Arc<BlamePlan>,
    run: RunId,
    readers: [Reader; 1],
}

impl Screen for BlamePage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let (plan, ended) = (&self.plan, session.endings(self.run));
        let Some(finding) = plan.finding(ended) else { return };
        let BlameFinding { whole, without, blames, done, errors } = &finding;
        let finished = *done == ended.len();
        let status = words(format!("{done} of {} samples", ended.len()), theme.dim).into();
        let frame = Frame { status, ..Frame::titled(format!("Blame {}", plan.jobs[0].question.id), true) };

        let mut passages = vec![
            match finding.words() {
                _ if !finished => {
                    let (text, style) = session.unfinished(self.run);
                    Passage::note(text, style)
                }
                _ if whole.of == 0 => Passage::note("No sample could be scored.", theme.bad),
                Some(finding) => Passage::note(finding, theme.warn.bold()),
                None => Passage::note(
                    format!(
                        "No part's effect can be told from noise, allowing for the {} tried.",
                        blames.len()
                    ),
                    Style::new().bold(),
                ),
            },
            Passage::note(
                format!("With the whole narrative, {} of {} fresh samples are right.", whole.right, whole.of),
                Style::new(),
            )
            .tight(),
        ];
        passages.extend((*errors > 0).then(|| {
            Passage::note(format!("{errors} samples ended in error and are left out."), theme.bad).tight()
        }));
        for (number, ((bytes, tally), blame)) in (1..).zip(plan.parts.iter().zip(without).zip(blames)) {
            let sure = finished && blame.significant;
            let mut counts = format!("Without part {number}: {} of {} right", tally.right, tally.of);
            if finished {
                counts += &format!(
                    ", {:+.0} points, p {}{}",
                    100.0 * blame.change,
                    analysis::p_text(blame.p),
                    if sure { "" } else { " (may be noise)" }
                );
            }
            passages.push(Passage::note(counts, if sure { theme.warn.bold() } else { theme.dim }));
            // A part whose removal helps is the bad one. What may be noise is shaded faintly.
            let shade = theme.heat(-blame.change * if sure { 1.0 } else { 0.29 });
            passages.push(
                Passage::prose(session, plan.narrative.get(bytes.clone()).unwrap_or(""))
                    .styled(shade)
                    .tight(),
            );
        }
        canvas.page(area, frame, 0, &mut self.readers[0], &passages);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Raw, Search, Help]
    }

    fn act(&mut self, _: &mut Session, action: Action) -> bool {
        action == Action::Run
    }

    fn probe(&self) -> Option<RunId> {
        Some(self.run)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}

pub fn propose(session: &mut Session, by_span: bool) {
    let trial = session.shown();
    let scored = trial.verdict.as_ref().is_some_and(|verdict| verdict.score.is_some());
    let Some(narrative) = trial.narrative().filter(|_| scored && trial.narrative() != trial.solution())
    else {
        return session.say("Blame needs a finished trial with a narrative and a gold answer.");
    };
    let mut parts = match by_span {
        true => {
            let spans = session.spans().into_iter().filter(|(_, span)| !span.whole_story);
            spans.map(|(_, span)| span.sentences.clone()).collect()
        }
        false => text::paragraphs(narrative),
    };
    let mut unit = if by_span { "span" } else { "paragraph" };
    if !by_span && parts.len() < 2 {
        (parts, unit) = (text::sentences(narrative), "sentence");
    }
    parts.sort_by_key(|part| (part.start, part.end));
    parts.dedup();
    let samples = analysis::blame_samples(parts.len());
    let title = format!("Blame: {} {unit}s and the whole, {samples} samples each", parts.len());
    match BlamePlan::new(trial, parts, samples).filter(|plan| !plan.parts.is_empty()) {
        Some(plan) => {
            let plan = Arc::new(plan);
            session.propose(Plan::probe(title, plan.jobs.clone(), move |run| BlamePage {
                plan: plan.clone(),
                run,
                readers: Default::default(),
            }))
        }
        None => session.say(format!("The narrative has no {unit} to take out.")),
    }
}
