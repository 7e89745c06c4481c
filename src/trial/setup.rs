//! Everything a user has chosen, from which a variant takes what its method reads.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::variant::default_max_tokens;
use super::{Judge, Method, Techniques, Variant, Widths};
use crate::model::ModelSpec;
use crate::prompt::{PromptName, Prompts, Template};
use crate::question::Order;

/// The highest temperature that can be asked for.
pub const HOTTEST: f64 = 5.0;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum JudgeChoice {
    /// The narrator stands in.
    #[default]
    Narrator,
    Off,
    Model(ModelSpec),
}

impl FromStr for JudgeChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "none" => Ok(Self::Off),
            "narrator" => Ok(Self::Narrator),
            _ => text.parse().map(Self::Model),
        }
    }
}

impl TryFrom<String> for JudgeChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<JudgeChoice> for String {
    fn from(choice: JudgeChoice) -> Self {
        match choice {
            JudgeChoice::Narrator => "narrator".into(),
            JudgeChoice::Off => "none".into(),
            JudgeChoice::Model(model) => model.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub method: Method,
    pub prompts: Prompts,
    pub techniques: Techniques,
    pub narrator: ModelSpec,
    pub solver: ModelSpec,
    pub judge: JudgeChoice,
    /// `None` takes the method's.
    pub temperature: Option<f64>,
    pub top_p: f64,
    pub max_tokens: Option<u32>,
    pub order: Order,
    pub seed: u64,
    pub follow_up: bool,
    pub widths: Widths,
}

impl Setup {
    /// The paper's set-up, with one model in every role.
    pub fn new(model: ModelSpec) -> Self {
        Self {
            method: Method::StoryOfThought,
            prompts: Prompts::default(),
            techniques: Techniques::ALL,
            narrator: model.clone(),
            solver: model,
            judge: JudgeChoice::Narrator,
            temperature: None,
            top_p: 1.0,
            max_tokens: None,
            order: Order::Auto,
            seed: 0,
            follow_up: true,
            widths: Widths::default(),
        }
    }

    pub fn variant(&self) -> Variant {
        let has_system = !self.prompts.text(PromptName::System).is_empty();
        let extras = [(PromptName::System, has_system), (PromptName::FollowUp, self.follow_up)];
        let extras = extras.into_iter().filter_map(|(name, wanted)| wanted.then_some(name));
        let names = self.method.prompts().iter().copied().chain(extras);
        let mut variant = Variant {
            method: self.method,
            prompts: names.map(|name| (name, self.prompts.text(name).to_owned())).collect(),
            techniques: (self.method == Method::StoryOfThought).then_some(self.techniques),
            narrator: self.method.has_narrator().then(|| self.narrator.clone()),
            solver: self.solver.clone(),
            temperature: self.temperature.unwrap_or(self.method.default_temperature()),
            top_p: self.top_p,
            max_tokens: None,
            order: self.order,
            seed: self.seed,
            widths: self.widths.read_by(self.method),
        };
        // Spelling out the default does not make another variant.
        variant.max_tokens =
            self.max_tokens.filter(|&cap| variant.models().any(|model| default_max_tokens(model) != cap));
        variant
    }

    /// This set-up with all that `variant` fixes taken from it.
    pub fn adopting(&self, variant: &Variant) -> Self {
        let mut prompts = self.prompts.clone();
        prompts.set(PromptName::System, "");
        variant.prompts.iter().for_each(|(name, text)| prompts.set(*name, text));
        Self {
            method: variant.method,
            prompts,
            techniques: variant.techniques.unwrap_or(self.techniques),
            narrator: variant.narrator.as_ref().unwrap_or(&self.narrator).clone(),
            solver: variant.solver.clone(),
            judge: self.judge.clone(),
            temperature: Some(variant.temperature).filter(|&t| t != variant.method.default_temperature()),
            top_p: variant.top_p,
            max_tokens: variant.max_tokens,
            order: variant.order,
            seed: variant.seed,
            follow_up: variant.follows_up(),
            widths: self.widths,
        }
    }

    /// Who judges the narratives of `variant`, if it has any.
    pub fn judge_of(&self, variant: &Variant) -> Option<Judge> {
        variant.techniques?;
        let model = match &self.judge {
            JudgeChoice::Off => return None,
            JudgeChoice::Narrator => variant.narrator.clone()?,
            JudgeChoice::Model(model) => model.clone(),
        };
        let prompt = self.prompts.text(PromptName::Judge).into();
        Some(Judge { model, prompt, stand_in: self.judge == JudgeChoice::Narrator })
    }

    /// Refuses prompts that cannot be run, and warns of those that leave something out.
    pub fn check(&self) -> Result<Vec<String>, String> {
        let variant = self.variant();
        let judged = self.judge_of(&variant).map(|_| PromptName::Judge);
        let mut warnings = Vec::new();
        for name in variant.prompts.keys().copied().chain(judged) {
            let template = Template::parse(name, self.prompts.text(name))
                .map_err(|error| format!("{name}.md, {error}"))?;
            for missing in template.left_out() {
                if missing == "techniques" && self.techniques != Techniques::ALL {
                    return Err(
                        "narrate.md has no {{ techniques }}, so every choice of techniques would be \
                                the same call; add the placeholder, or leave all five chosen"
                            .into(),
                    );
                }
                warnings.push(format!("{name}.md has no {{{{ {missing} }}}}, so the model will not see it"));
            }
        }
        Ok(warnings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup() -> Setup {
        Setup::new("m@http://127.0.0.1:1/v1".parse().unwrap())
    }

    #[test]
    fn a_variant_holds_only_what_its_method_reads() {
        let plain = Setup { method: Method::ZeroShot, ..setup() };
        let mut other = Setup { techniques: Techniques::NONE, judge: JudgeChoice::Off, ..plain.clone() };
        other.narrator = "ollama:other".parse().unwrap();
        other.prompts.set(PromptName::Narrate, "{{ question }}");
        other.widths.chains = 3;
        other.max_tokens = Some(8000);
        assert_eq!(plain.variant().id(), other.variant().id());
    }

    #[test]
    fn a_name_says_how_a_variant_departs_from_the_default() {
        assert_eq!(setup().variant().name(), "story-of-thought/m");
        let changed = Setup { techniques: "an,me".parse().unwrap(), seed: 7, ..setup() }.variant();
        assert_eq!(changed.name(), "story-of-thought/m/AN+ME/seed=7");
        assert_eq!(changed.changes_from(&setup().variant()), ["techniques all → AN+ME", "seed 0 → 7"]);
        assert_eq!(setup().adopting(&changed).variant(), changed);
    }

    #[test]
    fn techniques_need_their_placeholder() {
        let mut setup = setup();
        setup.prompts.set(PromptName::Narrate, "{{ question }}");
        assert_eq!(setup.check().unwrap().len(), 2);
        setup.techniques = Techniques::NONE;
        assert!(setup.check().unwrap_err().contains("{{ techniques }}"));
    }
}
