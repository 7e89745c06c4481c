//! Narrative techniques, and sets of them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::spelling;

/// The most techniques that there can be, since themes have no more colours.
pub const MAX_TECHNIQUES: usize = 12;

/// A narrative technique, such as analogy. Two techniques of one name are equal.
#[derive(Clone, Debug)]
pub struct Technique(pub(super) Arc<Description>);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Description {
    pub name: String,
    pub tag: String,
    pub definition: String,
    pub position: usize,
}

impl Technique {
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn tag(&self) -> &str {
        &self.0.tag
    }

    pub fn definition(&self) -> &str {
        &self.0.definition
    }

    /// The technique's place in the list that it was read into, which gives it its colour.
    pub fn position(&self) -> usize {
        self.0.position
    }

    /// The name as it stands in a sentence.
    pub fn words(&self) -> String {
        self.name().replace('-', " ")
    }

    /// This technique under a name and a tag that tell its definition from another of that name.
    pub fn told_apart(&self) -> Self {
        let mark = super::identity::text(self.definition()).short();
        let [name, tag] = [self.name(), self.tag()].map(|word| format!("{word}~{mark}"));
        let definition = self.definition().into();
        Self(Arc::new(Description { name, tag, definition, position: self.position() }))
    }

    /// The key by which a set is ordered.
    pub fn rank(&self) -> (usize, &str) {
        (self.position().min(PAPERS.len()), self.name())
    }

    /// Whether the technique is a user's, and not one of the paper's.
    pub fn is_own(&self) -> bool {
        self.position() >= PAPERS.len()
    }
}

impl PartialEq for Technique {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Technique {}

/// The paper's techniques are stored by name. A user's are stored whole, so that results need no file.
impl Serialize for Technique {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_own() { self.0.serialize(serializer) } else { self.name().serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Technique {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Name(String),
            Whole(Description),
        }
        match Stored::deserialize(deserializer)? {
            Stored::Name(name) => PAPERS.find(&name).cloned().map_err(serde::de::Error::custom),
            Stored::Whole(description) => Ok(Self(description.into())),
        }
    }
}

/// A set of techniques: the paper's in their order, then a user's by name, so that a file's order changes no call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Techniques(Arc<[Technique]>);

static PAPERS: LazyLock<Techniques> = LazyLock::new(|| {
    let text = include_str!("../../prompts/techniques.toml");
    Techniques::default().and_those_in(Path::new(""), text).expect("the paper's techniques are valid")
});

impl FromIterator<Technique> for Techniques {
    /// Of two techniques with one name, the first is kept.
    fn from_iter<I: IntoIterator<Item = Technique>>(techniques: I) -> Self {
        let mut list: Vec<Technique> = techniques.into_iter().collect();
        list.sort_by(|a, b| a.rank().cmp(&b.rank()));
        list.dedup();
        Self(list.into())
    }
}

impl Techniques {
    /// The paper's five techniques, which are the default set.
    pub fn papers() -> Self {
        PAPERS.clone()
    }

    /// The paper's techniques, and each user's technique in any of `sets`.
    pub fn papers_and<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let own: Vec<Technique> = sets.into_iter().flat_map(Self::own).cloned().collect();
        if own.is_empty() { Self::papers() } else { PAPERS.iter().cloned().chain(own).collect() }
    }

    /// A set that keeps the order of `list`.
    pub(super) fn listed(list: Vec<Technique>) -> Self {
        Self(list.into())
    }

    pub fn is_papers(&self) -> bool {
        *self == *PAPERS
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Technique> {
        self.0.iter()
    }

    /// The techniques that are not the paper's.
    pub fn own(&self) -> impl Iterator<Item = &Technique> {
        self.iter().filter(|technique| technique.is_own())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, technique: &Technique) -> bool {
        self.0.contains(technique)
    }

    pub fn names(&self) -> Vec<String> {
        self.iter().map(|technique| technique.name().into()).collect()
    }

    /// The set as `--techniques` takes it.
    pub fn comma_list(&self) -> String {
        if self.0.is_empty() { "none".into() } else { self.names().join(",") }
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.iter().filter(|technique| other.contains(technique)).cloned().collect()
    }

    /// This set without `technique` if it has it, and else with it.
    pub fn toggled(&self, technique: &Technique) -> Self {
        if self.contains(technique) {
            self.iter().filter(|other| *other != technique).cloned().collect()
        } else {
            self.iter().chain([technique]).cloned().collect()
        }
    }

    /// This set, with each technique described as in `newer` where that has it.
    pub fn as_in(&self, newer: &Self) -> Self {
        newer.iter().filter(|technique| self.contains(technique)).chain(self.iter()).cloned().collect()
    }

    /// Finds a technique by its name or its tag.
    pub fn find(&self, word: &str) -> Result<&Technique, spelling::UnknownName> {
        let name = spelling::normal(word);
        let by_tag = || self.iter().find(|technique| technique.tag().eq_ignore_ascii_case(&name));
        let found = self.iter().find(|technique| technique.name() == name).or_else(by_tag);
        found.ok_or_else(|| spelling::unknown("technique", word, self.iter().map(Technique::name)))
    }

    /// Picks the techniques that a comma list names, where `all` stands for the paper's.
    pub fn choose(&self, list: &str) -> Result<Self, spelling::UnknownName> {
        let mut chosen = Vec::new();
        for word in list.split(',') {
            match spelling::normal(word).as_str() {
                "all" => chosen.extend(PAPERS.iter()),
                "" | "none" | "plain" => {}
                _ => chosen.push(self.find(word)?),
            }
        }
        Ok(chosen.into_iter().cloned().collect())
    }

    /// The set in a word: `all`, `plain`, `AN+ME`, `no-BR` or `all+PE`.
    pub fn label(&self) -> String {
        let missing: Vec<&Technique> = PAPERS.iter().filter(|technique| !self.contains(technique)).collect();
        match missing[..] {
            _ if self.0.is_empty() => "plain".into(),
            [] => ["all"].into_iter().chain(self.own().map(Technique::tag)).collect::<Vec<_>>().join("+"),
            [one] if self.own().next().is_none() => format!("no-{}", one.tag()),
            _ => self.iter().map(Technique::tag).collect::<Vec<_>>().join("+"),
        }
    }
}
