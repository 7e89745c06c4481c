//! `sot plan`, and what a dry run can know of a cost.

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Model, seed};

/// It is right half of the time on every question, in replies of 1,800 tokens.
fn coin() -> Model {
    Model::scripted(|request, out| {
        out.start_stream();
        out.token(["Answer: A", "Answer: C"][seed(request) as usize % 2]);
        let usage = json!({"prompt_tokens": 60, "completion_tokens": 1800});
        let last = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage});
        out.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
    })
}

/// A call costs 1.8 cents.
fn home(model: &Model) -> Home {
    let home = Home::with_quiz(200);
    home.write(
        "settings.toml",
        &format!("[servers.box]\nurl = '{}'\nprice = {{ input = 0, output = 10 }}", model.url()),
    );
    home.write("zero.md", "Be brief. {{ question }} {{ options }} {{ format }}");
    home
}

const FLAGS: &str = "quiz.jsonl --model box:m --method zero-shot";

fn number(line: &Value, field: &str) -> f64 {
    line[field].as_f64().unwrap()
}

#[test]
fn a_plan_goes_by_the_stored_noise_and_cost() {
    let model = coin();
    let home = home(&model);
    let plan = |flags: &str| home.lines(&format!("plan {FLAGS} --jsonl {flags}")).remove(0);
    assert_eq!(plan("--detect 20")["measured_on"], 0);
    home.ok(&format!("run {FLAGS} --random 40 --samples 4"));

    let (large, small) = (plan("--detect 20"), plan("--detect 8"));
    assert!(
        large["reachable"] == true
            && large["samples"] == 1
            && (90.0..150.0).contains(&number(&large, "questions"))
    );
    assert!(
        small["reachable"] == true
            && number(&small, "samples") > 3.0
            && number(&small, "smallest_gain") <= 0.0801
    );
    assert_eq!(number(&small, "calls"), 2.0 * number(&small, "questions") * number(&small, "samples"));
    assert!((number(&small, "cost") - 0.018 * number(&small, "calls")).abs() < 1e-6);
    assert_eq!(home.lines("plan --detect 8 --jsonl")[0], small);

    let poor = plan("--detect 8 --budget 4");
    assert!(
        poor["reachable"] == false && number(&poor, "cost") <= 4.0 && number(&poor, "smallest_gain") > 0.15
    );
    assert_eq!(plan("--detect 1")["reachable"], false);
    assert_eq!(plan("--detect 8 --budget 0")["smallest_gain"], Value::Null);
    assert_eq!(model.calls().len(), 160);

    let race = format!("improve {FLAGS} --edit zero-shot --candidate zero.md --dry-run --jsonl --samples");
    let [one, many] =
        [1, 16].map(|samples| number(&home.lines(&format!("{race} {samples}"))[0], "smallest_gain"));
    assert!(many < one / 2.0, "{one} {many}");
}

#[test]
fn a_cost_is_a_range_until_some_trials_are_stored() {
    let model = coin();
    let home = home(&model);
    let dry_run = || home.lines(&format!("run {FLAGS} --dry-run --jsonl")).remove(0);
    assert!((number(&dry_run(), "dollars_low")..number(&dry_run(), "dollars_high")).contains(&3.6));
    let output = home.command(&format!("run {FLAGS} --dry-run")).output().unwrap();
    assert!(text(&output.stdout).contains("$0.10 to $8.00") && text(&output.stderr).contains("--limit 3"));
    home.ok(&format!("run {FLAGS} --limit 3"));
    assert!(
        ["dollars_low", "dollars", "dollars_high"]
            .iter()
            .all(|field| (number(&dry_run(), field) - 3.546).abs() < 1e-6)
    );
}
