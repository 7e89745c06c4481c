//! Questions, the files they come from and the order of their options.

mod order;
mod types;

pub use order::Order;
pub use types::{Gold, Kind, Layout, Question, letter};
