//! One variant's trials as a log of Inspect's, in its `.eval` form.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Exported, archive, paths};
use crate::analysis::{
    BorrowedStories, GENERATOR, GPQA_REMINDER, Scope, mean, mean_score, withhold_proposed_causes,
};
use crate::method::StoredVariant;
use crate::model::ModelSpec;
use crate::question::{Gold, letter};
use crate::trial::{Outcome, Results, Stage, StageName, Summary, Trial};
use crate::workspace::store::Store;

const SCORER: &str = "sot";

/// Writes the trials in `scope` that count in a score, with no text from outside its slice. They must be of one variant.
pub fn write(path: &Path, store: &Store, results: &Results, scope: &Scope) -> Result<Exported> {
    let mut results = std::borrow::Cow::Borrowed(results);
    let causes_note = withhold_proposed_causes(&mut results, scope);
    let mut trials: Vec<&Summary> =
        results.trials.iter().filter(|trial| scope.has_trial(&results, trial)).collect();
    let mut labels: Vec<&str> = trials.iter().map(|trial| &*results.variants[trial.variant].label).collect();
    labels.dedup();
    ensure!(
        labels.len() == 1,
        "an Inspect log holds one variant; choose one of {} with --variant",
        labels.join(", ")
    );
    // Inspect would average every epoch.
    trials.retain(|trial| trial.is_counted);
    let borrowed = BorrowedStories::find(&results, scope, store)?;
    write_log(path, store, &results, &trials, &borrowed)?;
    let left_out = [causes_note, borrowed.note_on_texts()].into_iter().flatten().collect();
    Ok(Exported { trials: trials.len(), variants: 1, left_out })
}

fn write_log(
    path: &Path,
    store: &Store,
    results: &Results,
    trials: &[&Summary],
    borrowed: &BorrowedStories,
) -> Result<()> {
    let named = &results.variants[trials[0].variant];
    let (variant, date, id) =
        (paths::variant(&named.variant), store.date_of(named)?, String::from(named.exported_id));
    let by_question = Vec::from_iter(trials.chunk_by(|a, b| a.question == b.question));
    let ids = Vec::from_iter(by_question.iter().map(|trials| &results.questions[trials[0].question].id));
    let (scored, model) =
        (trials.iter().filter(|trial| trial.score.is_some()).count(), model_name(&variant.solver));
    let accuracy = mean(by_question.iter().filter_map(|trials| mean_score(trials.iter().copied())));
    let config = json!({"temperature": variant.temperature, "top_p": variant.sampling.top_p, "max_tokens": variant.max_tokens_for(&variant.solver)});
    let config = if variant.origin.is_some() { json!({}) } else { config };
    let eval = json!({
        "eval_id": id, "run_id": id, "task_id": id, "created": date,
        "task": results.set,
        "dataset": {"name": results.set, "samples": results.questions.len(), "sample_ids": ids, "shuffled": false},
        "model": model,
        "model_generate_config": config,
        "config": {"epochs": by_question.iter().map(|trials| trials.len()).max()},
        "scorers": [{"name": SCORER, "metrics": [{"name": "accuracy"}]}],
        "metadata": {
            "generator": GENERATOR,
            "reminder": results.is_gpqa.then_some(GPQA_REMINDER),
            "variant": named.label,
            "definition": StoredVariant::of(&variant),
        },
    });
    let plan = json!({"name": variant.method.name, "steps": Vec::from_iter(variant.method.stages.iter().map(|stage| json!({"solver": stage.name, "params": {}})))});
    let metrics =
        accuracy.map_or(json!({}), |value| json!({"accuracy": {"name": "accuracy", "value": value}}));
    archive::write(path, |archive| {
        archive.add_json("_journal/start.json", &json!({"version": 2, "eval": eval, "plan": plan}))?;
        let (mut summaries, mut usage) = (Vec::new(), HashMap::new());
        for (summary, epoch) in by_question.iter().flat_map(|trials| trials.iter().zip(1..)) {
            let Some(mut trial) = store.trial(results.job(summary), &[])? else { continue };
            borrowed.blank_texts(&mut trial);
            let mut sample = sample(&trial, summary, epoch, &date);
            sample["model_usage"] = tokens(&trial, &mut HashMap::new());
            tokens(&trial, &mut usage);
            archive.add_json(&format!("samples/{}_epoch_{epoch}.json", trial.question.id), &sample)?;
            let brief = ["id", "epoch", "input", "target", "scores", "model_usage"]
                .map(|key| (key.to_owned(), sample[key].take()));
            let error =
                [("error".into(), sample["error"]["message"].take()), ("completed".into(), true.into())];
            summaries.push(Value::Object(brief.into_iter().chain(error).collect()));
        }
        archive.add_json("summaries.json", &summaries)?;
        let score = json!({"name": SCORER, "scorer": SCORER, "scored_samples": scored, "metrics": metrics});
        let header = json!({
            "version": 2, "status": "success", "eval": eval, "plan": plan,
            "results": {"total_samples": trials.len(), "completed_samples": scored, "scores": [score]},
            "stats": {"started_at": date, "completed_at": date, "model_usage": usage_by_model(&usage)},
        });
        archive.add_json("header.json", &header)
    })
}

/// Inspect's form is `PROVIDER/MODEL`.
fn model_name(spec: &ModelSpec) -> String {
    let provider = if spec.server().contains('/') { "openai-api" } else { spec.server() };
    format!("{provider}/{}", paths::model(spec).model())
}

fn calls(trial: &Trial) -> impl Iterator<Item = &Stage> {
    trial
        .stages
        .iter()
        .filter(|stage| stage.key.is_some() && stage.is_finished() && stage.id.name != StageName::JUDGE)
}

fn usage(input: u64, output: u64) -> Value {
    json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output})
}

fn usage_by_model(sums: &HashMap<String, (u64, u64)>) -> Value {
    Value::Object(
        sums.iter().map(|(model, &(input, output))| (model.clone(), usage(input, output))).collect(),
    )
}

/// Adds a trial's tokens to `sums`, and gives those.
fn tokens(trial: &Trial, sums: &mut HashMap<String, (u64, u64)>) -> Value {
    for stage in calls(trial) {
        let (input, output) = sums.entry(model_name(&stage.model)).or_default();
        *input += u64::from(stage.completion.usage.prompt_tokens);
        *output += u64::from(stage.completion.usage.completion_tokens);
    }
    usage_by_model(sums)
}

fn reply(stage: &Stage) -> Value {
    let reasoning = Some(&stage.completion.reasoning).filter(|text| !text.is_empty());
    let reasoning = reasoning.map(|text| json!({"type": "reasoning", "reasoning": text}));
    let content =
        Vec::from_iter(reasoning.into_iter().chain([json!({"type": "text", "text": stage.reply()})]));
    json!({"role": "assistant", "content": content, "source": "generate"})
}

fn output(stage: &Stage) -> Value {
    let tokens = stage.completion.usage;
    json!({
        "model": model_name(&stage.model),
        "choices": [{"message": reply(stage), "stop_reason": if stage.is_cut_off() { "max_tokens" } else { "stop" }}],
        "completion": stage.reply(),
        "usage": usage(tokens.prompt_tokens.into(), tokens.completion_tokens.into()),
    })
}

/// Its messages are those that the answer was read from, and every stage is an event.
fn sample(trial: &Trial, summary: &Summary, epoch: u32, date: &str) -> Value {
    let (question, method) = (&trial.question, &trial.job.variant.method);
    let last = trial.stage(StageName::FOLLOW_UP).filter(|_| summary.followed_up).or(trial.solution_stage());
    let messages =
        last.iter().flat_map(|stage| stage.asked().iter().map(|one| json!(one)).chain([reply(stage)]));
    let events = calls(trial).map(|stage| {
        json!({
            "event": "model", "timestamp": date, "working_start": 0.0,
            "model": model_name(&stage.model), "role": method.call_label(stage.id),
            "input": stage.asked(), "tools": [], "tool_choice": "none", "config": {}, "output": output(stage),
        })
    });
    let target = match &question.gold {
        Some(Gold::Options(right)) if right.len() > 1 => {
            right.iter().map(|&index| letter(index).to_string()).collect()
        }
        gold => json!(gold.as_ref().map(ToString::to_string).unwrap_or_default()),
    };
    let score = summary.score.map(|score| {
        let value = match summary.outcome {
            Outcome::Correct => json!("C"),
            Outcome::Partial => json!(score),
            Outcome::Wrong => json!("I"),
            _ => json!("N"),
        };
        json!({SCORER: {"value": value, "answer": summary.answer.as_ref().map(ToString::to_string)}})
    });
    let error = trial.verdict.as_ref().and_then(|verdict| verdict.error.as_deref()).map(paths::message);
    json!({
        "id": question.id, "epoch": epoch,
        "input": question.text,
        "choices": Some(&question.options).filter(|options| !options.is_empty()),
        "target": target,
        "messages": Vec::from_iter(messages),
        "output": last.map_or(json!({"model": "", "choices": []}), output),
        "scores": score,
        "metadata": {"subject": question.subject, "outcome": summary.outcome, "tags": summary.tags(), "cause": summary.cause()},
        "events": Vec::from_iter(events),
        "error": error.map(|message| json!({"message": message, "traceback": "", "traceback_ansi": ""})),
    })
}
