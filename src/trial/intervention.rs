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
        match part.draw {
            Some(draw) => format!("{}#{draw}", part.name),
            None => part.name.to_string(),
        }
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
    /// The parts that are sampled again, each with the number of its roll.
    pub rolls: BTreeMap<StagePart, u32>,
    /// The parts whose text is given, and not written by a model.
    pub texts: BTreeMap<StagePart, String>,
    /// The parts whose text has a given start, for the model to go on from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub starts: BTreeMap<StagePart, String>,
}

impl Intervention {
    fn forget_given(&mut self, stages: &[StageName]) {
        self.texts.retain(|part, _| !stages.contains(&part.name));
        self.starts.retain(|part, _| !stages.contains(&part.name));
    }

    /// The stages that are rolled again or given a text.
    pub fn stages(&self) -> impl Iterator<Item = StageName> {
        self.rolls.keys().chain(self.texts.keys()).map(|part| part.name)
    }
}

/// Finds a call's entry. An entry for one draw goes ahead of an entry for its whole stage.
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

    /// The part that holds just this call: the whole stage if it has no other call.
    pub fn part(&self, id: StageId) -> StagePart {
        let is_single = self.variant.method.stage(id.name).is_none_or(|stage| stage.is_single());
        StagePart { name: id.name, draw: if is_single { None } else { Some(id.draw) } }
    }

    /// Rolls one call again. A stage of one call takes the stages that depend on it along; after one draw of
    /// many, only the calls that it changes are made again.
    pub fn rolled(&self, id: StageId, roll: u32) -> Self {
        let part = self.part(id);
        let label = format!("{} sampled again ({roll})", self.variant.method.call_label(id));
        let mut job = self.intervened(part, label, |change| _ = change.rolls.insert(part, roll));
        if part.draw.is_none() {
            job = job.with_fresh(&self.variant.dependents(id.name), roll);
        }
        job
    }

    /// Rolls one call again from `start` on.
    pub fn forked(&self, id: StageId, start: &str, roll: u32, label: &str) -> Self {
        let part = self.part(id);
        let mut job = self.rolled(id, roll);
        let change = job.intervention.get_or_insert_default();
        change.starts.remove(&part);
        change.label = self.label_after(change, label.into());
        if !start.is_empty() {
            change.starts.insert(part, start.into());
        }
        job
    }

    /// Rolls every draw of these stages again, whole.
    pub fn with_fresh(mut self, stages: &[StageName], roll: u32) -> Self {
        self.intervention.get_or_insert_default().forget_given(stages);
        self.resampled(stages, roll)
    }

    /// Rolls every draw of these stages again, and keeps any text or start that is given for them.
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

    /// Goes on with no text from any draw of a stage.
    pub fn emptied(&self, name: StageName) -> Self {
        self.intervened(name.into(), format!("{} emptied", self.variant.method.label(name)), |change| {
            change.forget_given(&[name]);
            change.texts.insert(name.into(), String::new());
        })
    }

    pub fn labelled(mut self, label: &str) -> Self {
        self.intervention.get_or_insert_default().label = label.into();
        self
    }

    /// Returns `label`, after the job's earlier label if `left` still has some text of that intervention.
    fn label_after(&self, left: &Intervention, label: String) -> String {
        let is_some_left = !left.texts.is_empty() || !left.starts.is_empty();
        match &self.intervention {
            Some(earlier) if is_some_left => format!("{}; {label}", earlier.label),
            _ => label,
        }
    }

    /// Returns the job with its intervention changed by `apply`. Texts given for `part`, and for what depends on it,
    /// are dropped, since those are written again.
    fn intervened(&self, part: StagePart, label: String, apply: impl FnOnce(&mut Intervention)) -> Self {
        let mut change = self.intervention.clone().unwrap_or_default();
        change.forget_given(&self.variant.dependents(part.name));
        change.label = self.label_after(&change, label);
        change.texts.remove(&part);
        apply(&mut change);
        Self { intervention: Some(change), ..self.clone() }
    }
}
