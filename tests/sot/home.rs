//! A home folder of its own for each test.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::model::Model;

pub struct Home(tempfile::TempDir);

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

pub fn json_lines(output: &Output) -> Vec<Value> {
    text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Home {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `quiz.jsonl`, whose gold answers are all C.
    pub fn with_quiz(questions: usize) -> Self {
        let home = Self::empty();
        let question = |number| {
            let text =
                format!("Sample {number} has a half-life $t_{{1/2}}$ of 6 h. What is left after 18 h?");
            let options = ["a third", "a sixth", "an eighth", "a ninth"];
            let explanation = "Three half-lives leave an eighth.";
            json!({"id": format!("q{number}"), "question": text, "options": options, "answer": "C", "subject": "Physics", "explanation": explanation})
        };
        home.write(
            "quiz.jsonl",
            &(1..=questions).map(|number| format!("{}\n", question(number))).collect::<String>(),
        );
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("results.db")).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Keeps the program away from the user's own files, keys and servers.
    pub fn variables(&self) -> Vec<(&'static str, std::ffi::OsString)> {
        vec![
            ("SOT_HOME", self.path("").into()),
            ("SOT_NO_DISCOVERY", "1".into()),
            ("HF_HOME", self.path("hub").into()),
            ("HF_HUB_OFFLINE", "1".into()),
            ("PATH", std::env::var_os("PATH").unwrap_or_default()),
            ("SYSTEMROOT", std::env::var_os("SYSTEMROOT").unwrap_or_default()),
        ]
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sot"));
        command
            .env_clear()
            .envs(self.variables())
            .current_dir(self.path(""))
            .args(arguments.split_whitespace());
        command
    }

    pub fn ok(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "sot {arguments}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    /// The lines of a command that succeeds.
    pub fn lines(&self, arguments: &str) -> Vec<Value> {
        self.ok(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Of the report's first table whose title has these words.
    pub fn first_row(&self, report: &str, title: &str) -> Value {
        let report: Value =
            serde_json::from_str(&self.ok(&format!("report {report} --format json"))).unwrap();
        let mut tables = report["tables"].as_array().unwrap().iter();
        tables.find(|table| table["title"].as_str().unwrap().contains(title)).unwrap()["rows"][0].clone()
    }

    /// What is said about bad usage or input.
    pub fn refused(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "sot {arguments}: {}", text(&output.stderr));
        text(&output.stderr)
    }

    pub fn run_command(&self, model: &Model, flags: &str) -> Command {
        self.command(&format!("run quiz.jsonl --jsonl --model {} {flags}", model.spec()))
    }

    /// The trials of a run, and the number of calls that it made.
    pub fn run(&self, model: &Model, flags: &str) -> (Vec<Value>, usize) {
        let before = model.calls().len();
        let output = self.run_command(model, flags).output().unwrap();
        assert!(output.status.success(), "{flags}: {}", text(&output.stderr));
        (json_lines(&output), model.calls().len() - before)
    }
}
