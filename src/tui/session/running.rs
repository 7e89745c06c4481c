//! Starting, following and cancelling runs.

use std::collections::HashSet;
use std::time::Instant;

use super::{Plan, Purpose, Redraw, Run, RunId, Session};
use crate::method::judge;
use crate::model::Reach;
use crate::trial::{CallKey, Change, Control, Job, Outcome, StageName, Techniques, Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::message::{Effect, RunUpdate, Start};
use crate::tui::screens::models;
use crate::tui::screens::run_many::edit;
use crate::workspace::{Donors, RunSpec, Spending, Stop};

impl Session {
    /// Whether the prompts of these trials can be run. If not, it says why.
    pub(super) fn can_run(&mut self, jobs: &[Job]) -> bool {
        if self.refuses_as_read_only() {
            return false;
        }
        let is_stored = |job: &Job| job.id() == self.blank.id && self.shown().verdict.is_some();
        if jobs.iter().any(|job| job.variant.origin.is_some() && !is_stored(job)) {
            self.fail(format!(
                "These results were imported, so they cannot be run. {} chooses a model of your own.",
                self.key(Action::Model)
            ));
            return false;
        }
        let mut variants: Vec<_> = jobs.iter().take(256).map(|job| &job.variant).collect();
        variants.dedup();
        for variant in variants {
            let checked = if *variant == self.variant {
                self.setup.check()
            } else {
                self.setup.adopting(variant).check()
            };
            match checked {
                Ok(warnings) => warnings.into_iter().take(1).for_each(|warning| self.say(warning)),
                Err(why) => {
                    self.fail(format!(
                        "{why} ({} edits the focused stage's prompt, {} the method)",
                        self.key(Action::Edit),
                        self.key(Action::Method)
                    ));
                    return false;
                }
            }
        }
        true
    }

    pub fn run_shown(&mut self, pass_over: Option<CallKey>) {
        if self.servers.first_run && !self.set.is_read_only() {
            // The search is put off while a read-only bundle is on show.
            if self.servers.searching == 0 {
                models::discover(self, Reach::Local);
            }
            self.servers.run_waits = true;
            return self.say("Looking for a model server on this machine…");
        }
        let id = self.blank.id;
        let in_foreground =
            self.runs.iter().any(|run| !run.purpose.is_in_background() && run.live.contains_key(&id));
        let plan = Plan::new(Purpose::Trial, "", vec![self.job.clone()]);
        if in_foreground || !self.can_run(&plan.jobs) {
            return;
        }
        let trial = self.shown();
        if pass_over.is_none()
            && !trial.stages.is_empty()
            && trial.stages.iter().all(|stage| stage.is_finished())
            && trial.verdict.is_some()
        {
            self.say(format!(
                "This trial is stored, so it cost nothing. {} rolls it again.",
                self.key(Action::Roll)
            ));
        }
        self.recent = None;
        self.launch(plan, pass_over);
    }

    pub fn launch(&mut self, plan: Plan, pass_over: Option<CallKey>) -> RunId {
        self.runs_started += 1;
        let run = self.runs_started;
        self.runs.push(Run::new(run, &plan));
        plan.on_start.iter().for_each(|on_start| on_start(self, run));
        let spec = RunSpec { ask_again: pass_over.into_iter().collect(), ..self.run_of(&plan) };
        self.effects.push(Effect::Start(Box::new(Start {
            id: run,
            spec,
            jobs: plan.jobs,
            probe: plan.probe,
        })));
        run
    }

    pub(super) fn run_of(&self, plan: &Plan) -> RunSpec {
        let swapped = plan.jobs.iter().find(|job| job.variant.control == Control::Swapped);
        let donors = swapped.map(|job| self.donors(plan, &job.variant)).unwrap_or_default();
        RunSpec {
            priority: plan.priority,
            donors,
            pick: plan.pick,
            judge_reuse: plan.judge_reuse,
            ..RunSpec::new(self.set.name.clone(), self.setup.clone(), plan.variants())
        }
    }

    /// It prefers the questions of the plan, and those whose real story is stored.
    fn donors(&self, plan: &Plan, variant: &Variant) -> Donors {
        let planned: HashSet<&str> = plan.jobs.iter().map(|job| job.question.id.as_str()).collect();
        let real = self.results.index_of(variant.uncontrolled().id());
        let has_story = |index: &usize| {
            planned.contains(self.set.questions[*index].id.as_str())
                || real.is_some_and(|real| !self.results.cell(real, *index).is_empty())
        };
        let preferred =
            (0..self.set.questions.len()).filter(has_story).map(|index| self.set.questions[index].clone());
        Donors { preferred: preferred.collect(), all: self.set.questions.to_vec() }
    }

    pub fn take_run_update(&mut self, id: RunId, update: RunUpdate) {
        // An update of a cancelled run ends here.
        let Some(run) = self.runs.iter_mut().find(|run| run.id == id) else { return };
        match update {
            RunUpdate::Event(event) => {
                let is_text = matches!(event.change, Change::Reply(..) | Change::Reasoning(..));
                if !is_text || self.asked.contains(&event.trial) {
                    self.redraw = self.redraw.max(Redraw::Soon);
                }
                let Some(trial) = run.live.get_mut(&event.trial) else { return };
                let ends_a_use = matches!(&event.change, Change::Reply(stage, text) if stage.name == StageName::JUDGE && text.contains('}'));
                trial.apply(event.change);
                if ends_a_use && event.trial == self.blank.id && trial.job.variant.narrates() {
                    let techniques = Techniques::papers_and(&trial.job.variant.techniques);
                    let texts = trial.stage(StageName::JUDGE).zip(trial.narrative());
                    trial.judgement = texts
                        .and_then(|(stage, narrative)| judge::so_far(stage.reply(), narrative, &techniques))
                        .map(Ok);
                }
                return;
            }
            RunUpdate::Started(trial) => drop(run.live.insert(trial.id, *trial)),
            RunUpdate::Ended(trial) => {
                run.live.remove(&trial.id);
                run.done += 1;
                run.errors += usize::from(trial.outcome() == Some(Outcome::Error));
                if let Some(score) = trial.verdict.as_ref().and_then(|verdict| verdict.score)
                    && !trial.job.is_rerun()
                    && !is_held_out(&trial.question, self.results.held_out)
                {
                    run.score = (run.score.0 + score, run.score.1 + 1);
                }
                if self.asked.contains(&trial.id) || trial.job.question == self.job.question {
                    self.asked.clear();
                    // Its ending adds to what the next key may read, such as its interventions.
                    if trial.id == self.blank.id {
                        self.looking_up.get_or_insert_with(Instant::now);
                    }
                    self.recent =
                        Some(*trial).filter(|trial| trial.id == self.blank.id).or(self.recent.take());
                    self.is_unsettled = true;
                }
            }
            RunUpdate::Finding(show) => {
                run.status = None;
                show(self, id);
                self.is_unsettled = true;
            }
            RunUpdate::Status(status) => run.status = Some(status),
            RunUpdate::Finished(stop) => {
                let Run { purpose, done, errors, is_probe, .. } = *run;
                let on_end = if stop.is_none() && errors == 0 { run.on_end.take() } else { None };
                self.cancel(|run| run.id == id);
                if stop.is_some() {
                    self.ahead.rest();
                }
                match stop {
                    Some(Stop::Budget(why)) => {
                        let note = self.spending.uncertainty().map(|words| format!(" ({words})"));
                        self.fail(format!("Stopped: {why}{}.", note.unwrap_or_default()))
                    }
                    // The pane of a single trial shows its error already.
                    Some(Stop::Fatal(why)) if purpose != Purpose::Trial || errors == 0 => self.fail(why),
                    None if is_probe => {}
                    None if purpose == Purpose::Many && errors > 0 => self.fail(format!(
                        "{errors} of {done} trials ended in error; running them again retries only those."
                    )),
                    None if purpose == Purpose::Many => self
                        .say(format!("{done} trials done. {} shows the results.", self.key(Action::Results))),
                    None if purpose == Purpose::Trial && errors == 0 => edit::note_single_trial(self),
                    _ => {}
                }
                if let Some(on_end) = on_end {
                    on_end(self);
                }
                self.is_unsettled = true;
            }
        }
        self.redraw = self.redraw.max(Redraw::Soon);
    }

    pub fn cancel(&mut self, chosen: impl Fn(&Run) -> bool) {
        for mut run in self.runs.extract_if(.., |run| chosen(run)).collect::<Vec<_>>() {
            self.effects.push(Effect::Cancel(run.id));
            if let Some(mut trial) = run.live.remove(&self.blank.id) {
                trial.halt();
                self.recent = Some(trial);
            }
            if run.purpose == Purpose::Many && self.paused {
                self.paused = false;
                self.effects.push(Effect::Pause(false));
            }
            self.asked.clear();
        }
    }

    /// A probe's results live in its screen, so it ends with that.
    pub fn keep_probes(&mut self, watched: &[RunId]) {
        self.cancel(|run| run.purpose == Purpose::Probe && !watched.contains(&run.id));
    }

    pub fn is_going(&self, probe: RunId) -> bool {
        self.runs.iter().any(|run| run.id == probe)
    }

    /// Cancels at the user's word, and says whether there was anything to cancel.
    pub fn cancel_any(&mut self, chosen: impl Fn(&Run) -> bool) -> bool {
        let before = self.runs.len();
        self.cancel(chosen);
        self.servers.run_waits = false;
        if self.runs.len() < before {
            self.ahead.rest();
            self.say("Cancelled. Finished stages are kept.");
        }
        self.runs.len() < before
    }

    pub fn take_spending(&mut self, spending: Spending) {
        if spending.label() != self.spending.label() {
            self.redraw = self.redraw.max(Redraw::Soon);
        }
        self.spending = spending;
    }

    pub fn pause(&mut self) {
        if self.background_run().is_some() {
            self.paused ^= true;
            self.effects.push(Effect::Pause(self.paused));
        }
    }

    pub fn stop_many(&mut self) {
        self.say(match self.runs.iter().any(|run| run.purpose.is_in_background()) {
            true => "Cancelled. Running it again goes on from here.",
            false => "Nothing is running in the background.",
        });
        self.ahead.rest();
        self.cancel(|run| run.purpose.is_in_background());
    }
}
