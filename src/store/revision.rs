//! Tells cheaply whether another connection has changed any result.

use super::{Result, Store};

#[derive(Clone, Copy, Debug, Default)]
pub struct Revision {
    writes: i64,
    results: [i64; 3],
}

impl Store {
    pub fn has_changed(&self, since: &mut Revision) -> Result<bool> {
        self.read(|connection| {
            let writes = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
            if std::mem::replace(&mut since.writes, writes) == writes {
                return Ok(false);
            }
            let sql = "SELECT count(*), ifnull(max(updated), 0), (SELECT ifnull(max(used), 0) FROM judgements) FROM trials";
            let results = connection.query_row(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
            Ok(std::mem::replace(&mut since.results, results) != results)
        })
    }
}
