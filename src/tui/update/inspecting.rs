//! Comparing, blaming and annotating a trial.

use crate::probe::BlamePlan;
use crate::trial::{Note, StageId};
use crate::tui::keymap::Action;
use crate::tui::message::Save;
use crate::tui::state::{App, Plan, Purpose, View, stage_pairs};
use crate::{analysis, answer, text};

impl App {
    pub(super) fn open_sent(&mut self) {
        self.open_page(View::Sent(self.focused_call()));
    }

    pub(super) fn pin(&mut self) {
        if self.pinned.take().is_some_and(|pinned| pinned == self.job) {
            return self.say("Unpinned.");
        }
        self.pinned = Some(self.job.clone());
        self.say(format!(
            "Pinned. Change something or go to another trial, and {} compares the two.",
            self.key(Action::Compare)
        ));
    }

    pub(super) fn compare(&mut self) {
        let pinned = self.pinned.as_ref().filter(|&pinned| *pinned != self.job);
        // A pin is of a variant as much as of a trial, so it follows the user from question to question.
        let pinned =
            pinned.map(|pinned| match pinned.intervention.is_none() && pinned.variant != self.job.variant {
                true => crate::trial::Job { question: self.job.question.clone(), ..pinned.clone() },
                false => pinned.clone(),
            });
        let parent = self.job.intervention.as_ref().map(|_| self.job.parent());
        let earlier = self.stored.context.earlier.as_ref();
        let first_change = earlier.and_then(|earlier| {
            stage_pairs(earlier, self.shown()).iter().position(|pair| {
                pair.map(|stage| stage.map(|stage| stage.key)).windows(2).any(|keys| keys[0] != keys[1])
            })
        });
        let unpinned = pinned.is_none() && parent.is_none();
        match pinned.or(parent).or(earlier.map(|earlier| earlier.job.clone())) {
            Some(left) => {
                self.open_page(View::Compare { left, right: None });
                if let Some(page) = self.page_mut().filter(|page| matches!(page.view, View::Compare { .. })) {
                    page.cursor = first_change.filter(|_| unpinned).unwrap_or(0);
                    page.focus = 2;
                }
            }
            None if self.pinned.is_none() => self.pin(),
            None => self.say("This is the pinned trial. Change something first."),
        }
    }

    pub(super) fn compare_checked(&mut self) {
        let Some(page) = self.page() else { return };
        if let View::Check { check, .. } = &page.view
            && let Some(pair) = check.pairs.get(page.cursor)
        {
            let (old, new) = (&pair.old.variant, &pair.new.variant);
            let is_changed = |id: StageId| old.prompts.get(&id.name) != new.prompts.get(&id.name);
            let first_change = new.method.calls().position(is_changed);
            self.open_page(View::Compare { left: pair.old.clone(), right: Some(pair.new.clone()) });
            self.page_mut().into_iter().for_each(|page| page.cursor = first_change.unwrap_or(0));
        }
    }

    pub(super) fn blame(&mut self, by_span: bool) {
        let trial = self.shown();
        let scored = trial.verdict.as_ref().is_some_and(|verdict| verdict.score.is_some());
        let Some(narrative) = trial.narrative().filter(|_| scored && trial.narrative() != trial.solution())
        else {
            return self.say("Blame needs a finished trial with a narrative and a gold answer.");
        };
        let mut parts = match by_span {
            true => self.spans().into_iter().map(|(_, span)| span.sentences.clone()).collect(),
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
                self.propose(Plan { title, jobs: plan.jobs.clone(), purpose: Purpose::Blame(plan.into()) })
            }
            None => self.say(format!("The narrative has no {unit} to take out.")),
        }
    }

    pub(super) fn annotate(&mut self, change: impl FnOnce(&mut Note)) {
        if self.shown().verdict.is_none() {
            return self.say(format!("Run this trial first, with {}.", self.key(Action::Run)));
        }
        change(&mut self.stored.context.note);
        self.save(Save::Note(Box::new(self.shown().clone()), self.stored.context.note.clone()));
    }

    pub(super) fn correct(&mut self, typed: &str) -> Result<(), String> {
        if self.shown().verdict.as_ref().is_some_and(|verdict| verdict.solution.is_none()) {
            return Err("This trial ended before its answer, so it has no reply to correct.".into());
        }
        let correction = match typed {
            "" => None,
            "none" => Some(None),
            _ => Some(Some(answer::parse(typed, &self.shown().question)?)),
        };
        self.annotate(|note| note.correction = correction);
        Ok(())
    }
}
