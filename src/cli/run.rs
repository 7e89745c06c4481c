//! `sot run`: the engine without a screen.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::choices::{Choices, Limits};
use super::progress::Progress;
use super::selection::{Reading, Selection};
use super::{output, record};
use crate::config::{Home, Settings};
use crate::question::{Order, Question};
use crate::run::{Batch, Engine, Priority, Source, Step, Stop, Terms};
use crate::trial::{Job, Setup, Variant};

const EXAMPLES: &str = "\
Examples:
  sot run --limit 3
  sot run gpqa-diamond --model ollama:llama3:70b --method zero-shot,story-of-thought
  sot run jeebench --narrator vllm:big --solver ollama:phi3 --ablate single --dry-run
  sot run --experiment table-7 --model openrouter:meta-llama/llama-3.3-70b-instruct --budget 2

Finished calls are stored, so the same command goes on from where it stopped.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file of questions, a data set's name, own, or an experiment's .toml [default: samples]
    file: Option<PathBuf>,
    /// Take the other flags from a TOML file, or from one of the paper's: table-1 to table-7
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct Mode {
    /// Count the calls and estimate their cost, without making any
    #[arg(long)]
    dry_run: bool,
    /// Print a line of JSON for each trial
    #[arg(long)]
    jsonl: bool,
    /// The run is for the judge's sake, so a narrative left unjudged is a failure.
    #[arg(skip)]
    pub judging: bool,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let settings = Settings::load(home)?;
    let folder = args.choices.folder(home)?;
    output::warn(&folder.strays());
    let setup = args.choices.setup(&settings, folder.read()?, |_| {})?;
    let engine = super::engine(home, &settings, &args.limits)?;
    let variants = args.choices.checked(&args.choices.multiply(&settings, &setup)?, &engine.models)?;
    let source = args.file.map_or_else(Source::samples, |file| args.reading.source(file));
    let store = &engine.store;
    let set = if args.mode.dry_run { source.read(|| store.own_questions()) } else { source.open(store) }?;
    output::warn(&set.warnings);
    let questions = args.selection.apply(&set.questions, setup.seed)?;
    note_fixed_orders(&variants, &questions);
    if !args.mode.dry_run {
        store.set_last_run(&set.name)?;
        args.selection.held_out.map_or(Ok(()), |share| store.hold_out(&set.name, share))?;
        setup.prompts.replaced().try_for_each(|(name, text)| store.save_version(name, text, None))?;
    }
    let jobs = Job::all(variants.clone(), questions, args.choices.samples);
    super::block_on(execute(engine, setup, &variants, jobs, &args.mode, &args.limits))
}

fn note_fixed_orders(variants: &[Arc<Variant>], questions: &[Arc<Question>]) {
    if variants.iter().all(|variant| variant.order == Order::Original) {
        return;
    }
    let asked = variants.iter().any(|variant| !matches!(variant.order, Order::Auto | Order::Original));
    let would_move = |question: &Question| asked || question.layout == crate::question::Layout::GoldApart;
    let fixed =
        questions.iter().filter(|q| !q.options.is_empty() && would_move(q) && q.fixed_order()).count();
    if fixed > 0 {
        output::tell(&format!(
            "note: the options of {fixed} of {} questions are not reordered, since they stand inside the \
             question's text or refer to position",
            questions.len()
        ));
    }
}

pub async fn execute(
    engine: Arc<Engine>,
    setup: Setup,
    variants: &[Arc<Variant>],
    jobs: impl Iterator<Item = Job> + Clone,
    mode: &Mode,
    limits: &Limits,
) -> Result<ExitCode> {
    if mode.dry_run {
        let estimate = engine.estimate(jobs, &setup).await?;
        if mode.jsonl {
            output::write(output::json_line(&serde_json::to_value(&estimate)?))?;
        } else {
            let names: String = variants.iter().map(|variant| format!("  {}\n", variant.name())).collect();
            output::print(&format!(
                "variants       {}\n{names}{}",
                variants.len(),
                estimate.lines().join("\n")
            ))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let mut names = Vec::new();
    for variant in variants {
        let judge = setup.judge_of(variant).map(|judge| judge.model);
        for model in variant.models().chain(&judge).filter(|_| limits.budget.is_some()) {
            engine.price_for_budget(model).await.map_err(|why| anyhow!(why))?;
        }
        names.push(engine.store.save_variant(variant)?);
    }

    let mut progress = Progress::new(jobs.clone().count(), names.clone());
    let terms = Terms { priority: Priority::Background, sink: Some(progress.sink()), keep: true };
    let batch = Batch { engine: engine.clone(), setup, terms };
    let mut lines = Lines::default();
    let (write_failed, mut write_failure) = tokio::sync::mpsc::unbounded_channel();
    let report = |step: Step<'_>| {
        let Step::Ended(position, trial) = step else { return };
        let variant =
            variants.iter().position(|variant| Arc::ptr_eq(variant, &trial.job.variant)).unwrap_or(0);
        // A store that cannot be read has stopped the run already.
        let note = engine.store.note(trial.id).unwrap_or_default();
        progress.count(variant, &trial, &note, engine.spending());
        let line = trial
            .verdict
            .as_ref()
            .filter(|_| mode.jsonl)
            .map(|verdict| record::trial(&trial, verdict, &note, &names[variant]));
        if let Err(error) = progress.suspend(|| lines.add(position, line.as_ref().map(output::json_line))) {
            let _ = write_failed.send(error);
        }
    };
    let stop = tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => Err(()),
        Some(error) = write_failure.recv() => return Err(error),
        stop = batch.run(jobs, report) => Ok(stop),
    };
    let summary = progress.finish(engine.spending());
    lines.flush()?;
    if mode.jsonl {
        output::tell(&summary)
    } else {
        output::print(&summary)?
    }
    let again = "run the same command to go on";
    match &stop {
        Err(()) => output::tell(&format!("interrupted; {again}")),
        Ok(Some(Stop::Budget)) => output::tell(&format!("stopped: the budget is spent; {again}")),
        Ok(Some(Stop::Fatal(why))) => output::tell(&format!("error: {why}")),
        Ok(None) if progress.has_errors() => {
            output::tell("some trials ended in error; the same command tries them again")
        }
        Ok(None) => {}
    }
    Ok(match stop {
        Err(()) => ExitCode::from(130),
        Ok(stop) => ExitCode::from(u8::from(
            matches!(stop, Some(Stop::Fatal(_)))
                || progress.has_errors()
                || (mode.judging && progress.not_judged > 0),
        )),
    })
}

/// Puts lines in the order of their trials, so that two runs print the same.
#[derive(Default)]
struct Lines {
    next: usize,
    early: BTreeMap<usize, Option<String>>,
}

impl Lines {
    fn add(&mut self, position: usize, line: Option<String>) -> Result<()> {
        self.early.insert(position, line);
        while let Some(line) = self.early.remove(&self.next) {
            self.next += 1;
            line.map_or(Ok(()), output::write)?;
        }
        Ok(())
    }

    fn flush(self) -> Result<()> {
        self.early.into_values().flatten().try_for_each(output::write)
    }
}
