//! Stores the logs of another tool as imported variants.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Log;
use super::reply::{LoggedReply, Marking};
use crate::analysis::counted;
use crate::answer;
use crate::method::imported;
use crate::model::ModelSpec;
use crate::question::{self, Question, ReadOptions};
use crate::trial::{Digest, Job, Pick, RunRequest, TheirReading, identity};
use crate::workspace::store::{self, Store};
use crate::workspace::transfer::{Imported, ImportedVariant, sets};

/// The distinct questions of a log.
struct LogQuestions {
    /// `None` for a row that was skipped.
    distinct: Vec<Option<Arc<Question>>>,
    /// For each of the log's replies, an index into `distinct`.
    of_reply: Vec<usize>,
}

/// Imports the logs in a file, all of which is read before anything is stored. `model` replaces the name that the
/// file gives its model.
pub fn import_logs(
    store: &Store,
    path: &Path,
    options: &ReadOptions,
    model: Option<&str>,
) -> Result<Imported> {
    let file = path.display().to_string();
    let logs = super::read(path).with_context(|| format!("nothing is imported from {file}"))?;
    ensure!(
        !logs.is_empty(),
        "{file} is no bundle, Inspect log, lm-evaluation-harness samples or MMLU-Pro results; a file of questions \
         opens with `sot FILE`"
    );
    let mut logs = join_logs(logs, model);
    let questions: Vec<LogQuestions> =
        logs.iter_mut().map(|log| read_questions(log, &file, options)).collect::<Result<_>>()?;
    let mut imported = Imported::default();
    for (mut log, mut questions) in logs.into_iter().zip(questions) {
        let name_and_first_row = format!("{} {}", log.set, log.replies[0].question).to_lowercase();
        let is_gpqa = sets::adopt_stored(store, &mut questions.distinct)?
            || log.is_gpqa
            || name_and_first_row.contains("gpqa")
            || name_and_first_row.contains("\"incorrect answer 1\"");
        let kept = Vec::from_iter(questions.distinct.iter().flatten().cloned());
        let set = sets::find_or_add(store, &log.set, &kept, is_gpqa, 0.0, &[])?;
        imported.is_gpqa |= is_gpqa;
        imported.warnings.append(&mut log.warnings);
        imported.notes.append(&mut log.notes);
        imported.variants.push(save(store, &set, log, &questions)?);
        if !imported.sets.contains(&set) {
            imported.sets.push(set);
        }
    }
    Ok(imported)
}

/// Joins the logs of one tool, model and set, since an archive may have a file for each subject.
fn join_logs(logs: Vec<Log>, model: Option<&str>) -> Vec<Log> {
    let mut joined: Vec<Log> = Vec::new();
    for mut log in logs {
        if let Some(model) = model {
            log.model = model.into();
        }
        let is_same =
            |other: &&mut Log| other.tool == log.tool && other.model == log.model && other.set == log.set;
        let Some(earlier) = joined.iter_mut().find(is_same) else {
            joined.push(log);
            continue;
        };
        earlier.replies.extend(log.replies);
        earlier.is_gpqa |= log.is_gpqa;
        earlier.warnings.extend(log.warnings);
        earlier.notes.extend(log.notes);
    }
    joined
}

/// Reads the questions of a log as the rows of a question file, and adds any warnings to the log.
fn read_questions(log: &mut Log, file: &str, options: &ReadOptions) -> Result<LogQuestions> {
    ensure!(!log.replies.is_empty(), "{file} holds no reply; run the tool so that it logs its samples");
    let mut first_replies: Vec<&LoggedReply> = Vec::new();
    let mut index_of_row = HashMap::new();
    let mut of_reply = Vec::new();
    for reply in &log.replies {
        let index = *index_of_row.entry(reply.question.to_string()).or_insert(first_replies.len());
        if index == first_replies.len() {
            first_replies.push(reply);
        }
        of_reply.push(index);
    }
    let row = |reply: &&LoggedReply| (!reply.has_one_option()).then(|| reply.question.clone());
    let mut rows = Vec::from_iter(first_replies.iter().map(row));
    let with_one_option = rows.iter().filter(|row| row.is_none()).count();
    let read = match question::read_records(file, rows.clone(), options) {
        Ok(read) => read,
        Err(first_error) => {
            // The rows may lack their right answers, which the log then has beside them.
            for (row, reply) in rows.iter_mut().zip(first_replies) {
                if let (Some(serde_json::Value::Object(fields)), Some(target)) = (row, &reply.target) {
                    fields.insert("gold".into(), target.clone());
                }
            }
            question::read_records(file, rows, options).map_err(|_| first_error)?
        }
    };
    if with_one_option > 0 {
        let rows = counted(with_one_option, "row");
        log.warnings.push(format!("{file}: left out, as having only one option: {rows}"));
    }
    log.warnings.extend(read.warnings);
    Ok(LogQuestions { distinct: read.questions, of_reply })
}

/// Saves a log's replies as the trials of one variant on `set`.
fn save(store: &Store, set: &str, mut log: Log, questions: &LogQuestions) -> Result<ImportedVariant> {
    for (reply, &index) in log.replies.iter_mut().zip(&questions.of_reply) {
        if let Some(question) = &questions.distinct[index] {
            reply.go_back_to_answer(question);
        }
    }
    let model = ModelSpec::Named { server: log.tool.name().into(), model: log.model };
    let mut added = ImportedVariant::empty(imported::variant(model, origin(&log.replies)).into(), set);
    let mut samples_so_far: HashMap<&str, u32> = HashMap::new();
    let (mut jobs, mut replies) = (Vec::new(), Vec::new());
    for (reply, &index) in log.replies.into_iter().zip(&questions.of_reply) {
        let Some(question) = &questions.distinct[index] else { continue };
        let sample = samples_so_far.entry(&question.id).or_default();
        jobs.push(Job { sample: *sample, ..Job::new(added.variant.clone(), question.clone()) });
        replies.push(reply);
        *sample += 1;
    }
    // A log is one run, so all its samples count, as they did in the other tool.
    let Some(run) = RunRequest::of_jobs(&jobs, set, Pick::Unknown, store::now()) else { return Ok(added) };
    store.save_run(&run)?;
    for (job, reply) in jobs.into_iter().zip(replies) {
        let trial = imported::trial(job, reply.messages, reply.completion);
        added.trials += 1;
        if store.job(trial.id)?.is_none() {
            added.new_trials += 1;
            store.save_trial_of_run(&trial, Some(run.id))?;
        }
        if let Some(Marking { words, score }) = reply.marking {
            let answer = words.as_ref().and_then(|words| answer::parse(words, &trial.question).ok());
            store.add_their_reading(trial.id, &TheirReading { words, answer, score })?;
        }
    }
    Ok(added)
}

/// Returns a digest of all prompts and replies, so that the same results are one variant whatever their file is called.
fn origin(replies: &[LoggedReply]) -> Digest {
    let mut digests = String::new();
    for reply in replies {
        for message in &reply.messages {
            digests += &String::from(identity::text(&message.content));
        }
        if let Ok(completion) = &reply.completion {
            digests += &String::from(identity::text(&completion.reply));
        }
    }
    identity::text(&digests)
}
