//! `sot report`: tables of the stored results.

use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;

use super::output;
use super::scope_flags::ScopeFlags;
use super::variant_names::VariantNames;
use crate::analysis::{self, Excerpt, Format, Pairs, Report, Scope, ScopedResults, Table};
use crate::config::Home;
use crate::method::Factor;
use crate::trial::Results;
use crate::workspace::{Access, Workspace};
use crate::{spelling, text};

/// The time between two lines of progress, where standard error is not a terminal.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// [default: every one that has data, except similarity; story and cost after the experiment story]
    #[arg(value_name = "REPORT", value_parser = one_of(&Report::ALL, Report::name))]
    report: Option<Report>,
    /// html is one page with charts and every trial's story; svg is a figure to print
    #[arg(long, default_value = "table", value_parser = one_of(&Format::ALL, Format::name))]
    format: Format,
    /// The same as --format jsonl: a line for each row, with the answer and the notes on standard error
    #[arg(long, conflicts_with = "format")]
    jsonl: bool,
    /// Only the tables with these words in their title, such as "by subject"
    #[arg(long, value_name = "WORDS")]
    table: Option<String>,
    /// Only these columns, in this order, such as n,score,interval; those that name a row stay
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave out the notes under the tables
    #[arg(long)]
    no_notes: bool,
    /// Compare the variants that differ only in this, such as method, control, techniques, narrator, order, thinking
    /// or prompt: a row for each set and model, and one that pools them
    #[arg(long, value_name = "FACTOR", value_parser = Factor::parse)]
    by: Option<Factor>,
    /// Compare each variant with this one; with --by, the value to compare the others with
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Compare every pair of variants, and not only those that differ in one dimension
    #[arg(long, conflicts_with_all = ["by", "baseline"])]
    all_pairs: bool,
    /// The encoder for BERTScore: a hub id, a folder or none [default: FacebookAI/roberta-base]
    #[arg(long, value_name = "MODEL")]
    encoder: Option<String>,
    #[command(flatten)]
    scope_flags: ScopeFlags,
}

/// Parses one of `all` by its `name`.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&one| name(one)))
        .try_map(move |word| spelling::choose("value", &word, all, name))
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let format = if args.jsonl { Format::Jsonl } else { args.format };
    ensure!(
        args.columns.is_empty() || !format.is_for_programs(),
        "--columns does not apply to {}, which always has every field; leave it out",
        format.name()
    );
    let is_compare = args.report.is_none_or(|report| report == Report::Compare);
    ensure!(
        is_compare || (args.by.is_none() && !args.all_pairs),
        "--by and --all-pairs are for `sot report compare`"
    );
    let report = if args.by.is_some() { Some(Report::Compare) } else { args.report };
    let workspace = super::open(home, Access::Report)?;
    let mut study = chosen_study(&args, &workspace)?;
    let mut causes_notes = Vec::new();
    // The terminal's table is for the user; every other format is for handing on.
    for set in study.iter_mut().filter(|_| format != Format::Table) {
        causes_notes.push(analysis::withhold_proposed_causes(&mut set.results, &set.scope));
    }

    let mut tables = analysis::study_tables(&study, report);
    for ScopedResults { results, scope } in study.iter().filter(|_| report == Some(Report::Similarity)) {
        tables.extend(similarity(&workspace, results, scope, args.encoder.as_deref())?);
    }
    for (set, note) in study.iter().zip(&causes_notes) {
        analysis::note_on_causes(&mut tables, &set.results.set, note.as_deref());
    }
    // Chosen columns all stay, and without notes there is no place for a figure that every row has.
    let is_tidied = !format.is_for_programs() && args.columns.is_empty() && !args.no_notes;
    let excerpt = Excerpt { title: args.table, columns: args.columns, no_notes: args.no_notes };
    let mut tables = excerpt.of(tables, &study)?;
    if is_tidied {
        tables = analysis::for_reading(tables);
    }
    if tables.is_empty() {
        output::eprint(&no_data(&study, report.unwrap_or(Report::Accuracy), args.by));
    }
    // The other formats are read by programs, which are owed a valid document.
    if !tables.is_empty() || format != Format::Table {
        let mut out = BufWriter::new(std::io::stdout().lock());
        workspace.write_report(&study, &tables, format, &mut out)?;
        out.flush()?;
    }
    if format == Format::Jsonl {
        analysis::answers_and_notes(&study, &tables).iter().for_each(|line| output::eprint(line));
    }
    output::warn(workspace.damage_warning().as_slice());
    Ok(ExitCode::SUCCESS)
}

/// Reads the sets, each with the scope and the pairs that the flags choose.
fn chosen_study(args: &Args, workspace: &Workspace) -> Result<Vec<ScopedResults<'static>>> {
    let sets = args.scope_flags.results(workspace)?;
    let baselines = match (&args.baseline, args.by) {
        (None, _) => Vec::new(),
        (Some(word), None) => vec![VariantNames::of_sets(&sets).find_one("--baseline", word)?],
        (Some(word), Some(factor)) => factor.variants_with_value(&sets, word).context("--baseline")?,
    };
    let mut study = args.scope_flags.narrow(workspace, sets, &baselines)?;
    for set in &mut study {
        set.scope.pairs = match args.by {
            Some(factor) => Pairs::By { factor, baselines: baselines.clone() },
            None if args.baseline.is_some() => Pairs::WithBaseline,
            None if args.all_pairs => Pairs::All,
            None => Pairs::Neighbours,
        };
    }
    Ok(study)
}

fn no_data(study: &[ScopedResults], report: Report, by: Option<Factor>) -> String {
    let questions = study.iter().map(|ScopedResults { results, scope }| match &scope.slice {
        Some(slice) => format!("{} ({})", results.set, slice.label),
        None => results.set.clone(),
    });
    let needs = match by {
        Some(factor) => format!("Run two variants that differ only in their {}.", factor.name()),
        None => report.needs().into(),
    };
    format!("There is no data for {} on {}. {needs}", report.name(), Vec::from_iter(questions).join(", "))
}

/// Makes the similarity report, with its progress on standard error.
fn similarity(
    workspace: &Workspace,
    results: &Results,
    scope: &Scope,
    encoder: Option<&str>,
) -> Result<Vec<Table>> {
    let spinner = ProgressBar::new_spinner();
    let mut last_line = Instant::now();
    let mut progress = |message: String| {
        if std::io::stderr().is_terminal() {
            spinner.set_message(text::one_line(&message));
        } else if last_line.elapsed() >= BETWEEN_LINES {
            last_line = Instant::now();
            output::eprint(&message);
        }
    };
    let tables = super::block_on(workspace.similarity(results, scope, encoder, &mut progress));
    spinner.finish_and_clear();
    tables
}
