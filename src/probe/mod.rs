//! Small experiments on what is already known. Their calls are stored, and their trials count nowhere.

mod blame;
mod edit_check;

pub use blame::BlamePlan;
pub use edit_check::EditCheck;
