//! `sot report` on what `sot run` has stored.

#[path = "support/server.rs"]
mod server;

use std::process::{Command, Output};

use serde_json::{Value, json};
use server::Server;

const STORY: &str = "A <script>coin</script> is tossed. It is like decay.";

/// Twelve questions, on nine of which only a story helps and on one of which it misleads.
struct Lab {
    home: tempfile::TempDir,
    server: Server,
}

impl Lab {
    fn new() -> Self {
        let server = Server::start(|request, responder| {
            let prompt = request.prompt();
            let number = (0..12).find(|number| prompt.contains(&format!("Riddle {number}?")));
            if request.body.get("messages").is_none() {
                responder.json(404, &json!({}));
            } else if prompt.contains("analyst of narratives") {
                let quote = "like decay";
                let one = json!({"technique": "analogy", "first": 2, "last": 2, "quote": quote, "reason": "\"><img>"});
                responder.say(&json!({ "uses": [one] }).to_string());
            } else if !prompt.contains("second option") {
                responder.say(STORY);
            } else {
                let is_right = if prompt.contains(STORY) { number != Some(9) } else { number >= Some(9) };
                responder.say(&format!("Half of it is left.\nAnswer: {}", if is_right { 'A' } else { 'B' }));
            }
        });
        let home = tempfile::tempdir().unwrap();
        let row =
            |number| format!("Riddle {number}?,first option,second option,A,Half of the coins are left.\n");
        let quiz = format!("question,A,B,answer,explanation\n{}", (0..12).map(row).collect::<String>());
        std::fs::write(home.path().join("quiz.csv"), quiz).unwrap();
        Self { home, server }
    }

    fn sot(&self, args: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sot"));
        command.current_dir(self.home.path()).env("SOT_HOME", self.home.path());
        command.env("HF_HUB_CACHE", self.home.path().join("hub")).env("HF_HUB_OFFLINE", "1");
        command.args(args.split(' ')).output().unwrap()
    }

    #[track_caller]
    fn stdout(&self, args: &str) -> String {
        let output = self.sot(args);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refusal(&self, args: &str) -> String {
        let output = self.sot(args);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        String::from_utf8(output.stderr).unwrap()
    }

    fn run(&self, args: &str) {
        self.stdout(&format!("run quiz.csv --model m@{}/v1 {args}", self.server.origin()));
    }

    fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("report {args} --format json"))).unwrap()
    }
}

#[test]
fn the_default_report_has_every_table_with_data_and_calls_no_model() {
    let lab = Lab::new();
    lab.run("--method zero-shot,story-of-thought");
    let requests = lab.server.received().len();
    let text = lab.stdout("report");
    assert!(["91.7%", "25.0%", "0.0215", "always first"].iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(text, lab.stdout("report --set quiz.csv"));

    let json = lab.json("--set quiz");
    let mut reports: Vec<&Value> =
        json["tables"].as_array().unwrap().iter().map(|one| &one["report"]).collect();
    reports.dedup();
    assert_eq!(reports, ["accuracy", "compare", "techniques", "correlation", "order"]);
    assert_eq!(lab.json("techniques")["tables"][0]["rows"][0]["an"], 12);
    assert_eq!(lab.server.received().len(), requests);
}

#[test]
fn variants_and_the_baseline_are_chosen_by_part_of_a_name() {
    let lab = Lab::new();
    lab.run("--method zero-shot,story-of-thought");
    lab.run("--techniques analogy --limit 10");
    let json = lab.json("compare --variant zero --baseline story-of-thought");
    let row = &json["tables"][0]["rows"][0];
    assert_eq!([&row["variant"], &row["baseline"]], ["zero-shot/m", "story-of-thought/m"]);
    assert_eq!([&row["n"], &row["fixed"], &row["broken"]], [12, 1, 9]);
    assert_eq!(json["variants"].as_array().unwrap().len(), 2);
    assert_eq!(lab.json("ablation")["tables"][0]["rows"][0]["n"], 10);

    assert!(lab.refusal("report --variant zero-shoot/m").contains("did you mean \"zero-shot/m\""));
    assert!(lab.refusal("report --baseline /m").contains("fits several variants"));
    assert!(lab.refusal("report --set quizz").contains("did you mean \"quiz\""));
}

#[test]
fn a_report_without_data_says_what_to_run() {
    let lab = Lab::new();
    assert!(lab.refusal("report").contains("sot run"));
    lab.run("--method zero-shot --limit 1");
    let output = lab.sot("report ablation");
    assert!(output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("--ablate"));
    assert_eq!(lab.json("ablation")["tables"], json!([]));
}

#[test]
fn the_page_highlights_each_narrative_and_refers_to_nothing_outside() {
    let lab = Lab::new();
    lab.run("--limit 3");
    let page = lab.stdout("report --format html");
    assert_eq!(page.matches("A &lt;script&gt;coin&lt;/script&gt; is tossed").count(), 6);
    assert_eq!(page.matches("title=\"analogy: &quot;&gt;&lt;img&gt;\">like decay</mark>").count(), 3);
    assert!(page.contains("<svg") && page.contains("default-src 'none'"));
    assert!(["<script", "<img", "<link", "src=", "url(", "@import"].iter().all(|part| !page.contains(part)));
}

#[test]
fn similarity_goes_on_without_the_default_encoder() {
    let lab = Lab::new();
    lab.run("--limit 2 --samples 2");
    let json = lab.json("similarity");
    let row = &json["tables"][0]["rows"][0];
    // "half of ... left" is common to seven words of the reply and six of the explanation.
    assert_eq!(
        [&row["n"], &row["rouge_l"], &row["bertscore"]],
        [&json!(2), &json!(6.0 / 13.0), &Value::Null]
    );
    assert!(json["tables"][0]["notes"].to_string().contains("No BERTScore"));
    assert_eq!(json["tables"][1]["rows"][0]["rouge_l"], 0.0);
    assert!(lab.refusal("report similarity --encoder missing/encoder").contains("missing/encoder"));
}

#[cfg(feature = "builtin")]
#[test]
fn the_encoder_can_be_a_folder() {
    let lab = Lab::new();
    lab.run("--method zero-shot --limit 1");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reference/tiny-encoder");
    std::fs::write(lab.home.path().join("settings.toml"), format!("encoder = {folder:?}")).unwrap();
    let json = lab.json("similarity");
    let row = &json["tables"][0]["rows"][0];
    assert!(row["bertscore"].is_f64() && row["rescaled"].is_null(), "{json}");
}
