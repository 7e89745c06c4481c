//! Learning whether a change helped: on many questions, or on the earlier failures beside a plain rerun.

use std::sync::Arc;

use super::run_many::{failed_questions, plan};
use super::{Item, Menu};
use crate::analysis::{self, Report, RerunResult, Scope, counted};
use crate::trial::{Pick, Results, Variant};
use crate::tui::commands::confirm;
use crate::tui::session::Plan;
use crate::tui::{Action, Lane, Session};

#[derive(Clone)]
pub struct Edit {
    variant: Arc<Variant>,
    /// The variant that was changed.
    baseline: Arc<Variant>,
}

/// The results after an edit has been tried, with the places of its two variants in them.
struct Tried {
    results: Results,
    variant: usize,
    baseline: usize,
    questions: Vec<usize>,
}

type ShowTried = fn(&Edit, &mut Session, &Tried);

impl Edit {
    /// The variant on show, as a change of a stored one.
    pub fn on_show(session: &Session) -> Option<Self> {
        let (results, variant) = (&session.selection.results, &session.shown.job.variant);
        let baseline =
            analysis::baseline_of_change(results, variant, session.shown.variant_before.as_deref())?;
        Some(Self { variant: variant.clone(), baseline: results.variants[baseline].variant.clone() })
    }

    pub fn failures(&self, session: &Session) -> Vec<usize> {
        failed_questions(session, &self.baseline)
    }

    fn passes(&self, session: &Session) -> Vec<usize> {
        let (selection, failures) = (&session.selection, self.failures(session));
        let Some(baseline) = selection.index_of(&self.baseline) else { return Vec::new() };
        let has_passed = |question: &usize| {
            let is_scored = analysis::mean_score(selection.results.cell(baseline, *question)).is_some();
            is_scored && !failures.contains(question) && !selection.is_held_out(*question)
        };
        selection.given.iter().copied().filter(has_passed).collect()
    }

    pub fn try_on(&self, session: &mut Session, questions: &[usize], pick: Pick) {
        let both = [self.baseline.clone(), self.variant.clone()];
        let plan = plan(session, "The change and the variant before", &both, questions, pick);
        self.propose(session, plan, questions, Self::show_comparison);
    }

    pub fn try_on_failures(&self, session: &mut Session, failures: &[usize]) {
        self.propose(session, self.plan_beside_rerun(session, failures), failures, Self::show_failures);
    }

    fn plan_beside_rerun(&self, session: &Session, questions: &[usize]) -> Plan {
        let pick = Pick::Outcome(self.baseline.id());
        plan(session, "The change", std::slice::from_ref(&self.variant), questions, pick)
    }

    fn propose(&self, session: &mut Session, plan: Plan, questions: &[usize], show: ShowTried) {
        let (edit, questions, set) = (self.clone(), questions.to_vec(), session.selection.set.name.clone());
        let on_end = move |session: &mut Session| {
            let (edit, questions, set) = (edit.clone(), questions.clone(), set.clone());
            session.tasks.ask(
                Lane::Write,
                move |workspace| workspace.results(&set),
                move |session, results| {
                    if results.set == session.selection.set.name
                        && let Some(baseline) = results.index_of(edit.baseline.id())
                        && let Some(variant) = results.index_of(edit.variant.id())
                    {
                        show(&edit, session, &Tried { results, variant, baseline, questions });
                    }
                },
            );
        };
        confirm::propose(session, Plan { on_end: Some(Arc::new(on_end)), ..plan });
    }

    fn show_comparison(&self, session: &mut Session, tried: &Tried) {
        let (variants, baseline) = (vec![tried.baseline, tried.variant], Some(tried.baseline));
        let scope = Scope { variants, baseline, short_names: true, ..Scope::default() };
        let tables = analysis::tables(&tried.results, Report::Compare, &scope);
        let mut sentences: Vec<String> = tables.into_iter().filter_map(|table| table.answer).collect();
        for (name, variant) in [("Before the change", tried.baseline), ("After it", tried.variant)] {
            if let Some(summary) = analysis::score_summary(&tried.results, &Scope::default(), variant, None) {
                sentences.push(format!("{name}: {} on {}.", summary.score, counted(summary.n, "question")));
            }
        }
        offer(session, "Did the change help?", sentences, show_results());
    }

    fn show_failures(&self, session: &mut Session, tried: &Tried) {
        let result = RerunResult::new(&tried.results, tried.baseline, tried.variant, &tried.questions);
        let mut sentences = vec![result.fixed_words(), result.verdict_words()];
        let (edit, passes) = (self.clone(), self.passes(session));
        let mut next = show_results();
        if !passes.is_empty() {
            sentences.push("A change can also break what was right.".into());
            let label = format!("Check the {} that passed", counted(passes.len(), "question"));
            next = Item::new(label, "", move |session| {
                edit.propose(session, edit.plan_beside_rerun(session, &passes), &passes, Self::show_passes);
            });
        }
        offer(session, "The change on the failures", sentences, next);
    }

    fn show_passes(&self, session: &mut Session, tried: &Tried) {
        let result = RerunResult::new(&tried.results, tried.baseline, tried.variant, &tried.questions);
        let mut sentences = vec![result.broken_words(), result.verdict_words()];
        let summary =
            analysis::score_summary(&tried.results, &Scope::default(), tried.variant, Some(tried.baseline));
        if let Some(difference) = summary.and_then(|summary| summary.difference) {
            sentences.push(format!("On failures and passes together, {difference}."));
        }
        offer(session, "The change on the passes", sentences, show_results());
    }
}

/// Tests the variant on show against the stored one that it changed, or else against `before`.
pub fn test_saved(session: &mut Session, before: Option<Variant>) {
    if Edit::on_show(session).is_some() {
        session.screens.close();
        session.screens.act(Action::RunMany);
    } else if let Some(before) = before {
        // The verdict opens unasked and lets keys through, which the editor would take as text.
        session.screens.close();
        let edit = Edit { variant: session.shown.job.variant.clone(), baseline: before.into() };
        edit.try_on(session, &session.selection.given.clone(), session.selection.given_pick);
    } else {
        session.say("There is nothing to race yet. Edit the text first.");
    }
}

fn show_results() -> Item {
    Item::new("Show the results", "", |session| session.screens.act(Action::Results))
}

/// A key that was meant for the screen below closes the menu, so its first sentence stays as the notice.
fn offer(session: &mut Session, title: &str, intro: Vec<String>, next: Item) {
    session.say(intro.first().cloned().unwrap_or_default());
    let items = vec![next, Item::new("Close", "", |_| {})];
    session.screens.open(Menu { is_offer: true, intro, ..Menu::new(title, items) });
}

/// After one trial of a change, says how the variant before did there, and how little one trial shows.
pub fn note_single_trial(session: &mut Session) {
    if session.ui.shows_error() || session.shown.job.intervention.is_some() {
        return;
    }
    let baseline = Edit::on_show(session).and_then(|edit| session.selection.index_of(&edit.baseline));
    let before = baseline
        .and_then(|baseline| session.selection.results.cell(baseline, session.shown.position).first());
    if let Some((before, now)) = before.zip(session.trial().outcome()) {
        session.say(format!(
            "Before the change: {}. Now: {}. That may be luck: {} runs many, {} compares.",
            before.outcome.name(),
            now.name(),
            session.key(Action::RunMany),
            session.key(Action::Results)
        ));
    }
}
