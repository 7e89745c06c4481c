//! Estimating and making the calls of a trace.

use std::sync::Arc;

use futures_util::future::join_all;

use super::{Error, Workspace};
use crate::method::Halt;
use crate::model::{ModelSpec, Models};
use crate::trial::{BeliefSource, Call, Trace, Trial};
use crate::workspace::probe::trace::{Extent, Step, Tracer};
use crate::workspace::run::{Estimate, Listener, Priority, Sink};
use crate::workspace::store::{Lookup, StoreError};

fn solver(trial: &Trial) -> &ModelSpec {
    trial.job.variant.model_for(trial.job.variant.method.last().name)
}

impl Workspace {
    /// It has got as far as the stored calls go.
    pub fn tracer(&self, trial: Trial, mut extent: Extent) -> Result<Tracer, Error> {
        let store = self.store();
        let stored = store.trace(&trial)?;
        // The new trace replaces the stored one, which must not lose its solves.
        extent.no_solves &= stored.as_ref().is_none_or(|trace| trace.solves_made() == 0);
        // A finished trace keeps its kind of figures, so that it is not paid for again.
        let has_sampled = stored.as_ref().is_some_and(|trace| trace.source == BeliefSource::Samples);
        let may_give = !has_sampled && self.client.may_give_probabilities(solver(&trial));
        let note = store.note(&trial)?;
        let mut tracer = Tracer::new(Arc::new(trial), &note, may_give, extent).map_err(Error::Trace)?;
        while let Some(step) = self.next_step(&tracer, stored.as_ref())? {
            let mut replies = Vec::new();
            for call in &step.calls {
                let Lookup::Hit(stored) = store.look_up(call)? else { return Ok(tracer) };
                replies.push(Ok(stored.completion));
            }
            tracer.take(&step, replies).map_err(|halt| Error::Model(halt.to_string()))?;
        }
        Ok(tracer)
    }

    /// `finished` is the trial's stored trace.
    fn next_step(&self, tracer: &Tracer, finished: Option<&Trace>) -> Result<Option<Step>, StoreError> {
        let Some(mut step) = tracer.next_step() else { return Ok(None) };
        self.renew_failed_calls(&mut step.calls, finished)?;
        Ok(Some(step))
    }

    /// Replaces each call for probabilities whose stored reply has none, since the server may give them by now.
    /// The calls of the `finished` trace stay.
    fn renew_failed_calls(&self, calls: &mut [Call], finished: Option<&Trace>) -> Result<(), StoreError> {
        for call in calls.iter_mut().filter(|call| call.probabilities) {
            while finished.is_none_or(|trace| !trace.calls.contains(&call.key()))
                && let Lookup::Hit(stored) = self.store().look_up(call)?
                && stored.completion.lacks_probabilities()
            {
                call.roll += 1;
            }
        }
        Ok(())
    }

    /// What the rest of a trace can cost: as it is asked now, and at most, if it falls back to samples.
    pub async fn estimate_trace(&self, tracer: &Tracer) -> Result<Estimate, Error> {
        let mut calls = tracer.next_step().map(|_| tracer.most_calls()).unwrap_or_default();
        self.renew_failed_calls(&mut calls, self.store().trace(&tracer.trial)?.as_ref())?;
        let rest = self.estimate_calls(calls.into_iter()).await?;
        let worst = tracer.next_step().map(|_| tracer.worst_case_calls()).unwrap_or_default();
        let most = self.estimate_calls(worst.into_iter()).await?.most;
        Ok(Estimate { calls_stored: rest.calls_stored + tracer.trace.calls.len() as u64, most, ..rest })
    }

    /// Likewise for a trial that has yet to be run. The most depends on its sentences, so it is not known.
    pub async fn estimate_likely_trace(&self, trial: &Trial, extent: Extent) -> Result<Estimate, Error> {
        let calls = Tracer::likely_calls(trial, self.client.may_give_probabilities(solver(trial)), extent);
        Ok(Estimate { most: None, ..self.estimate_calls(calls.into_iter()).await? })
    }

    /// How many traces of this trial's solver may go side by side. One that is not paid for may have a single
    /// cache, from which they would push each other's prefixes.
    pub fn traces_at_once(&self, trial: &Trial) -> usize {
        if self.client.is_paid(solver(trial)) { self.engine.concurrency() } else { 1 }
    }

    /// Makes the calls that are missing, and stores the trace. `report` gets it before each point,
    /// and `sink` hears why calls are held up.
    /// Dropping the future cancels it, and its finished calls stay.
    pub async fn trace(
        &self,
        mut tracer: Tracer,
        priority: Priority,
        sink: Sink,
        mut report: impl FnMut(&Trace),
    ) -> Result<Trace, Halt> {
        let (trial, stage) = (tracer.trial.id, tracer.trial.job.variant.method.last().name.into());
        let listener = || Listener { trial, stage, sink: sink.clone() };
        let failed = |error: StoreError| Halt::Store(error.to_string());
        let finished = self.store().trace(&tracer.trial).map_err(failed)?;
        while let Some(step) = self.next_step(&tracer, finished.as_ref()).map_err(failed)? {
            report(&tracer.trace);
            let replies = join_all(
                step.calls.iter().map(|call| self.engine.call(call.clone(), priority, Some(listener()))),
            )
            .await;
            tracer.take(&step, replies)?;
        }
        let holds_it = |stored: &Trace| tracer.trace.calls.iter().all(|call| stored.calls.contains(call));
        match self.store().trace(&tracer.trial).map_err(failed)? {
            Some(stored) if holds_it(&stored) => Ok(stored),
            _ => self.store().save_trace(&tracer.trial, &tracer.trace).map(|()| tracer.trace).map_err(failed),
        }
    }
}
