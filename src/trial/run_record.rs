//! Why trials were run: what a run asked for, and how its questions were picked.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Digest, Job, identity};

/// How questions were picked. The serialised form is part of the store's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pick {
    /// Without regard to any trial: all of them, a subject, a type, the first few, or some at random.
    Blind,
    /// By ids, or one at a time in the explorer. Only the scores can show whether outcomes had a part in it.
    Hand,
    /// By how the trials of this variant went.
    Outcome(Digest),
    /// By another tool, which does not say how.
    Unknown,
}

/// A run as it is saved.
pub struct RunRequest {
    /// An id that every run of the same trials, picked in the same way, shares.
    pub id: Digest,
    pub set: String,
    pub pick: Pick,
    pub variants: BTreeSet<Digest>,
    /// The [stem](identity::stem) of each question.
    pub stems: BTreeSet<Digest>,
    pub samples: u32,
    /// When the run began, in microseconds since 1970.
    pub began: i64,
}

impl RunRequest {
    /// The run of `jobs`, leaving out interventions. `None` if they are all interventions.
    pub fn of_jobs(jobs: &[Job], set: &str, pick: Pick, began: i64) -> Option<Self> {
        let mut plain: Vec<&Job> = jobs.iter().filter(|job| job.intervention.is_none()).collect();
        let numbers: BTreeSet<(u32, u32)> = plain.iter().map(|job| (job.sample, job.rotation)).collect();
        let samples = numbers.last()?.0 + 1;
        let by_question = plain.chunk_by(|a, b| a.question.id == b.question.id);
        let stems: BTreeSet<Digest> = by_question.map(|jobs| identity::stem(&jobs[0].question)).collect();
        // Hashing a variant is slow, and many jobs share each.
        plain.sort_by_key(|job| std::sync::Arc::as_ptr(&job.variant));
        plain.dedup_by_key(|job| std::sync::Arc::as_ptr(&job.variant));
        let variants: BTreeSet<Digest> = plain.iter().map(|job| job.variant.id()).collect();
        let id = identity::run(&(set, pick, &variants, &stems, numbers));
        Some(Self { id, set: set.into(), pick, variants, stems, samples, began })
    }
}

/// What one run asked of one variant, as far as it concerns the set of some [`Results`](super::Results).
#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    pub id: Digest,
    /// An index into `Results::variants`.
    pub variant: usize,
    pub pick: Pick,
    pub samples: u32,
    pub began: i64,
    /// Ascending indices into `Results::questions`.
    pub questions: Vec<usize>,
    /// The run was on another set that shares these questions, or on this one when it was smaller. Its pick then
    /// says nothing of their place in this set.
    pub is_of_other_set: bool,
}
