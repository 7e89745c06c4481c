//! `sot report`: tables of the stored results.

use std::borrow::Cow;
use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;

use super::output;
use super::scope_flags::ScopeFlags;
use crate::analysis::{self, Excerpt, Format, Report, Scope, Table};
use crate::config::Home;
use crate::trial::Results;
use crate::workspace::{Access, Workspace};
use crate::{spelling, text};

/// The time between two lines of progress, where standard error is not a terminal.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// [default: every one that has data, except similarity]
    #[arg(value_name = "REPORT", value_parser = one_of(&Report::ALL, Report::name))]
    report: Option<Report>,
    /// html is one page with charts and every trial's narrative; svg is a figure to print
    #[arg(long, default_value = "table", value_parser = one_of(&Format::ALL, Format::name))]
    format: Format,
    /// Only the tables with these words in their title, such as "by subject"
    #[arg(long, value_name = "WORDS")]
    table: Option<String>,
    /// Only these columns, in this order, such as n,score,interval; those that name a row stay
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave out the notes under the tables
    #[arg(long)]
    no_notes: bool,
    /// Compare each variant with this one, instead of every pair
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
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
    ensure!(
        args.columns.is_empty() || !matches!(args.format, Format::Csv | Format::Json),
        "--columns does not apply to {}, which always has every field; leave it out",
        args.format.name()
    );
    let workspace = super::open(home, Access::Report)?;
    let mut results = args.scope_flags.results(&workspace)?;
    let scope = args.scope_flags.scope(&workspace, &mut results, args.baseline.as_deref())?;
    let mut results = Cow::Owned(results);
    // The terminal's table is for the user; every other format is for handing on.
    let causes_note = match args.format {
        Format::Table => None,
        _ => analysis::withhold_proposed_causes(&mut results, &scope),
    };

    let mut tables = match args.report {
        Some(Report::Similarity) => similarity(&workspace, &results, &scope, args.encoder.as_deref())?,
        Some(report) => analysis::tables(&results, report, &scope),
        None => analysis::all_tables(&results, &scope),
    };
    analysis::note_on_causes(&mut tables, causes_note.as_deref());
    if tables.is_empty() {
        let report = args.report.unwrap_or(Report::Accuracy);
        let questions = match &scope.slice {
            Some(slice) => format!("{} ({})", results.set, slice.label),
            None => results.set.clone(),
        };
        output::eprint(&format!("There is no data for {} on {questions}. {}", report.name(), report.needs()));
    }
    let excerpt = Excerpt { title: args.table, columns: args.columns, no_notes: args.no_notes };
    let tables = excerpt.of(tables, &results, &scope)?;
    // The other formats are read by programs, which are owed a valid document.
    if !tables.is_empty() || args.format != Format::Table {
        let mut out = BufWriter::new(std::io::stdout().lock());
        workspace.write_report(&results, &scope, &tables, args.format, &mut out)?;
        out.flush()?;
    }
    output::warn(workspace.damage_warning().as_slice());
    Ok(ExitCode::SUCCESS)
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
