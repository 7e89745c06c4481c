//! Trials that are running, in groups that are cancelled together.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use crate::probe::{BlamePlan, EditCheck};
use crate::trial::{Job, Trial, TrialId, Variant};

pub type RunId = u64;

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Trial,
    Ablation,
    /// Over many questions, in the background.
    Many,
    Blame(Arc<BlamePlan>),
    Check(Arc<EditCheck>),
}

impl Purpose {
    /// Its trials are listed nowhere.
    pub fn is_probe(&self) -> bool {
        matches!(self, Self::Blame(_) | Self::Check(_))
    }
}

/// A run that has yet to start.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub purpose: Purpose,
    pub title: String,
    pub jobs: Vec<Job>,
}

impl Plan {
    pub fn variants(&self) -> Vec<Arc<Variant>> {
        let mut variants: Vec<Arc<Variant>> = Vec::new();
        for job in &self.jobs {
            if !variants.iter().any(|variant| Arc::ptr_eq(variant, &job.variant)) {
                variants.push(job.variant.clone());
            }
        }
        variants
    }
}

pub struct Run {
    pub id: RunId,
    pub purpose: Purpose,
    pub variants: Vec<Arc<Variant>>,
    pub live: HashMap<TrialId, Trial>,
    pub total: usize,
    pub done: usize,
    pub errors: usize,
    /// The sum of the scores so far, and their number.
    pub score: (f64, usize),
    pub began: Instant,
}

impl Run {
    pub fn new(id: RunId, plan: &Plan) -> Self {
        let (purpose, total) = (plan.purpose.clone(), plan.jobs.len());
        Self {
            id,
            purpose,
            variants: plan.variants(),
            live: HashMap::new(),
            total,
            done: 0,
            errors: 0,
            score: (0.0, 0),
            began: Instant::now(),
        }
    }
}
