//! The same experiment on each of many trials, as one probe.

use std::sync::Arc;

use super::lab::for_each;
use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::model::{ModelError, ModelSpec, Models};
use crate::trial::Trial;
use crate::workspace::Error;

#[derive(Clone)]
pub struct ProbeSet<P> {
    pub members: Vec<Member<P>>,
}

/// One trial of a [`ProbeSet`].
#[derive(Clone)]
pub struct Member<P> {
    pub trial: Arc<Trial>,
    /// The trial's probe, or why it can have none.
    pub probe: Result<P, String>,
    /// The failure of a call without which the probe could not go on.
    pub failure: Option<ModelError>,
    is_finished: bool,
}

impl<P> Member<P> {
    pub fn new(trial: Arc<Trial>, probe: Result<P, String>) -> Self {
        Self { trial, probe, failure: None, is_finished: false }
    }

    /// The finished probe, or why there will be none. `None` if the work was stopped before either was known.
    pub fn outcome(&self) -> Option<Result<&P, String>> {
        match (&self.probe, &self.failure) {
            (Err(why), _) => Some(Err(why.clone())),
            (_, Some(failure)) => Some(Err(failure.to_string())),
            (Ok(probe), None) if self.is_finished => Some(Ok(probe)),
            (Ok(_), None) => None,
        }
    }
}

impl<P: Probe> Probe for ProbeSet<P> {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        // A server that is not paid for may have a single cache, from which probes would push each other's prompts.
        // The built-in engine keeps many, and is faster with many calls at once.
        let serves_many =
            |solver| lab.workspace.client.is_paid(solver) || matches!(solver, ModelSpec::Builtin { .. });
        let at_once = if self.members.iter().all(|one| serves_many(one.trial.solver())) {
            lab.concurrency()
        } else {
            1
        };

        let mut probes = Vec::new();
        for (position, one) in self.members.iter().enumerate() {
            if let Ok(probe) = &one.probe {
                probes.push((position, probe.clone()));
            }
        }
        // The order is shuffled, so that the probes done before a stop stand for all.
        probes.sort_by_cached_key(|(position, _)| self.members[*position].trial.job.start_rank());
        let run_one = |turn: usize| {
            let mut probe = probes[turn].1.clone();
            async move {
                match probe.run(lab, &mut |_| {}).await {
                    Ok(()) => Ok((probe, true)),
                    // A resumed probe is kept as far as it got, for the forecast.
                    Err(ProbeError::NotStored) => Ok((probe, false)),
                    Err(error) => Err(error),
                }
            }
        };
        for_each((0..probes.len()).collect(), at_once, run_one, |turn, ended| {
            let one = &mut self.members[probes[turn].0];
            match ended {
                Ok((probe, is_finished)) => (one.probe, one.is_finished) = (Ok(probe), is_finished),
                Err(failure) => one.failure = Some(failure),
            }
            on_finding(self);
            Ok(())
        })
        .await
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        for one in &self.members {
            forecast.is_unbounded |= !one.trial.has_run();
            if let Ok(probe) = &one.probe {
                probe.forecast(forecast)?;
            }
        }
        Ok(())
    }
}
