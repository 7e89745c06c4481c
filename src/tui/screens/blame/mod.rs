//! Fresh solves with and without a change: each part of the story taken out, or an intervention.

mod draw;

use std::ops::Range;

use ratatui::layout::Rect;

use crate::text;
use crate::trial::Job;
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::{Plan, Purpose, RunId, Session};
use crate::tui::widgets::{Canvas, Reader};
use crate::workspace::probe::Blame;

pub struct BlamePage {
    blame: Blame,
    /// What each part is called.
    names: Vec<String>,
    /// That of the round whose solves `blame` has yet to take.
    run: Option<RunId>,
    readers: [Reader; 1],
}

impl BlamePage {
    fn propose_more(&self, session: &mut Session) {
        if self.run.is_some_and(|run| session.is_going(run)) {
            return session.say("It is still running.");
        }
        let mut blame = self.blame.clone();
        // After a stop, it goes on with the same pass.
        blame.passes += usize::from(self.run.is_none());
        start(session, "More samples".into(), blame, self.names.clone());
    }
}

impl Screen for BlamePage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(canvas, self, area);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Samples "more samples", Raw, Search, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        if action == Action::Samples {
            self.propose_more(session);
        }
        matches!(action, Action::Run | Action::Samples)
    }

    /// Each round decides the next. The most that they can cost together was shown before the first.
    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let is_whole =
            |run: &mut RunId| !session.is_going(*run) && session.endings(*run).iter().all(Option::is_some);
        if let Some(run) = self.run.take_if(is_whole) {
            self.blame.take_round(session.endings(run));
            let jobs = self.blame.next_round();
            self.run = (!jobs.is_empty()).then(|| session.launch(Plan::new(Purpose::Probe, "", jobs), None));
        }
        Vec::new()
    }

    fn probe(&self) -> Option<RunId> {
        self.run
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}

fn start(session: &mut Session, title: String, blame: Blame, names: Vec<String>) {
    let (jobs, at_most) = (blame.next_round(), blame.most_jobs());
    let page = move |run| BlamePage {
        blame: blame.clone(),
        names: names.clone(),
        run: Some(run),
        readers: Default::default(),
    };
    session.propose(Plan { at_most, ..Plan::probe(title, jobs, page) });
}

fn is_scored(session: &Session) -> bool {
    session.shown().verdict.as_ref().is_some_and(|verdict| verdict.score.is_some())
}

/// Solves again without each of `parts` of the story. `title` says what they are.
pub fn propose_parts(session: &mut Session, title: &str, parts: Vec<(String, Range<usize>)>) {
    let (names, parts) = parts.into_iter().unzip();
    let trial = session.shown();
    let has_story = trial
        .story()
        .is_some_and(|story| Some(story.id.name) != trial.solution_stage().map(|stage| stage.id.name));
    match Blame::of_parts(trial, parts).filter(|_| has_story && is_scored(session)) {
        None => session.say("Blame needs a finished trial with a narrative and a gold answer."),
        Some(blame) if blame.parts.is_empty() => session.say("The story has no such part to take out."),
        Some(blame) => start(session, format!("Blame: {title}, and the whole story"), blame, names),
    }
}

pub fn propose(session: &mut Session, by_span: bool) {
    let story = session.shown().story().map_or("", |story| story.reply());
    let paragraphs = text::paragraphs(story);
    let (mut parts, unit) = if by_span {
        let spans = session
            .spans()
            .into_iter()
            .filter(|(_, span)| !span.whole_story && session.shown().narrative() == Some(story));
        (spans.map(|(_, span)| span.sentences.clone()).collect(), "span")
    } else if paragraphs.len() < 2 {
        (text::sentences(story), "sentence")
    } else {
        (paragraphs, "paragraph")
    };
    parts.sort_by_key(|part| (part.start, part.end));
    parts.dedup();
    let title = crate::analysis::counted(parts.len(), unit);
    propose_parts(
        session,
        &title,
        (1..).zip(parts).map(|(number, bytes)| (format!("part {number}"), bytes)).collect(),
    );
}

/// Samples the intervention on show beside the original.
pub fn sample(session: &mut Session) {
    match Blame::of_intervention(&session.job) {
        Some(blame) if session.job.question.gold.is_some() => {
            start(session, "Sample the intervention and the original".into(), blame, Vec::new())
        }
        Some(_) => session.say("A rate of right answers needs a gold answer."),
        None => {
            let [fork, edit, list] =
                [Action::Fork, Action::EditText, Action::Interventions].map(|action| session.key(action));
            session.say(format!(
                "This samples an intervention. Make one with {fork} or {edit}, or choose one with {list}."
            ))
        }
    }
}
