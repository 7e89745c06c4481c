//! The library: the prompts, methods and techniques in force. A prompt folder's files replace or add to the built-in ones.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{analyst, catalogue, method_file};
use crate::file::{self, FileError};
use crate::prompt::{PromptFolder, tidy};
use crate::spelling;
use crate::trial::{MethodSpec, StageSpec, Techniques};

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    UnknownMethod(spelling::UnknownName),
}

/// One of a library's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Text {
    Prompt(String),
    Method(String),
    Techniques,
}

/// The file's name within a prompt folder.
impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Prompt(name) => write!(f, "{name}.md"),
            Self::Method(name) => write!(f, "methods/{name}.toml"),
            Self::Techniques => f.write_str("techniques.toml"),
        }
    }
}

/// A method, or the mistake in its file. A mistake stops only the runs that need the method.
#[derive(Clone, Debug)]
pub struct MethodEntry {
    pub name: String,
    pub spec: Result<Arc<MethodSpec>, FileError>,
}

#[derive(Clone, Debug)]
pub struct Library {
    pub folder: PromptFolder,
    /// The user's files, bar those that only repeat a built-in prompt.
    texts: BTreeMap<Text, Arc<str>>,
    /// Method files that were named by their path.
    elsewhere: BTreeMap<String, PathBuf>,
    methods: Arc<Vec<MethodEntry>>,
    techniques: Result<Techniques, FileError>,
    /// Warnings about the files that are not UTF-8.
    pub encoding_warnings: Vec<String>,
}

impl Default for Library {
    fn default() -> Self {
        let entry = |spec: &Arc<MethodSpec>| MethodEntry { name: spec.name.clone(), spec: Ok(spec.clone()) };
        Self {
            folder: PromptFolder::default(),
            texts: BTreeMap::new(),
            elsewhere: BTreeMap::new(),
            methods: Arc::new(catalogue::methods().map(entry).collect()),
            techniques: Ok(Techniques::papers()),
            encoding_warnings: Vec::new(),
        }
    }
}

/// The files in a folder, if it can be read.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_file())
}

/// The names of the files in `folder` that end in `.extension`, bar those that editors leave.
fn stems(folder: &Path, extension: &str) -> Vec<String> {
    let files = files_in(folder).filter(|path| path.extension().is_some_and(|found| found == extension));
    let stems = files.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
    stems.filter(|stem| !stem.starts_with(['.', '#', '~'])).collect()
}

/// Reads a user's method file. The name of one of the paper's methods is only for that method's stages.
pub(super) fn parse_method(name: &str, path: &Path, text: &str) -> Result<Arc<MethodSpec>, FileError> {
    let refuse = |cause: String| FileError::at(path, text, 0, cause);
    method_file::check_name(name).map_err(|why| refuse(format!("{why}; rename the file")))?;
    let spec = method_file::parse(name, path, text)?;
    let papers = catalogue::papers_methods().find(|method| method.name == name);
    if name == "all" || papers.is_some_and(|papers| **papers != spec) {
        return Err(refuse(format!(
            "\"{name}\" is kept for the paper's stages, which this file changes; rename the file"
        )));
    }
    Ok(Arc::new(MethodSpec { is_papers: papers.is_some(), ..spec }))
}

impl Library {
    /// Reads a prompt folder. A folder that does not exist adds nothing.
    pub fn read(folder: PromptFolder) -> Result<Self, LibraryError> {
        Self { folder, ..Self::default() }.read_again()
    }

    pub fn read_again(&self) -> Result<Self, LibraryError> {
        let mut library =
            Self { folder: self.folder.clone(), elsewhere: self.elsewhere.clone(), ..Self::default() };
        for which in self.files() {
            let path = self.path(&which);
            match file::read_text(&path, &mut library.encoding_warnings) {
                Ok(text) => library.set(which, &text),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(cause) => return Err(LibraryError::Unreadable { path, cause }),
            }
        }
        Ok(library)
    }

    /// The files that are on disk now, and those that would replace something built in.
    pub fn files(&self) -> Vec<Text> {
        let mut files = BTreeSet::from([Text::Techniques]);
        files.extend(catalogue::built_in_prompts().iter().map(|&(name, _)| Text::Prompt(name.into())));
        files.extend(stems(&self.folder.0, "md").into_iter().map(Text::Prompt));
        files.extend(stems(&self.folder.methods(), "toml").into_iter().map(Text::Method));
        files.extend(self.elsewhere.keys().cloned().map(Text::Method));
        files.into_iter().collect()
    }

    /// Where a file is, or would be written.
    pub fn path(&self, which: &Text) -> PathBuf {
        match which {
            Text::Prompt(name) => self.folder.prompt(name),
            Text::Method(name) => {
                self.elsewhere.get(name).cloned().unwrap_or_else(|| self.folder.method(name))
            }
            Text::Techniques => self.folder.techniques(),
        }
    }

    /// The user's text, or else the built-in one.
    pub fn text(&self, which: &Text) -> Option<&str> {
        self.texts.get(which).map(|text| &**text).or_else(|| Self::built_in(which))
    }

    pub fn built_in(which: &Text) -> Option<&'static str> {
        match which {
            Text::Prompt(name) => {
                Some(catalogue::built_in_prompts().iter().find(|(known, _)| known == name)?.1)
            }
            Text::Method(name) => catalogue::methods().find(|method| method.name == *name)?.file.as_deref(),
            Text::Techniques => None,
        }
    }

    /// The files that replace or add something. A text such as a README is no prompt.
    pub fn own(&self) -> impl Iterator<Item = (&Text, &str)> {
        let is_read = |which: &Text| match which {
            Text::Prompt(name) => self.prompt_names().any(|used| used == name),
            _ => true,
        };
        self.texts.iter().filter(move |(which, _)| is_read(which)).map(|(which, text)| (which, &**text))
    }

    /// The names of the prompt files that some method or the analyst reads.
    fn prompt_names(&self) -> impl Iterator<Item = &'static str> {
        let methods = self.methods.iter().flat_map(|entry| &entry.spec);
        let stages = methods.flat_map(|method| method.prompts()).chain(analyst::prompts());
        stages.filter(|stage| stage.own_wording.is_none()).map(|stage| stage.name.as_str())
    }

    /// The files whose text differs in `old`.
    pub fn changes_from<'a>(&'a self, old: &'a Self) -> Vec<Text> {
        let gone = old.texts.keys().filter(|which| !self.texts.contains_key(which));
        self.texts.keys().chain(gone).filter(|which| self.text(which) != old.text(which)).cloned().collect()
    }

    /// Changes a file's text here, and not on disk.
    pub fn set(&mut self, which: Text, text: &str) {
        let text = tidy(text);
        let path = self.path(&which);
        if self.text(&which) == Some(&text) {
            return;
        }
        match &which {
            Text::Prompt(_) if Self::built_in(&which) == Some(&text) => {
                self.texts.remove(&which);
                return;
            }
            Text::Prompt(_) => {}
            Text::Method(name) => {
                let entry = MethodEntry { name: name.clone(), spec: parse_method(name, &path, &text) };
                let methods = Arc::make_mut(&mut self.methods);
                match methods.iter_mut().find(|known| known.name == *name) {
                    Some(known) => *known = entry,
                    None => methods.push(entry),
                }
            }
            Text::Techniques => self.techniques = Techniques::papers().and_those_in(&path, &text),
        }
        self.texts.insert(which, text.into());
    }

    /// Puts the built-in text in place of each of the user's that replaces one, and returns those files.
    pub fn restore_built_in(&mut self) -> Vec<Text> {
        let mut restored = Vec::new();
        for which in Vec::from_iter(self.texts.keys().cloned()) {
            if let Some(text) = Self::built_in(&which) {
                self.set(which.clone(), text);
                restored.push(which);
            }
        }
        restored
    }

    /// A stage's prompt: the one in its method's file, or else the prompt file of its name.
    pub fn wording<'a>(&'a self, stage: &'a StageSpec) -> Option<&'a str> {
        stage.own_wording.as_deref().or_else(|| self.text(&Text::Prompt(stage.name.to_string())))
    }

    /// The paper's methods, the examples, then the user's.
    pub fn methods(&self) -> &[MethodEntry] {
        &self.methods
    }

    pub fn method(&self, name: &str) -> Option<&MethodEntry> {
        self.methods.iter().find(|entry| entry.name == name)
    }

    /// Finds a method by its name, or by the path of a file, which then joins the library.
    pub fn find_method(&mut self, word: &str) -> Result<Arc<MethodSpec>, LibraryError> {
        let path = Path::new(word.trim());
        let is_path = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            || word.contains(['/', std::path::MAIN_SEPARATOR]);
        let name = if is_path { self.add_method_file(path)? } else { word.trim().into() };
        let is_alike = |entry: &&MethodEntry| spelling::normal(&entry.name) == spelling::normal(&name);
        let Some(entry) = self.method(&name).or_else(|| self.methods.iter().find(is_alike)) else {
            let names = self.methods.iter().map(|entry| entry.name.as_str());
            return Err(LibraryError::UnknownMethod(spelling::unknown("method", word, names)));
        };
        Ok(entry.spec.clone()?)
    }

    fn add_method_file(&mut self, path: &Path) -> Result<String, LibraryError> {
        let text = file::read_text(path, &mut self.encoding_warnings)
            .map_err(|cause| LibraryError::Unreadable { path: path.into(), cause })?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.elsewhere.insert(name.clone(), std::path::absolute(path).unwrap_or_else(|_| path.into()));
        self.set(Text::Method(name.clone()), &text);
        Ok(name)
    }

    /// What [`Self::find_method`] takes to find this method again.
    pub fn method_word(&self, name: &str) -> String {
        self.elsewhere.get(name).map_or(name.into(), |path| path.to_string_lossy().into())
    }

    /// The paper's techniques and the user's, in the order of their files.
    pub fn techniques(&self) -> Result<&Techniques, FileError> {
        self.techniques.as_ref().map_err(Clone::clone)
    }

    /// Why a method's file or the techniques' cannot be read.
    pub fn mistake_in(&self, which: &Text) -> Option<&FileError> {
        match which {
            Text::Prompt(_) => None,
            Text::Method(name) => self.method(name)?.spec.as_ref().err(),
            Text::Techniques => self.techniques.as_ref().err(),
        }
    }

    /// A warning for each file that looks meant to be read and is not.
    pub fn strays(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for path in files_in(&self.folder.0) {
            let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()) else { continue };
            let meant = match spelling::nearest(stem, self.prompt_names().chain(["techniques"])) {
                Some("techniques") => Text::Techniques,
                Some(name) => Text::Prompt(name.into()),
                None => continue,
            };
            if !stem.starts_with(['.', '#']) && !self.path(&meant).exists() {
                warnings.push(format!("{} is not read; did you mean {meant}?", path.display()));
            }
        }
        warnings
    }
}
