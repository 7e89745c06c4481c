//! Reads the logs of other evaluation tools. A file's tool is recognised by the file's content.

mod import;
mod inspect;
mod json;
mod lm_eval;
mod mmlu_pro;
mod reply;

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

pub use import::import_logs;

use super::archive::{self, Archive};
use crate::file;
use reply::LoggedReply;

/// How much of the start of a file is read to recognise it.
pub const HEAD_BYTES: usize = 256 << 10;

/// The most that a file may hold or expand to.
const MOST_BYTES: u64 = 512 << 20;

/// The name of a model that its file does not name.
const UNNAMED: &str = "unnamed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Inspect,
    LmEval,
    MmluPro,
}

impl Tool {
    /// Recognises a tool by the keys at the start of a JSON text.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(\w+)"\s*:"#).expect("a valid pattern"));
        let head = file::preview(&bytes[..bytes.len().min(HEAD_BYTES)], None);
        let has = |key: &str| KEY.captures_iter(&head).any(|found| &found[1] == key);
        if !head.trim_start().starts_with(['{', '[']) {
            None
        } else if has("eval") && has("task") && has("model") {
            Some(Self::Inspect)
        } else if has("doc_id") && has("resps") {
            Some(Self::LmEval)
        } else if has("pred") && has("options") && mmlu_pro::REPLY_KEYS.into_iter().any(has) {
            Some(Self::MmluPro)
        } else {
            None
        }
    }

    /// Returns the name that stands for the server of an imported model.
    fn name(self) -> &'static str {
        ["inspect", "lm-eval", "mmlu-pro"][self as usize]
    }
}

/// One model's replies to one set of questions.
struct Log {
    tool: Tool,
    model: String,
    set: String,
    replies: Vec<LoggedReply>,
    /// Whether the questions have GPQA's columns.
    is_gpqa: bool,
    /// The folders of a file that is named for its subject. Only they or its archive can name the model.
    subject_folders: Option<Vec<String>>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Log {
    fn new(tool: Tool, model: String, set: &str) -> Self {
        Self {
            tool,
            model,
            set: set.into(),
            replies: Vec::new(),
            is_gpqa: false,
            subject_folders: None,
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// Reads the logs in a JSON file or a zip. A file of anything else has none.
fn read(path: &Path) -> Result<Vec<Log>> {
    archive::check_size(path.metadata()?.len(), MOST_BYTES)?;
    let bytes = std::fs::read(path)?;
    if archive::first_name(&bytes).is_none() {
        return Ok(Vec::from_iter(read_json(&std::path::absolute(path)?, &bytes)?));
    }
    drop(bytes);
    let mut archive = Archive::open(path, MOST_BYTES)?;
    if let Some(log) = inspect::read_archive(&mut archive)? {
        return Ok(vec![log]);
    }
    let mut logs = Vec::new();
    for name in archive.names().into_iter().filter(|name| is_json_name(name)) {
        logs.extend(read_json(Path::new(&name), &archive.read(&name)?)?);
    }
    mmlu_pro::name_models_of_subject_files(&mut logs, path);
    Ok(logs)
}

fn read_json(path: &Path, bytes: &[u8]) -> Result<Option<Log>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(match Tool::of(bytes) {
        Some(Tool::Inspect) => Some(inspect::read_json(bytes)?),
        Some(Tool::LmEval) => Some(lm_eval::read(path, &stem, json::records(bytes)?)?),
        Some(Tool::MmluPro) => Some(mmlu_pro::read(path, &stem, json::records(bytes)?)),
        None => None,
    })
}

pub fn is_json_name(name: &str) -> bool {
    (name.ends_with(".json") || name.ends_with(".jsonl")) && !name.starts_with("__MACOSX/")
}
