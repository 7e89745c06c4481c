//! Estimating and making the analyst's calls on stored trials.

use super::{Error, Workspace};
use crate::analysis::Scope;
use crate::method::analyst::Analyst;
use crate::method::{Setup, SetupError};
use crate::model::Thinking;
use crate::trial::Results;
use crate::workspace::probe::{Case, Inquiry};
use crate::workspace::run::{Estimate, Stop};
use crate::workspace::store::Lookup;

impl Workspace {
    /// Refuses one whose files have a mistake, or whose model is unknown.
    pub(super) fn analyst(&self, setup: &Setup) -> Result<Analyst, Error> {
        let analyst = setup.analyst().map_err(SetupError::from)?;
        self.client.check(&analyst.model, Thinking::Default).map_err(Error::Model)?;
        Ok(analyst)
    }

    /// With the opinions that are stored. A stored reply that cannot be read stands, unless it is to `retry`.
    pub fn inquiry(
        &self,
        setup: &Setup,
        ask: Option<String>,
        results: &Results,
        scope: &Scope,
        retry: bool,
    ) -> Result<Inquiry, Error> {
        let mut inquiry = Inquiry { analyst: self.analyst(setup)?, ask, cases: Vec::new() };
        for summary in inquiry.choose(results, scope) {
            let Some(trial) = self.store().trial(results.job(summary), &[])? else { continue };
            let mut case = inquiry.case(trial, summary);
            while !matches!(case.opinion, Some(Ok(_)))
                && let Lookup::Hit(stored) = self.store().look_up(&case.call)?
            {
                case.opinion = None;
                let Err(why) = inquiry.read(&case, &stored.completion) else { break };
                case.opinion = (!retry).then_some(Err(why));
                case.call.roll += 1;
            }
            inquiry.cases.push(case);
        }
        Ok(inquiry)
    }

    pub async fn estimate_inquiry(&self, inquiry: &Inquiry) -> Result<Estimate, Error> {
        let rest = self.estimate_calls(inquiry.most_calls().into_iter()).await?;
        let (all, unasked) = (inquiry.cases.len() as u64, inquiry.unasked().len() as u64);
        Ok(Estimate { trials: all, calls_stored: rest.calls_stored + all - unasked, ..rest })
    }

    /// Asks what is missing, and stores each opinion as it comes. Dropping the future cancels it.
    pub async fn explain(
        &self,
        inquiry: &mut Inquiry,
        mut report: impl FnMut(&Case),
    ) -> Result<Option<Stop>, Error> {
        let mut saved = Ok(());
        let mut save = |case: &Case| {
            if let (Ok(()), Some(Ok(opinion))) = (&saved, &case.opinion) {
                saved = self.store().save_opinion(case.trial.id, opinion);
            }
        };
        let unasked = inquiry.unasked();
        let calls: Vec<_> = unasked.iter().map(|&index| inquiry.cases[index].call.clone()).collect();
        let mut stop = self
            .call_all(&calls, |position, reply| {
                let opinion = reply.and_then(|reply| inquiry.read(&inquiry.cases[unasked[position]], &reply));
                let case = &mut inquiry.cases[unasked[position]];
                case.opinion = Some(opinion);
                save(case);
                report(case);
            })
            .await?;
        let groupings = if stop.is_none() { inquiry.groupings() } else { Vec::new() };
        let (calls, mut failed) = (Vec::from_iter(groupings.iter().map(|one| one.call.clone())), None);
        let stopped = self.call_all(&calls, |position, reply| match reply {
            Ok(reply) => {
                let changed = inquiry.take_grouping(&groupings[position], &reply);
                changed.into_iter().for_each(|index| save(&inquiry.cases[index]));
            }
            Err(why) => failed = Some(Stop::Fatal(format!("no new causes could be proposed: {why}"))),
        });
        stop = stop.or(stopped.await?).or(failed);
        saved?;
        Ok(stop)
    }
}
