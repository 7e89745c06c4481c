//! The trace of the trial on show.

use std::sync::Arc;

use super::{Plan, RunId, Session};
use crate::model::Status;
use crate::trial::{Trace, TrialId};
use crate::tui::keymap::Action;
use crate::tui::message::Lane;
use crate::tui::worker::probes::ShowFinding;
use crate::workspace::probe::trace::{TraceOptions, Tracer};

/// The latest trace that was asked for.
pub struct Tracing {
    pub trial: TrialId,
    pub run: RunId,
    pub trace: Trace,
    pub is_whole: bool,
}

fn watch(tracer: &Tracer) -> ShowFinding {
    let (trial, trace, is_whole) = (tracer.trial.id, tracer.trace.clone(), tracer.is_finished);
    Box::new(move |session, run| session.tracing = Some(Tracing { trial, run, trace, is_whole }))
}

impl Session {
    /// As far as it has got, and whether that is all.
    pub fn trace(&self) -> Option<(&Trace, bool)> {
        let live = self.tracing.as_ref().filter(|live| live.trial == self.blank.id);
        let stored = self.stored.context.trace.as_ref().map(|trace| (trace, true));
        live.filter(|live| stored.is_none() || live.is_whole || self.is_tracing())
            .map(|live| (&live.trace, live.is_whole))
            .or(stored)
    }

    pub fn trace_status(&self) -> Option<&Status> {
        let tracing = self.tracing.as_ref().filter(|_| self.is_tracing())?;
        self.runs.iter().find(|run| run.id == tracing.run)?.status.as_ref()
    }

    pub fn is_tracing(&self) -> bool {
        let live = self.tracing.as_ref().filter(|live| live.trial == self.blank.id && !live.is_whole);
        live.is_some_and(|live| self.is_going(live.run))
    }

    /// Traces the trial on show, with the cost first if there is any. `on_start` is told of the run.
    pub fn propose_trace(
        &mut self,
        every_sentence: bool,
        on_start: impl Fn(&mut Session, RunId) + Send + Sync + 'static,
    ) {
        if self.refuses_as_read_only() {
            return;
        }
        let trial = self.shown().clone();
        if trial.verdict.is_none() {
            return self.say(format!("Run this trial first, with {}.", self.key(Action::Run)));
        }
        let title =
            format!("Trace {}{}", trial.question.id, if every_sentence { " at every sentence" } else { "" });
        let options = TraceOptions { every_sentence, no_solves: false };
        self.ask(
            Lane::Any,
            move |workspace| {
                let mut tracer = Tracer::open(workspace, Arc::new(trial), options)?;
                // The screen then shows at once all that the stored calls give.
                workspace.resume_probe(&mut tracer).map(|()| tracer)
            },
            move |session, tracer| {
                if tracer.trial.id == session.blank.id {
                    session.propose(Plan {
                        jobs: vec![session.job.clone()],
                        starts_if_free: true,
                        on_start: Some(Arc::new(on_start)),
                        ..Plan::of_probe(title, tracer, watch)
                    })
                }
            },
        );
    }
}
