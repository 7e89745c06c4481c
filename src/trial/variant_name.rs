//! A variant in words: its name, and how it differs from another.

use serde_json::{Map, Value};

use super::{Control, IMPORTED, RECORDED, StageName, StageSpec, Techniques, Variant, identity};
use crate::model::{ModelSpec, ServerFields};
use crate::question::Order;

pub(super) fn hashed(name: impl std::fmt::Display, text: &str) -> String {
    format!("{name}~{}", identity::text(text).short())
}

impl Variant {
    /// `NARRATOR→SOLVER`, or one name where they are the same.
    pub fn models_label(&self) -> String {
        self.models_by(ModelSpec::short)
    }

    pub(super) fn models_by(&self, name: impl Fn(&ModelSpec) -> String) -> String {
        match self.narrator.as_ref().filter(|&narrator| *narrator != self.solver) {
            Some(narrator) => format!("{}→{}", name(narrator), name(&self.solver)),
            None => name(&self.solver),
        }
    }

    /// Such as `story-of-thought/llama3:70b/AN+ME/seed=1`. The store may add to it.
    pub fn name(&self) -> String {
        [vec![self.method.name.clone(), self.models_label()], self.departures()].concat().join("/")
    }

    /// The name for a table of variants like this one. Their rows say which `body` they have.
    pub fn family_name(&self) -> String {
        Self { bodies: ServerFields::default(), ..self.clone() }.name()
    }

    /// How it differs from its method's defaults, a word each.
    pub fn departures(&self) -> Vec<String> {
        let widths = || self.widths.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
        let has_default_widths = self.widths.iter().eq(self.method.widths.iter().map(|(_, width)| width));
        let has_own_techniques = self.techniques.iter().any(|set| set.own().next().is_some());
        let origin = if self.is_recorded() { RECORDED } else { IMPORTED };
        let settings = [
            self.origin.filter(|_| self.method.name != IMPORTED).map(|_| origin.into()),
            self.techniques.as_ref().filter(|set| !set.is_papers()).map(Techniques::label),
            self.definitions.as_ref().filter(|_| has_own_techniques).map(|text| hashed("definitions", text)),
            (self.temperature != self.method.temperature).then(|| format!("t={}", self.temperature)),
            (self.top_p != 1.0).then(|| format!("top-p={}", self.top_p)),
            self.max_tokens.map(|cap| format!("cap={cap}")),
            (self.order != Order::Auto && self.method.name != IMPORTED).then(|| self.order.name().into()),
            (self.seed != 0).then(|| format!("seed={}", self.seed)),
            (!self.follows_up()).then(|| "no-follow-up".into()),
            (!has_default_widths).then(|| format!("widths={}", widths())),
            (!self.thinking.is_default()).then(|| format!("thinking={}", self.thinking.name())),
            (self.control != Control::None).then(|| format!("control={}", self.control.name())),
            self.judge
                .as_ref()
                .filter(|judge| !self.models().any(|own| *own == judge.model))
                .map(|judge| format!("judge={}", judge.model.short())),
        ];
        let edited = self
            .wordings()
            .filter(|(stage, text)| self.default_wording(stage).is_some_and(|usual| usual != *text));
        let edits = edited.map(|(stage, text)| hashed(stage.name, text));
        let fields = [self.field_words(&self.thinking_fields), self.field_words(&self.bodies)].concat();
        settings.into_iter().flatten().chain(fields).chain(edits).collect()
    }

    /// A user's method has no built-in form, so it is told from the `first` variant of it that was stored.
    pub fn departures_from(&self, first: &Self) -> Vec<String> {
        let reshaped = (self.method != first.method)
            .then(|| format!("stages~{}", identity::stages(&self.method).short()));
        let edited = self.wordings().filter(|(stage, text)| {
            self.default_wording(stage).is_none()
                && first.prompts.get(&stage.name).is_some_and(|old| old != text)
        });
        reshaped.into_iter().chain(edited.map(|(stage, text)| hashed(stage.name, text))).collect()
    }

    fn default_wording(&self, stage: &StageSpec) -> Option<&'static str> {
        stage.built_in.filter(|_| stage.own_wording.is_none() || self.method.is_papers)
    }

    /// A word for each of these fields of its servers, such as `top_k=1`.
    fn field_words(&self, fields: &ServerFields) -> Vec<String> {
        fn add(body: &Map<String, Value>, words: &mut Vec<String>) {
            let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
            for (key, value) in body {
                let key: String = key.chars().filter(|&c| is_plain(c)).take(32).collect();
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                let word = match value {
                    Value::Object(inner) => {
                        add(inner, words);
                        continue;
                    }
                    _ if text.len() <= 16 && text.chars().all(is_plain) => format!("{key}={text}"),
                    _ => hashed(key, &text),
                };
                if !words.contains(&word) {
                    words.push(word);
                }
            }
        }
        let mut words = Vec::new();
        self.models().for_each(|model| add(&fields.of(model), &mut words));
        words
    }

    /// What changed on the way from `old` to this, a phrase each.
    pub fn changes_from(&self, old: &Self) -> Vec<String> {
        let models_look_alike = self.models_label() == old.models_label();
        let model = |spec: &ModelSpec| if models_look_alike { spec.to_string() } else { spec.short() };
        let same_method = self.method.name == old.method.name;
        let facts = |variant: &Self| {
            let in_words = |fields: &ServerFields| {
                let words = variant.field_words(fields);
                if words.is_empty() { "none".to_owned() } else { words.join(" ") }
            };
            let thinking_fields = if variant.thinking_fields.is_empty() {
                "default".into()
            } else {
                in_words(&variant.thinking_fields)
            };
            [
                ("method", Some(variant.method.name.clone())),
                ("techniques", variant.techniques.as_ref().map(Techniques::label)),
                ("narrator", variant.narrator.as_ref().map(model)),
                ("solver", Some(model(&variant.solver))),
                ("temperature", Some(variant.temperature.to_string())),
                ("top-p", Some(variant.top_p.to_string())),
                ("cap", Some(variant.max_tokens.map_or("default".into(), |cap| cap.to_string()))),
                ("order", Some(variant.order.name().to_owned())),
                ("seed", Some(variant.seed.to_string())),
                ("follow-up", Some(if variant.follows_up() { "on" } else { "off" }.to_owned())),
                ("widths", same_method.then(|| format!("{:?}", variant.widths))),
                ("thinking", Some(variant.thinking.name().to_owned())),
                ("thinking fields", (self.thinking == old.thinking).then_some(thinking_fields)),
                ("control", Some(variant.control.name())),
                ("judge", variant.judge.as_ref().map(|judge| judge.name().short())),
                ("body", Some(in_words(&variant.bodies))),
            ]
        };
        let settings = facts(old).into_iter().zip(facts(self)).filter_map(|((what, old), (_, new))| {
            old.zip(new).filter(|(old, new)| old != new).map(|(old, new)| format!("{what} {old} → {new}"))
        });
        let edited = self.method.prompts().map(|stage| stage.name).filter(|name| {
            match (old.prompts.get(name), self.prompts.get(name)) {
                (Some(old), Some(new)) => old != new,
                (old, new) => *name == StageName::SYSTEM && old != new,
            }
        });
        let redefined = self.techniques == old.techniques
            && self.definitions.as_ref().zip(old.definitions.as_ref()).is_some_and(|(new, old)| new != old);
        let others = [
            (same_method && self.method != old.method).then(|| "stages changed".into()),
            redefined.then(|| "definitions changed".into()),
        ];
        let edits = edited.map(|name| format!("{name} prompt changed"));
        others.into_iter().flatten().chain(edits).chain(settings).collect()
    }
}
