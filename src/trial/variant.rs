//! All that can change a method's result, and only what that method reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Digest, Method, Techniques, Widths};
use crate::model::{ModelSpec, builtin};
use crate::prompt::PromptName;
use crate::question::Order;

/// The paper's cap on new tokens.
const MAX_TOKENS: u32 = 8000;

/// Its JSON is its identity, so a new field must be skipped when it has its old meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub method: Method,
    /// Holds `follow-up` when that is on, and `system` when there is a system message.
    pub prompts: BTreeMap<PromptName, String>,
    /// Only for a method that narrates.
    pub techniques: Option<Techniques>,
    /// Only for a method that clarifies.
    pub narrator: Option<ModelSpec>,
    pub solver: ModelSpec,
    pub temperature: f64,
    pub top_p: f64,
    /// `None` leaves each model its default.
    pub max_tokens: Option<u32>,
    pub order: Order,
    pub seed: u64,
    /// As `Widths::read_by` lists them.
    pub widths: Vec<u32>,
}

pub(super) fn default_max_tokens(model: &ModelSpec) -> u32 {
    if matches!(model, ModelSpec::Builtin { .. }) { builtin::DEFAULT_MAX_TOKENS } else { MAX_TOKENS }
}

impl Variant {
    pub fn id(&self) -> Digest {
        Digest::of(self)
    }

    pub fn follows_up(&self) -> bool {
        self.prompts.contains_key(&PromptName::FollowUp)
    }

    pub fn model_for(&self, prompt: PromptName) -> &ModelSpec {
        let narrated = matches!(prompt, PromptName::Clarify | PromptName::Narrate);
        self.narrator.as_ref().filter(|_| narrated).unwrap_or(&self.solver)
    }

    pub fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.narrator.iter().chain([&self.solver])
    }

    pub fn max_tokens_for(&self, model: &ModelSpec) -> u32 {
        self.max_tokens.unwrap_or_else(|| default_max_tokens(model))
    }

    /// `NARRATOR→SOLVER`, or one name where they are the same.
    pub fn models_label(&self) -> String {
        match self.narrator.as_ref().filter(|&narrator| *narrator != self.solver) {
            Some(narrator) => format!("{}→{}", narrator.short(), self.solver.short()),
            None => self.solver.short(),
        }
    }

    /// Such as `story-of-thought/llama3:70b/AN+ME/seed=1`. The store adds to it if two variants share one.
    pub fn name(&self) -> String {
        [vec![self.method.name().into(), self.models_label()], self.departures()].concat().join("/")
    }

    /// How it differs from its method's defaults, a word each.
    pub fn departures(&self) -> Vec<String> {
        let edited = self.prompts.iter().filter(|(name, text)| name.built_in() != text.as_str());
        let widths = || self.widths.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
        let settings = [
            self.techniques.filter(|&set| set != Techniques::ALL).map(Techniques::label),
            (self.temperature != self.method.default_temperature())
                .then(|| format!("t={}", self.temperature)),
            (self.top_p != 1.0).then(|| format!("top-p={}", self.top_p)),
            self.max_tokens.map(|cap| format!("cap={cap}")),
            (self.order != Order::Auto).then(|| self.order.name().into()),
            (self.seed != 0).then(|| format!("seed={}", self.seed)),
            (!self.follows_up()).then(|| "no-follow-up".into()),
            (self.widths != Widths::default().read_by(self.method)).then(|| format!("widths={}", widths())),
        ];
        let edits = edited.map(|(name, text)| format!("{name}~{}", Digest::of(text).short()));
        settings.into_iter().flatten().chain(edits).collect()
    }

    /// What changed on the way from `old` to this, a phrase each.
    pub fn changes_from(&self, old: &Self) -> Vec<String> {
        let models_look_alike = self.models_label() == old.models_label();
        let model = |spec: &ModelSpec| if models_look_alike { spec.to_string() } else { spec.short() };
        let facts = |variant: &Self| {
            [
                ("method", Some(variant.method.name().to_owned())),
                ("techniques", variant.techniques.map(Techniques::label)),
                ("narrator", variant.narrator.as_ref().map(model)),
                ("solver", Some(model(&variant.solver))),
                ("temperature", Some(variant.temperature.to_string())),
                ("top-p", Some(variant.top_p.to_string())),
                ("cap", Some(variant.max_tokens.map_or("default".into(), |cap| cap.to_string()))),
                ("order", Some(variant.order.name().to_owned())),
                ("seed", Some(variant.seed.to_string())),
                ("follow-up", Some(if variant.follows_up() { "on" } else { "off" }.to_owned())),
                ("widths", (self.method == old.method).then(|| format!("{:?}", variant.widths))),
            ]
        };
        let settings = facts(old).into_iter().zip(facts(self)).filter_map(|((what, old), (_, new))| {
            old.zip(new).filter(|(old, new)| old != new).map(|(old, new)| format!("{what} {old} → {new}"))
        });
        let edited = PromptName::ALL.into_iter().filter(|name| {
            match (old.prompts.get(name), self.prompts.get(name)) {
                (Some(old), Some(new)) => old != new,
                (old, new) => *name == PromptName::System && old != new,
            }
        });
        edited.map(|name| format!("{name} prompt changed")).chain(settings).collect()
    }
}
