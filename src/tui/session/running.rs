//! Starting, following and cancelling runs.

use std::time::Instant;

use crossterm::event::KeyCode;
use ratatui::style::Style;

use super::{Notice, Plan, Purpose, Redraw, Run, RunId, Session};
use crate::method::judge;
use crate::probe::Ending;
use crate::run::{Estimate, Priority, Spending, Stop};
use crate::trial::{CallKey, Change, Job, Outcome, StageName, Techniques, is_held_out};
use crate::tui::keymap::{Action, Key};
use crate::tui::message::{Effect, RunNews, Start};
use crate::tui::widgets::{Item, Menu};
use crate::workspace::{self, RunKind};

/// An ablation with more calls than this is confirmed first, though it is free.
const MANY_CALLS: u64 = 100;

/// A plan whose calls are being counted.
pub struct Counting {
    id: RunId,
    /// A key has been pressed since, so the user may be at something else.
    is_late: bool,
}

impl Session {
    /// Whether the prompts of these trials can be run. If not, it says why.
    fn can_run(&mut self, jobs: &[Job]) -> bool {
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
        if self.servers.first_run && self.servers.searching > 0 {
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

    pub(super) fn launch(&mut self, plan: Plan, pass_over: Option<CallKey>) -> RunId {
        self.runs_started += 1;
        let run = self.runs_started;
        self.runs.push(Run::new(run, &plan));
        self.probes.extend((plan.purpose == Purpose::Probe).then(|| (run, vec![None; plan.jobs.len()])));
        plan.on_start.iter().for_each(|on_start| on_start(self, run));
        let request = workspace::Run { ask_again: pass_over.into_iter().collect(), ..self.run_of(&plan) };
        self.effects.push(Effect::Start(Box::new(Start { id: run, run: request, jobs: plan.jobs })));
        run
    }

    fn run_of(&self, plan: &Plan) -> workspace::Run {
        let kind = if plan.purpose == Purpose::Probe {
            RunKind::Probe
        } else {
            RunKind::Trials { set: self.set.name.clone() }
        };
        let priority =
            if plan.purpose.is_in_background() { Priority::Background } else { Priority::Foreground };
        workspace::Run { priority, ..workspace::Run::new(kind, self.setup.clone(), plan.variants()) }
    }

    /// Finds what a plan would cost; `confirm` gets the answer.
    pub fn propose(&mut self, plan: Plan) {
        if self.can_run(&plan.jobs) {
            self.say("Counting the calls…");
            self.runs_started += 1;
            let id = self.runs_started;
            self.counting = Some(Counting { id, is_late: false });
            let (run, jobs) = (self.run_of(&plan), plan.jobs.clone());
            self.spawn(
                async move |workspace, _| Ok(workspace.estimate(&run, jobs.into_iter()).await?),
                move |session, estimate| session.confirm(id, plan, &estimate),
            );
        }
    }

    /// Notes a key, and says whether it has dropped a plan that was being counted.
    pub fn take_key(&mut self, key: Key) -> bool {
        self.notice = None;
        self.counting.iter_mut().for_each(|counting| counting.is_late = true);
        self.counting.take_if(|_| key.code == KeyCode::Esc || key.is_ctrl('c')).is_some()
    }

    fn confirm(&mut self, id: RunId, plan: Plan, estimate: &Estimate) {
        let Some(Counting { is_late, .. }) = self.counting.take_if(|counting| counting.id == id) else {
            return;
        };
        self.notice = None;
        let small = plan.purpose == Purpose::Ablation
            && !estimate.paid
            && estimate.dollars == Some(0.0)
            && estimate.calls_to_make <= MANY_CALLS;
        let is_roll = plan.purpose == Purpose::Trial;
        if small || estimate.calls_to_make <= u64::from(is_roll) {
            return self.start(plan);
        }
        let (title, resize) = (plan.title.clone(), plan.resize.clone());
        let mut items =
            vec![Item::new("Run", "", |session| session.start(plan)), Item::new("Cancel", "", |_| {})];
        items.extend(
            resize.map(|resize| {
                Item::new("Another number of questions…", "", move |session| resize(session))
            }),
        );
        let mut lines = estimate.lines();
        lines.extend(
            is_roll.then(|| "That is the most: a later call is made only if what it reads changes.".into()),
        );
        self.open(Menu { is_offer: is_late, intro: lines, ..Menu::new(title, items) });
    }

    fn start(&mut self, plan: Plan) {
        match plan.jobs.first().filter(|_| plan.purpose == Purpose::Trial) {
            Some(job) => self.intervene(job.clone()),
            None => _ = self.launch(plan, None),
        }
    }

    pub fn take_run_news(&mut self, id: RunId, news: RunNews) {
        // News of a cancelled run ends here.
        let Some(run) = self.runs.iter_mut().find(|run| run.id == id) else { return };
        match news {
            RunNews::Event(event) => {
                let is_text = matches!(event.change, Change::Reply(..) | Change::Reasoning(..));
                if !is_text || self.asked.contains(&event.trial) {
                    self.redraw = self.redraw.max(Redraw::Soon);
                }
                let Some(trial) = run.live.get_mut(&event.trial) else { return };
                let ends_a_use = matches!(&event.change, Change::Reply(stage, text) if stage.name == StageName::JUDGE && text.contains('}'));
                trial.apply(event.change);
                if ends_a_use && event.trial == self.blank.id {
                    let techniques = Techniques::papers_and(&trial.job.variant.techniques);
                    let texts = trial.stage(StageName::JUDGE).zip(trial.narrative());
                    trial.judgement = texts
                        .and_then(|(stage, narrative)| judge::so_far(stage.reply(), narrative, &techniques))
                        .map(Ok);
                }
                return;
            }
            RunNews::Started(trial) => drop(run.live.insert(trial.id, *trial)),
            RunNews::Ended(position, trial) => {
                run.live.remove(&trial.id);
                run.done += 1;
                run.errors += usize::from(trial.outcome() == Some(Outcome::Error));
                if let Some(why) = trial
                    .verdict
                    .as_ref()
                    .and_then(|verdict| verdict.error.clone())
                    .filter(|_| run.purpose == Purpose::Probe)
                {
                    self.notice = Some(Notice { text: why, is_error: true, asks_for_run: false });
                }
                let ending = trial.verdict.as_ref().map(|verdict| (verdict.outcome, verdict.score));
                if let Some((_, Some(score))) =
                    ending.filter(|_| !is_held_out(&trial.question, self.results.held_out))
                {
                    run.score = (run.score.0 + score, run.score.1 + 1);
                }
                self.probes.entry(id).and_modify(|ended| ended[position] = ending);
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
            RunNews::Finished(stop) => {
                let (purpose, done, errors) = (run.purpose, run.done, run.errors);
                self.cancel(|run| run.id == id);
                if stop.is_some() {
                    self.ahead.rest();
                }
                match stop {
                    Some(Stop::Budget) => {
                        let why = self
                            .spending
                            .uncertainty()
                            .map(|words| format!(" ({words})"))
                            .unwrap_or_default();
                        self.fail(format!(
                            "The budget is spent{why}. Start sot with a larger --budget to go on."
                        ))
                    }
                    // The pane of a single trial shows its error already.
                    Some(Stop::Fatal(why)) if purpose != Purpose::Trial || errors == 0 => self.fail(why),
                    None if purpose == Purpose::Many && errors > 0 => self.fail(format!(
                        "{errors} of {done} trials ended in error; running them again retries only those."
                    )),
                    None if purpose == Purpose::Many => self
                        .say(format!("{done} trials done. {} shows the results.", self.key(Action::Results))),
                    _ => {}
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
        self.probes.retain(|run, _| watched.contains(run));
        self.cancel(|run| run.purpose == Purpose::Probe && !watched.contains(&run.id));
    }

    pub fn endings(&self, probe: RunId) -> &[Ending] {
        self.probes.get(&probe).map_or(&[], Vec::as_slice)
    }

    /// What a probe's screen says until all its trials have ended.
    pub fn unfinished(&self, probe: RunId) -> (&'static str, Style) {
        match self.runs.iter().any(|run| run.id == probe) {
            true => ("Running…", self.theme.accent),
            false => (
                "Stopped early, so there is no finding. Starting it again goes on from here.",
                self.theme.bad,
            ),
        }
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
