//! What the probes have found of the trial on show, whether stored or still coming, and how they are started.

use std::sync::Arc;

use super::{SAMPLES, WhyView};
use crate::trial::{Diagnosis, Outcome, Trace, Trial, TrialId};
use crate::tui::commands::{confirm, run};
use crate::tui::session::{Plan, Run, RunId};
use crate::tui::worker::probes::ShowFinding;
use crate::tui::{Lane, Session};
use crate::workspace::probe::blame::{Blame, BlameError};
use crate::workspace::probe::trace::{TraceFinding, TraceOptions, Tracer};
use crate::workspace::probe::why::{Diagnoser, Step};
use crate::workspace::{Error, Workspace};

/// Which trial is meant. The recording and the user's store can hold different ones under one id.
type Subject = (TrialId, bool);

fn shown_subject(session: &Session) -> Subject {
    (session.shown.id(), session.is_recorded())
}

#[derive(Default)]
pub struct Findings {
    /// The latest run that was started here, its trial, and what it has found so far.
    pub run: Option<RunId>,
    subject: Option<Subject>,
    diagnoser: Option<Diagnoser>,
    tracer: Option<Tracer>,
    blame: Option<Blame>,
    /// The sentences of the trial on show, which stand in for a trace until there is one.
    sentences: Option<(Subject, Trace)>,
}

pub fn outcome(session: &Session) -> Option<Outcome> {
    session.trial().counted_outcome(&session.shown.stored.context.note)
}

pub fn is_failure(session: &Session) -> bool {
    outcome(session)
        .is_some_and(|outcome| outcome.is_failure() && !matches!(outcome, Outcome::Error | Outcome::Ungraded))
}

impl Findings {
    /// Splits the trial on show into sentences, and returns whether they are new.
    pub fn follow_trial(&mut self, session: &Session) -> bool {
        let subject = shown_subject(session);
        let continuable = &session.shown.stored.context.continuable_thinking;
        let thinks = continuable.contains(&session.trial().solution_call());
        let is_current = |(old, trace): &(Subject, Trace)| *old == subject && trace.has_thinking() == thinks;
        if self.sentences.as_ref().is_some_and(is_current) {
            return false;
        }
        self.sentences = Trace::blank(session.trial(), thinks).map(|trace| (subject, trace));
        true
    }

    /// These findings, if they are of the trial on show.
    fn of_shown(&self, session: &Session) -> Option<&Self> {
        if self.subject == Some(shown_subject(session)) { Some(self) } else { None }
    }

    pub fn running<'a>(&self, session: &'a Session) -> Option<&'a Run> {
        session.runs.get(self.of_shown(session)?.run)
    }

    pub fn is_running(&self, session: &Session) -> bool {
        self.running(session).is_some()
    }

    /// The diagnosis of the trial on show, and how far it has got.
    pub fn diagnosis<'a>(&'a self, session: &'a Session) -> Option<(&'a Diagnosis, Step)> {
        if !is_failure(session) {
            return None;
        }
        let stored = session.shown.stored.context.diagnosis.as_ref();
        match self.of_shown(session).and_then(|own| own.diagnoser.as_ref()) {
            Some(live) if stored.is_none() || live.step == Step::Done || self.is_running(session) => {
                Some((&live.diagnosis, live.step))
            }
            _ => Some((stored?, Step::Done)),
        }
    }

    pub fn analyst_error(&self, session: &Session) -> Option<&str> {
        self.of_shown(session)?.diagnoser.as_ref()?.analyst_error.as_deref()
    }

    pub fn lacks_diagnosis(&self, session: &Session) -> bool {
        is_failure(session) && self.diagnosis(session).is_none_or(|(_, step)| step != Step::Done)
    }

    pub fn could_use_more(&self, session: &Session) -> bool {
        self.diagnosis(session).is_some_and(|(diagnosis, step)| step == Step::Done && diagnosis.is_open())
    }

    /// The beliefs that have been measured, and whether that is all of them.
    pub fn beliefs<'a>(&'a self, session: &'a Session) -> Option<(&'a Trace, bool)> {
        let stored = session.shown.stored.context.trace.as_ref();
        match self.of_shown(session).and_then(|own| own.tracer.as_ref()) {
            Some(live) if stored.is_none() || live.is_finished || self.is_running(session) => {
                Some((&live.trace, live.is_finished))
            }
            _ => Some((stored?, true)),
        }
    }

    pub fn is_traced(&self, session: &Session) -> bool {
        self.beliefs(session).is_some_and(|(_, is_whole)| is_whole)
    }

    /// The trial's sentences, with whatever beliefs are known. `None` for a trial without an answer.
    pub fn trace<'a>(&'a self, session: &'a Session) -> Option<TraceFinding<'a>> {
        let trace = match self.beliefs(session) {
            Some((trace, _)) => trace,
            None => &self.sentences.as_ref().filter(|(subject, _)| *subject == shown_subject(session))?.1,
        };
        let trial = session.trial();
        let given = trial.answer(&session.shown.stored.context.note);
        let is_given_right = outcome(session) == Some(Outcome::Correct);
        Some(TraceFinding { trace, question: &trial.question, given, is_given_right })
    }

    pub fn samples(&self, session: &Session) -> Option<&Blame> {
        self.of_shown(session)?.blame.as_ref()
    }
}

/// Shows a plan's cost, and makes its run the view's one experiment once it starts.
fn propose(session: &mut Session, subject: Subject, plan: Plan, blame: Option<Blame>) {
    if subject != shown_subject(session) {
        return;
    }
    let on_start = move |session: &mut Session, id| {
        let blame = blame.clone();
        session.screens.with(move |view: &mut WhyView, session| {
            let findings = &mut view.findings;
            run::cancel(session, |run| Some(run.id) == findings.run);
            if findings.subject != Some(subject) {
                let sentences = findings.sentences.take();
                *findings = Findings { subject: Some(subject), sentences, ..Findings::default() };
            }
            findings.run = Some(id);
            if blame.is_some() {
                findings.blame = blame;
                view.focus = SAMPLES;
            }
        });
    };
    let jobs = vec![session.shown.job.clone()];
    confirm::propose(session, Plan { jobs, on_start: Some(Arc::new(on_start)), ..plan });
}

fn update(change: impl FnOnce(&mut Findings) + Send + 'static) -> ShowFinding {
    Box::new(move |session, id| {
        session.screens.with(move |view: &mut WhyView, _| {
            if view.findings.run == Some(id) {
                change(&mut view.findings);
            }
        });
    })
}

fn watch_diagnosis(diagnoser: &Diagnoser) -> ShowFinding {
    let diagnoser = diagnoser.clone();
    update(|findings| findings.diagnoser = Some(diagnoser))
}

fn watch_trace(tracer: &Tracer) -> ShowFinding {
    let tracer = tracer.clone();
    update(|findings| findings.tracer = Some(tracer))
}

fn watch_samples(blame: &Blame) -> ShowFinding {
    let blame = blame.clone();
    update(|findings| findings.blame = Some(blame))
}

/// Opens a trace with all that the stored calls give, so that the screen shows that at once.
fn resumed_tracer(workspace: &Workspace, trial: Arc<Trial>, options: TraceOptions) -> Result<Tracer, Error> {
    let mut tracer = Tracer::open(workspace, trial, options)?;
    workspace.resume_probe(&mut tracer)?;
    Ok(tracer)
}

/// Proposes to diagnose the trial on show, and then to measure its belief bars if it has none.
pub fn propose_diagnosis(session: &mut Session, wants_more: bool) {
    let (trial, setup, subject) =
        (Arc::new(session.trial().clone()), session.setup.own.clone(), shown_subject(session));
    let needs_bars = session.shown.stored.context.trace.is_none();
    let open = move |workspace: &Workspace| {
        let title = format!("Find why {} failed", trial.question.id);
        let diagnoser = Diagnoser::open(workspace, &setup, trial.clone(), wants_more)?;
        let mut plan = Plan::of_probe(title, diagnoser, watch_diagnosis);
        plan.note = Some("The question is solved afresh with the same story, other stories and none.".into());
        // The diagnosis makes whole solves of its own. A trial that cannot be traced still gets its verdict.
        let options = TraceOptions { every_sentence: false, no_solves: true };
        if needs_bars && let Ok(tracer) = resumed_tracer(workspace, trial, options) {
            plan = plan.then_probe(tracer, watch_trace);
        }
        Ok::<_, Error>(plan)
    };
    session.tasks.ask(Lane::Any, open, move |session, plan| propose(session, subject, plan, None));
}

pub fn propose_trace(session: &mut Session, every_sentence: bool) {
    let (trial, subject) = (Arc::new(session.trial().clone()), shown_subject(session));
    let extent = if every_sentence { " at every sentence" } else { "" };
    let title = format!("Measure belief in {}{extent}", trial.question.id);
    session.tasks.ask(
        Lane::Any,
        move |workspace| resumed_tracer(workspace, trial, TraceOptions { every_sentence, no_solves: false }),
        move |session, tracer| propose(session, subject, Plan::of_probe(title, tracer, watch_trace), None),
    );
}

/// Proposes fresh solves with and without a change, or says why there can be none.
pub fn propose_samples(session: &mut Session, blame: Result<Blame, BlameError>) {
    match blame {
        Ok(blame) => {
            let blame = blame.graded_by(session.setup.own.grader_of(&session.shown.job.variant));
            let plan = Plan::of_probe(blame.title.clone(), blame.clone(), watch_samples);
            propose(session, shown_subject(session), plan, Some(blame));
        }
        Err(why) => session.say(why.to_string()),
    }
}
