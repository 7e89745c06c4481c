//! Where the explorer was left. Prompts and methods are in their folder, not here.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{OpenSet, SetSource};
use crate::config::Settings;
use crate::method::{Dimension, Flag, Setting, Setup};
use crate::model::ModelSpec;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    pub source: SetSource,
    question: String,
    narrator: ModelSpec,
    solver: ModelSpec,
    /// The value of each dimension that a user can choose.
    #[serde(flatten)]
    dimensions: Map<String, Value>,
}

impl Bookmark {
    pub fn new(source: SetSource, question: String, setup: &Setup) -> Self {
        let mut dimensions = Map::new();
        for (dimension, setting) in Setting::all() {
            dimensions.insert(key(dimension), setting.get(setup).into());
        }
        Self { source, question, narrator: setup.narrator.clone(), solver: setup.solver.clone(), dimensions }
    }

    /// The place in `set` of the question that was left, if that is the set that was left.
    pub fn position_in(&self, set: &OpenSet) -> Option<usize> {
        if self.source.place != set.source.place {
            return None;
        }
        set.questions.iter().position(|question| question.id == self.question)
    }

    /// Leaves out the values that the settings give anyway, so that a later change of the settings takes effect.
    pub(super) fn beyond(mut self, settings: &Settings) -> Self {
        let unchanged = settings.setup(self.solver.clone());
        for (dimension, setting) in Setting::all() {
            if self.value(dimension) == Some(setting.get(&unchanged)) {
                self.dimensions.remove(&key(dimension));
            }
        }
        self
    }

    pub fn is_same(&self, other: &Self) -> bool {
        serde_json::to_value(self).ok() == serde_json::to_value(other).ok()
    }

    /// The narrator and the solver, unless both were built in.
    pub fn served_models(&self) -> Option<[ModelSpec; 2]> {
        let models = [self.narrator.clone(), self.solver.clone()];
        models.iter().any(|model| !matches!(model, ModelSpec::Builtin { .. })).then_some(models)
    }

    /// Puts the bookmark's values into the set-up, and returns a warning for each that can no longer be used.
    pub fn restore(&self, setup: &mut Setup) -> Vec<String> {
        let mut warnings = Vec::new();
        for (dimension, setting) in Setting::all() {
            let Some(value) = self.value(dimension) else { continue };
            let Err(why) = setting.set(setup, &value) else { continue };
            warnings.push(format!("the last {} cannot be used: {why}", dimension.name));
            if matches!(setting.flag, Flag::Set) {
                // The members that are still known stay chosen.
                let is_known = |member: &&str| setting.set(&mut setup.clone(), member).is_ok();
                let known = value.split(',').filter(is_known).collect::<Vec<_>>().join(",");
                let _ = setting.set(setup, &known);
            }
        }
        warnings
    }

    fn value(&self, dimension: &Dimension) -> Option<String> {
        as_text(self.dimensions.get(&key(dimension))?)
    }
}

fn key(dimension: &Dimension) -> String {
    dimension.name.replace('-', "_")
}

/// A stored value as a setting takes it. The bookmarks of earlier releases hold other JSON than text.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(is_on) => Some(if *is_on { "on" } else { "off" }.into()),
        Value::Array(items) => Some(items.iter().filter_map(as_text).collect::<Vec<_>>().join(",")),
        Value::Object(technique) => as_text(technique.get("name")?),
    }
}
