//! Statistics, the reports made from them, and their export.

mod caveats;
mod cell;
mod export;
mod filter;
#[cfg(test)]
mod made_up;
mod reports;
mod selection;
mod similarity;
mod statistics;
mod table;

pub use cell::{Cell, Shade, p_text};
pub use export::{Format, export, html_page};
pub use filter::Filter;
pub use reports::{Report, tables};
pub use selection::Scope;
pub use similarity::{DEFAULT_ENCODER, similarity};
pub use statistics::{Blame, Tally, blame, blame_samples, paired};
pub use table::{Column, Table};
