//! Factors: the ways in which two variants differ, as a researcher counts them.
//!
//! A factor is a dimension together with what comes with it. Another method has other stages and its own usual
//! temperature, and another model has its own server's fields, but each is one change.

use super::Dimension;
use crate::spelling;
use crate::trial::{StageName, StageSpec, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factor(&'static str);

impl Factor {
    pub const METHOD: Self = Self("method");
    /// The narrator and the solver at once.
    pub const MODEL: Self = Self("model");
    pub const NARRATOR: Self = Self("narrator");
    pub const SOLVER: Self = Self("solver");
    pub const TECHNIQUES: Self = Self("techniques");
    pub const CONTROL: Self = Self("control");
    pub const ORDER: Self = Self("order");
    pub const PROMPT: Self = Self("prompt");
    pub const ORIGIN: Self = Self("origin");

    pub fn parse(word: &str) -> Result<Self, spelling::UnknownName> {
        let mut all = vec![Self::MODEL];
        all.extend(Dimension::all().iter().filter(|one| one.factor == one.name).map(|one| Self(one.name)));
        spelling::choose("factor", word, &all, Self::name)
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// The dimension of this name. `model` has none.
    pub fn dimension(self) -> Option<&'static Dimension> {
        Dimension::all().iter().find(|dimension| dimension.name == self.0)
    }

    /// Whether the variant's method reads the factor.
    pub fn applies_to(self, variant: &Variant) -> bool {
        [Self::MODEL, Self::PROMPT, Self::ORIGIN].contains(&self)
            || self.dimension().is_some_and(|dimension| dimension.value(variant).is_some())
    }

    /// Whether the two variants differ in this factor, and in no other.
    pub fn alone_separates(self, a: &Variant, b: &Variant) -> bool {
        match Self::between(a, b)[..] {
            // A method without a narrator has one model, which is its solver.
            [Self::MODEL] if self == Self::SOLVER => a.narrator.is_none(),
            [only] => only == self,
            _ => false,
        }
    }

    /// The factors in which two variants differ. What only one of their methods reads is no difference.
    pub fn between(a: &Variant, b: &Variant) -> Vec<Self> {
        let is_one_model = |variant: &Variant| variant.models().all(|model| *model == variant.solver);
        let has_usual_temperature = |variant: &Variant| variant.temperature == variant.method.temperature;
        let is_other_method = a.method.name != b.method.name;
        let has_other_models =
            a.solver != b.solver || a.narrator.iter().zip(&b.narrator).any(|(a, b)| a != b);

        let mut factors = Vec::new();
        for dimension in Dimension::all() {
            let comes_with_another = match dimension.name {
                "temperature" => is_other_method && has_usual_temperature(a) && has_usual_temperature(b),
                "prompt" => is_other_method && !have_other_prompt_files(a, b),
                "body" | "thinking-fields" | "cut-judge" => {
                    has_other_models || is_one_model(a) != is_one_model(b)
                }
                _ => false,
            };
            let mut factor = Self(dimension.factor);
            if [Self::NARRATOR, Self::SOLVER].contains(&factor) && is_one_model(a) && is_one_model(b) {
                factor = Self::MODEL;
            }
            if !comes_with_another && !factors.contains(&factor) && !dimension.changes(a, b).is_empty() {
                factors.push(factor);
            }
        }
        // Each imported log has an origin of its own.
        if a.origin != b.origin && !is_other_method && !has_other_models {
            factors.push(Self::ORIGIN);
        }
        factors
    }
}

/// Whether two methods were given different wordings of a prompt file that both read.
fn have_other_prompt_files(a: &Variant, b: &Variant) -> bool {
    let system = |variant: &Variant| variant.prompts.get(&StageName::SYSTEM).cloned();
    let differs = |(stage, text): (&StageSpec, &str)| {
        b.wordings_in_prompt_files().any(|(other, theirs)| other.name == stage.name && theirs != text)
    };
    system(a) != system(b) || a.wordings_in_prompt_files().any(differs)
}
