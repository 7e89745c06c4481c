//! `sot export`: a bundle, or a log for Inspect.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use super::scope_flags::ScopeFlags;
use crate::analysis::{GPQA_REMINDER, Scope, counted};
use crate::config::Home;
use crate::trial::Results;
use crate::workspace::Access;

const EXAMPLES: &str = "\
Examples:
  sot export study.sot --variant story-of-thought,zero-shot
  sot export run.eval --variant zero-shot

It is safe while a run goes on. `sot study.sot` opens a bundle, and `sot import` merges it.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NAME.sot for a bundle, or NAME.eval for a log of one variant that Inspect reads. It is replaced if it exists
    out: PathBuf,
    #[command(flatten)]
    scope_flags: ScopeFlags,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let extension = args.out.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(
        extension == "sot" || extension == "eval",
        "end the name with .sot for a bundle, or with .eval for Inspect; `sot trials` writes JSON Lines, CSV and Parquet"
    );
    let workspace = super::open(home, Access::Report)?;
    let mut results = args.scope_flags.results(&workspace)?;
    let scope = args.scope_flags.scope(&workspace, &mut results, None)?;
    ensure!(
        scope.trials(&results).next().is_some(),
        "these variants have no trial on these questions; loosen --variant or the filter"
    );
    let is_gpqa = results.is_gpqa;
    let exported = if extension == "sot" {
        let judge = if args.scope_flags.judge.is_some() { judge_on_show(&results, &scope) } else { None };
        workspace.export_bundle(&args.out, results, &scope, judge)?
    } else {
        workspace.export_inspect_log(&args.out, &results, &scope)?
    };
    output::print(&format!(
        "wrote {} of {} to {}",
        counted(exported.trials, "trial"),
        counted(exported.variants, "variant"),
        args.out.display()
    ))?;
    for note in &exported.left_out {
        output::eprint(note);
    }
    output::warn(workspace.damage_warning().as_slice());
    if is_gpqa {
        output::eprint(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the full name of the judge that `--judge` chose.
fn judge_on_show(results: &Results, scope: &Scope) -> Option<String> {
    scope.trials(results).find_map(|trial| results.variants[trial.variant].judge.clone())
}
