//! `sot explain`: has a model, the analyst, name the causes of stored failures or answer a question about each trial.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::choices::{JudgeCap, Limits};
use super::output;
use super::probe::{self, Printout};
use super::run_flags::Mode;
use super::scope_flags::{self, ScopeFlags};
use crate::analysis::{self, Report, Scope, ScopedResults, counted};
use crate::config::Home;
use crate::method::{Library, Setup};
use crate::model::ModelSpec;
use crate::prompt::PromptFolder;
use crate::text;
use crate::trial::{Job, JudgeChoice, Results};
use crate::workspace::Workspace;
use crate::workspace::probe::analyst_check::AnalystCheck;
use crate::workspace::probe::explain::{AnalystAnswer, Explain, ExplainOptions};

const EXAMPLES: &str = "\
Examples:
  sot explain --analyst ollama:llama3:70b
  sot explain --ask \"Does the story change a number that the question gave?\"
  sot explain --analyst ollama:llama3:70b --check mistakes.jsonl

Unless `sot why` has confirmed a place, the stage and the quote are the analyst's guess; --check measures how good a guess.
`sot report causes` prints the tables again. With one --variant, --filter cause:NAME keeps a cause's questions.";

/// The most reasons for a missing opinion that are printed.
const MOST_FAILURES: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Put this yes-or-no question to passes and failures alike, and give the score with and without
    #[arg(long, value_name = "QUESTION")]
    ask: Option<String>,
    /// Measure the analyst on a file of wrong solutions, each with its first wrong step labelled
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ask", "retry"])]
    check: Option<PathBuf>,
    /// The model that reads the trials [default: --judge, else the analyst in the settings, else the judge]
    #[arg(long, value_name = "MODEL")]
    analyst: Option<ModelSpec>,
    #[command(flatten)]
    cap: JudgeCap,
    /// A folder with the analyst's prompts and its list of causes, analyst-causes.md
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Ask again where a stored reply of the analyst could not be read
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    scope_flags: ScopeFlags,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(mut args: Args, home: &Home) -> Result<ExitCode> {
    let ask = args.ask.as_deref().map(|ask| text::one_line(ask.trim()));
    ensure!(ask.as_deref() != Some(""), "--ask needs a question that can be answered with yes or no");
    let workspace = super::open(home, (&args.limits).into())?;
    let judge_model = args.scope_flags.judge.as_ref().and_then(|word| word.parse::<ModelSpec>().ok());
    let chosen = args.analyst.clone().or(judge_model.clone());
    workspace.name_models(chosen.clone());
    if let Some(file) = &args.check {
        let analyst = chosen.or_else(|| analysts_of_settings(&workspace).into_iter().next());
        let analyst = analyst.context("name the analyst to measure, with --analyst MODEL")?;
        let mut warnings = Vec::new();
        let check =
            AnalystCheck::read(&workspace, &setup(&args, home, &workspace, analyst)?, file, &mut warnings)?;
        output::warn(&warnings);
        return super::block_on(super::explain_check::run(&workspace, check, &args.mode));
    }
    let sets = vec![args.scope_flags.results_of_one_set(&workspace)?];
    // A model given with --judge can be the analyst without having judged anything. It then narrows no results.
    if let (Some(_), Some(word)) = (&judge_model, &args.scope_flags.judge)
        && scope_flags::find_judge(&sets, word).is_err()
    {
        args.scope_flags.judge = None;
    }
    let ScopedResults { results, scope } = args.scope_flags.narrow(&workspace, sets, &[])?.remove(0);

    let analyst = chosen.unwrap_or_else(|| usual_analyst(&workspace, &results, &scope));
    let setup = setup(&args, home, &workspace, analyst)?;
    let explain =
        Explain::new(&workspace, &setup, ExplainOptions { ask, retry: args.retry }, &results, &scope)?;
    if explain.trial_count() == 0 && !args.mode.dry_run {
        let what = if explain.ask().is_some() { "scored trial" } else { "failure" };
        output::eprint(&format!(
            "There is no {what} here to put to the analyst; errors, held-out questions and failures by luck are left out."
        ));
        return Ok(ExitCode::SUCCESS);
    }
    let heading = vec![
        format!("analyst        {}", explain.analyst()),
        format!("trials         {}", explain.trial_count()),
    ];
    let describe = |explain: &Explain| describe(&workspace, explain, &results, &scope, &args.mode);
    super::block_on(probe::drive(&workspace, explain, &args.mode, heading, describe))
}

fn setup(args: &Args, home: &Home, workspace: &Workspace, analyst: ModelSpec) -> Result<Setup> {
    let folder = args.prompts.clone().map_or_else(|| home.prompts(), PromptFolder);
    ensure!(args.prompts.is_none() || folder.0.is_dir(), "there is no folder {}", folder.0.display());
    let setup = Setup {
        library: Library::read(folder)?,
        judge_max_tokens: args.cap.or_that_of(&workspace.settings),
        bodies: workspace.client.bodies(),
        ..Setup::new(analyst)
    };
    output::warn(&setup.library.strays());
    output::warn(&setup.library.encoding_warnings);
    Ok(setup)
}

/// The analyst of the settings and then their judge, as far as they name them.
fn analysts_of_settings(workspace: &Workspace) -> Vec<ModelSpec> {
    let mut models = Vec::from_iter(workspace.settings.analyst.clone());
    if let JudgeChoice::Model(judge) = &workspace.settings.judge {
        models.push(judge.clone());
    }
    models
}

/// The analyst of the settings, or their judge, or the judge of the results, or else the model that wrote them.
/// A model that only imported results name comes last, since nothing but its stored replies can be had.
fn usual_analyst(workspace: &Workspace, results: &Results, scope: &Scope) -> ModelSpec {
    let mut models = analysts_of_settings(workspace);
    let mut variants: Vec<_> = results.variants.iter().enumerate().collect();
    variants.sort_by_key(|(index, _)| !scope.has_variant(results, *index));
    models.extend(variants.iter().filter_map(|(_, named)| named.judge_model()));
    for (_, named) in variants {
        models.push(named.variant.narrator.as_ref().unwrap_or(&named.variant.solver).clone());
    }
    models.iter().find(|model| workspace.is_named(model)).unwrap_or(&models[0]).clone()
}

/// `results` and `scope` are those from before the analyst was asked.
fn describe(
    workspace: &Workspace,
    explain: &Explain,
    results: &Results,
    scope: &Scope,
    mode: &Mode,
) -> Result<Printout> {
    let mut printout = Printout::default();
    let mut opinions = 0;
    let mut failures = HashSet::new();
    for (job, answer) in explain.answers() {
        if mode.jsonl {
            printout.json_lines.extend(json_line(results, explain, job, answer));
        }
        match answer {
            Ok(_) => opinions += 1,
            Err(why) if failures.len() < MOST_FAILURES && failures.insert(why.to_string()) => {
                output::eprint(&format!("no opinion: {why}"));
            }
            Err(_) => {}
        }
    }
    if opinions > 0 && !mode.jsonl {
        printout.text = tables(workspace, results, scope, explain.ask())?;
    }
    if !failures.is_empty() {
        printout.has_failures = true;
        printout.advice = Some("--retry asks again for the others.");
    }
    let done = format!("An opinion on {opinions} of {}", counted(explain.trial_count(), "trial"));
    Ok(Printout { done: Some(done), ..printout })
}

/// The tables of the causes, or the table of the question `ask` alone.
fn tables(workspace: &Workspace, before: &Results, scope: &Scope, ask: Option<&str>) -> Result<String> {
    let mut results = workspace.results(&before.set)?;
    // Another process may have added a variant meanwhile, or deleted one, so the indices are found again.
    let variants = (0..before.variants.len()).filter(|&index| scope.has_variant(before, index));
    let variants = variants.filter_map(|index| results.index_of(before.variants[index].id)).collect();
    for trial in &mut results.trials {
        trial.opinions.retain(|opinion| opinion.ask() == ask);
        if ask.is_some() {
            trial.note = None;
        }
    }
    let tables = analysis::tables(&results, Report::Causes, &Scope { variants, ..scope.clone() });
    Ok(tables.iter().map(analysis::table_text).collect::<Vec<_>>().join("\n"))
}

fn json_line(results: &Results, explain: &Explain, job: &Job, answer: &AnalystAnswer) -> Option<Value> {
    let named = results.variants.iter().find(|named| named.variant == job.variant)?;
    let method = &job.variant.method;
    let opinion = answer.as_ref().ok();
    let quote = opinion.and_then(|opinion| opinion.quote.as_ref());
    let mut line = json!({
        "id": job.question.id,
        "variant": named.name,
        "sample": job.sample,
        "rotation": job.rotation,
        "analyst": explain.analyst(),
        "reason": opinion.map(|opinion| &opinion.reason),
        "quote": quote.map(|quote| &quote.words),
        "quote_stage": quote.map(|quote| quote.stage.map_or("question", |id| method.label(id.name))),
        "quote_part": quote.map(|quote| quote.part),
        "error": answer.as_ref().err().map(ToString::to_string),
    });
    if let Some(ask) = explain.ask() {
        line["ask"] = json!(ask);
        line["holds"] = json!(opinion.map(|opinion| opinion.holds()));
    } else {
        line["cause"] = json!(opinion.and_then(|opinion| opinion.cause()));
        line["stage"] = json!(opinion.and_then(|opinion| opinion.stage()).map(|stage| method.label(stage)));
    }
    Some(line)
}
