//! A variant: all that can change a method's result, and only what that method reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    Call, Control, Digest, Judge, MethodSpec, ModelRole, Sampling, StageName, StageSpec, Techniques, identity,
};
use crate::model::{Message, ModelSpec, ServerFields, Thinking, builtin};
use crate::prompt::Template;
use crate::question::Order;

pub const MAX_TEMPERATURE: f64 = 5.0;

/// The paper's cap on new tokens.
const MAX_TOKENS: u32 = 8000;

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub method: Arc<MethodSpec>,
    /// The wording of each stage, with the follow-up when that is on, and the system message when there is one.
    pub prompts: BTreeMap<StageName, String>,
    /// `None` unless a prompt asks for techniques.
    pub techniques: Option<Techniques>,
    /// What `{{ definitions }}` says, where a prompt has it.
    pub definitions: Option<String>,
    /// `None` unless a stage has the narrator's role.
    pub narrator: Option<ModelSpec>,
    pub solver: ModelSpec,
    pub temperature: f64,
    pub sampling: Sampling,
    /// `None` leaves each model its default.
    pub max_tokens: Option<u32>,
    pub order: Order,
    pub seed: u64,
    /// A value for each of the method's widths.
    pub widths: Vec<u32>,
    pub thinking: Thinking,
    /// The request fields that the `thinking` tables of its models' servers give for that level, without secrets.
    pub thinking_fields: ServerFields,
    /// The request fields that the `body` tables of its models' servers add, without secrets.
    pub bodies: ServerFields,
    /// `Control::None` unless a later stage reads a narrative.
    pub control: Control,
    /// The judge that finds the sentences to cut. `None` unless the control is a cut or its twin.
    pub judge: Option<Judge>,
    /// Tells apart results that were made elsewhere and cannot be gone on with. Such a variant makes no call.
    pub origin: Option<Digest>,
}

pub fn default_max_tokens(model: &ModelSpec, thinking: Thinking) -> u32 {
    match model {
        ModelSpec::Builtin { model } if thinking != Thinking::On => builtin::default_max_tokens(model),
        _ => MAX_TOKENS,
    }
}

impl Variant {
    pub fn id(&self) -> Digest {
        identity::variant(self)
    }

    pub fn follows_up(&self) -> bool {
        self.prompts.contains_key(&StageName::FOLLOW_UP)
    }

    /// Whether the variant has a narrative to judge, and its solver gets that narrative unchanged.
    pub fn narrates(&self) -> bool {
        self.method.narrative.is_some() && self.control == Control::None
    }

    /// The stage whose text later stages get as the story.
    pub fn story_stage(&self) -> Option<StageName> {
        if self.control.rewrites() { Some(StageName::CONTROL) } else { self.method.narrative }
    }

    /// This variant with the real story in place of any control.
    pub fn uncontrolled(&self) -> Self {
        Self { control: Control::None, judge: None, ..self.clone() }
    }

    /// The variant's prompts, in the order of their stages.
    pub fn wordings(&self) -> impl Iterator<Item = (&StageSpec, &str)> {
        self.method.prompts().filter_map(|stage| Some((stage, self.prompts.get(&stage.name)?.as_str())))
    }

    /// The prompts that a prompt folder keeps in files of their own, and not in the method's file.
    pub fn wordings_in_prompt_files(&self) -> impl Iterator<Item = (&StageSpec, &str)> {
        self.wordings().filter(|(stage, _)| stage.own_wording.is_none())
    }

    /// The value of the width of this name, if the method has such a width.
    pub fn width(&self, name: &str) -> Option<u32> {
        let index = self.method.widths.iter().position(|width| width.name == name)?;
        self.widths.get(index).copied()
    }

    /// The number of chains, if the method is self-consistency.
    pub fn chains(&self) -> Option<u32> {
        self.width("chains")
    }

    /// The first call of a stage, in the first sample.
    pub fn call(&self, stage: StageName, messages: Vec<Message>) -> Call {
        let model = self.model_for(stage);
        Call {
            model: model.clone(),
            messages,
            temperature: self.temperature,
            sampling: self.sampling,
            max_tokens: self.max_tokens_for(model),
            schema: None,
            probabilities: false,
            stops_loops: false,
            thinking: self.thinking,
            thinking_fields: self.thinking_fields.get(model).cloned(),
            body: self.bodies.of(model),
            seed: self.seed,
            sample: 0,
            draw: 0,
            roll: 0,
        }
    }

    /// The model of a stage. The follow-up goes on with the last stage's conversation, so it has that stage's model.
    pub fn model_for(&self, name: StageName) -> &ModelSpec {
        let name = self.method.source_of(name);
        let stage = self.method.stages.iter().find(|stage| stage.name == name).unwrap_or(self.method.last());
        match &self.narrator {
            Some(narrator) if stage.role == ModelRole::Narrator => narrator,
            _ => &self.solver,
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.narrator.iter().chain([&self.solver])
    }

    /// `NARRATOR→SOLVER`, or one name where they are the same.
    pub fn models_label(&self) -> String {
        self.models_by(ModelSpec::short)
    }

    /// Like [`Self::models_label`], with each model as `name` gives it.
    pub(super) fn models_by(&self, name: impl Fn(&ModelSpec) -> String) -> String {
        match &self.narrator {
            Some(narrator) if *narrator != self.solver => {
                format!("{}→{}", name(narrator), name(&self.solver))
            }
            _ => name(&self.solver),
        }
    }

    pub fn max_tokens_for(&self, model: &ModelSpec) -> u32 {
        self.max_tokens.unwrap_or_else(|| default_max_tokens(model, self.thinking))
    }

    fn template<'a>(&'a self, stage: &'a StageSpec) -> Option<Template<'a>> {
        Template::parse(&stage.rules, self.prompts.get(&stage.name)?).ok()
    }

    /// Whether some prompt has this placeholder.
    pub fn mentions(&self, placeholder: &str) -> bool {
        self.method.stages.iter().any(|stage| self.stage_mentions(stage, placeholder))
    }

    pub fn stage_mentions(&self, stage: &StageSpec, placeholder: &str) -> bool {
        self.template(stage).is_some_and(|text| text.mentions(placeholder))
    }

    /// The earlier stages that a stage's prompt mentions.
    pub fn stages_read_by(&self, stage: &StageSpec) -> Vec<StageName> {
        let Some(template) = self.template(stage) else { return Vec::new() };
        let mentioned = stage.inputs.iter().filter(|input| template.mentions(input.placeholder));
        let mut read: Vec<StageName> = mentioned.map(|input| input.stage).collect();
        read.dedup();
        read
    }

    /// The later stages whose calls can change with those of `name`. The last stage and the follow-up always count.
    pub fn dependents(&self, name: StageName) -> Vec<StageName> {
        let method = &self.method;
        let is_control = name == StageName::CONTROL;
        let name = method.source_of(name);
        let mut changed = vec![name];
        for (stage, _) in self.wordings().filter(|(stage, _)| method.rank(stage.name) > method.rank(name)) {
            let always = name == StageName::SYSTEM
                || !method.is_chain()
                || [method.last().name, StageName::FOLLOW_UP].contains(&stage.name);
            if always || self.stages_read_by(stage).iter().any(|read| changed.contains(read)) {
                changed.push(stage.name);
            }
        }
        let changes_story = method.narrative.is_some_and(|narrative| changed.contains(&narrative));
        if changes_story && self.control.rewrites() && !is_control {
            changed.push(StageName::CONTROL);
        }
        changed.split_off(1)
    }
}
