//! `sot improve`: edits of one prompt, raced against the present wording.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::run;
use super::run_flags::{Mode, PlannedRun, RunFlags};
use super::{improve_output, output, probe};
use crate::analysis::counted;
use crate::config::Home;
use crate::file;
use crate::model::ModelSpec;
use crate::prompt::tidy;
use crate::trial::{Candidate, Job, JudgeChoice, cause_name};
use crate::workspace::probe::improve::{
    Proposal, ProposalOptions, Race, RacePlan, Rejected, Share, USUAL_PROPOSALS,
};
use crate::workspace::{SetRun, Stop, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot improve gpqa-diamond --model ollama:llama3:70b --edit narrate --propose 3 --dry-run
  sot improve gpqa-diamond --model ollama:llama3:70b --edit solve --candidate terse.md --held-out 0.3

Finished calls are stored, so the same command goes on from where it stopped. Your prompt changes only with --accept.";

/// Without a stored failure to propose from, the present wording is first run on so many questions.
const FIRST_QUESTIONS: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The prompt to improve, by the name of its stage
    #[arg(long, value_name = "PROMPT")]
    edit: String,
    /// A file with your own version of that prompt; may be repeated
    #[arg(long = "candidate", value_name = "FILE")]
    candidates: Vec<PathBuf>,
    /// How many edits the analyst proposes from the failures [default: 3, and 0 with --candidate]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=10))]
    propose: Option<u8>,
    /// Propose from the failures of this cause alone
    #[arg(long, value_name = "NAME")]
    cause: Option<String>,
    /// The model that proposes [default: the analyst in the settings, else the judge]
    #[arg(long, value_name = "MODEL")]
    analyst: Option<ModelSpec>,
    /// Propose other edits, though some were proposed before
    #[arg(long)]
    again: bool,
    /// Make the winner your prompt, if there is one
    #[arg(long)]
    accept: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    /// How many edits the analyst is to propose.
    fn proposals(&self) -> usize {
        match self.propose {
            Some(count) => count.into(),
            None if self.candidates.is_empty() => USUAL_PROPOSALS,
            None => 0,
        }
    }

    /// The proposal to make. `None` if none is asked for, or the race goes on with the edits of an earlier one.
    fn proposal(&self, workspace: &Workspace, race: &Race) -> Result<Option<Proposal>> {
        if self.proposals() == 0 || race.has_proposals() {
            return Ok(None);
        }
        let cause = self.cause.as_deref().map(cause_name);
        let options = ProposalOptions { edits: self.proposals(), cause, again: self.again };
        Ok(Some(Proposal::new(workspace, race.clone(), &race.plan.setup, &options)?))
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    if args.proposals() == 0 {
        ensure!(
            !args.candidates.is_empty(),
            "there is nothing to race; give --candidate FILE or --propose N"
        );
        ensure!(args.cause.is_none(), "--cause chooses the failures to propose from; add --propose N");
    }
    let planned = args.run.plan(home, &args.mode)?;
    planned.workspace.name_models(args.analyst.clone());
    super::block_on(execute(&planned, &args))
}

async fn execute(planned: &PlannedRun, args: &Args) -> Result<ExitCode> {
    let workspace = &planned.workspace;
    let mode = &args.mode;
    let plan = Arc::new(race_plan(planned, args)?);
    let mut race = Race::load(workspace, plan.clone(), own_candidates(workspace, &plan, args)?)?;
    if race.has_proposals() {
        output::note("going on with the edits that were proposed before; --again proposes others");
    }

    // The whole cost is shown, and the budget is checked, before any step is paid for.
    let proposal = args.proposal(workspace, &race)?;
    let mut foreseen = race.clone();
    if let Some(proposal) = &proposal {
        foreseen = proposal.foreseen_race(workspace)?;
        if proposal.failures_shown() == 0 {
            ensure!(
                args.cause.is_none(),
                "no failure of this variant has that cause; `sot report causes` lists them"
            );
            for question in plan.share(Share::Tuning).iter().take(FIRST_QUESTIONS) {
                foreseen.jobs_before.extend(plan.jobs(&race.present, question));
            }
        }
    }
    let mut estimate = workspace.estimate_probe(&foreseen).await?;
    if let Some(proposal) = &proposal {
        estimate = estimate.plus(workspace.estimate_probe(proposal).await?);
    }
    improve_output::print_cost(&foreseen, &estimate, mode)?;
    if mode.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    workspace.check_probe(&foreseen).await?;
    if let Some(proposal) = &proposal {
        workspace.check_probe(proposal).await?;
    }

    let mut stop = run_first_trials(planned, &foreseen.jobs_before).await?;
    if stop.is_none() {
        stop = propose(workspace, &mut race, args).await?;
    }
    if stop.is_none() {
        improve_output::print_candidates(&race, mode)?;
        stop = run_race(workspace, &mut race).await?;
    }
    let is_finished = stop.is_none();
    output::warn(&race.warnings());
    let status = probe::finish(workspace, improve_output::describe(&race, is_finished), stop, mode).await?;
    if is_finished {
        accept_winner(workspace, &race, args)?;
    }
    Ok(status)
}

fn race_plan(planned: &PlannedRun, args: &Args) -> Result<RacePlan> {
    let PlannedRun { workspace, sets } = planned;
    let [SetRun { spec, jobs }] = &sets[..] else { bail!("a race is on one set; name only one") };
    let [variant] = &spec.variants[..] else {
        bail!(
            "these flags make {} variants, and a race is about one; give each a single value",
            spec.variants.len()
        );
    };
    let mut setup = spec.setup.adopting(variant);
    setup.analyst = args.analyst.clone().or(setup.analyst);
    let plan = RacePlan {
        stage: RacePlan::stage_named(&setup, &args.edit).context("--edit")?,
        setup,
        set: spec.set.clone(),
        questions: spec.donors.preferred.clone(),
        pick: spec.pick,
        whole_set: spec.donors.all.clone(),
        held_out: workspace.held_out(spec, args.run.selection.held_out)?,
        samples: jobs.iter().map(|job| job.sample + 1).max().unwrap_or(1),
        noise: RacePlan::noise_of(&workspace.results_if_any(&spec.set)?, variant),
        limit: None,
    };
    ensure!(
        !plan.share(Share::Tuning).is_empty(),
        "a race needs questions that have a right answer and are not held out"
    );
    Ok(plan)
}

/// The stored candidates. Those in the user's files are entered, and earlier proposals stay entered if wanted.
fn own_candidates(workspace: &Workspace, plan: &RacePlan, args: &Args) -> Result<Vec<Candidate>> {
    let mut candidates = workspace.candidates(plan)?;
    let keeps_proposals = args.proposals() > 0 && !args.again;
    for candidate in &mut candidates {
        candidate.is_entered &= keeps_proposals && candidate.proposer.is_some();
    }
    for path in &args.candidates {
        let mut warnings = Vec::new();
        let text = file::read_text(path, &mut warnings)
            .with_context(|| format!("cannot read the candidate {}", path.display()))?;
        output::warn(&warnings);
        let name = candidate_name(path, &args.candidates);
        if let Err(why) =
            plan.admit(&mut candidates, Candidate { name, wording: tidy(&text), ..Candidate::default() })
        {
            improve_output::print_rejected(&Rejected { what: path.display().to_string(), why });
        }
    }
    ensure!(
        args.proposals() > 0 || candidates.iter().any(|candidate| candidate.is_entered),
        "every candidate is rejected; mend one, or run it as a variant with `sot run --prompts DIR`"
    );
    Ok(candidates)
}

/// The file's name without its extension, or its whole path if another of `all` has the same name.
fn candidate_name(path: &Path, all: &[PathBuf]) -> String {
    let has_namesake = all.iter().any(|other| other != path && other.file_stem() == path.file_stem());
    match path.file_stem() {
        Some(stem) if !has_namesake => stem.to_string_lossy().into(),
        _ => path.to_string_lossy().into(),
    }
}

/// Runs the present wording on some questions, so that the analyst has failures to read.
async fn run_first_trials(planned: &PlannedRun, jobs: &[Job]) -> Result<Option<Stop>> {
    if jobs.is_empty() {
        return Ok(None);
    }
    output::note(&format!(
        "no failure is stored to propose from, so {} are run first",
        counted(jobs.len(), "trial")
    ));
    let mut spec = planned.sets[0].spec.clone();
    spec.setup.judge = JudgeChoice::Off;
    Ok(run::run_trials(&planned.workspace, &[SetRun { spec, jobs: jobs.into() }], false).await?.stop)
}

/// Enters the analyst's edits in the race, if any are asked for.
async fn propose(workspace: &Workspace, race: &mut Race, args: &Args) -> Result<Option<Stop>> {
    let Some(mut proposal) = args.proposal(workspace, race)? else { return Ok(None) };
    if proposal.failures_shown() == 0 {
        output::note("there is still no failure to propose from; run more questions with `sot run`");
        return Ok(None);
    }
    let stop = probe::run(workspace, &mut proposal, |_| None).await?;
    *race = proposal.race;
    if stop.is_none() && !race.has_proposals() {
        output::note("none of the proposed edits can race; --again proposes others");
    }
    Ok(stop)
}

/// Runs the race, and prints the standings after each round.
async fn run_race(workspace: &Workspace, race: &mut Race) -> Result<Option<Stop>> {
    let mut printed = race.board.contest.clone();
    let after_each_round = |race: &Race| {
        if race.board.contest == printed {
            return None;
        }
        printed = race.board.contest.clone();
        Some(improve_output::standings_line(race))
    };
    probe::run(workspace, race, after_each_round).await
}

/// Makes the winner the user's prompt if `--accept` asks for that, and says what has become of the prompt.
fn accept_winner(workspace: &Workspace, race: &Race, args: &Args) -> Result<()> {
    let Some(winner) = race.winner().map(|entry| race.candidate(entry)) else {
        output::eprint("Your prompt is unchanged.");
        return Ok(());
    };
    if !args.accept {
        output::eprint(&format!(
            "Your prompt is unchanged. The same command with --accept takes {}.",
            winner.name
        ));
        return Ok(());
    }
    let plan = &race.plan;
    let mut library = plan.setup.library.read_again()?;
    let (file, text) =
        plan.setup.file_with(&library, &plan.stage, &winner.wording).map_err(|why| anyhow!(why))?;
    library.set(file.clone(), &text);
    workspace.write_file(&library, &file)?;
    let path = library.path(&file);
    output::eprint(&format!(
        "{} is now in {}; the old wording is among its versions.",
        winner.name,
        path.display()
    ));
    Ok(())
}
