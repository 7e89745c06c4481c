//! The stories that a review serves, in random order.

use std::collections::BTreeMap;

use super::LabelPage;
use crate::trial::{Job, Review, Summary};
use crate::tui::commands::navigate;
use crate::tui::dialogs::{Item, Menu};
use crate::tui::session::highlights::review;
use crate::tui::{Action, Session};

#[derive(Clone)]
pub struct Queue {
    pub jobs: Vec<Job>,
    pub at: usize,
    /// How many earlier reviews have served and finished.
    pub finished_before: usize,
    /// The trial that was on show before.
    pub came_from: Job,
}

impl Queue {
    /// The order is that of the stories' digests: as good as random, and the same when a review is taken up again.
    fn new(session: &Session, is_wanted: impl Fn(&Summary) -> bool) -> Self {
        let results = &session.selection.results;
        let trials = results.trials.iter().rev().filter(|trial| is_wanted(trial));
        let by_digest: BTreeMap<_, _> = trials.filter_map(|trial| Some((trial.narrative?, trial))).collect();
        let (finished, open): (Vec<&Summary>, Vec<_>) = by_digest.into_values().partition(|trial| {
            let review = results.narrative(trial).and_then(|story| story.review.as_ref());
            review.is_some_and(Review::is_in_sample)
        });
        let jobs = open.into_iter().map(|trial| results.job(trial)).collect();
        Self { jobs, at: 0, finished_before: finished.len(), came_from: session.shown.job.clone() }
    }

    pub fn is_on_show(&self, session: &Session) -> bool {
        self.jobs[self.at] == session.shown.job
    }

    pub fn step(&mut self, session: &mut Session, by: isize) {
        let is_open =
            session.trial().narrative().is_some() && review(session).is_none_or(|review| !review.done);
        if by > 0 && is_open && self.is_on_show(session) {
            let key = session.key(Action::Done);
            return session
                .say(format!("Passing over a story would bias the sample; {key} calls this one done."));
        }
        let by = if self.is_on_show(session) { by } else { 0 };
        match self.at.checked_add_signed(by).filter(|&next| next < self.jobs.len()) {
            Some(next) => {
                self.at = next;
                navigate::show(session, self.jobs[next].clone());
            }
            None if by > 0 => {
                session.say("That was the last story. The results have a report on the judges.")
            }
            None => session.say("This is the first story of this review."),
        }
    }
}

pub fn offer_review(session: &mut Session) {
    let variant = session.variant_index();
    let this = Queue::new(session, |trial| Some(trial.variant) == variant);
    let all = Queue::new(session, |trial| !session.selection.results.variants[trial.variant].hidden);
    if this.jobs.is_empty() && all.jobs.is_empty() {
        return session.say(match all.finished_before {
            0 => format!("There is no story to label yet; {} runs some.", session.key(Action::RunMany)),
            _ => "Every story here is reviewed.".into(),
        });
    }
    let all = Some(all).filter(|all| all.jobs.len() != this.jobs.len());
    let mut items = Vec::new();
    for (whose, queue) in [("This variant", Some(this)), ("All variants", all)] {
        let Some(queue) = queue.filter(|queue| !queue.jobs.is_empty()) else { continue };
        for (how, is_hidden) in [("hidden until done", true), ("shown", false)] {
            let (left, queue) = (format!("{} to do", queue.jobs.len()), queue.clone());
            items.push(Item::new(format!("{whose}, the judge's highlights {how}"), left, move |session| {
                session.screens.close_all();
                navigate::show(session, queue.jobs[0].clone());
                session.screens.open(LabelPage { queue: Some(queue), is_hidden, ..LabelPage::default() });
            }));
        }
    }
    let intro = "Stories come in random order; stop when you like. Seeing a judge's highlights draws yours towards them.";
    session.screens.open(Menu::new("Label at random", items).introduced(intro));
}
