//! Ids for questions that come without one.

use sha2::{Digest, Sha256};

/// Twelve hex digits that depend on the parts alone.
pub fn from_content<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let [a, b, c, d, e, f, ..]: [u8; 32] = hash.finalize().into();
    format!("{:012x}", u64::from_be_bytes([0, 0, a, b, c, d, e, f]))
}
