//! One call in which the analyst reads some failures and proposes edits.

use std::collections::BTreeSet;

use super::{RacePlan, Rejected};
use crate::method::analyst::{Analyst, Edit, Failure};
use crate::model::Completion;
use crate::trial::{Call, Candidate, Digest, identity};
use crate::workspace::run::UNWRITTEN;

pub const USUAL_PROPOSALS: usize = 3;

/// It reads no more than half of the failures either, since the race needs the others.
const MOST_FAILURES: usize = 6;

#[derive(Clone)]
pub struct Proposal {
    analyst: Analyst,
    pub call: Call,
    count: usize,
    /// The content of the questions that it shows.
    pub seen: BTreeSet<Digest>,
}

impl Proposal {
    /// So many failures are enough to choose from.
    pub const ENOUGH: usize = 2 * MOST_FAILURES;

    pub fn new(plan: &RacePlan, analyst: Analyst, mut failures: Vec<Failure>, count: usize) -> Self {
        failures.truncate(MOST_FAILURES.min(failures.len().div_ceil(2)));
        let call = analyst.edits_call(plan.stage.name, plan.wording(), &failures, count);
        let seen = failures.iter().map(|failure| identity::content(&failure.trial.job.question)).collect();
        Self { analyst, call, count, seen }
    }

    /// Its call, or while there is no failure to show, one as long as that can get.
    pub fn call_to_price(&self) -> Call {
        let mut call = self.call.clone();
        call.messages[0].content += &" ".repeat(if self.seen.is_empty() { Failure::ROOM } else { 0 });
        call
    }

    fn candidate(&self, wording: String, reason: String) -> Candidate {
        let (proposer, seen) = (Some(self.analyst.model.to_string()), self.seen.clone());
        Candidate { wording, reason, proposer, seen, ..Candidate::default() }
    }

    /// Enters the edits of `reply` among `all`, and returns those that are rejected.
    pub fn take(
        &self,
        plan: &RacePlan,
        all: &mut Vec<Candidate>,
        reply: &Completion,
    ) -> Result<Vec<Rejected>, String> {
        let edits = self.analyst.read_edits(&self.call, reply)?.into_iter().take(self.count);
        let rejection = |edit: Edit| {
            let admitted = edit.applied_to(plan.wording());
            let admitted = admitted.and_then(|wording| plan.admit(all, self.candidate(wording, edit.reason)));
            Some(Rejected { what: format!("\"{}\"", edit.new.trim()), why: admitted.err()? })
        };
        Ok(edits.filter_map(rejection).collect())
    }

    /// Candidates that cost what its edits will, for an estimate.
    pub fn stand_ins(&self, plan: &RacePlan) -> impl Iterator<Item = Candidate> {
        (0..self.count).map(move |number| Candidate {
            is_entered: true,
            ..self.candidate(format!("{}\n\n⟨edit {number}, {UNWRITTEN}", plan.wording()), String::new())
        })
    }
}
