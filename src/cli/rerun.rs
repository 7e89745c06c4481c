//! `sot rerun`: runs a baseline afresh, on the questions that were picked by its stored trials.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::choices::Limits;
use super::output;
use super::run;
use super::run_flags::Mode;
use super::scope_flags::ScopeFlags;
use super::variant_names::VariantNames;
use crate::analysis::{self, Report, Scope, ScopedResults};
use crate::config::Home;
use crate::method::Setup;
use crate::workspace::{Donors, RunSpec, SetRun};

const EXAMPLES: &str = "\
Example:
  sot rerun --variant story-of-thought/llama3:70b --beside my-edit

`sot report compare` prints the whole command where a comparison needs it. A rerun counts in no score.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The variant that was run on the picked questions
    #[arg(long, value_name = "NAME")]
    beside: String,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    scope_flags: ScopeFlags,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(home, (&args.limits).into())?;
    let results = args.scope_flags.results_of_one_set(&workspace)?;
    let ScopedResults { results, scope } = args.scope_flags.narrow(&workspace, vec![results], &[])?.remove(0);
    let beside = VariantNames::of_sets([&*results]).find_one("--beside", &args.beside)?;
    let beside = results.index_of(beside).context("--beside names no variant of this set")?;
    let &[baseline] = &scope.variants[..] else {
        bail!(
            "name the one variant to run again, with --variant and its whole name; `sot results` lists them"
        );
    };
    let named = &results.variants[baseline];
    if named.variant.origin.is_some() {
        bail!(
            "{} was imported, so it cannot be run; run the other variant on all its questions instead",
            named.label
        );
    }
    let jobs = analysis::rerun_jobs(&results, &scope, baseline, beside);
    if jobs.is_empty() {
        output::eprint(&format!("No question needs a rerun of {}.", named.label));
        return Ok(ExitCode::SUCCESS);
    }
    let usual = workspace.settings.setup(named.variant.solver.clone());
    let setup = Setup { bodies: workspace.client.bodies(), ..usual }.adopting(&named.variant);
    workspace.check_models(&setup)?;
    let donors = Donors { preferred: Vec::new(), all: results.questions.clone() };
    let spec = RunSpec { donors, ..RunSpec::new(results.set.clone(), setup, vec![named.variant.clone()]) };
    let status = super::block_on(run::execute(&workspace, &[SetRun { spec, jobs }], &args.mode))?;

    if !args.mode.dry_run && !args.mode.jsonl {
        let after = workspace.results(&results.set)?;
        let baseline = after.index_of(named.id);
        let beside = after.index_of(results.variants[beside].id);
        let scope = Scope { variants: Vec::from_iter(beside), baseline, ..scope };
        for table in analysis::tables(&after, Report::Compare, &scope) {
            output::write(format!("\n{}", analysis::table_text(&table)))?;
        }
    }
    Ok(status)
}
