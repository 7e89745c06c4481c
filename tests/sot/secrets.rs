//! What a server's table adds to a request: secrets go nowhere else, and thinking fields are part of the variant.

use std::path::Path;

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, usual};

/// Every secret in these tests begins so.
const MARK: &str = "hush";

/// A home whose every request goes to `model`, as a proxy, so that stored URLs need no port.
struct Study {
    home: Home,
    model: Model,
}

struct Ran {
    status: Option<i32>,
    lines: String,
    told: String,
    calls: usize,
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/secrets/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The copy that an upgrade keeps is the old file as it was.
fn assert_no_secret_in(path: &Path) {
    if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| assert_no_secret_in(&entry.unwrap().path()));
    } else if path.extension().is_some_and(|extension| extension == "sot" || extension == "eval") {
        let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
        for index in 0..archive.len() {
            let mut bytes = Vec::new();
            std::io::copy(&mut archive.by_index(index).unwrap(), &mut bytes).unwrap();
            assert!(!text(&bytes).contains(MARK), "{}", path.display());
        }
    } else if !path.ends_with("settings.toml") && !path.ends_with("results.format-2.db") {
        assert!(!text(&std::fs::read(path).unwrap()).contains(MARK), "{}", path.display());
    }
}

impl Study {
    fn new(table: &str) -> Self {
        let model = Model::scripted(|request, out| {
            if request.body["model"] != "broken" {
                return out.say(&usual(request));
            }
            let mut fields = request.body.clone();
            fields["messages"].take();
            out.json(400, &json!({"error": {"message": format!("bad request {} {fields}", request.path)}}));
        });
        let study = Self { home: Home::with_quiz(2), model };
        study.home.write("settings.toml", table);
        study
    }

    /// As format 2 left it.
    fn released() -> Self {
        let study = Self::new(&fixture("settings.toml"));
        study.home.write("edit.md", &fixture("edit.md"));
        study.home.write(
            "adaptations.json",
            r#"{"m@http://gate.invalid/v1?code=hush-in-url": {"refused": ["seed"]}}"#,
        );
        let store = fixture("store.sql").replace("/study/", &study.home.path("").display().to_string());
        study.home.store().execute_batch(&store).unwrap();
        study
    }

    fn edit_settings(&self, from: &str, to: &str) {
        let settings = self.home.read("settings.toml");
        assert!(settings.contains(from));
        self.home.write("settings.toml", &settings.replace(from, to));
    }

    /// Also searches what the command prints and what it leaves behind.
    #[track_caller]
    fn sot(&self, arguments: &str) -> Ran {
        let before = self.model.calls().len();
        let proxy = self.model.url().replace("/v1", "");
        let output = self.home.command(arguments).env("HTTP_PROXY", proxy).output().unwrap();
        let (lines, told) = (text(&output.stdout), text(&output.stderr));
        assert!(!lines.contains(MARK) && !told.contains(MARK), "sot {arguments}: {lines} {told}");
        assert_no_secret_in(&self.home.path(""));
        Ran { status: output.status.code(), lines, told, calls: self.model.calls().len() - before }
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> Ran {
        let ran = self.sot(arguments);
        assert_eq!(ran.status, Some(0), "sot {arguments}: {}", ran.told);
        ran
    }

    /// Each variant's name and number of trials.
    fn variants(&self) -> Vec<String> {
        let row = |line: &str| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        self.ok("results").lines.lines().skip(1).map(row).collect()
    }

    /// Those of their fields that the release gave too, without the names that it made of secrets.
    fn trials(&self) -> Vec<String> {
        in_brief(json_lines(&self.home.command("trials").output().unwrap()))
    }
}

fn in_brief(trials: Vec<Value>) -> Vec<String> {
    let fields =
        ["id", "method", "control", "outcome", "correction", "starred", "note", "cause", "spans", "usage"];
    let brief = |trial: &Value| {
        let mut trial = trial.clone();
        trial["usage"] = trial["usage"]["prompt_tokens"].take();
        fields.map(|field| trial[field].to_string()).join(" ")
    };
    let mut trials: Vec<String> = trials.iter().map(brief).collect();
    trials.sort();
    trials
}

const GATE: &str = r#"
[servers.gate]
url = "http://gate.invalid/v1?api-version=2&code=hush%2Furl"
thinking = { off = { effort = "none", sessionToken = "hush-thinking" } }
probabilities = { logprobs = true, x-api-key = "hush-probabilities" }
[servers.gate.body]
api_key = "hush-top"
extra = { CLIENT_SECRET = "hush-nested" }
sources = [{ index = "a", auth = { key = "hush-listed" } }, { name = "Authorization", value = "hush-pair" }]
upstream = "http://me:hush-password@upstream.invalid/v1?sig=hush-sig"
forward = "Bearer hush-by-its-form"
stop_token = "END"
max_thinking_tokens = 100
"#;

#[test]
fn a_secret_goes_to_its_server_and_nowhere_else_and_changing_it_costs_nothing() {
    let study = Study::new(GATE);
    let commands = [
        "run quiz.jsonl --jsonl --model gate:m --thinking off",
        "trace quiz.jsonl --model gate:m --thinking off",
    ];
    assert!(commands.iter().all(|command| study.ok(command).calls > 0));
    let table: Value = toml::from_str(GATE).unwrap();
    let calls = study.model.calls();
    for call in &calls {
        assert!(call.path.ends_with("?api-version=2&code=hush%2Furl"), "{}", call.path);
        for (name, value) in table["servers"]["gate"]["body"].as_object().unwrap() {
            assert_eq!(call.body[name], *value);
        }
    }
    assert_eq!(calls[0].body["sessionToken"], "hush-thinking");
    assert!(calls.iter().any(|call| call.body["x-api-key"] == "hush-probabilities"));
    let variants = study.variants();
    assert!(["stop_token=END", "max_thinking_tokens=100"].iter().all(|word| variants[0].contains(word)));

    study.edit_settings(MARK, "hush-new");
    assert!(commands.iter().all(|command| study.ok(command).calls == 0));
    assert_eq!(study.variants(), variants);

    study.ok("export log.eval");
    let failed = study.sot("run quiz.jsonl --model gate:broken --thinking off").told;
    assert!(
        failed.contains("v1?api-version=2&[hidden]") && failed.contains(r#""api_key":"[key]""#),
        "{failed}"
    );
    assert!(study.sot("doctor").lines.contains("gate"));
    for command in ["export study.sot", "trials", "report --format json", "report --format html", "report"] {
        study.ok(command);
    }
}

#[test]
fn a_body_of_secrets_alone_makes_no_other_variant() {
    let study = Study::new("[servers.gate]\nurl = 'http://gate.invalid/v1'\n");
    let run = "run quiz.jsonl --model gate:m --method zero-shot";
    study.ok(run);
    study.edit_settings("v1'", "v1?hush-bare'\nbody = { extra = { apiKey = 'hush-key' } }");
    assert_eq!((study.ok(run).calls, study.variants()), (0, vec!["zero-shot/m 2".into()]));
}

#[test]
fn a_model_at_a_url_with_a_secret_is_refused_and_its_next_step_works() {
    let study = Study::new("");
    let spec = "m@http://gate.invalid/v1?code=hush-flag";
    for flag in ["--model", "--judge"] {
        let refused = study.sot(&format!("run quiz.jsonl {flag} {spec}"));
        assert!(refused.status == Some(2) && refused.told.contains("the model m@http://gate.invalid/v1"));
    }
    study.home.write("settings.toml", &format!("analyst = '{spec}'"));
    assert_eq!(study.sot("run quiz.jsonl").status, Some(2));

    study.home.write("settings.toml", "[servers.gate]\nurl = 'http://gate.invalid/v1?code=hush-flag'");
    study.ok("run quiz.jsonl --model m@http://gate.invalid/v1");
    assert!(study.model.calls()[0].path.ends_with("?code=hush-flag"));
}

#[test]
fn a_corrected_thinking_table_makes_new_calls_and_undoing_it_finds_the_old_ones() {
    let study = Study::new("[servers.box]\nurl = 'http://box.invalid/v1'\n");
    let run = || study.ok("run quiz.jsonl --model box:m --method zero-shot --thinking off").calls;
    assert_eq!(run(), 2);
    study.edit_settings("v1'", "v1'\nthinking = { off = {}, on = { think = 1 } }");
    assert_eq!(run(), 2);
    assert_eq!(study.model.calls()[3].body.get("reasoning_effort"), None);
    study.edit_settings("off = {}", "off = { think = false }");
    assert_eq!(run(), 2);
    assert_eq!(study.model.calls()[5].body["think"], false);
    assert_eq!(study.variants()[2], "zero-shot/m/thinking=off/think=false 2");
    // Another level is no part of it.
    study.edit_settings("think = 1", "think = true");
    assert_eq!(run(), 0);
    study.edit_settings("off = { think = false }", "off = {}");
    assert_eq!((run(), study.variants().len()), (0, 3));
}

#[test]
fn a_released_store_loses_its_secrets_and_nothing_else() {
    let study = Study::released();
    let variants = study.variants();
    let released = fixture("trials.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut released = in_brief(released);
    // One trial failed under two secrets, and is now one trial.
    released.remove(released.iter().position(|trial| trial.contains("\"error\"")).unwrap());
    assert_eq!(study.trials(), released);
    assert!(variants.contains(&"main 2".into()), "{variants:?}");
    for (filter, count) in [("turn:start", 1), ("cause:arithmetic", 2)] {
        assert_eq!(
            study.ok(&format!("trials --variant main --filter {filter}")).lines.lines().count(),
            count
        );
    }
    assert!(study.home.read("adaptations.json").contains("seed"));
    study.ok("export study.sot");
}

#[test]
fn no_released_call_is_paid_for_again_whenever_the_secrets_change() {
    for changed in ["never", "before the upgrade", "after the upgrade"] {
        let study = Study::released();
        if changed == "after the upgrade" {
            study.ok("results");
        }
        if changed != "never" {
            study.edit_settings(MARK, "hush-new");
        }
        let (variants, trials) = (study.variants(), study.trials());
        for command in fixture("commands.txt").lines() {
            assert_eq!(study.ok(command).calls, 0, "{changed}: {command}");
        }
        assert_eq!((study.variants(), study.trials()), (variants, trials), "{changed}");
    }
}

#[test]
fn released_trials_go_to_the_thinking_table_that_they_were_sent_with() {
    let study = Study::released();
    let run = |id| {
        study
            .ok(&format!("run quiz.jsonl --model plain:m --method chain-of-thought --thinking on --id {id}"))
            .calls
    };
    assert_eq!([run("q2"), run("q1")], [0, 1]);
    study.edit_settings("thinking = true", "thinkng = true");
    assert_eq!(run("q1"), 0);
    let variants = study.variants();
    for variant in ["chain-of-thought/m/thinking=on 2", "chain-of-thought/m/thinking=on/thinkng=true 1"] {
        assert!(variants.contains(&variant.into()), "{variants:?}");
    }
}

#[test]
fn a_released_store_holds_new_replies_to_the_model_that_it_has() {
    let study = Study::released();
    assert_eq!(study.ok("run quiz.jsonl --model gate:m --method zero-shot --seed 1").calls, 2);
    let study = Study { model: crate::same_model::reporting(|_| "another"), ..Study::released() };
    let stopped = study.sot("run quiz.jsonl --model gate:m --method zero-shot --seed 1");
    assert!(stopped.status == Some(1) && stopped.told.contains("are from scripted"), "{}", stopped.told);
}

#[test]
fn a_released_bundle_brings_no_secret_and_its_calls_are_found() {
    let study = Study::new(&fixture("settings.toml").replace(MARK, "hush-mine"));
    study.ok(&format!("import {}/tests/fixtures/secrets/bundle.sot", env!("CARGO_MANIFEST_DIR")));
    for flags in [
        "--model gate:m --judge none",
        "--model m@http://bare.invalid/v1 --limit 1",
        "--model plain:m --method chain-of-thought --thinking on --id q2",
    ] {
        assert_eq!(study.ok(&format!("run quiz {flags}")).calls, 0, "{flags}");
    }
}
