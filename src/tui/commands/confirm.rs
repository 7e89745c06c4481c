//! Asking before a download and before any run of more than one trial, with its size, time and price.

use super::{navigate, run};
use crate::analysis::counted;
use crate::tui::dialogs::{Item, Menu};
use crate::tui::session::{Plan, Purpose, RunId};
use crate::tui::{Action, Session};
use crate::workspace::{Estimate, SetRun};

/// Finds what a plan would cost, and starts it once the user has agreed. A plan that is all stored starts at once.
pub fn propose(session: &mut Session, plan: Plan) {
    if !run::can_run(session, &plan.jobs) {
        return;
    }
    session.say("Counting the calls…");
    let id = session.runs.next_id();
    session.runs.counting = Some(id);
    let set_run = SetRun { spec: run::spec_of(session, &plan), jobs: plan.jobs.clone() };
    let probes = plan.probes.clone();
    session.tasks.spawn(
        async move |workspace, _| {
            let Some((first, later)) = probes.split_first() else {
                return Ok(workspace.estimate(&[set_run]).await?);
            };
            let mut estimate = first.estimate(&workspace).await?;
            for probe in later {
                estimate = estimate.plus(probe.estimate(&workspace).await?);
            }
            Ok(estimate)
        },
        move |session, estimate| ask(session, id, plan, &estimate),
    );
}

fn ask(session: &mut Session, id: RunId, plan: Plan, estimate: &Estimate) {
    let Some(_) = session.runs.counting.take_if(|counting| *counting == id) else { return };
    session.ui.notice = None;
    if let Some(why) = &estimate.refusal {
        return session.fail(format!("{why}. {} chooses one here.", session.key(Action::Model)));
    }
    // A plan without a title is the trial on show, which is counted only to see whether it downloads a model.
    let is_one_trial =
        plan.purpose == Purpose::Trial && (plan.title.is_empty() || estimate.calls_to_make <= 1);
    if estimate.downloads.is_empty() && (is_one_trial || estimate.calls_to_make == 0) {
        return start(session, plan);
    }

    let mut intro = size_and_time(estimate, plan.probes.is_empty());
    intro.extend(plan.note.clone());
    let title = if plan.title.is_empty() { "Run this trial".into() } else { plan.title.clone() };
    let agree = if estimate.downloads.is_empty() { "Run" } else { "Download and run" };
    let resize = plan.resize.clone();
    let mut items =
        vec![Item::new(agree, "", |session| start(session, plan)), Item::new("Cancel", "", |_| {})];
    if let Some(resize) = resize {
        items.push(Item::new("Another number of questions…", "", move |session| resize(session)));
    }
    session.screens.open(Menu { is_offer: session.tasks.is_late(), intro, ..Menu::new(title, items) });
}

fn size_and_time(estimate: &Estimate, counts_trials: bool) -> Vec<String> {
    let mut lines = Vec::from_iter(estimate.downloads.iter().map(|download| format!("download  {download}")));
    let mut size = format!("{} to make", counted(estimate.calls_to_make as usize, "call"));
    if counts_trials {
        size = format!("{}, with {size}", counted(estimate.trials as usize, "trial"));
    }
    if estimate.calls_stored > 0 {
        size += &format!(" and {} stored", estimate.calls_stored);
    }
    if let Some(most) = estimate.most.filter(|most| !counts_trials && most.calls > estimate.calls_to_make) {
        size += &format!(", and never more than {}", most.calls);
    }
    lines.push(format!("size      {size}"));
    let Estimate { prompt_tokens, completion_tokens, .. } = estimate;
    lines.push(format!("tokens    about {prompt_tokens} in and {completion_tokens} out"));
    lines.push(format!("time      {}", estimate.time));
    lines.push(format!("price     {}", estimate.price_words()));
    if estimate.dollars != Some(0.0) || estimate.paid {
        lines.push(format!("at most   {}", estimate.most_words()));
        lines.extend(estimate.notes.iter().cloned());
    }
    lines
}

fn start(session: &mut Session, plan: Plan) {
    if plan.purpose == Purpose::Trial && plan.jobs[0].intervention.is_some() {
        navigate::open_trial(session, plan.jobs[0].clone());
    }
    run::start(session, plan);
}
