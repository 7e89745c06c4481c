//! What identifies a trial, and so what it takes to run one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Digest, TrialId, Variant};
use crate::prompt::PromptName;
use crate::question::Question;

/// A change to one trial's stages. Its serialised form is part of the store's format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intervention {
    pub label: String,
    /// Stages that are rolled again, with the number of the roll.
    pub rolls: BTreeMap<PromptName, u32>,
    /// Stages whose text is given instead of written by a model.
    pub texts: BTreeMap<PromptName, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub variant: Arc<Variant>,
    /// As in its file.
    pub question: Arc<Question>,
    pub sample: u32,
    /// Which arrangement of the options, under `Order::Rotate`.
    pub rotation: u32,
    pub intervention: Option<Intervention>,
}

impl Job {
    pub fn new(variant: Arc<Variant>, question: Arc<Question>) -> Self {
        Self { variant, question, sample: 0, rotation: 0, intervention: None }
    }

    /// Every trial of these variants on these questions, a question at a time.
    pub fn all(
        variants: Vec<Arc<Variant>>,
        questions: Vec<Arc<Question>>,
        samples: u32,
    ) -> impl Iterator<Item = Self> + Clone + Send {
        questions.into_iter().flat_map(move |question| {
            variants.clone().into_iter().flat_map(move |variant| {
                let rotations = question.arrangements(variant.order);
                let first = Self::new(variant, question.clone());
                let numbers =
                    (0..samples).flat_map(move |sample| (0..rotations).map(move |turn| (sample, turn)));
                numbers.map(move |(sample, rotation)| Self { sample, rotation, ..first.clone() })
            })
        })
    }

    pub fn id(&self) -> TrialId {
        let changes =
            self.intervention.as_ref().map(|intervention| (&intervention.rolls, &intervention.texts));
        let question = Digest::of(&self.question);
        TrialId(Digest::of(&(self.variant.id(), question, self.sample, self.rotation, changes)))
    }

    /// The question as the model sees it.
    pub fn arranged(&self) -> Question {
        self.question.arranged(self.variant.order, self.variant.seed, self.rotation)
    }

    /// The trial that an intervention is listed under.
    pub fn parent(&self) -> Self {
        Self { intervention: None, ..self.clone() }
    }

    /// Rolls `from` and every later stage again.
    pub fn rolled(&self, from: PromptName, roll: u32) -> Self {
        self.intervened(from, format!("{} rolled again ({roll})", from.stage()), |intervention| {
            let later = self.variant.prompts.keys().filter(|&&name| name >= from);
            intervention.rolls.extend(later.map(|&name| (name, roll)));
        })
    }

    /// Goes on from `text` in place of what `stage` wrote.
    pub fn edited(&self, stage: PromptName, text: String, label: String) -> Self {
        self.intervened(stage, label, |intervention| drop(intervention.texts.insert(stage, text)))
    }

    pub fn labelled(mut self, label: &str) -> Self {
        self.intervention.iter_mut().for_each(|intervention| intervention.label = label.into());
        self
    }

    fn intervened(&self, from: PromptName, label: String, change: impl FnOnce(&mut Intervention)) -> Self {
        let mut intervention = self.intervention.clone().unwrap_or_default();
        let builds_on_earlier = intervention.texts.keys().any(|&name| name <= from);
        intervention.label =
            if builds_on_earlier { format!("{}, {label}", intervention.label) } else { label };
        intervention.texts.retain(|&name, _| name < from);
        change(&mut intervention);
        Self { intervention: Some(intervention), ..self.clone() }
    }
}
