//! Confidence intervals and significance tests over plain numbers, for the reports and the probes.
//!
//! Nothing here draws a random number, so the same scores always give the same figures.

mod agreement;
mod betting;
mod bisection;
mod blame;
mod bootstrap;
mod descriptive;
mod error_bounds;
mod exact_tests;
mod grid;
mod interval;
mod lead_test;
mod paired;
mod power;
mod race;
mod shortfall;
#[cfg(test)]
mod tests;

pub use crate::trial::Tally;
pub use agreement::{Confusion, agreement, corrected_mean};
pub use bisection::NoisyBisection;
pub use blame::{BlameSampling, FIRST_PART, Solve};
pub use descriptive::{mean, pearson, shapley, variance};
pub use error_bounds::{Bounded, ErrorSides};
pub use exact_tests::{fisher, holm};
pub use interval::{
    Interval, WithInterval, difference_interval, is_fractional, is_resampled, pooled_interval,
    score_interval, unpaired_interval,
};
pub use lead_test::{LeadTest, Leaning};
pub use paired::{Paired, paired};
pub use power::{Design, Noise, Planner};
pub use race::{Contest, LaneState, RaceVerdict};
pub use shortfall::Shortfall;

/// The significance level of every test. Every interval has a confidence of one minus this level.
pub const ALPHA: f64 = 0.05;

/// Two scores that are closer than this tolerance are the same score, summed in another order.
pub const TOLERANCE: f64 = 1e-9;
