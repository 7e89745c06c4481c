//! Takes a store from format 2 to 3.

use rusqlite::Result;

use super::Db;
use crate::model::Bodies;

/// Returns the number of damaged rows that it passed over.
pub fn upgrade(connection: &Db, _: &Bodies) -> Result<usize> {
    connection.execute_batch(include_str!("../format-3.sql"))?;
    Ok(0)
}
