//! Names made from content. How they are made is part of the store's format.

use serde::{Deserialize, Serialize};
use sha2::Digest as _;

/// The first half of the SHA-256 of a value's JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let json = serde_json::to_vec(value).expect("hashed values have string keys");
        let mut half = [0; 16];
        half.copy_from_slice(&sha2::Sha256::digest(json)[..16]);
        Self(half)
    }

    pub fn number(self) -> u128 {
        u128::from_be_bytes(self.0)
    }

    /// Enough to tell a few apart by eye.
    pub fn short(self) -> String {
        format!("{:06x}", self.number() >> 104)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:032x}", digest.number())
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Ok(Self(u128::from_str_radix(&hex, 16)?.to_be_bytes()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallKey(pub Digest);

impl CallKey {
    /// The seed sent to the server. Some take no more than 31 bits.
    pub fn seed(self) -> u32 {
        (self.0.number() >> 97) as u32
    }

    /// The key of the call that takes this one's place once its reply has been passed over.
    pub fn next(self) -> Self {
        Self(Digest::of(&self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrialId(pub Digest);
