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
    /// What has the start of its text given, for the model to go on from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub starts: BTreeMap<StagePart, String>,
}

impl Intervention {
    fn forget_given(&mut self, stages: &[StageName]) {
        self.texts.retain(|part, _| !stages.contains(&part.name));
        self.starts.retain(|part, _| !stages.contains(&part.name));
    }

    /// The stages that it rolls or gives text to.
    pub fn stages(&self) -> impl Iterator<Item = StageName> {
        self.rolls.keys().chain(self.texts.keys()).map(|part| part.name)
    }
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

    pub fn given_start(&self, id: StageId) -> Option<&String> {
        entry(&self.intervention.as_ref()?.starts, id)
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

    /// Rolls one call again from `start` on.
    pub fn forked(&self, id: StageId, start: &str, roll: u32, label: &str) -> Self {
        let (mut job, part) = (self.rolled(id, roll), self.part(id));
        let change = job.intervention.get_or_insert_default();
        change.starts.remove(&part);
        change.label = self.label_after(change, label.into());
        change.starts.extend((!start.is_empty()).then(|| (part, start.into())));
        job
    }

    /// Rolls every draw of these stages again, whole.
    pub fn with_fresh(mut self, stages: &[StageName], roll: u32) -> Self {
        self.intervention.get_or_insert_default().forget_given(stages);
        self.resampled(stages, roll)
    }

    /// Likewise, but what is given of their texts stays.
    pub fn resampled(mut self, stages: &[StageName], roll: u32) -> Self {
        let change = self.intervention.get_or_insert_default();
        change.rolls.retain(|part, _| !stages.contains(&part.name));
        change.rolls.extend(stages.iter().map(|&name| (name.into(), roll)));
        self
    }

    /// Goes on from `text` in place of what a call wrote.
    pub fn edited(&self, id: StageId, text: String, label: String) -> Self {
        let part = self.part(id);
        self.intervened(part, label, |change| {
            change.starts.remove(&part);
            change.texts.insert(part, text);
        })
    }

    pub fn labelled(mut self, label: &str) -> Self {
        self.intervention.get_or_insert_default().label = label.into();
        self
    }

    /// The earlier label stays while some text of that intervention is `left`.
    fn label_after(&self, left: &Intervention, label: String) -> String {
        match self.intervention.as_ref().filter(|_| !left.texts.is_empty() || !left.starts.is_empty()) {
            Some(earlier) => format!("{}; {label}", earlier.label),
            None => label,
        }
    }

    /// Texts given for `part` and for what depends on it are dropped, since those are written again.
    fn intervened(&self, part: StagePart, label: String, apply: impl FnOnce(&mut Intervention)) -> Self {
        let mut change = self.intervention.clone().unwrap_or_default();
        change.forget_given(&self.variant.dependents(part.name));
        change.label = self.label_after(&change, label);
        change.texts.remove(&part);
        apply(&mut change);
        Self { intervention: Some(change), ..self.clone() }
    }
}
