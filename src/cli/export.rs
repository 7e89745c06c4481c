//! `sot export`: a bundle, or a log for Inspect.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::output;
use super::scope_flags::ScopeFlags;
use crate::analysis::{GPQA_REMINDER, ScopedResults, counted};
use crate::config::Home;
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
    /// Print what was written as a line of JSON
    #[arg(long)]
    jsonl: bool,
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
    let study = args.scope_flags.study(&workspace)?;
    ensure!(
        study.iter().any(|set| set.scope.trials(&set.results).next().is_some()),
        "these variants have no trial on these questions; loosen --variant or the filter"
    );
    let is_gpqa = study.iter().any(|set| set.results.is_gpqa);
    let sets = Vec::from_iter(study.iter().map(|set| set.results.set.as_str())).join(", ");
    let exported = if extension == "sot" {
        let judge =
            if args.scope_flags.judge.is_some() { study.iter().find_map(judge_on_show) } else { None };
        workspace.export_bundle(&args.out, study, judge)?
    } else {
        let [set] = &study[..] else { bail!("a log for Inspect holds one set; choose it with --set") };
        workspace.export_inspect_log(&args.out, &set.results, &set.scope)?
    };
    if args.jsonl {
        let file = args.out.to_string_lossy();
        output::print_json(&json!({"file": file, "trials": exported.trials, "variants": exported.variants}))?;
    } else {
        output::print(&format!(
            "wrote {} of {} to {}, from {sets}",
            counted(exported.trials, "trial"),
            counted(exported.variants, "variant"),
            args.out.display()
        ))?;
    }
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
fn judge_on_show(ScopedResults { results, scope }: &ScopedResults) -> Option<String> {
    scope.trials(results).find_map(|trial| results.variants[trial.variant].judge.clone())
}
