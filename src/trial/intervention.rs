//! A change to one trial's stages. The serialised forms are part of the store's format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Job, StageId, StageName};

/// A whole stage, or one draw of it: `NAME` or `NAME#DRAW`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StagePart {
    pub name: StageName,
    pub draw: Option<u32>,
}

impl From<StageName> for StagePart {
    fn from(name: StageName) -> Self {
        Self { name, draw: None }
    }
}

impl From<StagePart> for String {
    fn from(part: StagePart) -> Self {
        part.draw.map_or_else(|| part.name.to_string(), |draw| format!("{}#{draw}", part.name))
    }
}

impl TryFrom<String> for StagePart {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(match text.split_once('#') {
            Some((name, draw)) => Self { name: StageName::new(name), draw: Some(draw.parse()?) },
            None => StageName::new(&text).into(),
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intervention {
    pub label: String,
    /// What is rolled again, with the number of the roll.
    pub rolls: BTreeMap<StagePart, u32>,
    /// What has its text given instead of written by a model.
    pub texts: BTreeMap<StagePart, String>,
}

/// The entry for one draw goes ahead of that for its whole stage.
fn entry<T>(entries: &BTreeMap<StagePart, T>, id: StageId) -> Option<&T> {
    entries.get(&StagePart { name: id.name, draw: Some(id.draw) }).or_else(|| entries.get(&id.name.into()))
}

impl Job {
    pub fn roll_of(&self, id: StageId) -> u32 {
        self.intervention.as_ref().and_then(|change| entry(&change.rolls, id)).copied().unwrap_or(0)
    }

    pub fn given_text(&self, id: StageId) -> Option<&String> {
        entry(&self.intervention.as_ref()?.texts, id)
    }

    pub fn part(&self, id: StageId) -> StagePart {
        let is_single = self.variant.method.stage(id.name).is_none_or(|stage| stage.is_single());
        StagePart { name: id.name, draw: (!is_single).then_some(id.draw) }
    }

    /// Rolls one call again. A stage of one call takes the stages that depend on it along; after one draw of
    /// many, only the calls that it changes are made again.
    pub fn rolled(&self, id: StageId, roll: u32) -> Self {
        let (part, label) =
            (self.part(id), format!("{} rolled again ({roll})", self.variant.method.call_label(id)));
        let mut job = self.intervened(part, label, |change| _ = change.rolls.insert(part, roll));
        if part.draw.is_none() {
            job = job.with_fresh(&self.variant.dependents(id.name), roll);
        }
        job
    }

    /// Rolls every draw of these stages again.
    pub fn with_fresh(mut self, stages: &[StageName], roll: u32) -> Self {
        let change = self.intervention.get_or_insert_default();
        change.texts.retain(|part, _| !stages.contains(&part.name));
        change.rolls.retain(|part, _| !stages.contains(&part.name));
        change.rolls.extend(stages.iter().map(|&name| (name.into(), roll)));
        self
    }

    /// Goes on from `text` in place of what a call wrote.
    pub fn edited(&self, id: StageId, text: String, label: String) -> Self {
        let part = self.part(id);
        self.intervened(part, label, |change| _ = change.texts.insert(part, text))
    }

    pub fn labelled(mut self, label: &str) -> Self {
        self.intervention.get_or_insert_default().label = label.into();
        self
    }

    /// Texts given for `part` and for what depends on it are dropped, since those are written again.
    fn intervened(&self, part: StagePart, label: String, apply: impl FnOnce(&mut Intervention)) -> Self {
        let mut change = self.intervention.clone().unwrap_or_default();
        let later = self.variant.dependents(part.name);
        change.texts.retain(|given, _| !later.contains(&given.name));
        change.label = if change.texts.is_empty() { label } else { format!("{}, {label}", change.label) };
        change.texts.remove(&part);
        apply(&mut change);
        Self { intervention: Some(change), ..self.clone() }
    }
}
