//! Where a set of questions comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::hub::{Hub, Repo};
use crate::question::{self, DATASETS, Question, QuestionSet, ReadOptions};
use crate::spelling;
use crate::store::{OWN_SET, Store};

const SAMPLES: &str = "samples";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// A file, a data set's name, `samples` or `own`.
    pub place: PathBuf,
    pub options: ReadOptions,
}

#[derive(Clone, Debug)]
pub struct OpenSet {
    /// With a file's path made absolute.
    pub source: Source,
    pub name: String,
    pub is_gpqa: bool,
    pub questions: Vec<Arc<Question>>,
    pub warnings: Vec<String>,
}

impl OpenSet {
    /// Whether these are the questions typed into the explorer. No file's set gets their name.
    pub fn is_own(&self) -> bool {
        self.name == OWN_SET
    }
}

impl Source {
    pub fn named(place: impl Into<PathBuf>) -> Self {
        Self { place: place.into(), options: ReadOptions::default() }
    }

    pub fn samples() -> Self {
        Self::named(SAMPLES)
    }

    pub fn own() -> Self {
        Self::named(OWN_SET)
    }

    /// The names that work in place of a file.
    pub fn names() -> impl Iterator<Item = &'static str> {
        [SAMPLES, OWN_SET].into_iter().chain(DATASETS.iter().map(|dataset| dataset.name))
    }

    fn name(&self) -> Option<&'static str> {
        Self::names().find(|name| self.place == Path::new(name) && !self.place.is_file())
    }

    /// Reads the questions. Only the user's own need the store.
    pub fn read(&self, own: impl FnOnce() -> Result<Vec<Arc<Question>>>) -> Result<OpenSet> {
        let mut source = self.clone();
        let set = match self.name() {
            Some(OWN_SET) => {
                let questions = own()?;
                ensure!(
                    !questions.is_empty(),
                    "you have no questions of your own yet; add one in the explorer"
                );
                return Ok(OpenSet {
                    source,
                    name: OWN_SET.into(),
                    is_gpqa: false,
                    questions,
                    warnings: Vec::new(),
                });
            }
            Some(SAMPLES) => question::samples(),
            Some(name) => downloaded(name, &self.options)?,
            None => {
                let word =
                    self.place.to_str().filter(|word| !word.contains(['.', '/']) && !self.place.exists());
                if let Some(name) = word.and_then(|word| spelling::nearest(word, Self::names())) {
                    anyhow::bail!(
                        "there is no file {}; did you mean the set \"{name}\"?",
                        self.place.display()
                    );
                }
                source.place = self.place.canonicalize().unwrap_or(source.place);
                question::read(&self.place, &self.options)?
            }
        };
        Ok(OpenSet {
            source,
            name: set.name,
            is_gpqa: set.format.is_gpqa(),
            questions: set.questions,
            warnings: set.warnings,
        })
    }

    /// Reads the questions, and records them as what the set now holds.
    pub fn open(&self, store: &Store) -> Result<OpenSet> {
        let set = self.read(|| store.own_questions())?;
        let mut origin = set.source.place.to_string_lossy().into_owned();
        origin.extend(self.options.sheet.iter().map(|sheet| format!("#{sheet}")));
        Ok(OpenSet { name: store.save_set(&origin, &set.name, set.is_gpqa, &set.questions)?, ..set })
    }
}

fn downloaded(name: &str, options: &ReadOptions) -> Result<QuestionSet> {
    let dataset = DATASETS.iter().find(|dataset| dataset.name == name);
    let (rows, path) = dataset
        .and_then(|dataset| {
            Some((dataset.rows, Hub::from_env().cached(Repo::Dataset(dataset.repo), dataset.file)?))
        })
        .with_context(|| format!("{name} is not downloaded yet; run `sot get {name}`"))?;
    let mut set = QuestionSet { name: name.into(), ..question::read(&path, options)? };
    if set.questions.len() != rows {
        set.warnings.push(format!(
            "{name} should have {rows} questions, but {} has {}",
            path.display(),
            set.questions.len()
        ));
    }
    Ok(set)
}
