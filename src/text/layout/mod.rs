//! Fitting pieces of text to a width.

mod flow;
mod formula;
mod page;
mod row;
mod table;
mod wrap;

pub use flow::{Flow, flow};
pub(super) use page::Page;
pub use row::Row;
