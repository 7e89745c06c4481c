//! The driver of every probe: what a front end calls to resume one, see its cost, or run it.

use futures_util::FutureExt;

use super::{Lab, Probe, ProbeError};
use crate::workspace::run::{CallCount, Estimate, OnStatus, Priority, Stop};
use crate::workspace::{Error, Workspace};

/// The calls that a probe has yet to make, as it lists them in [`Probe::forecast`].
pub struct Forecast<'a> {
    pub(super) workspace: &'a Workspace,
    /// The calls that the probe expects to make.
    pub(super) likely: CallCount<'a>,
    /// The dearest way that the probe can go, if it lists one. Otherwise `likely` has every call that it can make.
    worst_case: Option<CallCount<'a>>,
    /// False where the probe is only checked, and no cost is shown.
    needs_worst_case: bool,
    /// Set where nothing bounds the calls yet, as for the trace of a story that is not written.
    pub(super) is_unbounded: bool,
    /// Sentences that a reader of the estimate needs.
    pub(super) notes: Vec<String>,
}

impl<'a> Forecast<'a> {
    fn new(workspace: &'a Workspace) -> Self {
        let likely = CallCount::new(&workspace.engine);
        Self {
            workspace,
            likely,
            worst_case: None,
            needs_worst_case: false,
            is_unbounded: false,
            notes: Vec::new(),
        }
    }

    /// Has a probe list the calls that it needs beyond the stored ones.
    fn of(mut self, probe: &impl Probe) -> Result<Self, Error> {
        // A copy is resumed, since the real run must still save what the stored replies show.
        let mut resumed = probe.clone();
        self.workspace.resume_probe(&mut resumed)?;
        resumed.forecast(&mut self)?;
        Ok(self)
    }

    /// The list for the worst case of a probe whose later calls depend on earlier replies. `None` if nobody asks.
    pub(super) fn worst_case(&mut self) -> Option<&mut CallCount<'a>> {
        if !self.needs_worst_case {
            return None;
        }
        Some(self.worst_case.get_or_insert_with(|| CallCount::new(&self.workspace.engine)))
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl Workspace {
    /// Takes a probe as far as the stored replies go. It makes no call and writes nothing.
    pub fn resume_probe(&self, probe: &mut impl Probe) -> Result<(), Error> {
        // With only the store to ask, the probe never has to wait.
        match probe.run(&Lab::stored_only(self), &mut |_| {}).now_or_never() {
            Some(Err(ProbeError::Workspace(error))) => Err(error),
            _ => Ok(()),
        }
    }

    /// What the rest of a probe is likely to cost, and what it can cost at most.
    pub async fn estimate_probe(&self, probe: &impl Probe) -> Result<Estimate, Error> {
        let forecast = Forecast { needs_worst_case: true, ..Forecast::new(self) }.of(probe)?;
        let mut estimate = forecast.likely.price().await?;
        if forecast.is_unbounded {
            estimate.most = None;
        } else if let Some(worst_case) = forecast.worst_case {
            estimate.most = worst_case.price().await?.most;
        }
        estimate.notes = forecast.notes;
        Ok(estimate)
    }

    /// Refuses a probe that would call a model that the user has not named, or whose budget cannot be kept.
    pub async fn check_probe(&self, probe: &impl Probe) -> Result<CheckedProbe<'_>, Error> {
        let calls = Forecast::new(self).of(probe)?.likely;
        if let Some(why) = calls.refusal() {
            return Err(why.clone().into());
        }
        for model in calls.models() {
            self.engine.budget_terms(model).await?;
        }
        Ok(CheckedProbe { workspace: self, calls_to_make: calls.calls_to_make() })
    }
}

/// The leave to run a probe, which [`Workspace::check_probe`] gives.
pub struct CheckedProbe<'a> {
    workspace: &'a Workspace,
    /// How many new calls the probe expects to make.
    pub calls_to_make: u64,
}

impl CheckedProbe<'_> {
    /// Runs the probe to its end, or says what stopped it.
    ///
    /// Dropping the future cancels the probe. Its finished calls stay, so running it again goes on from there.
    pub async fn run<P: Probe>(
        self,
        probe: &mut P,
        priority: Priority,
        on_status: OnStatus,
        mut on_finding: impl FnMut(&P) + Send,
    ) -> Option<Stop> {
        if let Err(error) = self.workspace.keep_named_models() {
            return Some(Stop::Fatal(error.to_string()));
        }
        match probe.run(&Lab::live(self.workspace, priority, on_status), &mut on_finding).await {
            Ok(()) | Err(ProbeError::NotStored) => None,
            Err(ProbeError::Stopped(stop)) => Some(stop),
            Err(ProbeError::Model(error)) => Some(Stop::Fatal(error.message)),
            Err(ProbeError::Workspace(error)) => Some(Stop::Fatal(error.to_string())),
        }
    }
}
