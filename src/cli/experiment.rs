//! An experiment file is `sot run`'s flags as TOML.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::CommandFactory;
use clap::parser::ValueSource;
use toml::Value;

use super::Cli;
use crate::{file, spelling};

/// The experiments of the paper and the controls that it lacks, by name.
pub const SHIPPED: [(&str, &str); 8] = [
    ("table-1", include_str!("../../experiments/table-1.toml")),
    ("table-2", include_str!("../../experiments/table-2.toml")),
    ("table-3", include_str!("../../experiments/table-3.toml")),
    ("table-4", include_str!("../../experiments/table-4.toml")),
    ("table-5", include_str!("../../experiments/table-5.toml")),
    ("table-6", include_str!("../../experiments/table-6.toml")),
    ("table-7", include_str!("../../experiments/table-7.toml")),
    ("controls", include_str!("../../experiments/controls.toml")),
];

/// The arguments, with those of the experiment that they name. The command line wins.
pub fn expand(mut args: Vec<OsString>) -> Result<Vec<OsString>> {
    let cli = Cli::command();
    let Ok(matches) = cli.clone().try_get_matches_from(&args) else { return Ok(args) };
    let Some((name @ ("run" | "trace" | "improve"), given)) = matches.subcommand() else { return Ok(args) };
    let Some(run) = cli.find_subcommand(name) else { return Ok(args) };
    let file = given.get_one::<PathBuf>("file");
    let in_place_of_file =
        file.filter(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
    let Some(path) = given.get_one::<PathBuf>("experiment").or(in_place_of_file) else { return Ok(args) };
    args.retain(|arg| in_place_of_file.is_none_or(|file| arg != file.as_os_str()));

    let mut warnings = Vec::new();
    let text = match SHIPPED.iter().find(|(name, _)| Path::new(name) == path && !path.is_file()) {
        Some((_, text)) => (*text).to_owned(),
        None => file::read_text(path, &mut warnings).with_context(|| {
            format!(
                "cannot read the experiment {} (controls and table-1 to table-7 are built in)",
                path.display()
            )
        })?,
    };
    super::output::warn(&warnings);
    let table: toml::Table = file::parse_toml(path, &text, "setting")?;
    if table.contains_key("stage") {
        bail!("{0} is a method and no experiment; run it with --method {0}", path.display());
    }
    let is_given = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
    if is_given("model") && table.contains_key("narrator") && table.contains_key("solver") {
        bail!(
            "{} names both roles, so --model would change nothing; use --narrator and --solver",
            path.display()
        );
    }
    // Paths are relative to the experiment; a name such as `jeebench` is left as it is.
    let beside =
        |place: &str| Some(path.with_file_name(place)).filter(|path| path.exists()).unwrap_or(place.into());
    let mut added: Vec<OsString> = Vec::new();
    for (key, value) in &table {
        let context = || format!("{}: {key}", path.display());
        if key == "questions" {
            if file.is_none() || in_place_of_file.is_some() {
                added.push(beside(&scalar(value).with_context(context)?).into());
            }
            continue;
        }
        let flag = run.get_arguments().find(|arg| arg.get_long() == Some(&key.replace('_', "-")));
        let Some((flag, long)) = flag.and_then(|flag| Some((flag, flag.get_long()?))) else {
            let known = run.get_arguments().filter_map(clap::Arg::get_long).chain(["questions"]);
            bail!("{}: {}", path.display(), spelling::unknown("setting", key, known));
        };
        if is_given(flag.get_id().as_str()) {
            continue;
        }
        let values = match value {
            Value::Boolean(on) => {
                added.extend(on.then(|| format!("--{long}").into()));
                continue;
            }
            Value::Array(list) => list.iter().map(scalar).collect::<Result<_>>().with_context(context)?,
            Value::String(place) if long == "prompts" => vec![beside(place).to_string_lossy().into()],
            value => vec![scalar(value).with_context(context)?],
        };
        let relative = |word: String| {
            if long == "method" && word.ends_with(".toml") {
                beside(&word).to_string_lossy().into()
            } else {
                word
            }
        };
        let values: Vec<String> = values.into_iter().map(relative).collect();
        let values = if ["column", "candidate"].contains(&long) { values } else { vec![values.join(",")] };
        added.extend(values.iter().map(|value| format!("--{long}={value}").into()));
    }
    args.splice(2..2, added);
    Ok(args)
}

fn scalar(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        _ => Err(anyhow!("give a text, a number or a list of them")),
    }
}
