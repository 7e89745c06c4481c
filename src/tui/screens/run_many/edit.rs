//! Trying an edit on another variant's failures, and then on its passes, beside a plain rerun of that variant.

use std::sync::Arc;

use super::{failed_questions, plan};
use crate::analysis::{self, RerunResult, Scope, counted};
use crate::trial::{Pick, Results, Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::message::Lane;
use crate::tui::session::{Plan, Session};
use crate::tui::widgets::{Item, Menu};

#[derive(Clone)]
pub struct Edit {
    pub variant: Arc<Variant>,
    /// The variant that it is an edit of.
    pub baseline: Arc<Variant>,
}

impl Edit {
    /// The variant on show, as an edit of the one that was on show before it. Where that was itself only tried on
    /// a few questions, the baseline is the variant of the same method that has the most.
    pub fn on_show(session: &Session) -> Option<Self> {
        let (results, variant) = (&session.results, &session.job.variant);
        let size = |index: &usize| results.cells(*index).count();
        let is_before =
            |index: &usize| Some(&results.variants[*index].variant) == session.variant_before.as_ref();
        let may_be_baseline = |index: &usize| {
            let other = &results.variants[*index];
            let is_akin =
                other.variant.method.name == variant.method.name && other.variant.solver == variant.solver;
            other.variant != *variant
                && !other.hidden
                && other.variant.origin.is_none()
                && (is_akin || is_before(index))
        };
        let others: Vec<usize> = (0..results.variants.len()).filter(may_be_baseline).collect();
        let largest = others.iter().copied().max_by_key(size)?;
        let before =
            others.iter().copied().find(|index| is_before(index) && 2 * size(index) > size(&largest));
        let baseline = before.unwrap_or(largest);
        let is_new = session.variant_index().is_none_or(|own| size(&own) < size(&baseline));
        is_new
            .then(|| Self { variant: variant.clone(), baseline: results.variants[baseline].variant.clone() })
    }

    pub fn failures(&self, session: &Session) -> Vec<usize> {
        failed_questions(session, &self.baseline)
    }

    fn passes(&self, session: &Session) -> Vec<usize> {
        let (results, failures) = (&session.results, self.failures(session));
        let Some(baseline) = results.index_of(self.baseline.id()) else { return Vec::new() };
        let has_passed = |&index: &usize| {
            !failures.contains(&index)
                && !is_held_out(&results.questions[index], results.held_out)
                && analysis::mean_score(results.cell(baseline, index)).is_some()
        };
        session.selection.given.iter().copied().filter(has_passed).collect()
    }

    pub fn try_on_failures(&self, session: &mut Session, title: String, questions: &[usize]) {
        self.propose(session, title, questions, Self::show_failures);
    }

    /// `show` gets what came of it, and the results that have its trials.
    fn propose(&self, session: &mut Session, title: String, questions: &[usize], show: Show) {
        let (edit, tried) = (self.clone(), questions.to_vec());
        let on_end = move |session: &mut Session| {
            let (edit, tried, set) = (edit.clone(), tried.clone(), session.set.name.clone());
            session.ask(
                Lane::Write,
                move |workspace| workspace.results(&set),
                move |session, results| {
                    let indices =
                        results.index_of(edit.baseline.id()).zip(results.index_of(edit.variant.id()));
                    if let Some((baseline, own)) = indices.filter(|_| results.set == session.set.name) {
                        show(&edit, session, &RerunResult::new(&results, baseline, own, &tried), &results);
                    }
                },
            );
        };
        let pick = Pick::Outcome(self.baseline.id());
        let plan = plan(session, title, std::slice::from_ref(&self.variant), questions, pick);
        session.propose(Plan { on_end: Some(Arc::new(on_end)), ..plan });
    }

    fn show_failures(&self, session: &mut Session, result: &RerunResult, _: &Results) {
        let (edit, passes) = (self.clone(), self.passes(session));
        let mut intro = vec![result.fixed_words(), result.verdict_words()];
        let mut items = vec![Item::new("Close", "", |_| {})];
        if !passes.is_empty() {
            intro.push("An edit can also break what was right.".into());
            let label = format!("Check the {} that passed", counted(passes.len(), "question"));
            let title = label.clone();
            items.insert(
                0,
                Item::new(label, "", move |session| edit.propose(session, title, &passes, Self::show_passes)),
            );
        }
        offer(session, "The edit on the failures", intro, items);
    }

    fn show_passes(&self, session: &mut Session, result: &RerunResult, results: &Results) {
        let mut intro = vec![result.broken_words(), result.verdict_words()];
        let standing = results.index_of(self.variant.id()).and_then(|own| {
            analysis::score_summary(results, &Scope::default(), own, results.index_of(self.baseline.id()))
        });
        if let Some(difference) = standing.and_then(|standing| standing.difference) {
            intro.push(format!("On failures and passes together, in points: {difference}."));
        }
        let show_results = Item::new("Show the results", "", |session| session.act(Action::Results));
        offer(session, "The edit on the passes", intro, vec![show_results, Item::new("Close", "", |_| {})]);
    }
}

type Show = fn(&Edit, &mut Session, &RerunResult, &Results);

/// A key that was meant for the screen below closes the menu, so its first line stays as the notice.
fn offer(session: &mut Session, title: &str, intro: Vec<String>, items: Vec<Item>) {
    session.say(intro[0].clone());
    session.open(Menu { is_offer: true, intro, ..Menu::new(title, items) });
}

/// After one trial of an edit on a question that its baseline failed, says what that does and does not show.
pub fn note_single_trial(session: &mut Session) {
    let Some(edit) = Edit::on_show(session) else { return };
    let failures = edit.failures(session);
    if session.notice.as_ref().is_none_or(|notice| !notice.is_error)
        && session.job.intervention.is_none()
        && failures.contains(&session.position)
    {
        session.say(format!(
            "One trial may be luck. {} tries this edit on the {}, beside a plain rerun.",
            session.key(Action::RunMany),
            counted(failures.len(), "failure")
        ));
    }
}
