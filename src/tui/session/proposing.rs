//! Showing what a plan would cost before it starts.

use crossterm::event::KeyCode;

use super::{Plan, Purpose, RunId, Session};
use crate::tui::keymap::{Action, Key};
use crate::tui::widgets::{Item, Menu};
use crate::tui::worker::work::Work;
use crate::workspace::run::Estimate;

/// An ablation or a trace with more calls than this is confirmed first, though it is free.
const MANY_CALLS: u64 = 100;

/// A plan whose calls are being counted.
pub struct Counting {
    id: RunId,
    /// A key has been pressed since, so the user may be at something else.
    is_late: bool,
}

impl Session {
    /// Finds what a plan would cost; `confirm` gets the answer.
    pub fn propose(&mut self, plan: Plan) {
        if !self.can_run(&plan.jobs) {
            return;
        }
        self.say("Counting the calls…");
        self.runs_started += 1;
        let id = self.runs_started;
        self.counting = Some(Counting { id, is_late: false });
        let (run, work) = (self.run_of(&plan), plan.work.clone());
        let jobs = if plan.at_most.is_empty() { &plan.jobs } else { &plan.at_most }.clone();
        self.spawn(
            async move |workspace, _| match work {
                Some(work) => Ok(work.estimate(&workspace).await?),
                None => Ok(workspace.estimate(&run, jobs.into_iter()).await?),
            },
            move |session, estimate| session.confirm(id, plan, &estimate),
        );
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
        if let Some(why) = &estimate.refusal {
            return self.fail(format!("{why}. {} chooses one here.", self.key(Action::Model)));
        }
        let small = (plan.purpose == Purpose::Ablation || matches!(plan.work, Some(Work::Trace(_))))
            && !estimate.paid
            && estimate.dollars == Some(0.0)
            && estimate.calls_to_make <= MANY_CALLS;
        let is_roll = plan.purpose == Purpose::Trial;
        if small || estimate.calls_to_make <= u64::from(is_roll) {
            return self.start(plan);
        }
        let remarks = [
            is_roll.then(|| "It may take fewer: a later call is made only if what it reads changes.".into()),
            (plan.at_most.len() > plan.jobs.len())
                .then(|| "It may take fewer: parts that do nothing are dropped early.".into()),
        ];
        let remarks = remarks.into_iter().flatten().chain(plan.work.iter().flat_map(Work::remarks));
        let intro = estimate.lines().into_iter().chain(remarks).collect();
        let (title, resize) = (plan.title.clone(), plan.resize.clone());
        let mut items =
            vec![Item::new("Run", "", |session| session.start(plan)), Item::new("Cancel", "", |_| {})];
        items.extend(
            resize.map(|resize| {
                Item::new("Another number of questions…", "", move |session| resize(session))
            }),
        );
        self.open(Menu { is_offer: is_late, intro, ..Menu::new(title, items) });
    }

    fn start(&mut self, plan: Plan) {
        match plan.jobs.first().filter(|_| plan.purpose == Purpose::Trial) {
            Some(job) => self.intervene(job.clone()),
            None => _ = self.launch(plan, None),
        }
    }
}
