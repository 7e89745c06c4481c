//! Reads an answer out of a reply, and scores it.

mod types;

pub use types::{Answer, Reading};
