//! `sot import`: a bundle, or another tool's results.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use super::selection::Reading;
use crate::analysis::{GPQA_REMINDER, counted};
use crate::config::Home;
use crate::model::ModelSpec;
use crate::trial::Results;
use crate::workspace::Access;
use crate::workspace::transfer::{self, Copied, Kind};

const EXAMPLES: &str = "\
Examples:
  sot import study.sot
  sot import study.sot --reuse-for ollama:llama3:70b
  sot import logs/2026-03-01_gpqa.eval

It makes no call and changes no setting or prompt. Afterwards, `sot` opens what was imported.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A bundle, an Inspect log, lm-evaluation-harness's samples, or MMLU-Pro's results; told by its content
    file: PathBuf,
    /// Your own server of the bundle's model, for which its calls then stand; may be repeated
    #[arg(long, value_name = "[THEIRS=]MODEL", value_parser = same_model)]
    reuse_for: Vec<(Option<ModelSpec>, ModelSpec)>,
    /// What to call the model of another tool's results [default: as the file or its name says]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model_name: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

/// A URL's query has `=` too, so it is split where both sides are models.
fn same_model(text: &str) -> Result<(Option<ModelSpec>, ModelSpec), String> {
    let split = |(at, _)| Some((Some(text[..at].parse().ok()?), text[at + 1..].parse().ok()?));
    text.match_indices('=').find_map(split).map_or_else(|| Ok((None, text.parse()?)), Ok)
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(home, Access::Run(Default::default()))?;
    let (imported, reused) = if transfer::kind_of(&args.file) == Some(Kind::Bundle) {
        ensure!(args.model_name.is_none(), "a bundle names its models; leave out --model-name");
        workspace.import_bundle(&args.file, &args.reuse_for)?
    } else {
        ensure!(
            args.reuse_for.is_empty(),
            "--reuse-for is for a bundle, since another tool's prompts are not ours"
        );
        let source = args.reading.source(args.file);
        (workspace.import_log(&source.place, &source.options, args.model_name.as_deref())?, 0)
    };
    output::warn(&imported.warnings);
    imported.notes.iter().for_each(|note| output::note(note));
    let results = workspace.store().results(&imported.set)?;
    for copied in &imported.variants {
        output::print(&describe(copied, &workspace.store().variant_label(&copied.variant)?, &results))?;
    }
    if !args.reuse_for.is_empty() {
        output::print(&format!("{} now stand for your own server's too.", counted(reused, "more call")))?;
    }
    output::print(&format!(
        "They are in the set {}. `sot` opens it, and `sot report` sums it up.",
        imported.set
    ))?;
    if imported.is_gpqa {
        output::tell(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(copied: &Copied, label: &str, results: &Results) -> String {
    let trials = results.index_of(copied.variant.id()).map_or(&[][..], |variant| results.of_variant(variant));
    let disputed = trials.iter().filter(|trial| trial.is_disputed()).count();
    let remarks = [
        copied
            .is_set_apart
            .then(|| "you have other replies to the same calls, so these are kept apart".into()),
        (disputed > 0).then(|| {
            format!(
                "we read {disputed} otherwise than the other tool did, which the filter is:disputed shows"
            )
        }),
        (copied.other_labels > 0).then(|| {
            format!("your own labels stay in force on {}", counted(copied.other_labels, "narrative"))
        }),
    ];
    let first = format!("{label}: {}, {} new", counted(copied.trials, "trial"), copied.new);
    Vec::from_iter([first].into_iter().chain(remarks.into_iter().flatten())).join("; ")
}
