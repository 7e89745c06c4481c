//! `sot improve`: edits of one prompt, raced against the present wording.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::progress::{self, Progress};
use super::run::{self, Ending, explain_stop};
use super::{improve_output, output};
use crate::analysis::counted;
use crate::config::Home;
use crate::file;
use crate::model::ModelSpec;
use crate::prompt::tidy;
use crate::trial::{Candidate, Job, JudgeChoice, cause_name};
use crate::workspace::probe::improve::{Proposal, Race, RacePlan, Rejected, USUAL_PROPOSALS};
use crate::workspace::{Run, RunKind, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot improve gpqa-diamond --model ollama:llama3:70b --edit narrate --propose 3 --dry-run
  sot improve gpqa-diamond --model ollama:llama3:70b --edit solve --candidate terse.md --held-out 0.3

Finished calls are stored, so the same command goes on from where it stopped. Your prompt changes only with --accept.";

/// Without a stored failure to propose from, the present wording is first run on so many questions.
const FIRST_QUESTIONS: usize = 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The prompt to improve, by the name of its stage
    #[arg(long, value_name = "PROMPT")]
    edit: String,
    /// A file with your own wording of that prompt; may be repeated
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
    run: run::Args,
}

impl Args {
    fn proposals(&self) -> usize {
        self.propose.map_or(if self.candidates.is_empty() { USUAL_PROPOSALS } else { 0 }, usize::from)
    }

    /// `None` where the race goes on with the edits that it has, whatever has been run or explained since.
    fn proposal(&self, workspace: &Workspace, race: &Race) -> Result<Option<Proposal>> {
        let cause = self.cause.as_deref().map(cause_name);
        let wanted = Some(self.proposals()).filter(|&count| count > 0 && !race.has_proposals());
        Ok(wanted
            .map(|count| workspace.proposal(&race.plan, cause.as_deref(), count, self.again))
            .transpose()?)
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    ensure!(
        args.proposals() > 0 || !args.candidates.is_empty(),
        "there is nothing to race; give --candidate FILE or --propose N"
    );
    ensure!(
        args.proposals() > 0 || args.cause.is_none(),
        "--cause chooses the failures to propose from; add --propose N"
    );
    let (workspace, run, jobs) = run::plan(&args.run, home)?;
    workspace.name_models(args.analyst.clone());
    let plan = Arc::new(race_plan(&workspace, &run, jobs, &args)?);
    let mut race = workspace.race(plan.clone(), own_candidates(&workspace, &plan, &args)?)?;
    let proposal = args.proposal(&workspace, &race)?;
    if race.has_proposals() {
        output::note("going on with the edits that were proposed before; --again proposes others");
    }
    let mut first = Vec::new();
    if proposal.as_ref().is_some_and(|proposal| proposal.seen.is_empty()) {
        ensure!(
            args.cause.is_none(),
            "no failure of this variant has that cause; `sot report causes` lists them"
        );
        first.extend(
            plan.share(false)
                .iter()
                .take(FIRST_QUESTIONS)
                .flat_map(|question| plan.jobs(&race.present, question)),
        );
    }
    super::block_on(async {
        let foreseen = proposal
            .as_ref()
            .map_or(Ok(race.clone()), |proposal| workspace.foreseen_race(&race, proposal))?;
        let proposing = workspace.estimate_calls(proposal.iter().map(Proposal::call_to_price)).await?;
        let estimate = workspace.estimate_race(&foreseen, first.clone()).await?.plus(&proposing);
        improve_output::cost(&foreseen, &estimate, &args.run.mode)?;
        if args.run.mode.dry_run {
            return Ok(ExitCode::SUCCESS);
        }
        workspace.check_budget_for_race(&race, proposal.as_ref()).await?;
        let stop = tokio::select! {
            biased;
            _ = crate::signals::ctrl_c() => Err(()),
            stop = execute(&workspace, &mut race, run, first, &args) => stop?,
        };
        improve_output::verdict(&race, stop == Ok(None), args.run.mode.jsonl)?;
        let spending = workspace.final_spending().await;
        output::tell(&format!("{} new calls, {}.", spending.calls, spending.label()));
        if stop == Ok(None) {
            accept(&workspace, &race, args.accept)?;
        }
        Ok(explain_stop(&stop, spending, race.errors() > 0))
    })
}

fn race_plan(
    workspace: &Workspace,
    run: &Run,
    jobs: impl Iterator<Item = Job>,
    args: &Args,
) -> Result<RacePlan> {
    let ([variant], RunKind::Trials { set }) = (&run.variants[..], &run.kind) else {
        return Err(anyhow!(
            "these flags make {} variants, and a race is about one; give each a single value",
            run.variants.len()
        ));
    };
    let mut setup = run.setup.adopting(variant);
    setup.analyst = args.analyst.clone().or(setup.analyst);
    let plan = RacePlan {
        stage: RacePlan::stage_named(&setup, &args.edit).map_err(|why| anyhow!("--edit: {why}"))?,
        setup,
        set: set.clone(),
        questions: run.donors.preferred.clone(),
        pick: run.pick,
        whole_set: run.donors.all.clone(),
        held_out: args.run.selection.held_out.map_or_else(|| workspace.store().held_out(set), Ok)?,
        samples: jobs.map(|job| job.sample + 1).max().unwrap_or(1),
        limit: None,
    };
    ensure!(
        !plan.share(false).is_empty(),
        "a race needs questions that have a gold answer and are not held out"
    );
    Ok(plan)
}

/// The stored candidates, of which those of the files are entered, and any proposals that were.
fn own_candidates(workspace: &Workspace, plan: &RacePlan, args: &Args) -> Result<Vec<Candidate>> {
    let mut all = workspace.candidates(plan)?;
    let keeps_proposals = args.proposals() > 0 && !args.again;
    all.iter_mut().for_each(|one| one.is_entered &= keeps_proposals && one.proposer.is_some());
    for path in &args.candidates {
        let mut warnings = Vec::new();
        let text = file::read_text(path, &mut warnings)
            .with_context(|| format!("cannot read the candidate {}", path.display()))?;
        output::warn(&warnings);
        let has_namesake =
            args.candidates.iter().any(|other| other != path && other.file_stem() == path.file_stem());
        let name =
            path.file_stem().filter(|_| !has_namesake).unwrap_or(path.as_os_str()).to_string_lossy().into();
        if let Err(why) =
            plan.admit(&mut all, Candidate { name, wording: tidy(&text), ..Candidate::default() })
        {
            improve_output::rejected(&Rejected { what: path.display().to_string(), why });
        }
    }
    ensure!(
        args.proposals() > 0 || all.iter().any(|one| one.is_entered),
        "every candidate is rejected; mend one, or run it as a variant with `sot run --prompts DIR`"
    );
    Ok(all)
}

async fn execute(
    workspace: &Workspace,
    race: &mut Race,
    mut run: Run,
    first: Vec<Job>,
    args: &Args,
) -> Result<Ending> {
    if !first.is_empty() {
        output::note(&format!(
            "no failure is stored to propose from, so {} are run first",
            counted(first.len(), "trial")
        ));
        run.setup.judge = JudgeChoice::Off;
        let (_, stop) = run::run_trials(workspace, run, first.into_iter(), false).await?;
        if stop != Ok(None) {
            return Ok(stop);
        }
    }
    match args.proposal(workspace, race)? {
        Some(proposal) if proposal.seen.is_empty() => {
            output::note("there is still no failure to propose from; run more questions with `sot run`")
        }
        Some(proposal) => {
            if let Some(stop) = workspace.propose(race, &proposal).await? {
                return Ok(Ok(Some(stop)));
            }
            if !race.has_proposals() {
                output::note("none of the proposed edits can race; --again proposes others");
            }
        }
        None => {}
    }
    improve_output::candidates(race, args.run.mode.jsonl)?;
    let (bar, mut rounds) = (progress::bar(race.most_jobs().len(), "trials at most"), race.contest.clone());
    let report = |race: &Race| {
        bar.inc(1);
        if std::mem::replace(&mut rounds, race.contest.clone()) != race.contest {
            bar.suspend(|| output::tell(&improve_output::round(race)));
        }
    };
    Ok(Ok(workspace.run_race(race, Progress::sink_on(&bar), report).await?))
}

fn accept(workspace: &Workspace, race: &Race, is_wanted: bool) -> Result<()> {
    match race.winner().map(|entry| race.candidate(entry)) {
        Some(winner) if is_wanted => {
            let (plan, mut library) = (&race.plan, race.plan.setup.library.read_again()?);
            let (which, text) =
                plan.setup.file_with(&library, &plan.stage, &winner.wording).map_err(|why| anyhow!(why))?;
            library.set(which.clone(), &text);
            workspace.write_file(&library, &which)?;
            output::tell(&format!(
                "{} is now in {}; the old wording is among its versions.",
                winner.name,
                library.path(&which).display()
            ));
        }
        Some(winner) => output::tell(&format!(
            "Your prompt is unchanged. The same command with --accept takes {}.",
            winner.name
        )),
        None => output::tell("Your prompt is unchanged."),
    }
    Ok(())
}
