//! Better wordings for one prompt: proposing them, refusing those that cheat, and racing the rest.

mod copying;
mod finding;
mod plan;
mod proposal;
mod race;

pub use finding::Standing;
pub use plan::RacePlan;
pub use proposal::{Proposal, USUAL_PROPOSALS};
pub use race::{Race, Rejected, Slot};
