//! Small experiments on what is already known. Their calls are stored, and their trials count nowhere.

mod blame;
mod explain;
pub mod improve;
mod judge_check;
pub mod trace;

pub use blame::{Blame, BlameFinding};
pub use explain::{Case, Inquiry};
pub use judge_check::{HALVES, JudgeCheck, Labelled};

/// The outcome and score of a probe's trial, once it has ended.
pub type Ending = Option<(crate::trial::Outcome, Option<f64>)>;
