//! The steps from each format of the store to the next.
//!
//! A released step is frozen, so it has its own SQL, its own types for the rows, and its own copy of how ids were
//! made. All that it takes from the rest of the program, beside the connection and the type of a digest, is in
//! [`today`].

mod format_2;
mod format_3;
mod old_call;
mod old_trial;
mod old_variant;
mod today;

use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};

pub use format_3::thinking_fields_sent;
pub use old_call::{Model, Reply};
pub use today::Settings;

use super::Db;
use crate::trial::Digest;

/// Changes a store's format, and returns the number of damaged rows that it passed over.
type Migration = fn(&Db, Settings<'_>) -> rusqlite::Result<usize>;

/// The migration at index `n` takes a store from format `n` to `n + 1`.
pub const MIGRATIONS: [Migration; 3] = [create_format_1, format_2::upgrade, format_3::upgrade];

/// The fields of a JSON object, in their order.
type Fields = Map<String, Value>;

fn create_format_1(db: &Db, _: Settings<'_>) -> rusqlite::Result<usize> {
    db.execute_batch(include_str!("format-1.sql"))?;
    Ok(0)
}

/// The first half of the SHA-256 of a value's JSON.
fn digest(value: &impl Serialize) -> Digest {
    let json = serde_json::to_vec(value).expect("hashed values have string keys");
    let mut half = [0; 16];
    half.copy_from_slice(&Sha256::digest(json)[..16]);
    Digest(half)
}
