//! A proposal: one call in which the analyst reads some failures and suggests edits, which then enter the race.

use std::collections::{BTreeSet, HashMap};

use super::{Race, RacePlan, Rejected, Rejection, Share};
use crate::method::Setup;
use crate::method::analyst::{Analyst, Edit, Failure};
use crate::model::{Completion, ModelSpec};
use crate::trial::{Call, Candidate, Digest, Summary, identity};
use crate::workspace::probe::explain::checked_analyst;
use crate::workspace::probe::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::workspace::run::UNWRITTEN;
use crate::workspace::store::Lookup;
use crate::workspace::{Error, Workspace};

pub const USUAL_PROPOSALS: usize = 3;

/// The most failures that the analyst reads.
const MOST_FAILURES: usize = 6;

pub struct ProposalOptions {
    /// How many edits to ask for.
    pub edits: usize,
    /// Shows the analyst the failures of this cause alone.
    pub cause: Option<String>,
    /// Asks for other edits, where the same request has a stored reply.
    pub again: bool,
}

#[derive(Clone)]
pub struct Proposal {
    /// The race, which has the edits among its candidates once the proposal has run.
    pub race: Race,
    analyst: Analyst,
    call: Call,
    edits: usize,
    /// The questions that the analyst is shown, by their content.
    seen: BTreeSet<Digest>,
}

/// The failures of the present wording to show the analyst, at most one for each question.
fn failures_to_show(
    workspace: &Workspace,
    plan: &RacePlan,
    cause: Option<&str>,
) -> Result<Vec<Failure>, Error> {
    let store = workspace.store();
    if !store.sets()?.iter().any(|set| set.name == plan.set) {
        return Ok(Vec::new());
    }
    let results = store.results(&plan.set)?;
    let Some(variant) = results.index_of(plan.setup.variant().id()) else { return Ok(Vec::new()) };
    let mut by_question: HashMap<&str, &Summary> = HashMap::new();
    for trial in results.of_variant(variant) {
        if trial.is_counted && trial.needs_cause() && (cause.is_none() || trial.cause() == cause) {
            by_question.entry(&results.questions[trial.question].id).or_insert(trial);
        }
    }

    let questions = plan.share(Share::Tuning);
    let mut chosen: Vec<_> = questions.iter().filter_map(|question| by_question.get(&*question.id)).collect();
    // A question that the analyst has seen is left out of the race, so half of the failures are kept for that.
    chosen.truncate(MOST_FAILURES.min(chosen.len().div_ceil(2)));
    let mut failures = Vec::new();
    for summary in chosen {
        let Some(trial) = store.trial(results.job(summary), &[])? else { continue };
        // The analyst's reason does not explain a cause that the user has given.
        let reason = match (summary.opinion(None), summary.own_cause()) {
            (Some(opinion), None) => opinion.reason.as_str(),
            _ => "",
        };
        let cause = summary.cause().map(|name| format!("{name}. {reason}"));
        failures.push(Failure { trial, answer: summary.answer.clone(), cause });
    }
    Ok(failures)
}

impl Proposal {
    /// A proposal from the stored failures of the race's present wording. `setup` says who the analyst is.
    pub fn new(
        workspace: &Workspace,
        race: Race,
        setup: &Setup,
        options: &ProposalOptions,
    ) -> Result<Self, Error> {
        let analyst = checked_analyst(workspace, setup)?;
        let plan = &race.plan;
        let failures = failures_to_show(workspace, plan, options.cause.as_deref())?;
        let mut call = analyst.edits_call(plan.stage.name, plan.wording(), &failures, options.edits);
        while options.again && matches!(workspace.store().look_up(&call)?, Lookup::Hit(_)) {
            call.draw += 1;
        }
        let seen = failures.iter().map(|failure| identity::content(&failure.trial.job.question)).collect();
        Ok(Self { race, analyst, call, edits: options.edits, seen })
    }

    pub fn analyst(&self) -> &ModelSpec {
        &self.analyst.model
    }

    /// How many failures the analyst is shown. With none, the proposal can be estimated but is not worth running.
    pub fn failures_shown(&self) -> usize {
        self.seen.len()
    }

    /// The race as it will be after the proposal, for an estimate. Edits that are not written yet have stand-ins.
    pub fn foreseen_race(&self, workspace: &Workspace) -> Result<Race, Error> {
        if let Lookup::Hit(stored) = workspace.store().look_up(&self.call)? {
            return self.race_with_edits(workspace, &stored.completion);
        }
        let mut candidates = self.race.candidates.clone();
        for number in 0..self.edits {
            let wording = format!("{}\n\n⟨edit {number}, {UNWRITTEN}", self.race.plan.wording());
            candidates.push(Candidate { is_entered: true, ..self.candidate(wording, String::new()) });
        }
        Race::load(workspace, self.race.plan.clone(), candidates)
    }

    fn candidate(&self, wording: String, reason: String) -> Candidate {
        let proposer = Some(self.analyst.model.to_string());
        Candidate { wording, reason, proposer, seen: self.seen.clone(), ..Candidate::default() }
    }

    fn race_with_edits(&self, workspace: &Workspace, reply: &Completion) -> Result<Race, Error> {
        let mut candidates = self.race.candidates.clone();
        let mut rejected = Vec::new();
        match self.analyst.read_edits(&self.call, reply) {
            Ok(edits) => {
                for edit in edits.iter().take(self.edits) {
                    if let Err(why) = self.admit(&mut candidates, edit) {
                        rejected.push(Rejected { what: format!("\"{}\"", edit.new.trim()), why });
                    }
                }
            }
            Err(why) => {
                rejected.push(Rejected { what: "the whole reply".into(), why: Rejection::invalid(why) })
            }
        }
        Ok(Race { rejected, ..Race::load(workspace, self.race.plan.clone(), candidates)? })
    }

    fn admit(&self, candidates: &mut Vec<Candidate>, edit: &Edit) -> Result<(), Rejection> {
        let wording = edit.applied_to(self.race.plan.wording()).map_err(Rejection::invalid)?;
        self.race.plan.admit(candidates, self.candidate(wording, edit.reason.clone()))
    }
}

impl Probe for Proposal {
    async fn run(&mut self, lab: &Lab<'_>, _: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        let reply = lab.ask(self.call.clone()).await?;
        self.race = self.race_with_edits(lab.workspace, &reply)?;
        lab.save(|workspace| workspace.save_candidates(&self.race))
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        let mut call = self.call.clone();
        if self.seen.is_empty() {
            // The failures have yet to be run, so the call is priced with as much of them as it has room for.
            call.messages[0].content += &" ".repeat(Failure::ROOM);
        }
        forecast.likely.add_trials(self.failures_shown());
        Ok(forecast.likely.add_call(call)?)
    }
}
