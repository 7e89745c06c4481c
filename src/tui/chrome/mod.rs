//! The rows around every screen.

mod footer;
mod status;
mod top_line;

pub use footer::{draw as draw_footer, rows as footer_rows};
pub use status::lines as status_lines;
pub use top_line::draw as draw_top_line;
