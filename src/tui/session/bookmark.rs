//! Where the explorer was left. Prompts and methods are in their folder, not here.

use serde::{Deserialize, Serialize};

use super::Session;
use crate::method::Setup;
use crate::model::{ModelSpec, Thinking};
use crate::question::Order;
use crate::trial::{Control, Techniques};
use crate::tui::screens::Tab;
use crate::workspace::SetSource;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    pub source: SetSource,
    pub(super) question: String,
    pub(super) tab: Tab,
    pub(super) focus: usize,
    narrator: ModelSpec,
    solver: ModelSpec,
    /// As `--method` takes it.
    method: String,
    techniques: Techniques,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    order: Order,
    seed: u64,
    follow_up: bool,
    #[serde(default)]
    thinking: Thinking,
    #[serde(default)]
    control: String,
}

impl Bookmark {
    pub(super) fn of(session: &Session) -> Self {
        let Setup { temperature, max_tokens, order, seed, follow_up, thinking, .. } = session.setup;
        Self {
            source: session.set.source.clone(),
            question: session.job.question.id.clone(),
            tab: session.tab,
            focus: session.reading.focus,
            narrator: session.setup.narrator.clone(),
            solver: session.setup.solver.clone(),
            method: session.setup.library.method_word(&session.setup.method.name),
            techniques: session.setup.techniques.clone(),
            temperature,
            max_tokens,
            order,
            seed,
            follow_up,
            thinking,
            control: session.setup.control.name(),
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        serde_json::to_value(self).ok() == serde_json::to_value(other).ok()
    }

    /// The narrator and the solver, unless both were built in.
    pub fn served_models(&self) -> Option<[ModelSpec; 2]> {
        let models = [self.narrator.clone(), self.solver.clone()];
        models.iter().any(|model| !matches!(model, ModelSpec::Builtin { .. })).then_some(models)
    }

    /// Restores all that it can. The error says why the method could not be.
    pub fn restore(&self, setup: &mut Setup) -> Result<(), String> {
        let known = setup.library.techniques().map_or_else(|_| Techniques::papers(), Clone::clone);
        setup.techniques = known.iter().filter(|one| self.techniques.contains(one)).cloned().collect();
        setup.order = self.order;
        setup.seed = self.seed;
        setup.follow_up = self.follow_up;
        setup.thinking = self.thinking;
        setup.control = Control::parse(&self.control, &known).unwrap_or_default();
        setup.temperature = self.temperature.or(setup.temperature);
        setup.max_tokens = self.max_tokens.or(setup.max_tokens);
        let method = setup.library.find_method(&self.method);
        setup.method = method.map_err(|why| format!("the last method cannot be used: {why}"))?;
        Ok(())
    }
}
