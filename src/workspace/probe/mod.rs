//! Probes: experiments on what is already stored. Their calls are stored, and count in no score.
//!
//! A probe implements [`Probe`], and the driver in `driver.rs` does the rest for it: the dry run, the budget,
//! resuming and cancelling.

mod driver;
mod lab;
pub mod labelled_texts;
mod scoreboard;
mod set;

pub mod analyst_check;
pub mod blame;
pub mod check;
pub mod explain;
pub mod improve;
pub mod judge_check;
pub mod trace;
pub mod why;

pub use driver::Forecast;
pub use lab::{Lab, ProbeError};
pub use scoreboard::RaceCell;
pub use set::{Member, ProbeSet};

use super::Error;

/// An experiment, together with what it has found so far.
///
/// The finding lives in the probe, so a front end still has it after the budget or the user has stopped the work.
pub trait Probe: Clone + Send + Sync + 'static {
    /// Does the rest of the experiment through `lab`, and calls `on_finding` whenever the finding has grown.
    ///
    /// The driver also runs this in a lab that has only stored replies, to see how far those go. So it must ask
    /// for the same calls each time, and write to the store only through [`Lab::save`].
    fn run(
        &mut self,
        lab: &Lab<'_>,
        on_finding: OnFinding<'_, Self>,
    ) -> impl Future<Output = Result<(), ProbeError>> + Send;

    /// Lists the calls that the rest of the experiment needs, for its cost to be shown before it is paid.
    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error>;
}

/// Gets a probe each time that its finding has grown.
pub type OnFinding<'a, P> = &'a mut (dyn FnMut(&P) + Send);
