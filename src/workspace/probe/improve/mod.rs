//! Better wordings for one prompt: proposing them, refusing those that cheat, and racing the rest.

mod copying;
mod finding;
mod plan;
mod proposal;
mod race;
mod rounds;

pub use finding::Standing;
pub use plan::{RacePlan, Rejected, Rejection, Share};
pub use proposal::{Proposal, ProposalOptions, USUAL_PROPOSALS};
pub use race::Race;
