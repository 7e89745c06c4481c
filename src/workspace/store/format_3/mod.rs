//! Takes a store from format 2 to 3.

mod other_calls;
mod renames;
mod scrubbing;
mod server_fields;

use rusqlite::Result;

use super::Db;
use crate::model::Bodies;

/// Returns the number of damaged rows that it passed over.
pub fn upgrade(connection: &Db, bodies: &Bodies) -> Result<usize> {
    server_fields::upgrade(connection, bodies)?;
    connection.execute_batch(include_str!("../format-3.sql"))?;
    Ok(0)
}
