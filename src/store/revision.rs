//! Tells cheaply whether another connection has changed any result, or what a variant is called.

use super::{Result, Store};
use crate::trial::{Digest, identity};

const NAMES: &str = "
    SELECT (SELECT json_group_array(json_array(rowid, quote(alias), quote(hidden))) FROM variants WHERE alias IS NOT NULL OR hidden)
        || (SELECT json_group_array(json_array(rowid, quote(name))) FROM versions WHERE name IS NOT NULL)";

#[derive(Clone, Copy, Debug, Default)]
pub struct Revision {
    writes: i64,
    results: [i64; 3],
    names: Option<Digest>,
}

impl Store {
    pub fn has_changed(&self, since: &mut Revision) -> Result<bool> {
        self.read(|connection| {
            let writes = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
            if since.writes == writes {
                return Ok(false);
            }
            let sql = "SELECT count(*), ifnull(max(updated), 0), (SELECT ifnull(max(used), 0) FROM judgements) FROM trials";
            let results = connection.query_row(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
            let names = Some(identity::text(&connection.query_row(NAMES, [], |row| row.get::<_, String>(0))?));
            let before = std::mem::replace(since, Revision { writes, results, names });
            Ok(before.results != results || before.names != names)
        })
    }
}
