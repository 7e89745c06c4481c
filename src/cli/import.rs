//! `sot import`: a bundle, or another tool's results.

use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde_json::json;

use super::output;
use super::selection::ReadingFlags;
use crate::analysis::{GPQA_REMINDER, counted};
use crate::config::Home;
use crate::model::ModelSpec;
use crate::workspace::{Access, Imported, ImportedVariant, SameModel, is_bundle};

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
    reuse_for: Vec<SameModel>,
    /// What to call the model of another tool's results [default: as the file or its name says]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model_name: Option<String>,
    /// Print a line of JSON for each variant and set
    #[arg(long)]
    jsonl: bool,
    #[command(flatten)]
    reading: ReadingFlags,
}

/// Parses `MODEL` or `THEIRS=MODEL`. A URL's query has `=` too, so the text is split where both sides are models.
fn same_model(text: &str) -> Result<SameModel, <ModelSpec as FromStr>::Err> {
    for (at, _) in text.match_indices('=') {
        if let (Ok(theirs), Ok(own)) = (text[..at].parse(), text[at + 1..].parse()) {
            return Ok(SameModel { theirs: Some(theirs), own });
        }
    }
    Ok(SameModel { theirs: None, own: text.parse()? })
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(home, Access::Run(Default::default()))?;
    let imported = if is_bundle(&args.file) {
        ensure!(args.model_name.is_none(), "a bundle names its models; leave out --model-name");
        workspace.import_bundle(&args.file, &args.reuse_for)?
    } else {
        ensure!(
            args.reuse_for.is_empty(),
            "--reuse-for is for a bundle, since another tool's prompts are not ours"
        );
        let source = args.reading.source(args.file);
        workspace.import_log(&source.place, &source.options, args.model_name.as_deref())?
    };
    output::warn(&imported.warnings);
    for note in &imported.notes {
        output::note(note);
    }
    if args.jsonl {
        for variant in &imported.variants {
            let ImportedVariant { set, label, trials, new_trials, disputed_trials, is_set_apart, .. } =
                variant;
            output::print_json(&json!({
                "set": set,
                "variant": workspace.variant_name(&variant.variant)?,
                "label": label,
                "trials": trials,
                "new_trials": new_trials,
                "disputed_trials": disputed_trials,
                "kept_apart": is_set_apart,
            }))?;
        }
    } else {
        output::print(&summary(&imported, !args.reuse_for.is_empty()))?;
    }
    if imported.is_gpqa {
        output::eprint(GPQA_REMINDER);
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(imported: &Imported, has_reused: bool) -> String {
    let mut lines = Vec::new();
    for variant in &imported.variants {
        let set = if imported.sets.len() > 1 { format!(" on {}", variant.set) } else { String::new() };
        lines.push(format!("{}{set}: {}", variant.label, describe(variant)));
    }
    if has_reused {
        lines.push(format!(
            "{} now stand for your own server's too.",
            counted(imported.reused_calls, "more call")
        ));
    }
    lines.push(match &imported.sets[..] {
        [set] => format!("They are in the set {set}. `sot` opens it, and `sot report` sums it up."),
        sets => format!(
            "They are in the sets {}. `sot` opens the first, and `sot report` sums up all.",
            sets.join(", ")
        ),
    });
    lines.join("\n")
}

fn describe(variant: &ImportedVariant) -> String {
    let mut line = format!("{}, {} new", counted(variant.trials, "trial"), variant.new_trials);
    if variant.is_set_apart {
        line += "; you have other replies to the same calls, so these are kept apart";
    }
    if variant.disputed_trials > 0 {
        line += &format!(
            "; we read {} otherwise than the other tool did, which the filter is:disputed shows",
            variant.disputed_trials
        );
    }
    if variant.other_labels > 0 {
        line += &format!("; your own labels stay in force on {}", counted(variant.other_labels, "narrative"));
    }
    line
}
