//! The widths that a user has chosen: how many calls the methods in code make side by side.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::catalogue;
use crate::spelling;
use crate::trial::Width;

pub const MAX_WIDTH: u32 = 256;

/// The chosen widths by name, as `[widths]` in the settings has them. Any other width has its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Widths(BTreeMap<WidthName, u32>);

/// The name of a known width. It is a type of its own so that a misspelt name is refused with its line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct WidthName(String);

impl TryFrom<String> for WidthName {
    type Error = spelling::UnknownName;

    fn try_from(name: String) -> Result<Self, spelling::UnknownName> {
        if catalogue::widths().any(|width| width.name == name) {
            return Ok(Self(name));
        }
        Err(spelling::unknown("setting", &name, catalogue::widths().map(|width| width.name)))
    }
}

impl Widths {
    /// The name and the default of every width, for the reference of the settings.
    #[cfg(test)]
    pub fn defaults() -> impl Iterator<Item = (&'static str, u32)> {
        catalogue::widths().map(|width| (width.name, width.default))
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.0.values().copied()
    }

    pub(super) fn get(&self, width: &Width) -> u32 {
        self.0.get(&WidthName(width.name.into())).copied().unwrap_or(width.default)
    }

    pub(super) fn set(&mut self, width: &Width, value: u32) {
        self.0.insert(WidthName(width.name.into()), value);
    }
}
