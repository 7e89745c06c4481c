//! Fitting pieces of text to a width.

mod formula;
mod page;
mod row;
mod table;
mod wrap;

pub(super) use page::Page;
pub use row::Row;
