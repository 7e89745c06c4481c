//! Experiment files, which hold the flags of `sot run` as TOML.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::CommandFactory;
use clap::parser::ValueSource;
use toml::Value;

use super::Cli;
use crate::{file, spelling};

/// The commands that take an experiment.
const COMMANDS: [&str; 6] = ["run", "why", "trace", "improve", "check", "plan"];

/// The experiments of the paper and the controls that it lacks, by name.
pub const SHIPPED: [(&str, &str); 9] = [
    ("table-1", include_str!("../../experiments/table-1.toml")),
    ("table-2", include_str!("../../experiments/table-2.toml")),
    ("table-3", include_str!("../../experiments/table-3.toml")),
    ("table-4", include_str!("../../experiments/table-4.toml")),
    ("table-5", include_str!("../../experiments/table-5.toml")),
    ("table-6", include_str!("../../experiments/table-6.toml")),
    ("table-7", include_str!("../../experiments/table-7.toml")),
    ("controls", include_str!("../../experiments/controls.toml")),
    ("story", include_str!("../../experiments/story.toml")),
];

fn shipped_text(path: &Path) -> Option<&'static str> {
    let (_, text) = SHIPPED.iter().find(|(name, _)| Path::new(name) == path && !path.is_file())?;
    Some(text)
}

pub fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
}

pub fn is_built_in(experiment: &Path) -> bool {
    shipped_text(experiment).is_some()
}

/// Returns the arguments with the flags of the experiment that they name, if any. The command line wins.
pub fn expand(mut args: Vec<OsString>) -> Result<Vec<OsString>> {
    let cli = Cli::command();
    let Ok(matches) = cli.clone().try_get_matches_from(&args) else { return Ok(args) };
    let Some((name, given)) = matches.subcommand().filter(|(name, _)| COMMANDS.contains(name)) else {
        return Ok(args);
    };
    let Some(command) = cli.find_subcommand(name) else { return Ok(args) };
    let (mut experiments, files): (Vec<&PathBuf>, Vec<_>) =
        given.get_many("file").into_iter().flatten().partition(|file: &&PathBuf| is_toml(file));
    args.retain(|arg| experiments.iter().all(|file| arg != file.as_os_str()));
    let flagged = given.get_one::<PathBuf>("experiment");
    experiments.extend(flagged);
    let path = match experiments[..] {
        [] => return Ok(args),
        [path] => path,
        _ => bail!("give one experiment; it can list several sets and models"),
    };

    let table = read(path)?;
    let is_given = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
    if is_given("model") && table.contains_key("narrator") && table.contains_key("solver") {
        bail!(
            "{} names both roles, so --model would change nothing; use --narrator and --solver",
            path.display()
        );
    }
    let mut added: Vec<OsString> = Vec::new();
    if flagged.is_none() {
        added.extend(["--experiment".into(), path.into()]);
    }
    for (key, value) in &table {
        let context = || format!("{}: {key}", path.display());
        if key == "questions" {
            let places = words(value).with_context(context)?;
            ensure!(!places.is_empty(), "{}: name at least one file or data set", context());
            if files.is_empty() {
                added.extend(places.iter().map(|place| beside(path, place).into()));
            }
            continue;
        }
        let long = key.replace('_', "-");
        let Some(flag) = command.get_arguments().find(|arg| arg.get_long() == Some(&long)) else {
            let known = command.get_arguments().filter_map(clap::Arg::get_long).chain(["questions"]);
            bail!("{}: {}", path.display(), spelling::unknown("setting", key, known));
        };
        if !is_given(flag.get_id().as_str()) {
            added
                .extend(arguments(path, &long, value).with_context(context)?.into_iter().map(OsString::from));
        }
    }
    args.splice(2..2, added);
    Ok(args)
}

/// Reads the file at `path`, or else the shipped experiment of that name.
fn read(path: &Path) -> Result<toml::Table> {
    let mut warnings = Vec::new();
    let text = match shipped_text(path) {
        Some(text) => text.to_owned(),
        None => file::read_text(path, &mut warnings).with_context(|| {
            let path = path.display();
            format!("cannot read the experiment {path} (story, controls and table-1 to table-7 are built in)")
        })?,
    };
    super::output::warn(&warnings);
    let table: toml::Table = file::parse_toml(path, &text, "setting")?;
    if table.contains_key("stage") {
        bail!("{0} is a method and no experiment; run it with --method {0}", path.display());
    }
    Ok(table)
}

/// The arguments that give a value of the `experiment` to the flag `--LONG`.
fn arguments(experiment: &Path, long: &str, value: &Value) -> Result<Vec<String>> {
    let mut words = match value {
        Value::Boolean(true) => return Ok(vec![format!("--{long}")]),
        Value::Boolean(false) => return Ok(Vec::new()),
        value => words(value)?,
    };
    for word in &mut words {
        if long == "prompts" || long == "against" || (long == "method" && word.ends_with(".toml")) {
            *word = beside(experiment, word).to_string_lossy().into();
        }
    }
    // These flags are repeated, since their values may hold commas.
    let values = if ["column", "candidate"].contains(&long) { words } else { vec![words.join(",")] };
    Ok(values.iter().map(|value| format!("--{long}={value}")).collect())
}

/// Takes a path as relative to the experiment. A name such as `jeebench`, of no file there, is left as it is.
fn beside(experiment: &Path, place: &str) -> PathBuf {
    let path = experiment.with_file_name(place);
    if path.exists() { path } else { place.into() }
}

/// The items of a list, or a single value.
fn words(value: &Value) -> Result<Vec<String>> {
    match value {
        Value::Array(list) => list.iter().map(scalar).collect(),
        value => Ok(vec![scalar(value)?]),
    }
}

fn scalar(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        _ => Err(anyhow!("give a text, a number or a list of them")),
    }
}
