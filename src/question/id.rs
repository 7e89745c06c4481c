//! Ids for questions that come without one.

use sha2::{Digest, Sha256};

/// An id of twelve hex digits that depends on `parts` alone.
pub fn from_content<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    hash.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}
