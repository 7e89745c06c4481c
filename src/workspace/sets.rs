//! The sets of questions in the store: opening a set, and finding the set that a name or a path means.

use std::collections::HashSet;
use std::path::Path;

use super::store::{OWN_SET, StoredSet};
use super::transfer::{self, bundle::Bundle};
use super::{Error, OpenSet, RunSpec, SetSource, Workspace};
use crate::question::Question;
use crate::spelling;
use crate::trial::{HeldOut, IMPORTED, Results, identity};

/// Returns the file that a set came from, if that still exists. A workbook's source ends in `#SHEET`.
fn file_of(set: &StoredSet) -> Option<&Path> {
    let mut source = set.source.as_str();
    while !(Path::new(source).is_absolute() && Path::new(source).is_file()) {
        (source, _) = source.rsplit_once('#')?;
    }
    Some(Path::new(source))
}

/// Where a set is from, as the store notes it.
fn stored_source(set: &OpenSet) -> String {
    let place = set.source.place.to_string_lossy();
    set.source.options.sheet.as_ref().map_or(place.to_string(), |sheet| format!("{place}#{sheet}"))
}

/// The key under which the store remembers the flags that a set's file was last read with.
fn options_key(set: &str) -> String {
    format!("read options of {set}")
}

/// The first of a bundle's sets, with a warning that names the others.
fn first_of_bundle(mut sets: Vec<OpenSet>) -> OpenSet {
    let mut first = sets.remove(0);
    if !sets.is_empty() {
        let others = Vec::from_iter(sets.iter().map(|set| set.name.as_str())).join(", ");
        first.warnings.push(format!("this is the bundle's first set; it also has {others}"));
    }
    first
}

impl Workspace {
    /// Reads a set's questions, and stores nothing. The name of a stored set gives its stored questions, unless that
    /// is also the name of a file, or of a data set that is downloaded.
    pub fn read_set(&self, source: &SetSource) -> Result<OpenSet, Error> {
        if transfer::is_bundle(&source.place) {
            return Ok(first_of_bundle(self.read_sets(source)?));
        }
        if source.is_named(OWN_SET) {
            let questions = self.store().own_questions()?;
            if questions.is_empty() {
                return Err(Error::NoOwnQuestions);
            }
            return Ok(OpenSet::new(source.clone(), OWN_SET.into(), questions));
        }
        let error = match source.read() {
            Ok(mut set) => {
                let source = stored_source(&set);
                if let Some(known) = self.store().sets()?.into_iter().find(|known| known.source == source) {
                    set.name = known.name;
                }
                return Ok(set);
            }
            Err(error) => error,
        };
        match self.store().sets()?.into_iter().find(|set| source.is_named(&set.name)) {
            Some(set) => self.stored_set(set.name, source),
            None => Err(Error::Questions(error)),
        }
    }

    /// As [`Self::read_set`], with every set of a bundle.
    pub fn read_sets(&self, source: &SetSource) -> Result<Vec<OpenSet>, Error> {
        if !transfer::is_bundle(&source.place) {
            return Ok(vec![self.read_set(source)?]);
        }
        if let Some(sets) = self.merged_sets(&source.place).map_err(Error::Questions)? {
            return sets.into_iter().map(|set| self.stored_set(set, source)).collect();
        }
        let bundle = Bundle::open(&source.place, self.client.clone()).map_err(Error::Questions)?;
        let mut sets = Vec::new();
        for Results { set, is_gpqa, questions, .. } in bundle.sets {
            sets.push(OpenSet {
                is_gpqa,
                is_from_store: true,
                ..OpenSet::new(source.clone(), set, questions)
            });
        }
        let file = source.place.display();
        sets[0].warnings.push(format!("the calls of {file} count as stored only once it is imported"));
        Ok(sets)
    }

    /// As [`Self::open_set`], with every set of a bundle.
    pub fn open_sets(&self, source: &SetSource) -> Result<Vec<OpenSet>, Error> {
        if !transfer::is_bundle(&source.place) {
            return Ok(vec![self.open_set(source)?]);
        }
        let mut warnings = Vec::new();
        if self.merged_sets(&source.place).map_err(Error::Questions)?.is_none() {
            warnings = self.import_bundle(&source.place, &[]).map_err(Error::Questions)?.warnings;
        }
        let mut sets = self.read_sets(source)?;
        sets[0].warnings = warnings;
        Ok(sets)
    }

    /// The stored set `name`, which `asked` has led to.
    fn stored_set(&self, name: String, asked: &SetSource) -> Result<OpenSet, Error> {
        let is_gpqa = self.store().is_gpqa(&name)?;
        let questions = self.store().questions(&name)?;
        if questions.is_empty() {
            return Err(Error::EmptySet(name));
        }
        let mut source = SetSource::named(&name);
        source.options.tolerance = asked.options.tolerance;
        Ok(OpenSet { is_gpqa, is_from_store: true, ..OpenSet::new(source, name, questions) })
    }

    /// Reads a set's questions, and stores them as what the set now holds. A bundle is imported, once.
    pub fn open_set(&self, source: &SetSource) -> Result<OpenSet, Error> {
        if transfer::is_bundle(&source.place) {
            return Ok(first_of_bundle(self.open_sets(source)?));
        }
        let mut set = self.read_set(source)?;
        if set.is_from_store {
            return Ok(set);
        }
        let stored_source = stored_source(&set);
        let stored = self.store().sets()?;
        if stored.iter().all(|known| known.source != stored_source) {
            let same_set = if set.source.place.is_absolute() {
                self.moved_set(&stored, &set)?
            } else {
                self.imported_copy(&stored, &set)?
            };
            if let Some(name) = same_set {
                self.store().move_set(name, &stored_source)?;
            }
        }
        set.name = self.store().save_set(&stored_source, &set.name, set.is_gpqa, &set.questions)?;
        if self.store().recall(&options_key(&set.name))?.as_ref() != Some(&set.source.options) {
            self.store().remember(&options_key(&set.name), &set.source.options)?;
        }
        Ok(set)
    }

    /// Returns the name of the `stored` set that an import brought, if it is the built-in `set` itself.
    fn imported_copy<'a>(&self, stored: &'a [StoredSet], set: &OpenSet) -> Result<Option<&'a str>, Error> {
        match stored.iter().find(|known| known.name == set.name && known.source.starts_with(IMPORTED)) {
            Some(known) if self.store().questions(&known.name)? == set.questions => Ok(Some(&known.name)),
            _ => Ok(None),
        }
    }

    /// Returns the name of the `stored` set whose file is gone, and that shares most of its questions with `set`.
    /// Of several, the first with the same file name wins, or else the first that shares the most.
    fn moved_set<'a>(&self, stored: &'a [StoredSet], set: &OpenSet) -> Result<Option<&'a str>, Error> {
        let is_gone = |known: &&StoredSet| Path::new(&known.source).is_absolute() && file_of(known).is_none();
        let gone: Vec<&StoredSet> = stored.iter().filter(is_gone).collect();
        if gone.is_empty() {
            return Ok(None);
        }
        let stems: HashSet<_> = set.questions.iter().map(|question| identity::stem(question)).collect();
        let mut best = None;
        let mut best_likeness = (false, 0);
        for known in gone {
            let old_stems = self.store().stems(&known.name)?;
            let shared = old_stems.iter().filter(|stem| stems.contains(stem)).count();
            let has_same_name = Path::new(&known.source).file_name() == set.source.place.file_name();
            if 2 * shared > old_stems.len().max(stems.len()) && (has_same_name, shared) > best_likeness {
                best = Some(known.name.as_str());
                best_likeness = (has_same_name, shared);
            }
        }
        Ok(best)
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

    /// The held-out questions of a run's set: a `share` of them, or else the share that the set remembers.
    pub fn held_out(&self, spec: &RunSpec, share: Option<f64>) -> Result<HeldOut, Error> {
        Ok(HeldOut::of(&spec.donors.all, share.unwrap_or(self.store().held_out(&spec.set)?)))
    }

    /// Holds this share of a set's questions out of tuning from now on.
    pub fn hold_out(&self, set: &str, share: f64) -> Result<(), Error> {
        Ok(self.store().hold_out(set, share)?)
    }

    /// Reads the file of the set called `name` again if it has been saved since, so that a corrected answer counts.
    /// Where that would hide stored results, the set stays as it was, and the returned warning says so.
    pub fn catch_up_with_file(&self, name: &str) -> Result<Option<String>, Error> {
        let Some(set) = self.store().sets()?.into_iter().find(|set| set.name == name) else {
            return Ok(None);
        };
        let Some(file) = file_of(&set) else { return Ok(None) };
        let saved = file.metadata().and_then(|metadata| metadata.modified()).ok();
        if saved.zip(set.opened).is_none_or(|(saved, opened)| saved <= opened) {
            return Ok(None);
        }
        let mut warning = format!(
            "{} has changed since it was last opened; these results are of the questions as they were then",
            set.source
        );
        let Some(options) = self.store().recall(&options_key(name))? else { return Ok(Some(warning)) };
        match (SetSource { place: file.into(), options }).read() {
            Ok(now) => {
                let asked = |question: &Question| (identity::stem(question), identity::content(question));
                let still_asked: HashSet<_> = now.questions.iter().map(|question| asked(question)).collect();
                if self.store().questions(name)?.iter().all(|question| still_asked.contains(&asked(question)))
                {
                    self.store().save_set(&set.source, name, now.is_gpqa, &now.questions)?;
                    return Ok(None);
                }
            }
            Err(error) => warning += &format!(". It cannot be read now: {error:#}"),
        }
        Ok(Some(warning))
    }

    /// Returns the names of the sets that `words` name or are the files of. A word may be a comma list. Without a
    /// word, the sets are those that were run last.
    pub fn find_sets(&self, words: &[String]) -> Result<Vec<String>, Error> {
        let stored = self.store().sets()?;
        if words.is_empty() || stored.is_empty() {
            let last = self.store().last_run()?;
            return if last.is_empty() { Err(Error::NothingRun) } else { Ok(last) };
        }
        let is_name = |word: &str| stored.iter().any(|set| set.name == word);
        let mut names = Vec::new();
        for word in words {
            let is_one = is_name(word) || Path::new(word).is_file();
            for item in word.split(|c| c == ',' && !is_one) {
                let name =
                    if is_name(item) { item.into() } else { self.find_set_of_file(item.trim(), &stored)? };
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }

    fn find_set_of_file(&self, word: &str, stored: &[StoredSet]) -> Result<String, Error> {
        let path = Path::new(word);
        let absolute = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
        let absolute = absolute.to_string_lossy();
        let mut sheets = Vec::new();
        for set in stored {
            if set.source == absolute || set.name == word {
                return Ok(set.name.clone());
            }
            if set.source.starts_with(&format!("{absolute}#")) {
                sheets.push(set.name.as_str());
            }
        }
        match sheets[..] {
            [] => {}
            [only] => return Ok(only.into()),
            _ => return Err(Error::SeveralSheets { file: word.into(), sets: sheets.join(", ") }),
        }
        if path.is_file()
            && let Ok(set) = self.read_set(&SetSource::named(path))
            && let Some(moved) = self.moved_set(stored, &set)?
        {
            return Ok(moved.into());
        }
        if path.extension().is_none() && !path.is_file() {
            let names = stored.iter().map(|set| set.name.as_str());
            return Err(spelling::unknown("set", word, names).into());
        }
        let known = Vec::from_iter(stored.iter().take(8).map(|set| format!("{} ({})", set.name, set.source)));
        Err(Error::FileNotRun { file: word.into(), sets: known.join(", ") })
    }
}
