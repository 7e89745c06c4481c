//! `sot doctor`: what was found, and what to do about the rest.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result};
use indicatif::DecimalBytes;

use super::output;
use crate::config::{Home, Settings};
use crate::method::{Library, Setup};
use crate::model::hub::{Hub, Repo};
use crate::model::{self, Client, ModelSpec, Reach, ServerReport, ServerState, Thinking, builtin};
use crate::question::DATASETS;
use crate::trial::JudgeChoice;
use crate::workspace::Access;

type Row = Vec<String>;

fn row(mark: &str, name: &str, finding: impl Into<String>) -> Row {
    vec![mark.into(), name.into(), finding.into()]
}

fn section(title: &str, rows: &[Row]) -> Result<()> {
    output::print(&format!("{title}\n  {}\n", output::columns(rows).replace('\n', "\n  ")))
}

pub fn run(home: &Home) -> Result<ExitCode> {
    let loaded = Settings::load(home).and_then(|settings| Ok((settings.client(home)?, settings)));
    section("Paths", &paths(home, loaded.as_ref().err()))?;
    // Broken settings leave the servers' addresses unknown.
    if let Ok((models, settings)) = &loaded {
        let judge = if let JudgeChoice::Model(judge) = &settings.judge { Some(judge.clone()) } else { None };
        let role = |model: &Option<ModelSpec>| model.clone().or(settings.model.clone());
        let roles =
            [("narrator", role(&settings.narrator)), ("solver", role(&settings.solver)), ("judge", judge)];
        let named: Vec<ModelSpec> = roles.iter().filter_map(|(_, model)| model.clone()).collect();
        let reports = super::block_on(async { Ok(models.discover(Reach::All, &named).await) })?;
        section("Servers", &reports.iter().map(server).collect::<Vec<_>>())?;
        let roles = roles.iter().map(|(role, model)| cast(role, model.as_ref(), models, &reports));
        section("Models", &roles.chain(built_in()).collect::<Vec<_>>())?;
    }
    section("Data sets", &data_sets())?;
    section("Terminal", &terminal())?;
    Ok(ExitCode::from(if loaded.is_ok() { 0 } else { 2 }))
}

fn paths(home: &Home, bad_settings: Option<&anyhow::Error>) -> Vec<Row> {
    let checked = |name, finding: Result<String>| match finding {
        Ok(finding) => row("✓", name, finding),
        Err(error) => row("✗", name, format!("{error:#}")),
    };
    let settings = match bad_settings {
        Some(error) => row("✗", "settings", format!("{error:#}")),
        None if home.settings().exists() => row("✓", "settings", home.settings().display().to_string()),
        None => row("-", "settings", format!("{} (none yet)", home.settings().display())),
    };
    let prompts = checked_prompts(home);
    let results = super::open(home, Access::List).and_then(|workspace| {
        let trials: u32 = workspace.variants()?.iter().map(|listing| listing.trials).sum();
        Ok(format!("{} ({trials} trials)", home.store().display()))
    });
    let downloads = row("✓", "downloads", Hub::from_env().cache_dir().display().to_string());
    vec![settings, checked("prompts", prompts), checked("results", results), downloads]
}

/// Checks every method with the prompts in force, and the user's techniques.
fn checked_prompts(home: &Home) -> Result<String> {
    let library = Library::read(home.prompts())?;
    library.techniques()?;
    let setup =
        Setup { library, ..Setup::new(ModelSpec::Builtin { model: builtin::default_model().into() }) };
    for entry in setup.library.methods() {
        let checked = Setup { method: entry.spec.clone()?, ..setup.clone() }.check();
        // An example that the user's prompts do not suit is no fault until it is chosen.
        if entry.spec.as_ref().is_ok_and(|method| method.is_papers)
            || home.prompts().method(&entry.name).exists()
        {
            checked.with_context(|| home.prompts().0.display().to_string())?;
        }
    }
    Ok(format!("{} ({} edited)", home.prompts().0.display(), setup.library.own().count()))
}

fn server(report: &ServerReport) -> Row {
    match report.state {
        ServerState::Answers => {
            let judge = report.models.iter().find(|listed| listed.judge_class);
            let judge = judge
                .map(|listed| format!("; a judge like the paper's: --judge {}", listed.spec))
                .unwrap_or_default();
            let advice =
                if report.advice.is_empty() { String::new() } else { format!("; {}", report.advice) };
            row(
                "✓",
                &report.name,
                format!("{} lists {} models{judge}{advice}", report.url, report.models.len()),
            )
        }
        ServerState::Refused => row("✗", &report.name, &report.advice),
        ServerState::NoKey | ServerState::Down => row("-", &report.name, &report.advice),
    }
}

fn cast(role: &str, model: Option<&ModelSpec>, models: &Client, reports: &[ServerReport]) -> Row {
    let Some(model) = model else {
        return row("-", role, format!("not chosen; press m in the explorer, or pass --{role}"));
    };
    let listed = reports
        .iter()
        .flat_map(|report| &report.models)
        .filter(|listed| listed.spec.server() == model.server());
    let listed: Vec<&str> = listed.map(|listed| listed.spec.model()).collect();
    match models.check(model, Thinking::Default) {
        Err(error) => row("✗", role, error.to_string()),
        Ok(()) if matches!(model, ModelSpec::Builtin { .. }) || listed.contains(&model.model()) => {
            row("✓", role, model.to_string())
        }
        Ok(()) if listed.is_empty() => {
            row("✗", role, format!("{model}: its server lists no models; see above"))
        }
        Ok(()) => {
            let hint = model::nearest(model.model(), listed).map(|name| format!("; did you mean {name}?"));
            row("?", role, format!("{model} is not in its server's list{}", hint.unwrap_or_default()))
        }
    }
}

fn built_in() -> Vec<Row> {
    if !builtin::AVAILABLE {
        return vec![row("-", "builtin", "not in this build; install sot with its default features")];
    }
    let describe = |offered: &builtin::Offered| {
        let default =
            if offered.model == builtin::default_model() { " (plain `builtin` on this machine)" } else { "" };
        match builtin::download_needed(offered.model) {
            None => row("✓", "builtin", format!("{} is ready{default}", offered.model)),
            Some(bytes) => row(
                "-",
                "builtin",
                format!("{} downloads {} on first use{default}", offered.model, DecimalBytes(bytes)),
            ),
        }
    };
    builtin::MODELS.iter().map(describe).collect()
}

fn data_sets() -> Vec<Row> {
    let hub = Hub::from_env();
    let token = match hub.has_token() {
        true => row("✓", "hub token", "found"),
        false => row("-", "hub token", "none; GPQA needs one in HF_TOKEN"),
    };
    let sets = DATASETS.iter().map(|dataset| match hub.cached(Repo::Dataset(dataset.repo), dataset.file) {
        Some(_) => row("✓", dataset.name, "downloaded"),
        None => row("-", dataset.name, format!("`sot get {}` downloads it", dataset.name)),
    });
    [token].into_iter().chain(sets).collect()
}

fn terminal() -> Vec<Row> {
    let kind = std::env::var("TERM").unwrap_or_else(|_| "TERM is not set".into());
    let screen = match std::io::stdout().is_terminal() {
        true => row("✓", "screen", format!("{kind}, {}", crate::tui::describe_terminal())),
        false => row("-", "screen", "output is not a terminal; the explorer needs one, `sot run` does not"),
    };
    vec![screen]
}
