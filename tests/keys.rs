//! A key goes to its own server, and nowhere else: not another server, the store, an export or a message.

#[path = "support/server.rs"]
mod server;

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use server::{Received, Responder, Server};
use tempfile::TempDir;

/// Every key in these tests begins so, and so does any part of one worth stealing.
const MARK: &str = "sk-c4n4ry";
const VARIABLES: &[&str] = &[
    "BOX_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "TOGETHER_API_KEY",
    "GROQ_API_KEY",
    "HF_TOKEN",
    "ANTHROPIC_API_KEY",
    "OLLAMA_API_KEY",
    "VLLM_API_KEY",
    "LLAMA_API_KEY",
    "LM_API_TOKEN",
];

fn key(variable: &str) -> String {
    format!("{MARK}-{variable}")
}

fn bearer(variable: &str) -> String {
    format!("Bearer {}", key(variable))
}

fn answer(request: &Received, out: &mut Responder) {
    match request.method.as_str() {
        "GET" => out.json(200, &json!({"data": [{"id": "m", "owned_by": "vllm"}]})),
        _ if request.body.get("response_format").is_some() => out.say(r#"{"uses": []}"#),
        _ => out.say("Answer: A"),
    }
}

fn table(name: &str, server: &Server, more: &str) -> String {
    format!("[servers.{name}]\nurl = '{}/v1'\nbackoff = 0.001\nretries = 1\n{more}\n", server.origin())
}

/// Asserts that `server` was called, and always with `expected` in `header`.
#[track_caller]
fn assert_sent(server: &Server, header: &str, expected: Option<&str>) {
    assert!(!server.calls().is_empty());
    server.received().iter().for_each(|request| assert_eq!(request.header(header), expected));
}

struct Home(TempDir);

impl Home {
    fn new(settings: &str) -> Self {
        let home = Self(TempDir::new().unwrap());
        std::fs::write(home.0.path().join("settings.toml"), settings).unwrap();
        let question = json!([{"question": "Which?", "options": ["this", "that"], "answer": "A"}]);
        std::fs::write(home.0.path().join("questions.json"), question.to_string()).unwrap();
        home
    }

    /// Runs `sot` with every key set, and searches what it prints and what it leaves behind.
    #[track_caller]
    fn sot(&self, arguments: &str) -> (Option<i32>, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_sot"))
            .current_dir(self.0.path())
            .env("SOT_HOME", self.0.path())
            .env("SOT_NO_DISCOVERY", "1")
            .envs(VARIABLES.iter().map(|variable| (variable, key(variable))))
            .args(arguments.split(' '))
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(!text.contains(MARK), "{text}");
        search(self.0.path());
        (output.status.code(), text)
    }

    #[track_caller]
    fn run(&self, options: &str, status: i32) -> String {
        let (code, text) = self.sot(&format!("run questions.json --jsonl {options}"));
        assert_eq!(code, Some(status), "{text}");
        text
    }
}

fn search(path: &Path) {
    if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| search(&entry.unwrap().path()));
    } else if !path.ends_with("settings.toml") {
        assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(MARK), "{}", path.display());
    }
}

#[test]
fn each_role_sends_its_own_servers_key_and_a_bare_url_gets_none() {
    let [narrator, solver, judge] = [(); 3].map(|()| Server::start(answer));
    let home =
        Home::new(&(table("box", &narrator, "key-env = 'BOX_KEY'") + &table("anthropic", &solver, "")));
    home.run(&format!("--narrator box:m --solver anthropic:m --judge m@{}/v1", judge.origin()), 0);

    assert_sent(&narrator, "authorization", Some(&bearer("BOX_KEY")));
    assert_sent(&solver, "authorization", Some(&bearer("ANTHROPIC_API_KEY")));
    assert_sent(&solver, "x-api-key", Some(&key("ANTHROPIC_API_KEY")));
    assert!(!judge.calls().is_empty() && !format!("{:?}", judge.received()).contains(MARK));
    for format in ["table", "markdown", "csv", "json", "latex", "html", "svg"] {
        assert_eq!(home.sot(&format!("report --format {format}")).0, Some(0));
    }
}

#[test]
fn a_url_gets_a_key_only_when_the_settings_give_it_one() {
    let server = Server::start(answer);
    let home = Home::new(&table("box", &server, "key-env = 'BOX_KEY'"));
    home.run(&format!("--model m@{}/v1/", server.origin()), 0);
    home.run(&format!("--model m@{}/other/v1", server.origin()), 0);
    for request in server.received() {
        let expected = request.path.starts_with("/v1").then(|| bearer("BOX_KEY"));
        assert_eq!(request.header("authorization"), expected.as_deref());
    }
}

#[test]
fn being_like_a_preset_does_not_borrow_its_key() {
    let server = Server::start(answer);
    Home::new(&table("box", &server, "like = 'openai'")).run("--model box:m", 0);
    assert_sent(&server, "authorization", None);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(answer);
    let target = format!("{}/v1/chat/completions", elsewhere.origin());
    let server = Server::start(move |_, out| out.head(307, &[("Location", &target)]));
    let text = Home::new(&table("box", &server, "key-env = 'BOX_KEY'")).run("--model box:m", 1);
    assert!(text.contains("redirect") && elsewhere.received().is_empty(), "{text}");
}

#[test]
fn a_server_that_repeats_the_key_in_its_errors_does_not_get_it_shown_or_stored() {
    for status in [401, 400, 404, 429, 500, 200] {
        let calls = AtomicUsize::new(0);
        let server = Server::start(move |request, out| {
            let secrets = ["authorization", "x-team"].map(|name| request.header(name).unwrap_or_default());
            // Long enough that shortening it would cut through a key.
            let echo = format!("you sent {} ", secrets.join(" and ")).repeat(20);
            // Three stages pass, so that the judge's failure is stored beside them.
            if request.method == "POST" && calls.fetch_add(1, Ordering::SeqCst) < 3 {
                return answer(request, out);
            }
            out.json(status, &json!({"error": {"message": echo}}));
        });
        let more = format!("key-env = 'BOX_KEY'\nheaders.x-team = '{}'", key("in-a-header"));
        let home = Home::new(&table("box", &server, &more));
        let not_judged = home.sot("run questions.json --jsonl --model box:m").1;
        let failed = home.run("--model box:m --seed 9", 1);
        for text in [not_judged, failed, home.sot("doctor").1] {
            assert!(text.contains("you sent Bearer [key] and [key]") || status == 200, "{status}: {text}");
        }
        home.sot("report --format json");
    }
}

#[test]
fn a_password_in_a_flag_is_refused_without_being_repeated() {
    let (status, _) = Home::new("").sot(&format!("run --model m@http://me:{MARK}@127.0.0.1:1/v1"));
    assert_eq!(status, Some(2));
}

#[test]
fn a_key_in_the_wrong_place_in_the_settings_is_refused_without_being_repeated() {
    let url = format!("http://me:{MARK}@127.0.0.1:1/v1");

    for settings in [
        format!("model = 'm@{url}'"),
        format!("[servers.box]\nurl = '{url}'"),
        format!("[servers.box]\nurl = 'http://127.0.0.1:1/v1'\nkey-env = '{MARK}'"),
        format!("[servers.box]\nurl = 'http://127.0.0.1:1/v1'\nkey = '{MARK}'"),
    ] {
        Home::new(&settings).run("--model box:m", 2);
    }
}

#[cfg(unix)]
#[test]
fn a_key_command_runs_once_and_its_output_stays_unseen() {
    let server = Server::start(answer);
    let script = |end| {
        format!(r#"key-command = "sh -c 'echo >> runs; echo $BOX_KEY; echo $BOX_KEY >&2; exit {end}'""#)
    };
    let home = Home::new(&(table("box", &server, &script(0)) + &table("broken", &server, &script(3))));
    home.run("--model box:m", 0);
    assert_sent(&server, "authorization", Some(&bearer("BOX_KEY")));
    assert_eq!(std::fs::read_to_string(home.0.path().join("runs")).unwrap(), "\n");
    assert!(home.run("--model broken:m", 1).contains("`key-command`, `sh`, failed"));
}
