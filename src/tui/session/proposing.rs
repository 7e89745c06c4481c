//! Showing what a plan would cost before it starts.

use crossterm::event::KeyCode;

use super::{Plan, Purpose, RunId, Session};
use crate::tui::keymap::{Action, Key};
use crate::tui::widgets::{Item, Menu};
use crate::workspace::{Estimate, SetRun};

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
        let (spec, probe, jobs) = (self.run_of(&plan), plan.probe.clone(), plan.jobs.clone());
        self.spawn(
            async move |workspace, _| match probe {
                Some(probe) => Ok(probe.estimate(&workspace).await?),
                None => Ok(workspace.estimate(&[SetRun { spec, jobs }]).await?),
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
        let small = plan.starts_if_free
            && !estimate.paid
            && estimate.dollars == Some(0.0)
            && estimate.calls_to_make <= MANY_CALLS;
        let is_roll = plan.purpose == Purpose::Trial;
        if small || estimate.calls_to_make <= u64::from(is_roll) {
            return self.start(plan);
        }
        let mut intro = [estimate.lines(), estimate.notes.clone()].concat();
        intro.extend(plan.note.map(String::from));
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
