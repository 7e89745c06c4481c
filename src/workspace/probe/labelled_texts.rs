//! Stories and sentences with labels, against which a judge is measured: those that ship, or a file of the user's.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::file;
use crate::question::read_json_records;
use crate::text;
use crate::trial::{Span, Techniques};

/// The two halves of the stories that ship, each with its name and its file. The built-in prompts were tuned on the first.
pub const HALVES: [(&str, &str); 2] = [
    ("tuning", include_str!("../../../sample_data/narratives/tuning.toml")),
    ("held-out", include_str!("../../../sample_data/narratives/held-out.toml")),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoryFile {
    labelled_by: Option<String>,
    narrative: Vec<StoryEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoryEntry {
    title: String,
    text: String,
    /// The techniques that the story uses as a whole.
    #[serde(default)]
    throughout: Vec<String>,
    /// Each use of a technique, with its exact words in the text.
    uses: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct LabelledText {
    pub title: String,
    /// Which of the [`HALVES`] a story that ships is in.
    pub half: Option<&'static str>,
    pub text: String,
    pub labels: Vec<Span>,
}

#[derive(Clone, Default)]
pub struct LabelledTexts {
    pub texts: Vec<LabelledText>,
    /// The texts are single sentences, and a label only says that one is figurative.
    pub are_sentences: bool,
    /// The file, unless the texts are those that ship.
    pub file: Option<String>,
    /// Who the file says has labelled them.
    pub labellers: BTreeSet<String>,
}

impl LabelledTexts {
    /// The stories that ship: the one of [`HALVES`] that is named, or else both.
    pub fn shipped(half: Option<&str>) -> Self {
        let mut texts = Vec::new();
        for (name, text) in HALVES.into_iter().filter(|(name, _)| half.is_none_or(|half| half == *name)) {
            let file: StoryFile = toml::from_str(text).expect("shipped stories are valid");
            let stories =
                file.narrative.into_iter().map(|entry| story(entry).expect("shipped labels are exact"));
            texts.extend(stories.map(|story| LabelledText { half: Some(name), ..story }));
        }
        Self { texts, ..Self::default() }
    }

    /// Reads stories from a TOML file, or sentences from any other. A warning about its encoding joins `warnings`.
    pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let name = path.display().to_string();
        let mut read = Self { file: Some(name.clone()), ..Self::default() };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let text = file::read_text(path, warnings).with_context(|| format!("{name} cannot be read"))?;
            let stories: StoryFile = file::parse_toml(path, &text, "key")?;
            read.labellers.extend(stories.labelled_by);
            for entry in stories.narrative {
                let place = format!("{name}, {:?}", entry.title);
                read.texts.push(story(entry).context(place)?);
            }
        } else {
            read.are_sentences = true;
            for (place, record) in read_json_records(path)? {
                read.labellers.extend(record["labelled_by"].as_str().map(String::from));
                read.texts.push(sentence(&place, &record).context(place)?);
            }
        }
        ensure!(!read.texts.is_empty(), "{name} has no labels; add some, or leave the file out");
        Ok(read)
    }

    /// Says whose labels these are.
    pub fn origin(&self) -> String {
        let Some(file) = &self.file else {
            return "The stories are model-written and model-labelled, and clearer-cut than real ones. To measure a \
                    judge on your own, review some in the explorer and see `sot report judges`."
                .into();
        };
        if self.labellers.is_empty() {
            return format!(
                "The labels are those of {file}, which has no `labelled_by` to say who gave them."
            );
        }
        format!(
            "The labels are those of {file}, by {}.",
            Vec::from_iter(self.labellers.iter().cloned()).join("; ")
        )
    }
}

fn story(entry: StoryEntry) -> Result<LabelledText> {
    let (sentences, techniques) = (text::sentences(&entry.text), Techniques::papers());
    ensure!(!sentences.is_empty(), "its text is empty; write it, or take the story out");
    let mut labels = Vec::new();
    for (technique, quote) in &entry.uses {
        let Some(bytes) = text::find_quote(&entry.text, 0..entry.text.len(), quote) else {
            bail!("the text does not have {quote:?}; copy those words from it");
        };
        labels.extend(Span::at(techniques.find(technique)?.clone(), bytes, &sentences));
    }
    for technique in &entry.throughout {
        labels.extend(Span::throughout(techniques.find(technique)?.clone(), &sentences));
    }
    Ok(LabelledText { title: entry.title, half: None, text: entry.text, labels })
}

fn sentence(place: &str, record: &Value) -> Result<LabelledText> {
    let text = record["sentence"].as_str().filter(|text| !text.trim().is_empty());
    let is_figurative = match &record["figurative"] {
        Value::Bool(label) => Some(*label),
        number if *number == 0 || *number == 1 => Some(*number == 1),
        _ => None,
    };
    let (Some(text), Some(is_figurative)) = (text, is_figurative) else {
        bail!(r#"this is no labelled sentence; write it as {{"sentence": "…", "figurative": true}}"#);
    };
    let mut labels = Vec::new();
    if is_figurative {
        let metaphor = Techniques::papers().find("metaphor")?.clone();
        labels.extend(Span::at(metaphor, 0..text.len(), &text::sentences(text)));
    }
    Ok(LabelledText { title: place.into(), half: None, text: text.into(), labels })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_label_is_one_place_in_one_sentence_and_each_half_has_every_technique() {
        for (half, _) in HALVES {
            let stories = LabelledTexts::shipped(Some(half)).texts;
            for LabelledText { title, text, labels, .. } in &stories {
                for span in labels.iter().filter(|span| !span.whole_story) {
                    assert_eq!(text.matches(&text[span.highlight()]).count(), 1, "{title}: {span:?}");
                    assert!(text::sentences(text).contains(&span.sentences), "{title}: {span:?}");
                }
            }
            let used = stories.iter().flat_map(|one| &one.labels).map(|span| span.technique.clone());
            assert!(used.collect::<Techniques>().is_papers());
            assert!(stories.len() == 16 && stories.iter().any(|one| one.labels.is_empty()));
        }
    }
}
