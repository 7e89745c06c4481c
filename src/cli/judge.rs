//! `sot judge`: the judge over narratives that are already stored.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};

use super::choices::Limits;
use super::run::{Mode, execute};
use crate::config::{Home, Settings};
use crate::prompt::{PromptFolder, PromptName, Template};
use crate::spelling;
use crate::trial::{JudgeChoice, Setup};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sot judge --judge ollama:llama3:70b --set gpqa-diamond")]
pub struct Args {
    /// The model that marks the techniques [default: the configured one, else each narrator]
    #[arg(long, value_name = "MODEL")]
    judge: Option<JudgeChoice>,
    /// [default: the set that was run last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Only this variant; may be repeated
    #[arg(long, value_name = "NAME")]
    variant: Vec<String>,
    /// A folder with a judge.md
    #[arg(long, value_name = "DIR")]
    prompts: Option<std::path::PathBuf>,
    /// Ask again where a stored reply of the judge could not be read
    #[arg(long, conflicts_with = "dry_run")]
    retry: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(mut args: Args, home: &Home) -> Result<ExitCode> {
    let settings = Settings::load(home)?;
    let engine = super::engine(home, &settings, &args.limits)?;
    let set =
        args.set.or(engine.store.last_run()?).context("nothing has been run yet; start with `sot run`")?;
    let results = engine.store.results(&set)?;
    let names = || results.variants.iter().map(|named| named.name.as_str());
    if let Some(name) = args.variant.iter().find(|wanted| !names().any(|name| name == *wanted)) {
        return Err(anyhow!(spelling::unknown("variant", name, names())));
    }
    let (mut jobs, mut variants) = (Vec::new(), Vec::new());
    for trial in &results.trials {
        let named = &results.variants[trial.variant];
        let wanted = named.variant.techniques.is_some()
            && (args.variant.is_empty() || args.variant.contains(&named.name));
        if wanted && engine.is_stored(results.job(trial))? {
            jobs.push(results.job(trial));
            variants.push(named.variant.clone());
        }
    }
    variants.dedup();
    let first = variants
        .first()
        .with_context(|| format!("{set} has no stored narrative; run story-of-thought on it first"))?;

    let judge = args.judge.unwrap_or(settings.judge);
    ensure!(judge != JudgeChoice::Off, "the judge is turned off; name one with --judge");
    if let JudgeChoice::Model(model) = &judge {
        engine.models.check(model).map_err(|why| anyhow!(why))?;
    }
    let folder = args.prompts.map(PromptFolder);
    let file = folder.as_ref().map(|folder| folder.path(PromptName::Judge)).filter(|file| !file.is_file());
    file.map_or(Ok(()), |file| {
        Err(anyhow!("there is no {}; `sot prompts export DIR` writes one", file.display()))
    })?;
    let prompts = folder.unwrap_or_else(|| home.prompts()).read()?;
    Template::parse(PromptName::Judge, prompts.text(PromptName::Judge))
        .map_err(|error| anyhow!("judge.md, {error}"))?;
    let setup = Setup { judge, prompts, ..Setup::new(first.solver.clone()) };
    for job in jobs.iter().filter(|_| args.retry) {
        let trial = engine.look_up(job.clone(), setup.judge_of(&job.variant).as_ref())?;
        trial.unreadable_judge_call().map_or(Ok(()), |key| engine.store.pass_over(key))?;
    }
    args.mode.judging = true;
    super::block_on(execute(engine, setup, &variants, jobs.into_iter(), &args.mode, &args.limits))
}
