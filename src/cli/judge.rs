//! `sot judge`: has a judge mark the narratives that are already stored, or with `--check` the labelled ones, and has
//! the grader decide the stored answers that the rules leave open.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::choices::{JudgeCap, Limits};
use super::run::execute;
use super::run_flags::Mode;
use super::{judge_check, output};
use crate::config::Home;
use crate::method::{Library, Setup};
use crate::model::{ModelSpec, Thinking};
use crate::prompt::{PromptFolder, Template};
use crate::spelling;
use crate::trial::{GradedBy, GraderChoice, Job, JudgeChoice, Outcome, Results, StageName, StageSpec};
use crate::workspace::probe::judge_check::JudgeCheck;
use crate::workspace::probe::labelled_texts::{HALVES, LabelledTexts};
use crate::workspace::{JudgeReuse, RunSpec, SetRun, Unnamed, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot judge --judge ollama:llama3:70b --set gpqa-diamond
  sot judge --judge ollama:llama3:70b --check
  sot judge --judge ollama:llama3:70b --check sentences.jsonl
  sot judge --grader ollama:llama3:70b";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model that highlights the techniques [default: the configured one, else each narrator]
    #[arg(long, value_name = "MODEL")]
    judge: Option<JudgeChoice>,
    /// The model that grades, or grades again, the answers that rules cannot; alone, no story is judged [default: the judge]
    #[arg(long, value_name = "MODEL", conflicts_with = "check")]
    grader: Option<GraderChoice>,
    #[command(flatten)]
    cap: JudgeCap,
    /// Measure the judge on a file of labelled sentences or stories [default: the stories that ship with sot]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["set", "variant", "again"])]
    check: Option<Option<std::path::PathBuf>>,
    /// Check on this half of the stories that ship
    #[arg(long, requires = "check", value_parser = HALVES.map(|(name, _)| name))]
    half: Option<String>,
    /// By name or file; may be a list [default: the sets that were run last]
    #[arg(long, value_name = "LIST")]
    set: Vec<String>,
    /// Only this variant; may be repeated
    #[arg(long, value_name = "NAME")]
    variant: Vec<String>,
    /// A folder with a judge.md or a techniques.toml
    #[arg(long, value_name = "DIR")]
    prompts: Option<std::path::PathBuf>,
    /// Ask again where a stored reply of the judge could not be read
    #[arg(long, conflicts_with = "dry_run")]
    retry: bool,
    /// Judge afresh the stories that were judged with another built-in prompt than the judge would get now
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    fn only_grades(&self) -> bool {
        self.grader.as_ref().is_some_and(|grader| grader.model().is_some()) && self.judge.is_none()
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(home, (&args.limits).into())?;
    if let Some(JudgeChoice::Model(judge)) = &args.judge {
        workspace.name_models([judge.clone()]);
    }
    if let Some(grader) = args.grader.as_ref().and_then(GraderChoice::model) {
        workspace.client.check(grader, Thinking::Default).map_err(|why| anyhow!(why))?;
        workspace.name_models([grader.clone()]);
    }
    if args.check.is_some() {
        return check(&args, &workspace);
    }
    let names = workspace.find_sets(&args.set)?;
    let results = names.iter().map(|set| workspace.results(set)).collect::<Result<Vec<_>, _>>()?;
    let all_variants = Vec::from_iter(results.iter().flat_map(|results| &results.variants));
    for name in &args.variant {
        let labels = all_variants.iter().map(|named| named.label.as_str());
        let is_known = all_variants.iter().any(|named| named.names().contains(&name.as_str()));
        ensure!(is_known, spelling::unknown("variant", name, labels));
    }
    let mut sets = Vec::new();
    for results in &results {
        let jobs = stored_trials(&args, &workspace, results)?;
        if !jobs.is_empty() {
            sets.push(set_run(&args, &workspace, &results.set, jobs)?);
        }
    }
    let set = names.join(" and ");
    ensure!(
        !sets.is_empty() || !args.only_grades(),
        "{set} has no answer for a grader; the rules have decided them all"
    );
    ensure!(!sets.is_empty(), "{set} has no stored story; run story-of-thought on it first");
    super::block_on(execute(&workspace, &sets, &args.mode))
}

/// The run that judges or grades `jobs`, of which there is at least one.
fn set_run(args: &Args, workspace: &Workspace, set: &str, mut jobs: Vec<Job>) -> Result<SetRun> {
    let setup = setup(args, workspace, &jobs[0].variant.solver)?;
    leave_out_unnamed_judges(args, workspace, &setup, &mut jobs)?;

    let mut variants: Vec<_> = jobs.iter().map(|job| job.variant.clone()).collect();
    variants.dedup();
    let mut spec = RunSpec { only_judges: true, ..RunSpec::new(set.into(), setup, variants) };
    if args.again {
        spec.judge_reuse = JudgeReuse::SamePrompt;
    }
    if args.retry {
        for job in &jobs {
            spec.ask_again.extend(workspace.look_up(job.clone(), &spec.setup)?.unreadable_judge_call());
        }
    }
    Ok(SetRun { spec, jobs })
}

/// The jobs of the stored trials that have a narrative or an answer for the grader, of the variants that `--variant` names or else of all.
fn stored_trials(args: &Args, workspace: &Workspace, results: &Results) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for trial in &results.trials {
        let named = &results.variants[trial.variant];
        let is_wanted =
            args.variant.is_empty() || args.variant.iter().any(|name| named.names().contains(&name.as_str()));
        let needs_grader = trial.outcome == Outcome::Ungraded
            || (args.grader.is_some() && trial.graded_by == Some(GradedBy::Model));
        let needs_judge = named.variant.narrates() && !args.only_grades();
        if is_wanted && (needs_grader || needs_judge) && workspace.is_stored(results.job(trial))? {
            jobs.push(results.job(trial));
        }
    }
    Ok(jobs)
}

/// Leaves out the variants that would need a call to a judge that only imported results name. It is an error if
/// that leaves no job.
fn leave_out_unnamed_judges(
    args: &Args,
    workspace: &Workspace,
    setup: &Setup,
    jobs: &mut Vec<Job>,
) -> Result<()> {
    let mut refusals = BTreeSet::new();
    let mut kept = Vec::new();
    for of_variant in jobs.chunk_by(|a, b| a.variant == b.variant) {
        match setup.judge_of(&of_variant[0].variant) {
            Some(judge)
                if !workspace.is_named(&judge.model) && needs_judge(args, workspace, setup, of_variant)? =>
            {
                refusals.insert(Unnamed::model(&judge.model, "--judge").to_string());
            }
            _ => kept.extend_from_slice(of_variant),
        }
    }
    ensure!(!kept.is_empty(), Vec::from_iter(refusals).join("\n"));
    for why in refusals {
        output::note(&format!("some variants are left out: {why}"));
    }
    *jobs = kept;
    Ok(())
}

/// Whether some of these jobs would make a call to the judge.
fn needs_judge(args: &Args, workspace: &Workspace, setup: &Setup, jobs: &[Job]) -> Result<bool> {
    for job in jobs {
        let trial = workspace.look_up(job.clone(), setup)?;
        let is_asked_again = args.retry && trial.unreadable_judge_call().is_some();
        if is_asked_again || trial.stage(StageName::JUDGE).is_some_and(|stage| !stage.is_finished()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn check(args: &Args, workspace: &Workspace) -> Result<ExitCode> {
    let settings = &workspace.settings;
    let model = match args.judge.as_ref().unwrap_or(&settings.judge) {
        JudgeChoice::Model(model) => Some(model),
        _ => settings.narrator.as_ref().or(settings.model.as_ref()),
    };
    let setup = setup(args, workspace, model.context("name the judge to check, with --judge MODEL")?)?;
    let judge = setup.judge_of(&setup.variant()).context("the judge is turned off")?;
    workspace.client.check(&judge.model, Thinking::Default).map_err(|why| anyhow!(why))?;
    let mut warnings = Vec::new();
    let labelled = match (args.check.as_ref().and_then(Option::as_ref), &args.half) {
        (Some(_), Some(_)) => {
            bail!("--half chooses among the stories that ship; leave it out to check on a file")
        }
        (Some(file), None) => LabelledTexts::read(file, &mut warnings)?,
        (None, half) => LabelledTexts::shipped(half.as_deref()),
    };
    output::warn(&warnings);
    let check = JudgeCheck::new(judge, labelled, args.retry);
    super::block_on(judge_check::run(workspace, check, &args.mode))
}

/// The set-up that says who judges. `narrator` judges if no other model is named.
fn setup(args: &Args, workspace: &Workspace, narrator: &ModelSpec) -> Result<Setup> {
    let mut judge = args.judge.clone().unwrap_or(workspace.settings.judge.clone());
    if args.only_grades() {
        judge = JudgeChoice::Off;
    } else {
        ensure!(judge != JudgeChoice::Off, "the judge is turned off; name one with --judge");
    }
    if let JudgeChoice::Model(model) = &judge {
        workspace.client.check(model, Thinking::Default).map_err(|why| anyhow!(why))?;
    }
    let folder = args.prompts.clone().map(PromptFolder);
    if let Some(folder) = &folder {
        let file = folder.prompt(StageName::JUDGE.as_str());
        let has_one = file.is_file() || folder.techniques().is_file();
        ensure!(has_one, "there is no {}; `sot prompts export DIR` writes one", file.display());
    }
    let library = Library::read(folder.unwrap_or_else(|| workspace.home.prompts()))?;
    output::warn(&library.encoding_warnings);
    library.techniques()?;
    let setup = Setup {
        judge,
        grader: args.grader.clone().unwrap_or(workspace.settings.grader.clone()),
        judge_max_tokens: args.cap.or_that_of(&workspace.settings),
        library,
        bodies: workspace.client.bodies(),
        ..Setup::new(narrator.clone())
    };
    let stage = StageSpec::judge();
    Template::parse(&stage.rules, setup.wording(stage)).map_err(|error| anyhow!("judge.md, {error}"))?;
    Ok(setup)
}
