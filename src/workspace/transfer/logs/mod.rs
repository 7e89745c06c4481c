//! Other tools' results, told by their content, and stored as variants that are marked as imported.

mod inspect;
mod lm_eval;
mod mmlu_pro;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::archive::{self, Archive};
use super::{Imported, ImportedVariant, sets};

use crate::analysis::counted;
use crate::answer::{self, read_number};
use crate::file;
use crate::method::imported;
use crate::model::{Completion, Finish, Message, ModelSpec, Usage};
use crate::question::{self, Question, ReadOptions};
use crate::trial::{Job, Pick, RunRequest, TheirReading, identity};
use crate::workspace::store::Store;

/// The start of a file that is enough to tell whose it is.
pub const HEAD: u64 = 256 << 10;

/// What a file may hold or expand to.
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
    pub fn of(head: &[u8]) -> Option<Self> {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(\w+)"\s*:"#).expect("a valid pattern"));
        let head = file::preview(head, None);
        let has = |key: &str| KEY.captures_iter(&head).any(|found| &found[1] == key);
        match () {
            _ if !head.trim_start().starts_with(['{', '[']) => None,
            _ if has("eval") && has("task") && has("model") => Some(Self::Inspect),
            _ if has("doc_id") && has("resps") => Some(Self::LmEval),
            _ if has("pred") && has("options") && mmlu_pro::REPLY_KEYS.into_iter().any(has) => {
                Some(Self::MmluPro)
            }
            _ => None,
        }
    }

    /// It stands in the place of the model's server.
    fn name(self) -> &'static str {
        ["inspect", "lm-eval", "mmlu-pro"][self as usize]
    }
}

/// One model's replies to one set.
struct Log {
    tool: Tool,
    model: String,
    set: String,
    replies: Vec<Reply>,
    /// The questions have GPQA's columns.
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

struct Reply {
    /// A record such as a question file has.
    question: Value,
    /// The right answer, for a record that turns out to have none.
    target: Option<Value>,
    messages: Vec<Message>,
    /// The error is the other tool's.
    completion: Result<Completion, String>,
    /// The replies before it in the same conversation, the oldest first.
    earlier: Vec<EarlierReply>,
    /// `None` if the other tool neither read nor scored the reply, which leaves nothing to dispute.
    marking: Option<Marking>,
}

struct EarlierReply {
    /// How many of [`Reply::messages`] it answers.
    prompt_messages: usize,
    completion: Completion,
}

/// What the other tool read in a reply, and its score.
struct Marking {
    words: Option<String>,
    score: Option<f64>,
}

impl Reply {
    fn record(&self, with_target: bool) -> Value {
        let mut record = self.question.clone();
        if let (Some(fields), Some(target)) =
            (record.as_object_mut(), self.target.as_ref().filter(|_| with_target))
        {
            fields.insert("gold".into(), target.clone());
        }
        record
    }

    /// Of a tool that keeps no counts of tokens.
    fn plain(question: Value, messages: Vec<Message>, text: &str) -> Self {
        let usage = estimated_usage(&messages, text);
        let completion = Ok(Completion { reply: text.into(), usage, ..Completion::default() });
        Self { question, target: None, messages, completion, earlier: Vec::new(), marking: None }
    }

    /// Published sets have a few such rows, which no user can mend and which measure nothing.
    fn has_one_option(&self) -> bool {
        ["options", "choices"]
            .iter()
            .any(|key| self.question[key].as_array().is_some_and(|list| list.len() == 1))
    }

    /// If the last reply has no answer, goes back to the latest one that has, and to its prompt.
    fn go_back_to_answer(&mut self, question: &Question) {
        let has_answer = |completion: &Completion| match completion.finish {
            Finish::CutOff => answer::read_cut_off(&completion.reply, question).is_some(),
            _ => answer::read(&completion.reply, question).is_some(),
        };
        let Ok(last) = &self.completion else { return };
        if self.earlier.is_empty() || has_answer(last) {
            return;
        }
        if let Some(answered) = self.earlier.iter().rfind(|earlier| has_answer(&earlier.completion)) {
            self.messages.truncate(answered.prompt_messages);
            self.completion = Ok(answered.completion.clone());
        }
    }
}

fn estimated_usage(messages: &[Message], reply: &str) -> Usage {
    let tokens = |bytes: usize| u32::try_from(bytes.div_ceil(4)).unwrap_or(u32::MAX);
    let prompt_tokens = tokens(messages.iter().map(|message| message.content.len()).sum());
    Usage { prompt_tokens, completion_tokens: tokens(reply.len()), estimated: true }
}

/// Every value of a JSON text, whose numbers may be Python's `NaN` and `Infinity`.
fn values<T: DeserializeOwned>(bytes: &[u8]) -> Result<Vec<T>> {
    static NOT_JSON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#).expect("a valid pattern"));
    let file::Decoded { text, warning } = file::decode(bytes, None)?;
    ensure!(warning.is_none(), "it is not UTF-8 text; take the file as the tool wrote it");
    let parse =
        |text: &str| serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<T>, _>>();
    let null = |found: &Captures<'_>| found.get(1).map_or("null", |string| string.as_str()).to_owned();
    parse(&text).or_else(|_| parse(&NOT_JSON.replace_all(&text, null))).context("it is damaged or unfinished")
}

/// The items of a JSON list, or the lines of JSON Lines.
fn records(bytes: &[u8]) -> Result<Vec<Value>> {
    let items = |value| match value {
        Value::Array(items) => items,
        line => vec![line],
    };
    Ok(values(bytes)?.into_iter().flat_map(items).collect())
}

/// The text of a string, or of a number.
fn words(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or(value.as_number().map(ToString::to_string))
}

fn read_text(name: &Path, bytes: &[u8]) -> Result<Option<Log>> {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Some(match Tool::of(&bytes[..bytes.len().min(HEAD as usize)]) {
        Some(Tool::Inspect) => inspect::read_json(bytes)?,
        Some(Tool::LmEval) => lm_eval::read(name, &stem, records(bytes)?)?,
        Some(Tool::MmluPro) => mmlu_pro::read(name, &stem, records(bytes)?),
        None => return Ok(None),
    }))
}

pub fn is_json(name: &str) -> bool {
    (name.ends_with(".json") || name.ends_with(".jsonl")) && !name.starts_with("__MACOSX/")
}

fn read(path: &Path) -> Result<Vec<Log>> {
    archive::within_limit(path.metadata()?.len().into(), MOST_BYTES)?;
    let bytes = std::fs::read(path)?;
    if archive::first_name(&bytes).is_none() {
        return Ok(Vec::from_iter(read_text(&std::path::absolute(path)?, &bytes)?));
    }
    drop(bytes);
    let mut archive = Archive::open(path, MOST_BYTES)?;
    if let Some(log) = inspect::read_archive(&mut archive)? {
        return Ok(vec![log]);
    }
    let mut logs = Vec::new();
    for name in archive.names().into_iter().filter(|name| is_json(name)) {
        logs.extend(read_text(Path::new(&name), &archive.read(&name)?)?);
    }
    mmlu_pro::name_subject_files(&mut logs, path);
    Ok(logs)
}

/// A log with the question of each reply, unless that was skipped.
struct Asked {
    log: Log,
    questions: Vec<Option<Arc<Question>>>,
    /// For each reply, an index into `questions`.
    asked: Vec<usize>,
}

fn with_questions(mut log: Log, file: &str, options: &ReadOptions) -> Result<Asked> {
    ensure!(!log.replies.is_empty(), "{file} holds no reply; run the tool so that it logs its samples");
    let (mut distinct, mut index_of) = (Vec::new(), HashMap::new());
    let place = |reply| {
        *index_of.entry(Value::to_string(&Reply::record(reply, false))).or_insert_with(|| {
            distinct.push(reply);
            distinct.len() - 1
        })
    };
    let asked = log.replies.iter().map(place).collect();
    let read = |with_target| {
        let record =
            |reply: &&Reply| if reply.has_one_option() { None } else { Some(reply.record(with_target)) };
        question::read_records(file, distinct.iter().map(record).collect(), options, read_number)
    };
    let question::RecordQuestions { questions, warnings } =
        read(false).or_else(|error| read(true).map_err(|_| error))?;
    let with_one_option = distinct.iter().filter(|reply| reply.has_one_option()).count();
    if with_one_option > 0 {
        let rows = counted(with_one_option, "row");
        log.warnings.push(format!("{file}: left out, as having only one option: {rows}"));
    }
    log.warnings.extend(warnings);
    Ok(Asked { log, questions, asked })
}

/// Reads all of the file before anything is stored. `model` names the model where the file does not.
pub fn import_logs(
    store: &Store,
    path: &Path,
    options: &ReadOptions,
    model: Option<&str>,
) -> Result<Imported> {
    let file = path.display().to_string();
    let logs = read(path).with_context(|| format!("nothing is imported from {file}"))?;
    if logs.is_empty() {
        bail!(
            "{file} is no bundle, Inspect log, lm-evaluation-harness samples or MMLU-Pro results; a file of questions \
             opens with `sot FILE`"
        );
    }
    // An archive may have a file for each subject.
    let mut joined: Vec<Log> = Vec::new();
    for mut log in logs {
        log.model = model.map_or(log.model, Into::into);
        match joined
            .iter_mut()
            .find(|one| (one.tool, &one.model, &one.set) == (log.tool, &log.model, &log.set))
        {
            Some(earlier) => {
                earlier.replies.extend(log.replies);
                earlier.is_gpqa |= log.is_gpqa;
                earlier.warnings.extend(log.warnings);
                earlier.notes.extend(log.notes);
            }
            None => joined.push(log),
        }
    }
    let logs =
        joined.into_iter().map(|log| with_questions(log, &file, options)).collect::<Result<Vec<_>>>()?;
    let mut imported = Imported::default();
    for Asked { log, mut questions, asked } in logs {
        let names_gpqa = format!("{} {}", log.set, log.replies[0].question).to_lowercase();
        let is_gpqa = sets::adopt_stored(store, &mut questions)?
            || log.is_gpqa
            || ["gpqa", "\"incorrect answer 1\""].iter().any(|sign| names_gpqa.contains(sign));
        let kept = Vec::from_iter(questions.iter().flatten().cloned());
        imported.set = sets::receive(store, &log.set, &kept, is_gpqa, 0.0)?;
        imported.is_gpqa |= is_gpqa;
        let model = ModelSpec::Named { server: log.tool.name().into(), model: log.model };
        let replies = log.replies.into_iter().zip(asked.into_iter().map(|index| questions[index].clone()));
        imported.variants.push(save(store, &imported.set, model, replies.collect())?);
        imported.warnings.extend(log.warnings);
        imported.notes.extend(log.notes);
    }
    Ok(imported)
}

/// The variant is named by its prompts and replies, so the same results are one variant whatever their file is called.
fn save(
    store: &Store,
    set: &str,
    model: ModelSpec,
    mut replies: Vec<(Reply, Option<Arc<Question>>)>,
) -> Result<ImportedVariant> {
    for (reply, question) in &mut replies {
        if let Some(question) = question {
            reply.go_back_to_answer(question);
        }
    }
    let texts = replies.iter().flat_map(|(reply, _)| {
        reply
            .messages
            .iter()
            .map(|message| &message.content)
            .chain(reply.completion.iter().map(|one| &one.reply))
    });
    let origin = identity::text(&texts.map(|text| String::from(identity::text(text))).collect::<String>());
    let mut done = ImportedVariant::empty(imported::variant(model, origin).into());
    let mut samples: HashMap<String, u32> = HashMap::new();
    let (mut jobs, mut answered) = (Vec::new(), Vec::new());
    for (reply, question) in replies {
        let Some(question) = question else { continue };
        let sample = *samples.entry(question.id.clone()).and_modify(|last| *last += 1).or_default();
        jobs.push(Job { sample, ..Job::new(done.variant.clone(), question) });
        answered.push(reply);
    }
    // A log is one run, so all its samples count, as they did in the other tool.
    let run = RunRequest::of_jobs(&jobs, set, Pick::Unknown, crate::workspace::store::now());
    if let Some(run) = &run {
        store.save_run(run)?;
    }
    for (job, reply) in jobs.into_iter().zip(answered) {
        let trial = imported::trial(job, reply.messages, reply.completion);
        done.trials += 1;
        if store.job(trial.id)?.is_none() {
            done.new_trials += 1;
            store.save_trial_of_run(&trial, run.as_ref().map(|run| run.id))?;
        }
        if let Some(Marking { words, score }) = reply.marking {
            let answer = words.as_ref().and_then(|words| answer::parse(words, &trial.question).ok());
            store.add_their_reading(trial.id, &TheirReading { words, answer, score })?;
        }
    }
    Ok(done)
}
