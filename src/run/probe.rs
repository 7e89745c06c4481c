//! Small experiments on what is already known. Their calls are stored, and their trials count nowhere.

use std::ops::Range;
use std::sync::Arc;

use crate::prompt::PromptName;
use crate::question::Question;
use crate::text;
use crate::trial::{Digest, Job, Results, Trial, Variant, is_held_out};

/// Far above any roll that a user reaches by hand, so a probe never reuses a reply that was picked.
const BLAME_ROLLS: u32 = 1 << 20;
const CHECK_ROLLS: u32 = 1 << 21;

/// Solves again without each part of a narrative in turn, beside fresh samples of the whole.
#[derive(Clone, Debug, PartialEq)]
pub struct BlamePlan {
    pub narrative: String,
    pub parts: Vec<Range<usize>>,
    pub samples: u32,
    /// `samples` on the whole narrative, then as many without each part.
    pub jobs: Vec<Job>,
}

impl BlamePlan {
    pub fn new(trial: &Trial, parts: Vec<Range<usize>>, samples: u32) -> Option<Self> {
        let narrative = trial.narrative()?;
        let cut = |part: &Range<usize>| {
            let rest = text::without(narrative, std::slice::from_ref(part));
            trial.job.edited(PromptName::Narrate, rest, "a part cut".into())
        };
        let arms = [trial.job.clone()].into_iter().chain(parts.iter().map(cut));
        // Each arm has rolls of its own, so that two arms with one text are still independent.
        let rolls = (0..).zip(arms).flat_map(|(arm, job)| {
            (0..samples).map(move |sample| job.rolled(PromptName::Solve, BLAME_ROLLS + arm * 1024 + sample))
        });
        Some(Self { jobs: rolls.collect(), narrative: narrative.into(), parts, samples })
    }
}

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
    /// failure that was bad luck.
    pub fn new(results: &Results, old: &Arc<Variant>, new: &Arc<Variant>, edited: PromptName) -> Self {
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
        passes.sort_by_cached_key(|question| Digest::of(&(old.seed, &question.id)));
        passes.truncate(failures.len().max(Self::FEWEST_PASSES));
        let pair = |question: &Arc<Question>, had_failed| Pair {
            had_failed,
            old: Job::new(old.clone(), question.clone())
                .rolled(edited, CHECK_ROLLS)
                .labelled("old prompt, fresh"),
            new: Job::new(new.clone(), question.clone())
                .rolled(edited, CHECK_ROLLS + 1)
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
