//! `sot check`: whether a variant is no worse than another, as an exit status.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::choices::number_in;
use super::probe::{self, Printout};
use super::run_flags::{ChosenVariants, Mode, RunFlags};
use super::variant_names::VariantNames;
use super::{output, run};
use crate::config::Home;
use crate::trial::Variant;
use crate::workspace::Workspace;
use crate::workspace::probe::check::{Check, CheckVerdict};

const EXAMPLES: &str = "\
Examples:
  sot check quiz.csv --model ollama:llama3:70b --prompts mine --against story-of-thought
  sot check quiz.csv --model ollama:llama3:70b --prompts prompts --against ./old-prompts --budget 2

Both sides are run afresh, and count in no score. The exit status is 0 for no-worse, and 4 for worse or cannot-tell.";

const DID_NOT_PASS: u8 = 4;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A stored variant; or the path of a folder of prompts, such as ./old, to run with the same flags
    #[arg(long, value_name = "VARIANT")]
    against: String,
    /// The loss that must be ruled out
    #[arg(long, value_name = "POINTS", default_value = "5", value_parser = |text: &str| number_in(text, 0.1, 50.0))]
    margin: f64,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let mut workspace = super::open(home, (&args.run.limits).into())?;
    let mut chosen = args.run.variants(&mut workspace)?;
    let [new] = &chosen.variants[..] else {
        bail!(
            "these flags make {} variants, and a check is of one; give each a single value",
            chosen.variants.len()
        );
    };
    let new = new.clone();
    let old = old_variant(&args, &workspace, &chosen)?;
    chosen.starting_point = Some(old.clone());
    let sets = args.run.sets(&workspace, &chosen, args.mode.dry_run)?;
    args.run.join_study(&workspace, &sets)?;
    let check = Check::new(&workspace, &sets, old.clone(), args.margin / 100.0)?;
    ensure!(check.questions() > 0, "a check needs questions that have a right answer and are not held out");
    output::warn(check.warning_of_size().as_slice());
    super::block_on(execute(&workspace, check, [&old, &new], &args.mode))
}

/// The variant that `--against` names.
fn old_variant(args: &Args, workspace: &Workspace, chosen: &ChosenVariants) -> Result<Arc<Variant>> {
    let stored = VariantNames::of_store(workspace)?;
    let folder = Path::new(&args.against);
    if !folder.is_dir() || stored.has(&args.against) {
        let old = stored.load(workspace, "--against", &args.against).with_context(|| {
            format!("--against {} is no folder of prompts, and no one stored variant", args.against)
        })?;
        chosen.setup.check_can_adopt(&old)?;
        workspace.check_models(&chosen.setup.adopting(&old))?;
        return Ok(old);
    }
    let mut setup = chosen.setup.adopting(&chosen.variants[0]);
    setup.use_library(args.run.choices.library_in(folder)?);
    output::warn(&setup.check()?);
    Ok(Arc::new(setup.variant()))
}

async fn execute(
    workspace: &Workspace,
    mut check: Check,
    sides: [&Variant; 2],
    mode: &Mode,
) -> Result<ExitCode> {
    let [old, new] = sides;
    let estimate = workspace.estimate_probe(&check).await?;
    let mut heading = vec![
        format!("variant        {}", workspace.variant_label(new)?),
        format!("against        {}", workspace.variant_label(old)?),
        format!("questions      {}", check.questions()),
    ];
    if mode.dry_run {
        return run::print_estimate(heading, &estimate, mode);
    }
    if estimate.calls_to_make > 0 {
        heading.extend(estimate.cost_lines());
    }
    output::eprint(&heading.join("\n"));

    let stop = probe::run(workspace, &mut check, |_| None).await?;
    output::warn(check.board.warning_of_errors().as_slice());
    let is_finished = stop.is_none();
    let mut line = verdict_json(&check, is_finished);
    line["variant"] = workspace.variant_name(new)?.into();
    line["against"] = workspace.variant_name(old)?.into();
    let printout = Printout { text: check.verdict_words(), json_lines: vec![line], ..Printout::default() };
    let status = probe::finish(workspace, printout, stop, mode).await?;
    Ok(if is_finished && check.verdict() != CheckVerdict::NoWorse {
        ExitCode::from(DID_NOT_PASS)
    } else {
        status
    })
}

/// The fields are a contract.
fn verdict_json(check: &Check, is_finished: bool) -> Value {
    let paired = check.paired();
    json!({
        "verdict": check.verdict().name(),
        "finished": is_finished,
        "picked": check.is_picked,
        "margin": check.margin,
        "questions": paired.n,
        "difference": if paired.n > 0 { Some(paired.difference) } else { None },
        "at_least": check.bounds().map(|(least, _)| least),
        "at_most": check.bounds().map(|(_, most)| most),
        "fixed": paired.fixed,
        "broken": paired.broken,
        "errors": check.board.errors(),
    })
}
