//! Explain: puts many stored trials to the analyst, for the cause of each failure or for its answer to a
//! yes-or-no question of the user's.

use std::sync::Arc;

use super::lab::for_each;
use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::analysis::Scope;
use crate::answer::Answer;
use crate::method::analyst::{self, Analyst, NoOpinion};
use crate::method::{Setup, SetupError};
use crate::model::{Completion, ModelSpec, Thinking};
use crate::trial::{Call, Claim, Job, OTHER_CAUSE, Opinion, Place, Results, Summary, Trial};
use crate::workspace::run::{Stop, UNWRITTEN};
use crate::workspace::store::Lookup;
use crate::workspace::{Error, Workspace};

/// The most failures that one call for new causes lists.
const GROUPED_AT_ONCE: usize = 40;

/// The length of a reason that is not written yet, for an estimate.
const WORDS_IN_A_REASON: usize = 27;

pub type AnalystAnswer = Result<Opinion, NoOpinion>;

/// What to put to the analyst.
pub struct ExplainOptions {
    /// The user's yes-or-no question. Without one, the analyst is asked for causes.
    pub ask: Option<String>,
    /// Whether to ask again where a stored reply could not be read.
    pub retry: bool,
}

/// One trial for the analyst. Its texts are read from the store only when needed, since there may be thousands.
struct Case {
    job: Job,
    /// The trial's answer, after any correction by the user.
    answer: Option<Answer>,
    /// Where experiments have shown that the trial went wrong.
    place: Option<Place>,
    saved_opinion: Option<Opinion>,
}

/// The part of an [`Explain`] that never changes.
struct ExplainRequest {
    analyst: Analyst,
    options: ExplainOptions,
    cases: Vec<Case>,
}

/// What the store has for a case.
enum CaseState {
    Answered(Box<AnalystAnswer>),
    /// The calls are made in turn, until the answer to one is final.
    ToAsk {
        trial: Box<Trial>,
        calls: Vec<Call>,
    },
}

/// A call for new causes, with the positions of the cases that it lists.
struct Grouping {
    call: Call,
    cases: Vec<usize>,
}

#[derive(Clone)]
pub struct Explain {
    request: Arc<ExplainRequest>,
    /// The answer for each case, or `None` while there is none yet.
    answers: Vec<Option<AnalystAnswer>>,
    /// How many cases had no saved answer at the start, and how many of those have an answer by now.
    pub to_ask: usize,
    pub asked: usize,
    pub is_finished: bool,
}

/// The set-up's analyst. It is refused if its files have a mistake, or its model is unknown.
pub(super) fn checked_analyst(workspace: &Workspace, setup: &Setup) -> Result<Analyst, Error> {
    let analyst = setup.analyst().map_err(SetupError::from)?;
    workspace.client.check(&analyst.model, Thinking::Default)?;
    Ok(analyst)
}

/// The counted trials in `scope` that are not held out: the failures, or for a question of the user's one scored
/// trial of each variant and question, as its statistical test takes.
fn choose_trials<'a>(results: &'a Results, scope: &Scope, has_question: bool) -> Vec<&'a Summary> {
    let mut chosen = Vec::new();
    for index in scope.counted(results) {
        let trial = &results.trials[index];
        let is_wanted = if has_question { trial.score.is_some() } else { trial.needs_cause() };
        if is_wanted && !results.held_out.has(&results.questions[trial.question]) {
            chosen.push(trial);
        }
    }
    if has_question {
        chosen.dedup_by_key(|trial| (trial.variant, trial.question));
    }
    chosen
}

impl ExplainRequest {
    fn calls(&self, case: &Case, trial: &Trial) -> Vec<Call> {
        match &self.options.ask {
            Some(ask) => self.analyst.hunch_calls(trial, ask),
            None => vec![self.analyst.cause_call(trial, case.answer.as_ref(), case.place.as_ref())],
        }
    }

    fn read(&self, case: &Case, trial: &Trial, call: &Call, reply: &Completion) -> AnalystAnswer {
        match &self.options.ask {
            Some(ask) => self.analyst.read_hunch(trial, ask, call, reply),
            None => self.analyst.read_cause(trial, case.place.as_ref(), call, reply),
        }
    }

    fn look_up(&self, workspace: &Workspace, case: &Case) -> Result<CaseState, Error> {
        let store = workspace.store();
        let Some(trial) = store.trial(case.job.clone(), &[])? else {
            return Ok(CaseState::Answered(Err(NoOpinion::UnreadableTrial).into()));
        };
        let mut calls = self.calls(case, &trial);
        // Only the last piece of a trial can settle that the answer is no.
        if let Some(saved) = &case.saved_opinion
            && let Some(at) = calls.iter().position(|call| saved.asked == analyst::asked(call))
            && (saved.holds() || at + 1 == calls.len())
        {
            return Ok(CaseState::Answered(Ok(saved.clone()).into()));
        }
        for call in &mut calls {
            // Each retry is stored under the next roll.
            let mut unreadable = None;
            while let Lookup::Hit(stored) = store.look_up(call)? {
                unreadable = self.read(case, &trial, call, &stored.completion).err();
                if unreadable.is_none() {
                    break;
                }
                call.roll += 1;
            }
            if let Some(why) = unreadable
                && !self.options.retry
            {
                return Ok(CaseState::Answered(Err(why).into()));
            }
        }
        Ok(CaseState::ToAsk { trial: Box::new(trial), calls })
    }

    /// Gets the analyst's answer on one case, and saves a new opinion.
    async fn answer(&self, lab: &Lab<'_>, case: &Case) -> Result<AnalystAnswer, ProbeError> {
        let (trial, calls) = match self.look_up(lab.workspace, case)? {
            CaseState::Answered(answer) => return Ok(*answer),
            CaseState::ToAsk { trial, calls } => (trial, calls),
        };
        let mut answer = Err(NoOpinion::UnreadableTrial);
        for call in calls {
            let reply = lab.ask(call.clone()).await?;
            answer = self.read(case, &trial, &call, &reply);
            if answer.as_ref().map_or(true, Opinion::holds) {
                break;
            }
        }
        if let Ok(opinion) = &answer {
            lab.save(|workspace| workspace.store().save_opinion(trial.id, opinion))?;
        }
        Ok(answer)
    }
}

impl Explain {
    pub fn new(
        workspace: &Workspace,
        setup: &Setup,
        options: ExplainOptions,
        results: &Results,
        scope: &Scope,
    ) -> Result<Self, Error> {
        let mut cases = Vec::new();
        for trial in choose_trials(results, scope, options.ask.is_some()) {
            cases.push(Case {
                job: results.job(trial),
                answer: trial.answer.clone(),
                place: trial.diagnosis.as_ref().and_then(|found| found.confirmed_place()).cloned(),
                saved_opinion: trial.opinion(options.ask.as_deref()).cloned(),
            });
        }
        let request = ExplainRequest { analyst: checked_analyst(workspace, setup)?, options, cases };
        // Saved opinions are taken first, so that they are in the finding however early the work stops.
        let mut answers = vec![None; request.cases.len()];
        for (case, answer) in request.cases.iter().zip(&mut answers) {
            if case.saved_opinion.is_some()
                && let CaseState::Answered(saved) = request.look_up(workspace, case)?
            {
                *answer = Some(*saved);
            }
        }
        let to_ask = answers.iter().filter(|answer| answer.is_none()).count();
        Ok(Self { request: Arc::new(request), answers, to_ask, asked: 0, is_finished: false })
    }

    pub fn analyst(&self) -> &ModelSpec {
        &self.request.analyst.model
    }

    /// The user's yes-or-no question, if the analyst is not asked for causes.
    pub fn ask(&self) -> Option<&str> {
        self.request.options.ask.as_deref()
    }

    pub fn trial_count(&self) -> usize {
        self.answers.len()
    }

    /// The trials that the analyst has been asked about, in the order of the results.
    pub fn answers(&self) -> impl Iterator<Item = (&Job, &AnalystAnswer)> {
        let cases = self.request.cases.iter().zip(&self.answers);
        cases.filter_map(|(case, answer)| Some((&case.job, answer.as_ref()?)))
    }

    /// Why there is no opinion, for each trial that was asked about and has none.
    pub fn failures(&self) -> impl Iterator<Item = &NoOpinion> {
        self.answers().filter_map(|(_, answer)| answer.as_ref().err())
    }

    /// The positions of the cases with no answer. They are shuffled, so that those read before a stop stand for all.
    fn unanswered(&self) -> Vec<usize> {
        let mut cases: Vec<usize> =
            (0..self.answers.len()).filter(|&at| self.answers[at].is_none()).collect();
        cases.sort_by_cached_key(|&at| self.request.cases[at].job.start_rank());
        cases
    }

    /// The calls that ask for new causes of the failures that fit none.
    fn groupings(&self) -> Vec<Grouping> {
        let mut positions = Vec::new();
        let mut reasons = Vec::new();
        for (position, answer) in self.answers.iter().enumerate() {
            // A failure with a proposed cause is listed again, so that the same failures make the same call.
            if let Some(Ok(opinion)) = answer
                && (opinion.cause() == Some(OTHER_CAUSE) || opinion.proposed().is_some())
            {
                positions.push(position);
                reasons.push(opinion.reason.as_str());
            }
        }
        let mut groupings = Vec::new();
        for (cases, reasons) in positions.chunks(GROUPED_AT_ONCE).zip(reasons.chunks(GROUPED_AT_ONCE)) {
            if cases.len() > 1 {
                let call = self.request.analyst.new_causes_call(reasons);
                groupings.push(Grouping { call, cases: cases.to_vec() });
            }
        }
        groupings
    }

    /// Gives the cases of a grouping the causes that `reply` proposes, and saves the opinions that change.
    fn take_new_causes(
        &mut self,
        lab: &Lab<'_>,
        grouping: &Grouping,
        reply: &Completion,
    ) -> Result<(), ProbeError> {
        let new_causes = self.request.analyst.read_new_causes(&grouping.call, reply, grouping.cases.len());
        for (&position, new_cause) in grouping.cases.iter().zip(new_causes) {
            let Some(new_cause) = new_cause else { continue };
            let Some(Ok(opinion)) = &mut self.answers[position] else { continue };
            if let Claim::Cause { name, proposed, .. } = &mut opinion.claim
                && *name != new_cause.name
            {
                *name = new_cause.name;
                *proposed = Some(new_cause.meaning);
                let trial = self.request.cases[position].job.id();
                lab.save(|workspace| workspace.store().save_opinion(trial, opinion))?;
            }
        }
        Ok(())
    }
}

impl Probe for Explain {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        on_finding(self);
        let request = self.request.clone();
        let ask_about = |position: usize| request.answer(lab, &request.cases[position]);
        for_each(self.unanswered(), lab.concurrency(), ask_about, |position, answer| {
            self.answers[position] = Some(answer.unwrap_or_else(|error| Err(NoOpinion::CallFailed(error))));
            self.asked += 1;
            on_finding(self);
            Ok(())
        })
        .await?;

        let groupings = self.groupings();
        let ask_for_causes = |position: usize| lab.ask(groupings[position].call.clone());
        let mut failure = None;
        for_each((0..groupings.len()).collect(), lab.concurrency(), ask_for_causes, |position, reply| {
            match reply {
                Ok(reply) => self.take_new_causes(lab, &groupings[position], &reply)?,
                Err(error) => failure = Some(format!("no new causes could be proposed: {error}")),
            }
            Ok(())
        })
        .await?;
        if let Some(why) = failure {
            return Err(ProbeError::Stopped(Stop::Fatal(why)));
        }
        self.is_finished = true;
        Ok(())
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        let unanswered = self.unanswered();
        forecast.likely.add_trials(self.trial_count());
        forecast.likely.add_stored_calls(self.trial_count() - unanswered.len());
        for &position in &unanswered {
            let state = self.request.look_up(forecast.workspace, &self.request.cases[position])?;
            if let CaseState::ToAsk { calls, .. } = state {
                calls.into_iter().try_for_each(|call| forecast.likely.add_call(call))?;
            }
        }

        if unanswered.is_empty() {
            for grouping in self.groupings() {
                forecast.likely.add_call(grouping.call)?;
            }
        } else if self.ask().is_none() {
            // Which failures will fit no cause is not known yet, so all are taken to.
            let reason = format!("{}⟨{UNWRITTEN}", "reason ".repeat(WORDS_IN_A_REASON));
            for reasons in vec![reason.as_str(); self.trial_count()].chunks(GROUPED_AT_ONCE) {
                if reasons.len() > 1 {
                    forecast.likely.add_calls_like(&self.request.analyst.new_causes_call(reasons), 1)?;
                }
            }
        }
        Ok(())
    }
}
