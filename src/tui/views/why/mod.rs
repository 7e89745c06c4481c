//! Why: why did this fail? The verdict, the three rates, and the text with its belief bars and the place marked.

mod experiments;
mod facts;
mod findings;
mod picture;
mod samples;
mod sentences;

use ratatui::prelude::{Constraint, Layout, Position, Rect};

use crate::trial::{Job, StageId};
use crate::tui::commands::{intervene, recording, run};
use crate::tui::screen::{Hint, Screen, cycled, hints};
use crate::tui::widgets::{Canvas, Frame, Hit, Reader, split_top};
use crate::tui::{Action, Session};
use findings::Findings;
use picture::Picture;

/// The numbers of the panes.
const PICTURE: usize = 0;
const FACTS: usize = 1;
const SAMPLES: usize = 2;

const TITLES: [&str; 3] = ["Why", "The right answer", "Samples"];

#[derive(Default)]
pub struct WhyView {
    findings: Findings,
    picture: Picture,
    focus: usize,
    readers: [Reader; 3],
}

impl WhyView {
    /// The pane of samples is there only while it has some.
    fn pane_count(&self, session: &Session) -> usize {
        if self.findings.samples(session).is_some() { 3 } else { 2 }
    }

    fn cursor(&self, session: &Session) -> usize {
        self.picture.cursor(session, &self.findings)
    }

    fn draw_pane(&mut self, session: &Session, canvas: &mut Canvas<'_>, pane: usize, area: Rect) {
        let (frame, reader) = (Frame::titled(TITLES[pane], pane == self.focus), &mut self.readers[pane]);
        match pane {
            PICTURE => self.picture.draw(session, &self.findings, canvas, reader, frame, area),
            FACTS => canvas.page(area, frame, pane, reader, &facts::passages(session)),
            _ => canvas.page(area, frame, pane, reader, &samples::passages(session, &self.findings)),
        }
    }

    /// Takes more samples of whatever is on show: a set of samples, an experiment, or an open verdict.
    fn take_more_samples(&mut self, session: &mut Session) {
        if let Some(blame) = self.findings.samples(session) {
            findings::propose_samples(session, Ok(blame.with_more_samples()));
        } else if session.shown.job.intervention.is_some() {
            experiments::sample_shown(session);
        } else if self.findings.could_use_more(session) {
            findings::propose_diagnosis(session, true);
        } else {
            let key = session.key(Action::Run);
            session.say(format!("There is nothing here that more samples would settle. {key} on a sentence offers experiments."));
        }
    }
}

impl Screen for WhyView {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let panes = self.pane_count(session);
        // The picture needs about 80 columns to itself.
        if session.ui.shows_one_pane(area.width.saturating_sub(20)) {
            let names = TITLES[..panes].iter().map(|&title| title.into()).collect();
            let rest = canvas.strip(area, names, self.focus, Hit::Pane);
            return self.draw_pane(session, canvas, self.focus, rest);
        }
        let [left, right] = Layout::horizontal([Constraint::Fill(2), Constraint::Fill(1)]).areas(area);
        let [upper, lower] = split_top(right, usize::from(right.height) / (panes - 1));
        for (pane, area) in [left, upper, lower].into_iter().enumerate().take(panes) {
            self.draw_pane(session, canvas, pane, area);
        }
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let mut hints =
            if self.findings.is_running(session) { hints![Back "stop"] } else { hints![Back "read"] };
        if session.is_recorded() {
            hints.extend(hints![Down "sentence", Run "go live"]);
        } else if session.trial().solution().is_none() {
            hints.extend(hints![Run]);
        } else if self.focus == PICTURE {
            hints.extend(hints![Down "sentence", Run "experiment on it"]);
        } else {
            hints.extend(hints![Down "scroll"]);
        }
        if !session.is_recorded() && !self.findings.is_running(session) {
            if self.findings.lacks_diagnosis(session) {
                hints.extend(hints![Why "find out"]);
            } else if self.findings.samples(session).is_some() || self.findings.could_use_more(session) {
                hints.extend(hints![Samples]);
            } else if !self.findings.is_traced(session) {
                hints.extend(hints![Trace]);
            }
        }
        hints.extend(hints![NextPane, NextFailure, Next, Edit, Techniques, Results]);
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        use Action as A;
        match action {
            A::NextPane | A::PreviousPane => {
                self.focus = cycled(self.focus, action.direction(), self.pane_count(session))
            }
            A::Why if session.is_recorded() || self.findings.is_running(session) => {}
            A::Why if self.findings.lacks_diagnosis(session) => findings::propose_diagnosis(session, false),
            A::Why => {}
            A::Run if session.trial().solution().is_none() => return false,
            A::Run | A::Trace | A::Blame | A::Samples if recording::refuses(session) => {}
            A::Trace | A::Blame | A::Samples if session.trial().verdict.is_none() => {
                session.say(format!("Run this trial first, with {}.", session.key(A::Run)));
            }
            A::Trace | A::Blame | A::Samples if self.findings.is_running(session) => {
                session.say(format!("An experiment is still running; {} stops it.", session.key(A::Back)));
            }
            A::Run if self.focus != PICTURE => intervene::list(session),
            A::Run => experiments::offer_for_sentence(session, &self.findings, self.cursor(session)),
            A::Trace => findings::propose_trace(session, self.findings.is_traced(session)),
            A::Blame => experiments::offer_for_story(session, &self.findings),
            A::Samples => self.take_more_samples(session),
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        self.findings.is_running(session) && run::stop(session, |run| Some(run.id) == self.findings.run)
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        if self.findings.follow_trial(session) {
            self.picture = Picture::default();
        }
        self.focus = self.focus.min(self.pane_count(session) - 1);
        Vec::new()
    }

    /// The call of the sentence under the cursor.
    fn call(&self, session: &Session) -> Option<StageId> {
        let point = &self.findings.trace(session)?.trace.points[self.cursor(session)];
        Some(point.part.stage(session.trial())?.id)
            .filter(|id| session.shown.job.variant.method.stage(id.name).is_some())
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self) -> usize {
        self.focus
    }

    fn set_focus(&mut self, pane: usize) {
        self.focus = pane;
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        if self.focus != PICTURE {
            return None;
        }
        Some((self.cursor(session), self.findings.trace(session)?.trace.points.len()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.picture.selected = Some(row);
    }

    fn click(&mut self, _: &mut Session, hit: Hit, at: Position) {
        let Hit::Pane(pane) = hit else { return };
        self.focus = pane;
        if pane == PICTURE
            && let Some(block) = self.readers[PICTURE].block_at(at)
        {
            self.picture.select_block(block);
        }
    }
}
