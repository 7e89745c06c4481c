//! `[widths]` in the settings: how many calls the methods in code make side by side.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::catalogue;
use crate::spelling;
use crate::trial::MethodSpec;

/// Those that the user has set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Widths(BTreeMap<WidthName, u32>);

/// A type of its own, so that a misspelt one is refused with its line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct WidthName(String);

impl TryFrom<String> for WidthName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = || Widths::defaults().map(|(name, _)| name);
        if known().any(|known| known == name) {
            Ok(Self(name))
        } else {
            Err(spelling::unknown("setting", &name, known()))
        }
    }
}

impl Widths {
    pub fn defaults() -> impl Iterator<Item = (&'static str, u32)> {
        catalogue::methods().flat_map(|method| method.widths).copied()
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.0.values().copied()
    }

    pub(super) fn read_by(&self, method: &MethodSpec) -> Vec<u32> {
        let set = |name: &str| self.0.get(&WidthName(name.into())).copied();
        method.widths.iter().map(|&(name, default)| set(name).unwrap_or(default)).collect()
    }
}
