//! Interventions on one trial: rolling again, editing a stage's text, cutting sentences.

use std::ops::Range;

use super::{Plan, Purpose, Session};
use crate::text;
use crate::trial::{Job, Outcome, StageName, StageSpec, Technique};
use crate::tui::keymap::Action;

impl Session {
    pub fn intervene(&mut self, job: Job) {
        self.visit(job);
        self.run_shown(None);
    }

    pub fn roll(&mut self) {
        let trial = self.shown();
        let call = self.focused_call();
        if call.name == StageName::JUDGE
            && trial.has_earlier_judge
            && trial.judged().is_some()
            && !self.is_running()
        {
            return self.judge_again();
        }
        if call.name == StageName::JUDGE {
            // Only a reply that could not be read is passed over: at temperature 0 a good one would not change.
            return self.run_shown(trial.unreadable_judge_call());
        }
        if self.is_running() {
            return self.say(format!("This trial is still running; {} cancels it.", self.key(Action::Back)));
        }
        if trial.outcome().is_none_or(|outcome| outcome == Outcome::Error) {
            return self.run_shown(None);
        }
        let children = self.stored.context.interventions.iter().map(|(job, _)| job).chain([&self.job]);
        let last = children.flat_map(|job| &job.intervention).flat_map(|change| change.rolls.values()).max();
        let job = self.job.rolled(call, last.map_or(1, |last| last + 1));
        let method = &job.variant.method;
        if method.stages.iter().all(StageSpec::is_single) {
            return self.intervene(job);
        }
        // With many draws, one call can bring dozens after it.
        let title = format!("Roll {} again", method.call_label(call));
        self.propose(Plan::new(Purpose::Trial, title, vec![job]));
    }

    /// Asks the judge in today's wording.
    fn judge_again(&mut self) {
        self.recent = None;
        self.setup.judge_again = true;
        self.launch(Plan::new(Purpose::Trial, "", vec![self.job.clone()]), None);
        self.setup.judge_again = false;
    }

    fn cut(&mut self, cuts: &[Range<usize>], label: String) {
        if let Some((stage, narrative)) = self.job.variant.method.narrative.zip(self.shown().narrative()) {
            self.intervene(self.job.edited(stage.into(), text::without(narrative, cuts), label));
        }
    }

    pub fn cut_span(&mut self) {
        match self.selected_span().cloned() {
            Some(span) if span.whole_story => self.say(format!(
                "This use is a property of the whole story, so it cannot be cut; {} tells a story without it.",
                self.key(Action::Techniques)
            )),
            Some(span) => self.cut(&[span.sentences], format!("one {} cut", span.technique.words())),
            None => self.say(format!("Select a span first, with {}.", self.key(Action::NextSpan))),
        }
    }

    pub fn cut_technique(&mut self, technique: &Technique) {
        let spans = self.all_spans().into_iter().filter(|span| !span.whole_story);
        let cuts: Vec<_> =
            spans.filter(|span| span.technique == *technique).map(|span| span.sentences.clone()).collect();
        self.cut(&cuts, format!("all {} cut", technique.words()));
    }
}
