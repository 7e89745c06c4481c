//! The rows around every screen.

mod header;
mod status;

pub use header::draw as header;
pub use status::lines as status;
