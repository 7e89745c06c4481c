//! The traces of many trials as one probe.

use std::sync::Arc;

use super::forecast::{USUAL_SENTENCES, forecast_unrun_trial};
use super::{TraceOptions, Tracer, Untraceable, solver};
use crate::analysis::counted;
use crate::model::{ModelError, Models};
use crate::trial::{Outcome, Trace, Trial};
use crate::workspace::probe::lab::for_each;
use crate::workspace::probe::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::workspace::{Error, Workspace};

#[derive(Clone)]
pub struct TraceSet {
    pub trials: Vec<TracedTrial>,
    options: TraceOptions,
}

#[derive(Clone)]
pub struct TracedTrial {
    pub trial: Arc<Trial>,
    tracer: Result<Tracer, Untraceable>,
    /// The failure of a call without which this trace could not go on.
    pub failure: Option<ModelError>,
}

impl TracedTrial {
    /// The finished trace, or why there will be none. `None` if the work was stopped before either was known.
    pub fn outcome(&self) -> Option<Result<&Trace, String>> {
        match (&self.tracer, &self.failure) {
            (Err(why), _) => Some(Err(why.to_string())),
            (_, Some(failure)) => Some(Err(failure.to_string())),
            (Ok(tracer), None) if tracer.is_finished => Some(Ok(&tracer.trace)),
            (Ok(_), None) => None,
        }
    }
}

impl TraceSet {
    /// `trials` are as the store has them. For an estimate, they need not have been run.
    pub fn open(workspace: &Workspace, trials: Vec<Trial>, options: TraceOptions) -> Result<Self, Error> {
        let mut set = Self { trials: Vec::new(), options };
        for trial in trials {
            let trial = Arc::new(trial);
            let tracer = match Tracer::open(workspace, trial.clone(), options) {
                Ok(tracer) => Ok(tracer),
                Err(Error::Trace(why)) => Err(why),
                Err(error) => return Err(error),
            };
            set.trials.push(TracedTrial { trial, tracer, failure: None });
        }
        Ok(set)
    }
}

impl Probe for TraceSet {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        // A server that is not paid for may have a single cache, from which traces would push each other's prompts.
        let are_all_paid = self.trials.iter().all(|one| lab.workspace.client.is_paid(solver(&one.trial)));
        let at_once = if are_all_paid { lab.concurrency() } else { 1 };

        let mut tracers = Vec::new();
        for (position, one) in self.trials.iter().enumerate() {
            if let Ok(tracer) = &one.tracer {
                tracers.push((position, tracer.clone()));
            }
        }
        // The order is shuffled, so that the traces done before a stop stand for all.
        tracers.sort_by_cached_key(|(_, tracer)| tracer.trial.job.start_rank());
        let trace = |turn: usize| {
            let mut tracer = tracers[turn].1.clone();
            async move {
                match tracer.run(lab, &mut |_| {}).await {
                    // A resumed trace is kept as far as it got, for the forecast.
                    Ok(()) | Err(ProbeError::NotStored) => Ok(tracer),
                    Err(error) => Err(error),
                }
            }
        };
        for_each((0..tracers.len()).collect(), at_once, trace, |turn, traced| {
            let one = &mut self.trials[tracers[turn].0];
            match traced {
                Ok(tracer) => one.tracer = Ok(tracer),
                Err(failure) => one.failure = Some(failure),
            }
            on_finding(self);
            Ok(())
        })
        .await
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        let mut unrun = 0;
        for one in &self.trials {
            if one.trial.outcome().is_none_or(|outcome| outcome == Outcome::Error) {
                unrun += 1;
                forecast_unrun_trial(forecast, &one.trial, self.options)?;
            } else if let Ok(tracer) = &one.tracer {
                tracer.forecast(forecast)?;
            }
        }
        if unrun > 0 {
            forecast.note(format!(
                "{} yet to be run, each counted with {USUAL_SENTENCES} sentences of story and as many of reasoning.",
                counted(unrun, "trial")
            ));
        }
        Ok(())
    }
}
