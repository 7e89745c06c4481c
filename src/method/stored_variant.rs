//! A variant as the store and exports hold it: all that it takes to run it again, with no prompt folder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{catalogue, library};
use crate::trial::identity::VariantKey;
use crate::trial::{Control, Judge, StageName, Technique, Techniques, Variant};

#[derive(Serialize, Deserialize)]
pub struct StoredVariant {
    #[serde(flatten)]
    key: VariantKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method_file: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    own_techniques: Vec<Technique>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cut_by: Option<Judge>,
}

impl StoredVariant {
    pub fn of(variant: &Variant) -> Self {
        Self {
            key: VariantKey::of(variant),
            method_file: variant.method.own_file().map(Into::into),
            own_techniques: variant.techniques.iter().flat_map(Techniques::own).cloned().collect(),
            cut_by: variant.judge.clone(),
        }
    }

    pub fn restore(self) -> anyhow::Result<Variant> {
        let Self { key, method_file, own_techniques, cut_by } = self;
        let method = match method_file {
            Some(text) => {
                let as_it_ran = crate::file::with_escapes_spelt_out(&text);
                library::parse_method(&key.method, Path::new(&key.method), &as_it_ran)?
            }
            None => {
                let shipped = catalogue::methods().find(|method| method.name == key.method);
                shipped.ok_or_else(|| anyhow::anyhow!("this sot has no method {}", key.method))?.clone()
            }
        };
        let known: Techniques = Techniques::papers().iter().cloned().chain(own_techniques).collect();
        let mut prompts = BTreeMap::new();
        for (name, text) in key.prompts {
            prompts.insert(StageName::new(&name), text.as_str().unwrap_or("").into());
        }
        let cuttable = cut_by.as_ref().map_or(&known, |judge| &judge.techniques);
        let control = Control::parse(key.control.as_deref().unwrap_or("none"), cuttable)?;
        Ok(Variant {
            method,
            prompts,
            techniques: key.techniques.map(|names| known.choose(&names.join(","))).transpose()?,
            definitions: key.definitions,
            narrator: key.narrator,
            solver: key.solver,
            temperature: key.temperature,
            sampling: key.sampling,
            max_tokens: key.max_tokens,
            order: key.order,
            seed: key.seed,
            widths: key.widths,
            thinking: key.thinking,
            thinking_fields: key.thinking_fields,
            bodies: key.body,
            control,
            judge: cut_by,
            origin: key.origin,
        })
    }
}
