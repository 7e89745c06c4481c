//! `sot doctor`: checks the paths, servers, models, data sets and terminal, and says what to do about each fault.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result};
use indicatif::DecimalBytes;
use serde_json::json;

use super::output;
use crate::config::{Home, Settings};
use crate::method::{Library, Setup};
use crate::model::hub::{Hub, Repo};
use crate::model::{self, Client, ModelSpec, Reach, ServerReport, ServerState, Thinking, builtin};
use crate::question::DATASETS;
use crate::trial::JudgeChoice;
use crate::workspace::Access;

/// A mark such as `✓`, the name of what was checked, and what was found.
type Row = Vec<String>;

fn row(mark: &str, name: &str, finding: impl Into<String>) -> Row {
    vec![mark.into(), name.into(), finding.into()]
}

fn print_section(title: &str, rows: &[Row], jsonl: bool) -> Result<()> {
    if jsonl {
        for row in rows {
            let state = match row[0].as_str() {
                "✓" => "ok",
                "✗" => "fault",
                "?" => "doubtful",
                _ => "absent",
            };
            let section = title.to_lowercase();
            output::print_json(
                &json!({"section": section, "name": row[1], "state": state, "finding": row[2]}),
            )?;
        }
        return Ok(());
    }
    output::print(&format!("{title}\n  {}\n", output::columns(rows).replace('\n', "\n  ")))
}

pub fn run(home: &Home, jsonl: bool) -> Result<ExitCode> {
    let loaded = Settings::load(home).and_then(|settings| Ok((settings.client(home)?, settings)));
    print_section("Paths", &path_rows(home, loaded.as_ref().err()), jsonl)?;
    // Broken settings leave the servers' addresses unknown.
    if let Ok((client, settings)) = &loaded {
        print_servers_and_models(client, settings, jsonl)?;
    }
    print_section("Data sets", &dataset_rows(), jsonl)?;
    print_section("Terminal", &[terminal_row()], jsonl)?;
    Ok(ExitCode::from(if loaded.is_ok() { 0 } else { 2 }))
}

fn path_rows(home: &Home, bad_settings: Option<&anyhow::Error>) -> [Row; 4] {
    let checked = |name, finding: Result<String>| match finding {
        Ok(finding) => row("✓", name, finding),
        Err(error) => row("✗", name, format!("{error:#}")),
    };
    let settings = match bad_settings {
        Some(error) => row("✗", "settings", format!("{error:#}")),
        None if home.settings().exists() => row("✓", "settings", home.settings().display().to_string()),
        None => row("-", "settings", format!("{} (none yet)", home.settings().display())),
    };
    let downloads = row("✓", "downloads", Hub::from_env().cache_dir().display().to_string());
    [settings, checked("prompts", check_prompts(home)), checked("results", check_store(home)), downloads]
}

/// Checks every method with the prompts in force, and the user's techniques.
fn check_prompts(home: &Home) -> Result<String> {
    let folder = home.prompts().0.display().to_string();
    let library = Library::read(home.prompts())?;
    library.techniques()?;
    let model = ModelSpec::Builtin { model: builtin::default_model().into() };
    let setup = Setup { library, ..Setup::new(model) };
    for entry in setup.library.methods() {
        let method = entry.spec.clone()?;
        // An example that the user's prompts do not suit is no fault until it is chosen.
        if method.is_papers || home.prompts().method(&entry.name).exists() {
            Setup { method, ..setup.clone() }.check().context(folder.clone())?;
        }
    }
    Ok(format!("{folder} ({} edited)", setup.library.own().count()))
}

fn check_store(home: &Home) -> Result<String> {
    let variants = super::open(home, Access::List)?.variants()?;
    let trials: u32 = variants.iter().map(|listing| listing.trials).sum();
    Ok(format!("{} ({trials} trials)", home.store().display()))
}

fn print_servers_and_models(client: &Client, settings: &Settings, jsonl: bool) -> Result<()> {
    let narrator = settings.narrator.as_ref().or(settings.model.as_ref());
    let solver = settings.solver.as_ref().or(settings.model.as_ref());
    let judge = if let JudgeChoice::Model(judge) = &settings.judge { Some(judge) } else { None };
    let named: Vec<ModelSpec> = [narrator, solver, judge].into_iter().flatten().cloned().collect();
    let reports = super::block_on(async { Ok(client.discover(Reach::All, &named).await) })?;
    print_section("Servers", &Vec::from_iter(reports.iter().map(server_row)), jsonl)?;
    let mut rows = Vec::new();
    for (role, model) in [("narrator", narrator), ("solver", solver), ("judge", judge)] {
        rows.push(match model {
            Some(model) => model_row(role, model, client, &reports),
            None => row("-", role, format!("not chosen; press m in the explorer, or pass --{role}")),
        });
    }
    if builtin::AVAILABLE {
        rows.extend(builtin::offered().iter().map(built_in_row));
    } else {
        rows.push(row("-", "builtin", "not in this build; install sot with its default features"));
    }
    print_section("Models", &rows, jsonl)
}

fn server_row(report: &ServerReport) -> Row {
    match report.state {
        ServerState::Answers => {
            let mut finding = format!("{} lists {} models", report.url, report.models.len());
            if let Some(judge) = report.models.iter().find(|listed| listed.judge_class) {
                finding += &format!("; a judge like the paper's: --judge {}", judge.spec);
            }
            if !report.advice.is_empty() {
                finding += &format!("; {}", report.advice);
            }
            row("✓", &report.name, finding)
        }
        ServerState::Refused => row("✗", &report.name, &report.advice),
        ServerState::NoKey | ServerState::Down => row("-", &report.name, &report.advice),
    }
}

fn model_row(role: &str, model: &ModelSpec, client: &Client, reports: &[ServerReport]) -> Row {
    if let Err(error) = client.check(model, Thinking::Default) {
        return row("✗", role, error.to_string());
    }
    let everywhere = reports.iter().flat_map(|report| &report.models).map(|listed| &listed.spec);
    let listed =
        Vec::from_iter(everywhere.filter(|spec| spec.server() == model.server()).map(ModelSpec::model));
    if matches!(model, ModelSpec::Builtin { .. }) || listed.contains(&model.model()) {
        return row("✓", role, model.to_string());
    }
    if listed.is_empty() {
        return row("✗", role, format!("{model}: its server lists no models; see above"));
    }
    let hint = model::nearest(model.model(), listed).map(|name| format!("; did you mean {name}?"));
    row("?", role, format!("{model} is not in its server's list{}", hint.unwrap_or_default()))
}

fn built_in_row(offered: &builtin::Offered) -> Row {
    let (model, facts) = (offered.model, offered.facts());
    let default = if model == builtin::default_model() { " (plain `builtin` on this machine)" } else { "" };
    match builtin::download_needed(model).map(DecimalBytes) {
        None => row("✓", "builtin", format!("{model} is ready{default}; {facts}")),
        Some(size) => row("-", "builtin", format!("{model} downloads {size} on first use{default}; {facts}")),
    }
}

fn dataset_rows() -> Vec<Row> {
    let hub = Hub::from_env();
    let mut rows = vec![if hub.has_token() {
        row("✓", "hub token", "found")
    } else {
        row("-", "hub token", "none; GPQA needs one in HF_TOKEN")
    }];
    for dataset in DATASETS {
        rows.push(match hub.cached(Repo::Dataset(dataset.repo), dataset.file) {
            Some(_) => row("✓", dataset.name, "downloaded"),
            None => row("-", dataset.name, format!("`sot get {}` downloads it", dataset.name)),
        });
    }
    rows
}

fn terminal_row() -> Row {
    if !std::io::stdout().is_terminal() {
        return row("-", "screen", "output is not a terminal; the explorer needs one, `sot run` does not");
    }
    let kind = std::env::var("TERM").unwrap_or("TERM is not set".into());
    row("✓", "screen", format!("{kind}, {}", crate::tui::describe_terminal()))
}
