//! Where the explorer was left. Prompts are in their folder, not here.

use serde::{Deserialize, Serialize};

use super::{App, Tab};
use crate::model::ModelSpec;
use crate::question::Order;
use crate::run::Source;
use crate::trial::{Method, Setup, Techniques};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub source: Source,
    pub(super) question: String,
    pub(super) tab: Tab,
    pub(super) focus: usize,
    narrator: ModelSpec,
    solver: ModelSpec,
    method: Method,
    techniques: Techniques,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    order: Order,
    seed: u64,
    follow_up: bool,
}

impl Place {
    /// Its key in the store.
    pub const KEY: &str = "explorer";

    pub(in crate::tui) fn of(app: &App) -> Self {
        let Setup { method, techniques, temperature, max_tokens, order, seed, follow_up, .. } = app.setup;
        Self {
            source: app.set.source.clone(),
            question: app.job.question.id.clone(),
            tab: app.tab,
            focus: app.explorer.focus,
            narrator: app.setup.narrator.clone(),
            solver: app.setup.solver.clone(),
            method,
            techniques,
            temperature,
            max_tokens,
            order,
            seed,
            follow_up,
        }
    }

    pub(in crate::tui) fn is_same(&self, other: &Self) -> bool {
        serde_json::to_value(self).ok() == serde_json::to_value(other).ok()
    }

    /// The narrator and the solver, unless both were built in.
    pub fn served_models(&self) -> Option<[ModelSpec; 2]> {
        let models = [self.narrator.clone(), self.solver.clone()];
        models.iter().any(|model| !matches!(model, ModelSpec::Builtin { .. })).then_some(models)
    }

    pub fn restore(&self, setup: &mut Setup) {
        (setup.method, setup.techniques, setup.order) = (self.method, self.techniques, self.order);
        (setup.seed, setup.follow_up) = (self.seed, self.follow_up);
        setup.temperature = self.temperature.or(setup.temperature);
        setup.max_tokens = self.max_tokens.or(setup.max_tokens);
    }
}
