//! Interventions on one trial: rolling again, editing a stage's text, cutting sentences.

use std::ops::Range;

use crate::text;
use crate::trial::{Job, Outcome, StageName, StageSpec, Technique, Verdict};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Choice, Item, Menu, Plan, Purpose, Slot, Target};

impl App {
    pub(super) fn intervene(&mut self, job: Job) {
        self.visit(job);
        self.run_shown(None);
    }

    pub(super) fn roll(&mut self) {
        let trial = self.shown();
        let call = self.focused_call();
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
        self.propose(Plan { purpose: Purpose::Trial, title, jobs: vec![job] });
    }

    pub(super) fn edit_text(&mut self) {
        let method = &self.job.variant.method;
        let call = match self.focused_slot() {
            Slot::Question | Slot::Answer => method.narrative.map(Into::into),
            _ => Some(self.focused_stage()).filter(|id| method.is_chain() && id.name != method.last().name),
        };
        match call.filter(|&id| {
            id.name != StageName::FOLLOW_UP && self.shown().stage(id).is_some_and(|stage| stage.is_finished())
        }) {
            Some(call) => self.open_editor(Target::Text(self.job.clone(), call)),
            None => self.say("Focus a finished stage before the answer to edit its text."),
        }
    }

    fn cut(&mut self, cuts: &[Range<usize>], label: String) {
        if let Some((stage, narrative)) = self.job.variant.method.narrative.zip(self.shown().narrative()) {
            self.intervene(self.job.edited(stage.into(), text::without(narrative, cuts), label));
        }
    }

    pub(super) fn cut_span(&mut self) {
        match self.selected_span().cloned() {
            Some(span) => self.cut(&[span.sentences], format!("one {} cut", span.technique.words())),
            None => self.say(format!("Select a span first, with {}.", self.key(Action::NextSpan))),
        }
    }

    pub(super) fn open_cuts(&mut self) {
        let counts = self.shown().judged().map(|judgement| judgement.counts());
        let found = counts.iter().flat_map(|counts| counts.iter()).filter(|(_, count)| *count > 0);
        let items: Vec<Item> = found
            .map(|(technique, count)| {
                Item::new(technique.words(), format!("{count} found"), Choice::Cut(technique.clone()))
            })
            .collect();
        if items.is_empty() {
            return self.say("There is no span here to cut.");
        }
        self.open_menu(Menu::new("Cut every span of", items));
    }

    pub(super) fn cut_technique(&mut self, technique: &Technique) {
        let spans = self.shown().judged().into_iter().flat_map(|judgement| &judgement.spans);
        let cuts: Vec<_> =
            spans.filter(|span| span.technique == *technique).map(|span| span.sentences.clone()).collect();
        self.cut(&cuts, format!("all {} cut", technique.words()));
    }

    pub(super) fn open_interventions(&mut self) {
        if self.stored.context.interventions.is_empty() {
            let [roll, edit, cut] =
                [Action::Roll, Action::EditText, Action::CutSpan].map(|action| self.key(action));
            return self.say(format!("This trial has no intervention yet: {roll} rolls again, {edit} edits a text, {cut} cuts a span."));
        }
        let item = |(job, verdict): &(Job, Verdict)| {
            let label = job.intervention.as_ref().map_or("", |change| &change.label);
            let answer = verdict.answer.as_ref().map(|answer| format!(", {answer}")).unwrap_or_default();
            Item::new(
                format!("└ {label}"),
                format!("{}{answer}", verdict.outcome.name()),
                Choice::Show(job.clone()),
            )
            .current_if(*job == self.job)
        };
        let parent =
            Item::new("The trial itself", "the only one that reports count", Choice::Show(self.job.parent()));
        let items = [parent.current_if(self.job.intervention.is_none())]
            .into_iter()
            .chain(self.stored.context.interventions.iter().map(item));
        self.open_menu(Menu::new("Interventions", items.collect()));
    }
}
