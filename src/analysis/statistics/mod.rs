//! Intervals and tests over plain numbers. None draws a random number, so a figure never moves.

mod agreement;
mod betting;
mod blame;
mod bootstrap;
mod contest;
mod descriptive;
mod errors;
mod exact;
mod grid;
mod interval;
mod paired;
mod shortfall;
#[cfg(test)]
mod tests;

pub use agreement::{Confusion, agreement, corrected_mean};
pub use blame::{FIRST_PART, Sampling, Solve, Tally};
pub use contest::{Contest, LaneState, RaceVerdict};
pub use descriptive::{mean, pearson, shapley};
pub use errors::{Bounded, ErrorSides};
pub use exact::{fisher, holm};
pub use interval::{
    Interval, difference_interval, is_fractional, is_resampled, score_interval, unpaired_interval,
};
pub use paired::{Paired, paired};
pub use shortfall::Shortfall;

/// The level of every test and, as its complement, of every interval.
pub const ALPHA: f64 = 0.05;

/// Scores closer than this are the same score, summed in another order.
pub const TOLERANCE: f64 = 1e-9;
