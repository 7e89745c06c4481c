//! `sot export`: a bundle, or a log for Inspect.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::output;
use super::scoping::Scoping;
use crate::analysis::{BorrowedStories, GPQA_REMINDER, counted, withhold_proposed_causes};
use crate::config::Home;
use crate::workspace::Access;
use crate::workspace::transfer::inspect_export;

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
    scoping: Scoping,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let is_bundle = match args.out.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "sot" || extension == "eval" => extension == "sot",
        _ => bail!(
            "end the name with .sot for a bundle, or with .eval for Inspect; `sot trials` writes JSON Lines, CSV and Parquet"
        ),
    };
    let workspace = super::open(home, Access::Report)?;
    let mut results = args.scoping.results(&workspace)?;
    let scope = args.scoping.scope(&workspace, &mut results, None)?;
    let mut left_out = Vec::new();
    if !is_bundle {
        left_out.extend(withhold_proposed_causes(&mut results, &scope));
    }
    let mut trials = Vec::from_iter(results.trials.iter().filter(|trial| scope.has_trial(&results, trial)));
    let variants = Vec::from_iter(
        trials.chunk_by(|a, b| a.variant == b.variant).map(|own| &*results.variants[own[0].variant].label),
    );
    ensure!(
        !trials.is_empty(),
        "these variants have no trial on these questions; loosen --variant or the filter"
    );
    let (trials, variants) = if is_bundle {
        let judge = args
            .scoping
            .judge
            .and_then(|_| trials.iter().find_map(|trial| results.variants[trial.variant].judge.clone()));
        let written = workspace.export_bundle(&args.out, &results, &scope, judge)?;
        left_out.extend(written.left_out);
        (written.trials, written.variants)
    } else {
        ensure!(
            variants.len() == 1,
            "an Inspect log holds one variant; choose one of {} with --variant",
            variants.join(", ")
        );
        // Inspect would average every epoch.
        trials.retain(|trial| trial.is_counted);
        let borrowed = BorrowedStories::find(&results, &scope, workspace.store())?;
        inspect_export::write(&args.out, workspace.store(), &results, &trials, &borrowed)?;
        left_out.extend(borrowed.note_on_texts());
        (trials.len(), variants.len())
    };
    let (trials, variants) = (counted(trials, "trial"), counted(variants, "variant"));
    output::print(&format!("wrote {trials} of {variants} to {}", args.out.display()))?;
    left_out.iter().for_each(|note| output::tell(note));
    output::warn(workspace.damage_warning().as_slice());
    if results.is_gpqa {
        output::tell(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}
