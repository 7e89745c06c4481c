//! `sot report`: tables of the stored results.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;

use super::output;
use super::slice::Slicing;
use crate::analysis::{self, Format, Report, Scope, Table};
use crate::config::Home;
use crate::model::ModelSpec;
use crate::store::Store;
use crate::trial::Results;
use crate::workspace::Access;
use crate::{spelling, text};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// [default: every one that has data, except similarity]
    #[arg(value_name = "TABLE", value_parser = one_of(&Report::ALL, Report::name))]
    report: Option<Report>,
    /// html is one page with charts and every trial's narrative
    #[arg(long, default_value = "table", value_parser = one_of(&Format::ALL, Format::name))]
    format: Format,
    /// The questions to report on, by name or file [default: the set that was run last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Only these variants: a whole name, or a part for all that hold it; may be repeated
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// Compare each variant with this one, instead of every pair
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Show this judge's counts: a model, or a name that `sot report judges` gives [default: each variant's usual]
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,
    /// The encoder for BERTScore: a hub id, a folder or none [default: FacebookAI/roberta-base]
    #[arg(long, value_name = "MODEL")]
    encoder: Option<String>,
    #[command(flatten)]
    slicing: Slicing,
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&one| name(one)))
        .try_map(move |word| spelling::choose("value", &word, all, name))
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let workspace = super::open(home, Access::Report)?;
    let store = workspace.store();
    let mut results = store.results(&workspace.find_set(args.set.as_deref())?)?;
    output::warn(workspace.staleness_of(&results.set)?.as_slice());
    output::warn(workspace.damage_warning().as_slice());
    ensure!(!results.trials.is_empty(), "{} has no results yet; start with `sot run`", results.set);
    if let Some(word) = &args.judge {
        results.show_judge(&judge(&results, word)?);
    }
    let variants = args.variants.iter().map(|words| variants(&results, words)).collect::<Result<Vec<_>>>()?;
    let baseline = args.baseline.map(|word| baseline(&results, &word)).transpose()?;
    let mut scope = Scope { variants: variants.concat(), baseline, ..Scope::default() };
    ensure!(
        (0..results.variants.len()).any(|index| scope.has_variant(&results, index)),
        "every variant of {} is hidden; name one with --variant, or use `sot results show`",
        results.set
    );
    scope.slice = args.slicing.slice(&results, &scope, store)?;

    let tables = match args.report {
        Some(Report::Similarity) => {
            let encoder = args.encoder.or(workspace.settings.encoder.clone());
            similarity(&results, &scope, store, encoder.as_deref().unwrap_or(analysis::DEFAULT_ENCODER))?
        }
        Some(report) => analysis::tables(&results, report, &scope),
        None => analysis::all_tables(&results, &scope),
    };
    if tables.is_empty() {
        let report = args.report.unwrap_or(Report::Accuracy);
        let slice = scope.slice.as_ref().map_or(String::new(), |slice| format!(" ({})", slice.label));
        output::tell(&format!(
            "There is no data for {} on {}{slice}. {}",
            report.name(),
            results.set,
            report.needs()
        ));
    }
    // The other formats are read by programs, which are owed a valid document.
    if !tables.is_empty() || args.format != Format::Table {
        output::write(analysis::export(&results, &scope, store, &tables, args.format)?)?;
    }
    output::warn(workspace.damage_warning().as_slice());
    Ok(ExitCode::SUCCESS)
}

/// The name of the judge that is called `word`, or else of the only one that it is part of.
fn judge(results: &Results, word: &str) -> Result<String> {
    let all = results.judges();
    ensure!(!all.is_empty(), "no narrative of {} is judged yet; run `sot judge --judge MODEL`", results.set);
    let mut spellings =
        [word.to_owned()].into_iter().chain(word.parse().map(|model: ModelSpec| model.to_string()));
    if let Some(called) = spellings.find(|word| all.iter().any(|name| name.is_called(word))) {
        return Ok(called);
    }
    let families: BTreeSet<String> = all.iter().map(|name| name.family()).collect();
    match Vec::from_iter(families.iter().filter(|family| family.contains(word)))[..] {
        [only] => Ok(only.clone()),
        _ => bail!(
            "--judge: {} was judged by {}; choose one",
            results.set,
            Vec::from_iter(families).join(", ")
        ),
    }
}

/// The variant of that name, or else those that any word of the comma list is part of.
/// A part finds hidden variants only if it finds no others.
fn variants(results: &Results, words: &str) -> Result<Vec<usize>> {
    let all = &results.variants;
    if let Some(index) = all.iter().position(|named| named.names().contains(&words)) {
        return Ok(vec![index]);
    }
    if let Some((first, rest)) = words.split_once(',') {
        return Ok([variants(results, first.trim())?, variants(results, rest.trim())?].concat());
    }
    let fits = |&index: &usize| all[index].names().iter().any(|name| name.contains(words));
    let (hidden, shown): (Vec<usize>, _) = (0..all.len()).filter(fits).partition(|&index| all[index].hidden);
    let found = if shown.is_empty() { hidden } else { shown };
    let labels = all.iter().map(|named| named.label.as_str());
    ensure!(!found.is_empty() && !words.is_empty(), spelling::unknown("variant", words, labels));
    Ok(found)
}

/// Of several that fit, the one whose name the others only add to: `story-of-thought` among its ablations.
fn baseline(results: &Results, word: &str) -> Result<usize> {
    let found = variants(results, word)?;
    let name = |index: &usize| results.variants[*index].name.as_str();
    let is_stem = |stem: &&usize| {
        let prefix = format!("{}/", name(stem));
        found.iter().all(|other| other == *stem || name(other).starts_with(&prefix))
    };
    match found.iter().find(is_stem) {
        Some(&index) => Ok(index),
        None => {
            let labels = found.iter().map(|&index| results.variants[index].label.as_str());
            let names = labels.collect::<Vec<_>>().join(", ");
            bail!("--baseline \"{word}\" fits several variants; choose one of {names}")
        }
    }
}

fn similarity(results: &Results, scope: &Scope, store: &Store, encoder: &str) -> Result<Vec<Table>> {
    let (spinner, mut last_line) = (ProgressBar::new_spinner(), Instant::now());
    let mut progress = |message: String| {
        if std::io::stderr().is_terminal() {
            spinner.set_message(text::one_line(&message));
        } else if last_line.elapsed() >= BETWEEN_LINES {
            last_line = Instant::now();
            output::tell(&message);
        }
    };
    let tables = super::block_on(analysis::similarity(results, scope, store, encoder, &mut progress));
    spinner.finish_and_clear();
    tables
}
