//! Where a set of questions comes from, and which stored set a name or a path means.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::read_only::ReadOnlyBundle;
use super::{Error, RECORDING, Workspace};
use crate::answer::read_number;
use crate::model::hub::{Hub, Repo};
use crate::question::{self, DATASETS, Question, QuestionSet, ReadOptions};
use crate::spelling;
use crate::trial::{IMPORTED, Results, identity};
use crate::workspace::store::{OWN_SET, StoredSet};
use crate::workspace::transfer::{self, bundle::Bundle};

const SAMPLES: &str = "samples";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetSource {
    /// A file, a data set's name, `samples`, `recorded` or `own`.
    pub place: PathBuf,
    pub options: ReadOptions,
}

#[derive(Clone)]
pub struct OpenSet {
    /// With a file's path made absolute.
    pub source: SetSource,
    pub name: String,
    pub is_gpqa: bool,
    pub questions: Vec<Arc<Question>>,
    pub warnings: Vec<String>,
    /// Its questions came from the store, as those of imported results do.
    pub is_from_store: bool,
    /// The bundle whose trials are shown in place of the user's, if the set was opened for browsing one.
    pub read_only: Option<Arc<ReadOnlyBundle>>,
}

impl OpenSet {
    /// Whether these are the questions typed into the explorer. No file's set gets their name.
    pub fn is_own(&self) -> bool {
        self.name == OWN_SET
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only.is_some()
    }
}

impl SetSource {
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
        [SAMPLES, RECORDING, OWN_SET].into_iter().chain(DATASETS.iter().map(|dataset| dataset.name))
    }

    fn name(&self) -> Option<&'static str> {
        Self::names().find(|name| self.place == Path::new(name) && !self.place.is_file())
    }

    /// Whether the source is the built-in `name`, and no file is called so.
    pub fn is_named(&self, name: &str) -> bool {
        self.name() == Some(name)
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
                    is_from_store: false,
                    read_only: None,
                });
            }
            Some(RECORDING) => {
                anyhow::bail!("`sot {RECORDING}` shows the recorded trials; their questions are in {SAMPLES}")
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
                let advice = transfer::kind_of(&self.place).map(|_| {
                    format!(
                        "{0} holds a model's replies too; `sot import {0}` reads those",
                        self.place.display()
                    )
                });
                let read = question::read_file(&self.place, &self.options, read_number);
                let mut set = read.map_err(|error| {
                    anyhow::anyhow!(
                        "{error}{}",
                        advice.as_ref().map_or(String::new(), |advice| format!("\n{advice}"))
                    )
                })?;
                set.warnings.splice(..0, advice);
                set
            }
        };
        Ok(OpenSet {
            source,
            name: set.name,
            is_gpqa: set.format.is_gpqa(),
            questions: set.questions,
            warnings: set.warnings,
            is_from_store: false,
            read_only: None,
        })
    }

    /// As [`StoredSet::source`] has it.
    fn stored(&self) -> String {
        let sheet = self.options.sheet.iter().map(|sheet| format!("#{sheet}"));
        [self.place.to_string_lossy().into_owned()].into_iter().chain(sheet).collect()
    }
}

fn file_of(set: &StoredSet) -> Option<&Path> {
    let without_sheet = set.source.rmatch_indices('#').map(|(at, _)| &set.source[..at]);
    [set.source.as_str()]
        .into_iter()
        .chain(without_sheet)
        .map(Path::new)
        .find(|path| path.is_absolute() && path.is_file())
}

/// Whether the set came from a file, and that is no longer there.
fn is_gone(set: &StoredSet) -> bool {
    Path::new(&set.source).is_absolute() && file_of(set).is_none()
}

impl Workspace {
    /// Reads the questions, and stores nothing. The name of a stored set gives its stored questions, unless it is
    /// also that of a file, or of a data set that is at hand.
    pub fn read_set(&self, source: &SetSource) -> Result<OpenSet, Error> {
        if transfer::is_bundle(&source.place) {
            if let Some(set) = self.merged_set(&source.place).map_err(Error::Questions)? {
                return self.stored_set(set);
            }
            let Results { set: name, is_gpqa, questions, .. } =
                Bundle::open(&source.place, self.client.clone()).map_err(Error::Questions)?.results;
            let warnings = vec![format!(
                "the calls of {} count as stored only once it is imported",
                source.place.display()
            )];
            return Ok(OpenSet {
                source: source.clone(),
                name,
                is_gpqa,
                questions,
                warnings,
                is_from_store: true,
                read_only: None,
            });
        }
        let stored = self
            .store()
            .sets()?
            .into_iter()
            .find(|set| source.place == Path::new(&set.name) && !source.place.is_file());
        match (source.read(|| Ok(self.store().own_questions()?)), stored) {
            (Err(_), Some(set)) if set.name != OWN_SET => self.stored_set(set.name),
            (read, _) => read.map_err(Error::Questions),
        }
    }

    fn stored_set(&self, name: String) -> Result<OpenSet, Error> {
        let (is_gpqa, questions) = (self.store().is_gpqa(&name)?, self.store().questions(&name)?);
        if questions.is_empty() {
            return Err(Error::Unknown(format!(
                "the store has no question of {name}; open its file, or import it again"
            )));
        }
        Ok(OpenSet {
            source: SetSource::named(&name),
            name,
            is_gpqa,
            questions,
            warnings: Vec::new(),
            is_from_store: true,
            read_only: None,
        })
    }

    /// Reads the questions, and records them as what the set now holds. A bundle is imported, once.
    pub fn open_set(&self, source: &SetSource) -> Result<OpenSet, Error> {
        if transfer::is_bundle(&source.place)
            && self.merged_set(&source.place).map_err(Error::Questions)?.is_none()
        {
            let imported = self.import_bundle(&source.place, &[]).map_err(Error::Questions)?;
            return Ok(OpenSet { warnings: imported.warnings, ..self.stored_set(imported.set)? });
        }
        let (set, store) = (self.read_set(source)?, self.store());
        if set.is_from_store {
            return Ok(set);
        }
        let (source, stored) = (set.source.stored(), store.sets()?);
        if set.source.place.is_absolute()
            && stored.iter().all(|known| known.source != source)
            && let Some(moved) = self.moved_set(&stored, &set)?
        {
            store.move_set(moved, &source)?;
        }
        Ok(OpenSet { name: store.save_set(&source, &set.name, set.is_gpqa, &set.questions)?, ..set })
    }

    /// The stored set whose file is gone and that shares most of its questions with this one.
    fn moved_set<'a>(&self, stored: &'a [StoredSet], set: &OpenSet) -> Result<Option<&'a str>, Error> {
        let mut gone = stored.iter().filter(|known| is_gone(known)).peekable();
        let stems: HashSet<_> = gone
            .peek()
            .map(|_| set.questions.iter().map(|question| identity::stem(question)).collect())
            .unwrap_or_default();
        let mut candidates = Vec::new();
        for known in gone {
            let then = self.store().stems(&known.name)?;
            let shared = then.iter().filter(|stem| stems.contains(stem)).count();
            if 2 * shared > then.len().max(stems.len()) {
                let same_name = Path::new(&known.source).file_name() == set.source.place.file_name();
                candidates.push(((same_name, shared), known.name.as_str()));
            }
        }
        Ok(candidates.into_iter().rev().max_by_key(|(likeness, _)| *likeness).map(|(_, name)| name))
    }

    /// Lists what can be opened without typing a path: the built-in names, imported sets, and files opened before.
    pub fn known_places(&self) -> Result<Vec<String>, Error> {
        let mut places: Vec<String> = SetSource::names().map(String::from).collect();
        for set in self.store().sets()? {
            let file = Path::new(&set.source);
            if set.source.starts_with(IMPORTED) && !places.contains(&set.name) {
                places.push(set.name);
            } else if file.is_absolute() && file.is_file() {
                places.push(set.source);
            }
        }
        Ok(places)
    }

    /// Adds a question to the set `own`, in place of any with its id, and returns its position there.
    pub fn add_own_question(&self, question: Question) -> Result<usize, Error> {
        Ok(self.store().add_own_question(question)?)
    }

    /// Holds this share of a set's questions out of tuning from now on.
    pub fn hold_out(&self, set: &str, share: f64) -> Result<(), Error> {
        Ok(self.store().hold_out(set, share)?)
    }

    /// A warning if the set's file has been saved since its questions were read.
    pub fn staleness_of(&self, set: &str) -> Result<Option<String>, Error> {
        let is_stale = |known: &StoredSet| {
            let saved = file_of(known).and_then(|file| file.metadata().ok()?.modified().ok());
            known.name == set && saved.zip(known.opened).is_some_and(|(saved, opened)| saved > opened)
        };
        let stale = self.store().sets()?.into_iter().find(is_stale);
        Ok(stale.map(|set| {
            format!(
                "{} has changed since it was last opened; open or run it to score against it as it is now",
                set.source
            )
        }))
    }

    /// The name of the set that `word` names or is the file of, or else of the set that was run last.
    pub fn find_set(&self, word: Option<&str>) -> Result<String, Error> {
        let stored = self.store().sets()?;
        let Some(word) = word.filter(|_| !stored.is_empty()) else {
            return self.store().last_run()?.ok_or(Error::NothingRun);
        };
        if stored.iter().any(|set| set.name == word) {
            return Ok(word.into());
        }
        let path = Path::new(word);
        let full = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
        let full = full.to_string_lossy();
        let is_sheet =
            |set: &&StoredSet| set.source.strip_prefix(&*full).is_some_and(|rest| rest.starts_with('#'));
        let sheets: Vec<&StoredSet> = stored.iter().filter(is_sheet).collect();
        if let Some(set) = stored
            .iter()
            .find(|set| set.source == full)
            .or(sheets.first().copied().filter(|_| sheets.len() == 1))
        {
            return Ok(set.name.clone());
        }
        if sheets.is_empty()
            && path.is_file()
            && let Ok(set) = self.read_set(&SetSource::named(path))
            && let Some(moved) = self.moved_set(&stored, &set)?
        {
            return Ok(moved.into());
        }
        let names = stored.iter().map(|set| set.name.as_str());
        Err(Error::Unknown(match sheets.len() {
            0 if path.extension().is_none() && !path.is_file() => spelling::unknown("set", word, names),
            0 => {
                let known: Vec<String> =
                    stored.iter().take(8).map(|set| format!("{} ({})", set.name, set.source)).collect();
                format!(
                    "{word} has no results; run it with `sot run`, or name one of the sets {}",
                    known.join(", ")
                )
            }
            _ => {
                let names: Vec<&str> = sheets.iter().map(|set| set.name.as_str()).collect();
                format!("several sheets of {word} have results; name one of the sets {}", names.join(", "))
            }
        }))
    }
}

fn downloaded(name: &str, options: &ReadOptions) -> Result<QuestionSet> {
    let dataset = DATASETS.iter().find(|dataset| dataset.name == name);
    let (rows, path) = dataset
        .and_then(|dataset| {
            Some((dataset.rows, Hub::from_env().cached(Repo::Dataset(dataset.repo), dataset.file)?))
        })
        .with_context(|| format!("{name} is not downloaded yet; run `sot get {name}`"))?;
    let mut set = QuestionSet { name: name.into(), ..question::read_file(&path, options, read_number)? };
    if set.questions.len() != rows {
        set.warnings.push(format!(
            "{name} should have {rows} questions, but {} has {}",
            path.display(),
            set.questions.len()
        ));
    }
    Ok(set)
}
