//! What a variant's value of a factor is called, and which value the others are compared with.

use std::cmp::{Ordering, Reverse};

use super::export::distinct;
use crate::method::Factor;
use crate::question::Order;
use crate::spelling;
use crate::trial::{Digest, NamedVariant, Results, Variant};

/// The narrator of a variant whose solver tells its own story. One word for all solvers lets them be pooled.
const OWN_NARRATOR: &str = "the solver";

/// Counts the ways in which a variant departs from its method's defaults with one model.
pub fn departures(results: &Results, named: &NamedVariant) -> usize {
    results.name_parts(named).len() - 2 + usize::from(has_other_narrator(&named.variant))
}

pub fn has_other_narrator(variant: &Variant) -> bool {
    variant.narrator.as_ref().is_some_and(|narrator| *narrator != variant.solver)
}

impl Factor {
    /// The variant's value in words. A method's is followed by the departures that the `other` variant lacks.
    pub(super) fn value(self, results: &Results, named: &NamedVariant, other: &NamedVariant) -> String {
        let variant = &named.variant;
        let mut parts = results.name_parts(named);
        let departures = parts.split_off(2);
        match self {
            Self::METHOD => {
                let theirs = results.name_parts(other);
                let own = departures.into_iter().filter(|part| !theirs.contains(part));
                Vec::from_iter([parts.remove(0)].into_iter().chain(own)).join("/")
            }
            Self::MODEL => parts.remove(1),
            Self::SOLVER => results.distinct_name(&variant.solver),
            Self::NARRATOR => match &variant.narrator {
                Some(narrator) if has_other_narrator(variant) => results.distinct_name(narrator),
                _ => OWN_NARRATOR.into(),
            },
            Self::PROMPT => {
                let is_wording = |part: &String| {
                    part.split_once('~')
                        .is_some_and(|(stage, _)| variant.prompts.keys().any(|name| name.as_str() == stage))
                };
                let edited = Vec::from_iter(departures.into_iter().filter(is_wording));
                if edited.is_empty() { "built-in".into() } else { edited.join("+") }
            }
            _ => self.dimension().and_then(|dimension| dimension.value(variant)).unwrap_or("none".into()),
        }
    }

    /// Orders variants that differ in this factor, from the one that the others are usually compared with.
    pub(super) fn order(self, results: &Results, a: &NamedVariant, b: &NamedVariant) -> Ordering {
        let by_value = match self {
            Self::METHOD => by_key(a, b, |variant| {
                (variant.method.name != "zero-shot", variant.method.narrative.is_some())
            }),
            Self::CONTROL => by_key(a, b, |variant| variant.control.rank()),
            Self::ORDER => by_key(a, b, |variant| (variant.order != Order::GoldFirst, variant.order)),
            Self::TECHNIQUES => by_key(a, b, |variant| {
                let set = variant.techniques.clone().unwrap_or_default();
                let ranks = Vec::from_iter(set.ranks().map(|(position, name)| (position, name.to_owned())));
                (Reverse(set.len()), ranks)
            }),
            _ => Ordering::Equal,
        };
        by_value.then_with(|| departures(results, a).cmp(&departures(results, b)))
    }

    /// Finds the variants that have the value `word`: as a table gives it, as a flag takes it, or in part. A variant's
    /// whole name stands for its value.
    pub fn variants_with_value(
        self,
        sets: &[Results],
        word: &str,
    ) -> Result<Vec<Digest>, spelling::UnknownName> {
        let mut all = Vec::new();
        for results in sets {
            let readers = results.variants.iter().filter(|named| self.applies_to(&named.variant));
            all.extend(readers.map(|named| (named, self.value(results, named, named))));
        }
        let with_value =
            |value: &str| Vec::from_iter(all.iter().filter(|one| one.1 == value).map(|one| one.0.id));
        let is_word = |name: &str| spelling::normal(name) == spelling::normal(word);
        let is_called = |(named, value): &&(&NamedVariant, String)| {
            is_word(value) || self.other_names(&named.variant).iter().any(|name| is_word(name))
        };
        let called = Vec::from_iter(all.iter().filter(is_called).map(|(named, _)| named.id));
        if !called.is_empty() {
            return Ok(called);
        }
        if let Some((_, value)) = all.iter().find(|(named, _)| named.names().contains(&word)) {
            return Ok(with_value(value));
        }
        let values = distinct(all.iter().map(|(_, value)| value.as_str()));
        match Vec::from_iter(values.iter().filter(|value| value.contains(word)))[..] {
            [only] if !word.is_empty() => Ok(with_value(only)),
            _ => Err(spelling::unknown(self.name(), word, values)),
        }
    }

    /// What the variant's value is called in flags.
    fn other_names(self, variant: &Variant) -> Vec<String> {
        let model = match self {
            Self::NARRATOR => variant.narrator.as_ref(),
            Self::MODEL | Self::SOLVER => Some(&variant.solver),
            _ => return Vec::from_iter(self.dimension().and_then(|dimension| dimension.argument(variant))),
        };
        model.into_iter().flat_map(|model| [model.to_string(), model.short()]).collect()
    }
}

fn by_key<Key: Ord>(a: &NamedVariant, b: &NamedVariant, key: impl Fn(&Variant) -> Key) -> Ordering {
    key(&a.variant).cmp(&key(&b.variant))
}
