//! `sot explain`: the causes of stored failures, or the test of a hunch.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::choices::{JudgeCap, Limits};
use super::run::{Mode, explain_stop, print_calls};
use super::scoping::{self, Scoping};
use super::{output, progress};
use crate::analysis::{self, Report, Scope, counted};
use crate::config::Home;
use crate::method::{Library, Setup};
use crate::model::ModelSpec;
use crate::prompt::PromptFolder;
use crate::text;
use crate::trial::{JudgeChoice, Results};
use crate::workspace::Workspace;
use crate::workspace::probe::{Case, Inquiry};

const EXAMPLES: &str = "\
Examples:
  sot explain --analyst ollama:llama3:70b
  sot explain --ask \"Does the story change a number that the question gave?\"

`sot report causes` prints the tables again. With one --variant, --filter cause:NAME keeps a cause's questions.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Put this yes-or-no question to passes and failures alike, and give the score with and without
    #[arg(long, value_name = "QUESTION")]
    ask: Option<String>,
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
    scoping: Scoping,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(mut args: Args, home: &Home) -> Result<ExitCode> {
    let ask = args.ask.as_deref().map(|ask| text::one_line(ask.trim()));
    ensure!(ask.as_deref() != Some(""), "--ask needs a question that can be answered with yes or no");
    let workspace = super::open(home, (&args.limits).into())?;
    let mut results = args.scoping.results(&workspace)?;
    // A judge that is to be the analyst need not have judged anything.
    let judge = args.scoping.judge.as_ref().and_then(|word| word.parse::<ModelSpec>().ok());
    args.scoping.judge.take_if(|word| judge.is_some() && scoping::judge(&results, word).is_err());
    let scope = args.scoping.scope(&workspace, &mut results, None)?;

    let folder = args.prompts.clone().map_or_else(|| home.prompts(), PromptFolder);
    ensure!(args.prompts.is_none() || folder.0.is_dir(), "there is no folder {}", folder.0.display());
    let chosen = args.analyst.clone().or(judge);
    workspace.name_models(chosen.clone());
    let model = chosen.unwrap_or_else(|| usual_analyst(&workspace, &results, &scope));
    let setup = Setup {
        library: Library::read(folder)?,
        judge_max_tokens: args.cap.or_that_of(&workspace.settings),
        bodies: workspace.client.bodies(),
        ..Setup::new(model)
    };
    output::warn(&setup.library.strays());
    output::warn(&setup.library.encoding_warnings);
    let inquiry = workspace.inquiry(&setup, ask, &results, &scope, args.retry)?;
    super::block_on(execute(&workspace, inquiry, &results, &scope, &args.mode))
}

/// That of the settings, or their judge, or the judge of the results, or else the model that wrote them.
/// One that only imported results name comes last, since nothing but its stored replies can be had.
fn usual_analyst(workspace: &Workspace, results: &Results, scope: &Scope) -> ModelSpec {
    let settings = &workspace.settings;
    let mut models = Vec::from_iter(settings.analyst.clone());
    if let JudgeChoice::Model(judge) = &settings.judge {
        models.push(judge.clone());
    }
    let mut variants: Vec<_> = results.variants.iter().enumerate().collect();
    variants.sort_by_key(|(index, _)| !scope.has_variant(results, *index));
    models.extend(variants.iter().filter_map(|(_, named)| named.judge_model()));
    for (_, named) in variants {
        models.push(named.variant.narrator.as_ref().unwrap_or(&named.variant.solver).clone());
    }
    models.iter().find(|model| workspace.is_named(model)).unwrap_or(&models[0]).clone()
}

async fn execute(
    workspace: &Workspace,
    mut inquiry: Inquiry,
    before: &Results,
    scope: &Scope,
    mode: &Mode,
) -> Result<ExitCode> {
    let (analyst, all) = (inquiry.analyst.model.clone(), inquiry.cases.len());
    if mode.dry_run {
        let first = format!("analyst        {analyst}\ntrials         {all}");
        return print_calls(&first, &workspace.estimate_inquiry(&inquiry).await?, mode.jsonl)
            .map(|()| ExitCode::SUCCESS);
    }
    if all == 0 {
        let what = if inquiry.ask.is_some() { "scored trial" } else { "failure" };
        output::tell(&format!(
            "There is no {what} here to put to the analyst; errors and held-out questions are left out."
        ));
        return Ok(ExitCode::SUCCESS);
    }
    let bar = progress::bar(inquiry.unasked().len(), &format!("read by {}", analyst.short()));
    let stop = tokio::select! {
        biased;
        _ = crate::signals::ctrl_c() => Err(()),
        stop = workspace.explain(&mut inquiry, |_| bar.inc(1)) => Ok(stop?),
    };
    bar.finish_and_clear();

    let failed = inquiry.errors().count();
    let read = all - failed - inquiry.unasked().len();
    if mode.jsonl {
        let mut lines = inquiry.cases.iter().filter_map(|case| line(before, &inquiry, case));
        lines.try_for_each(|line| output::write(output::json_line(&line)))?;
    } else if read > 0 {
        print_tables(workspace, before, scope, inquiry.ask.as_deref())?;
    }
    let mut told = HashSet::new();
    inquiry
        .errors()
        .filter(|why| told.insert(*why))
        .take(10)
        .for_each(|why| output::tell(&format!("no opinion: {why}")));
    let spending = workspace.final_spending().await;
    let retry = if failed > 0 { " --retry asks again for the others." } else { "" };
    output::tell(&format!(
        "An opinion on {read} of {}; {} new calls, {}.{retry}",
        counted(all, "trial"),
        spending.calls,
        spending.label()
    ));
    Ok(explain_stop(&stop, spending, failed > 0))
}

/// Those of the causes, or that of one hunch.
fn print_tables(workspace: &Workspace, before: &Results, scope: &Scope, ask: Option<&str>) -> Result<()> {
    let mut results = workspace.store().results(&before.set)?;
    // Another process may have added a variant meanwhile, or deleted one.
    let variants = (0..before.variants.len()).filter(|&index| scope.has_variant(before, index));
    let variants = variants.filter_map(|index| results.index_of(before.variants[index].id)).collect();
    for trial in &mut results.trials {
        trial.opinions.retain(|opinion| opinion.ask() == ask);
        trial.note.take_if(|_| ask.is_some());
    }
    let tables = analysis::tables(&results, Report::Causes, &Scope { variants, ..scope.clone() });
    output::write(Vec::from_iter(tables.iter().map(analysis::table_text)).join("\n"))
}

fn line(results: &Results, inquiry: &Inquiry, case: &Case) -> Option<Value> {
    let (trial, ended) = (&case.trial, case.opinion.as_ref()?);
    let (method, opinion) = (&trial.job.variant.method, ended.as_ref().ok());
    let quote = opinion.and_then(|opinion| opinion.quote.as_ref());
    let named = results.variants.iter().find(|named| named.variant == trial.job.variant)?;
    let mut line = json!({
        "id": trial.question.id,
        "variant": named.name,
        "sample": trial.job.sample,
        "rotation": trial.job.rotation,
        "analyst": inquiry.analyst.model,
        "reason": opinion.map(|opinion| &opinion.reason),
        "quote": quote.map(|quote| &quote.words),
        "quote_stage": quote.map(|quote| quote.stage.map_or("question", |id| method.label(id.name))),
        "error": ended.as_ref().err(),
    });
    if let Some(ask) = &inquiry.ask {
        line["ask"] = json!(ask);
        line["holds"] = json!(opinion.map(|opinion| opinion.holds()));
    } else {
        line["cause"] = json!(opinion.and_then(|opinion| opinion.cause()));
        line["stage"] = json!(opinion.and_then(|opinion| opinion.stage()).map(|stage| method.label(stage)));
    }
    Some(line)
}
