//! What a run can do in place of a list of jobs.

use crate::trial::Trace;
use crate::tui::message::RunNews;
use crate::tui::session::{RunId, Tracing};
use crate::workspace::probe::Inquiry;
use crate::workspace::probe::improve::{Proposal, Race};
use crate::workspace::probe::trace::{PROVISO, Tracer};
use crate::workspace::run::{Estimate, Priority, Sink, Stop, stop_for};
use crate::workspace::{Error, Workspace};

#[derive(Clone)]
pub enum Work {
    Trace(Box<Tracer>),
    Explain(Box<Inquiry>),
    Propose(Box<Race>, Box<Proposal>),
    Race(Box<Race>),
}

impl Work {
    pub async fn estimate(&self, workspace: &Workspace) -> Result<Estimate, Error> {
        match self {
            Self::Trace(tracer) => Ok(Estimate { trials: 1, ..workspace.estimate_trace(tracer).await? }),
            Self::Explain(inquiry) => workspace.estimate_inquiry(inquiry).await,
            Self::Propose(_, proposal) => {
                let estimate = workspace.estimate_calls([proposal.call.clone()].into_iter()).await?;
                Ok(Estimate { trials: proposal.seen.len() as u64, ..estimate })
            }
            Self::Race(race) => workspace.estimate_race(race, Vec::new()).await,
        }
    }

    /// What to say beside its estimate.
    pub fn remarks(&self) -> Vec<String> {
        match self {
            Self::Trace(tracer) => tracer.may_fall_back().then(|| PROVISO.into()).into_iter().collect(),
            Self::Explain(_) => Vec::new(),
            Self::Propose(..) => vec!["That is for proposing. The race shows its own cost first.".into()],
            Self::Race(race) => vec![Race::COST_NOTE.into(), race.power_words()],
        }
    }

    pub async fn run(
        self,
        workspace: &Workspace,
        run: RunId,
        sink: Sink,
        tell: &impl Fn(RunNews),
    ) -> Result<Option<Stop>, Error> {
        let show_race = |race: &Race| tell(RunNews::Raced(Box::new(race.clone())));
        match self {
            Self::Trace(tracer) => {
                let trial = tracer.trial.id;
                let show = |trace: &Trace, is_whole| {
                    tell(RunNews::Traced(Tracing {
                        trial,
                        run,
                        trace: trace.clone(),
                        is_whole,
                        status: None,
                    }))
                };
                let ended =
                    workspace.trace(*tracer, Priority::Foreground, sink, |trace| show(trace, false)).await;
                let halt = ended.map(|trace| show(&trace, true)).err();
                Ok(halt.map(|halt| stop_for(Some(&halt)).unwrap_or(Stop::Fatal(halt.to_string()))))
            }
            Self::Explain(mut inquiry) => {
                let stop = workspace.explain(&mut inquiry, |_| tell(RunNews::Explained)).await?;
                let failed = inquiry.errors().next().map(|why| {
                    Stop::Fatal(format!(
                        "No opinion on {} of {}: {why}",
                        inquiry.errors().count(),
                        inquiry.cases.len()
                    ))
                });
                Ok(stop.or(failed))
            }
            Self::Propose(mut race, proposal) => {
                workspace.propose(&mut race, &proposal).await.inspect(|_| show_race(&race))
            }
            Self::Race(mut race) => {
                workspace.run_race(&mut race, sink, show_race).await.inspect(|_| show_race(&race))
            }
        }
    }
}
