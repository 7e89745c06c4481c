//! Whether a new wording helps.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Ending;
use crate::analysis;
use crate::question::Question;
use crate::trial::{Job, Results, StageName, Variant, identity, is_held_out};

/// Far above any roll that a user reaches by hand, and above blame's.
const CHECK_ROLLS: u32 = 1 << 21;

/// Tries an edit on a variant's failures and a sample of its passes, fresh against fresh.
#[derive(Clone, Debug, PartialEq)]
pub struct EditCheck {
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// The old variant's stored trial, which picked this question, was a failure.
    pub had_failed: bool,
    pub old: Job,
    pub new: Job,
}

impl EditCheck {
    const FEWEST_PASSES: usize = 10;

    /// Both sides are rolled from `edited` down. Rolling only the new one would credit it with every
    /// failure that was bad luck. Of `count` questions, half are failures if there are enough of both.
    pub fn new(
        results: &Results,
        old: &Arc<Variant>,
        new: &Arc<Variant>,
        edited: StageName,
        count: Option<usize>,
    ) -> Self {
        let (mut failures, mut passes) = (Vec::<&Arc<Question>>::new(), Vec::new());
        let variant = results.index_of(old.id());
        for (index, question) in results.questions.iter().enumerate() {
            let stored = variant.and_then(|variant| results.cell(variant, index).first());
            match stored.filter(|trial| trial.score.is_some() && !is_held_out(question, results.held_out)) {
                Some(trial) if trial.outcome.is_failure() => failures.push(question),
                Some(_) => passes.push(question),
                None => {}
            }
        }
        let rank = |question: &&Arc<Question>| identity::check_rank(question, old.seed);
        passes.sort_by_cached_key(rank);
        if let Some(count) = count {
            failures.sort_by_cached_key(rank);
            failures.truncate(count - passes.len().min(count / 2));
        }
        passes
            .truncate(count.map_or(failures.len().max(Self::FEWEST_PASSES), |count| count - failures.len()));
        let mut stages = [vec![edited], old.dependents(edited), new.dependents(edited)].concat();
        stages.sort();
        stages.dedup();
        let pair = |question: &Arc<Question>, had_failed| Pair {
            had_failed,
            old: Job::new(old.clone(), question.clone())
                .with_fresh(&stages, CHECK_ROLLS)
                .labelled("old prompt, fresh"),
            new: Job::new(new.clone(), question.clone())
                .with_fresh(&stages, CHECK_ROLLS + 1)
                .labelled("new prompt, fresh"),
        };
        let failures = failures.into_iter().map(|question| pair(question, true));
        Self { pairs: failures.chain(passes.into_iter().map(|question| pair(question, false))).collect() }
    }

    /// The old and the new job of each pair in turn.
    pub fn jobs(&self) -> Vec<Job> {
        self.pairs.iter().flat_map(|pair| [pair.old.clone(), pair.new.clone()]).collect()
    }
}

pub struct CheckFinding {
    /// How the new wording did against the old on each pair, if both were scored.
    pub changes: Vec<Option<Ordering>>,
    /// The same over all pairs, where `Equal` is what cannot be told from noise.
    pub effect: Option<Ordering>,
    pub counts: String,
    /// Pairs that are left out.
    pub errors: usize,
}

impl CheckFinding {
    /// `ended` is in the order of `EditCheck::jobs`.
    pub fn of(ended: &[Ending]) -> Self {
        let scores: Vec<_> = ended.chunks(2).map(|pair| pair[0]?.1.zip(pair[1]?.1)).collect();
        let paired = analysis::paired(&scores.iter().flatten().copied().collect::<Vec<_>>());
        let effect = if paired.p < 0.05 { paired.difference.total_cmp(&0.0) } else { Ordering::Equal };
        let (fixed, broken, p) = (paired.fixed, paired.broken, analysis::p_text(paired.p));
        Self {
            changes: scores.iter().map(|pair| pair.map(|(old, new)| new.total_cmp(&old))).collect(),
            effect: (paired.n > 0).then_some(effect),
            counts: format!(
                "{fixed} fixed, {broken} broken, {} unchanged; p {p}.",
                paired.n - fixed - broken
            ),
            errors: ended
                .chunks(2)
                .filter(|pair| pair.iter().flatten().any(|(_, score)| score.is_none()))
                .count(),
        }
    }
}
