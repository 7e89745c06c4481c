//! Other tools' results. `tests/interop.py` does the same with the real Inspect.

use serde_json::{Value, json};

use crate::bundles::zipped;
use crate::home::{Home, text};
use crate::model::Model;

const OPTIONS: [&str; 4] = ["a third", "a sixth", "an eighth", "a ninth"];

fn question(number: usize) -> String {
    format!("Sample {number} has a half-life $t_{{1/2}}$ of 6 h. What is left after 18 h?")
}

fn mmlu_pro() -> Value {
    let entry = |number: usize, pred: Value, reply: &str| json!({"question_id": number, "question": question(number), "options": OPTIONS, "answer": "C", "answer_index": 2, "category": "physics", "pred": pred, "model_outputs": reply});
    json!([
        entry(1, json!("C"), "The answer is (C)."),
        "other",
        entry(2, json!("A"), "Not (A). The answer is C."),
        entry(3, Value::Null, "I cannot tell."),
    ])
}

fn picked(home: &Home, flags: &str, fields: &[&str]) -> Value {
    home.lines(&format!("trials {flags}"))
        .iter()
        .map(|trial| Value::from_iter(fields.iter().map(|name| trial[name].clone())))
        .collect()
}

#[test]
fn zipped_results_are_scored_by_our_reader_beside_the_other_tools() {
    let home = Home::empty();
    let entries = [
        ("__MACOSX/._x.json", vec![0xff]),
        ("summary.json", b"{}".to_vec()),
        ("model_outputs_big-1.json", mmlu_pro().to_string().into_bytes()),
    ];
    std::fs::write(home.path("results.zip"), zipped(&entries)).unwrap();
    assert!(home.ok("import results.zip").contains("imported/big-1: 3 trials, 3 new; we read 1 otherwise"));
    assert_eq!(
        picked(&home, "", &["answer", "imported_answer", "outcome"]),
        json!([["C", "C", "correct"], ["C", "A", "correct"], [null, null, "no-answer"]])
    );
    assert_eq!(picked(&home, "--filter is:disputed", &["id"]), json!([["2"]]));
    home.write("again.txt", &format!("\u{feff}{:#}", mmlu_pro()).replace('\n', "\r\n"));
    assert!(home.ok("import again.txt --model-name big-1").contains("3 trials, 0 new"));
    assert!(home.refused("questions results.zip").contains("sot import results.zip"));
    let warned = home.command("questions again.txt --skip-bad-rows").output().unwrap();
    assert!(text(&warned.stderr).contains("sot import again.txt"));
}

#[test]
fn an_inspect_log_joins_our_run_of_the_same_questions() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    home.run(&model, "--method zero-shot");
    let sample = |number: usize, epoch: u32, stop: &str, grade: &str| {
        let content =
            json!([{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "attachment://a"}]);
        json!({
            "id": number, "epoch": epoch, "input": [{"role": "user", "content": question(number)}], "choices": OPTIONS, "target": "C",
            "messages": [{"role": "user", "content": "attachment://b"}, {"role": "assistant", "content": content}],
            "output": {"choices": [{"message": {"content": content}, "stop_reason": stop}]},
            "scores": {"match": {"value": grade}},
            "attachments": {"a": if stop == "stop" { "ANSWER: C" } else { "Well, NaN" }, "b": "Their prompt."},
        })
    };
    let failed = json!({"id": 3, "epoch": 1, "input": question(3), "choices": OPTIONS, "target": "C", "error": {"message": "Overloaded"}});
    let samples =
        [sample(2, 1, "stop", "I"), sample(1, 2, "max_tokens", "I"), sample(1, 1, "stop", "C"), failed];
    let log = json!({"eval": {"task": "evals/decay", "model": "lab/big"}, "results": {"stderr": "?"}, "samples": samples});
    home.write("log.json", &log.to_string().replace("\"?\"", "NaN"));
    assert!(home.ok("import log.json").contains("in the set quiz"));
    let rows =
        json!([["q1", 0, "correct"], ["q1", 1, "truncated"], ["q2", 0, "correct"], ["q3", 0, "error"]]);
    assert_eq!(picked(&home, "--variant imported", &["id", "sample", "outcome"]), rows);
    assert_eq!(picked(&home, "--variant imported --filter is:disputed", &["id"]), json!([["q2"]]));
    let stage = &home.lines("trials --variant imported")[1]["stages"][0];
    assert_eq!(
        json!([stage["prompt"], stage["reply"], stage["reasoning"]]),
        json!(["Their prompt.", "Well, NaN", "Hm."])
    );
    assert_eq!(home.first_row("compare", "")["n"], 2);

    // They can be explained, and handed on.
    let analyst = Model::saying(|_| json!({"cause": "no-answer"}).to_string());
    home.ok(&format!("explain --analyst {}", analyst.spec()));
    let other = Home::empty();
    home.ok(&format!("export {}", other.path("all.sot").display()));
    other.ok("import all.sot");
    assert!(home.ok("trials") == other.ok("trials") && other.ok("trials").contains(r#""cause":"no-answer""#));
}

#[test]
fn samples_of_the_harness_take_one_filter_and_bad_rows_are_named() {
    let home = Home::empty();
    let line = |id: usize, answer: &str, filter: &str, read: &str| {
        let line = json!({
            "doc_id": id, "doc": {"problem": format!("Twice {id}?"), "answer": answer}, "target": answer,
            "arguments": {"gen_args_0": {"arg_0": "Q:"}}, "resps": [["The answer is -4."]], "filtered_resps": [read],
            "filter": filter, "metrics": ["exact_match"], "exact_match": f64::from(read == answer),
        });
        format!("{line}\n")
    };
    let file = "lab__small/samples_twice_2026-01-01.jsonl";
    home.write(
        file,
        &[line(0, "-4", "strict", "-4"), line(1, "", "strict", "[invalid]"), line(0, "-4", "loose", "4")]
            .concat(),
    );
    assert!(
        home.refused(&format!("import {file}")).contains("item 2")
            && home.refused("trials").contains("nothing has been run")
    );
    assert!(
        home.ok(&format!("import {file} --skip-bad-rows"))
            .contains("imported/small: 1 trial, 1 new\nThey are in the set twice.")
    );
    assert!(home.ok("trials --format csv").contains(",-4,-4,1.0,correct,,,-4,"));
    home.write("choices.jsonl", &json!({"doc_id": 0, "doc": {}, "resps": [[["-1.5", "False"]]]}).to_string());
    assert!(home.refused("import choices.jsonl").contains("likelihoods"));
    home.write("quiz.csv", "question,answer\nTwice 2?,4\n");
    assert!(home.refused("import quiz.csv").contains("opens with `sot FILE`"));
}

#[test]
fn a_log_for_inspect_reads_back_as_the_same_answers() {
    let (home, other, model) = (Home::with_quiz(3), Home::empty(), Model::usual());
    home.run(&model, "--method story-of-thought,zero-shot --samples 2");
    assert!(
        home.refused("export run.eval").contains("one variant")
            && home.refused("export run.zip").contains(".sot")
    );
    home.ok(&format!("export {} --variant story", other.path("run.eval").display()));
    other.ok("import run.eval");
    let fields = ["id", "sample", "question", "options", "gold", "answer", "score", "subject"];
    assert_eq!(picked(&other, "", &fields), picked(&home, "--variant story", &fields));
}

#[cfg(unix)]
#[test]
fn the_explorer_opens_on_what_was_imported_and_runs_none_of_it() {
    let home = Home::empty();
    home.write("big.json", &mmlu_pro().to_string());
    home.ok("import big.json");
    let screen = crate::pty::Terminal::start(&home, "", &[]);
    screen.sees("mmlu-pro 1/3").sees("The answer is (C).");
    screen.press(" s").sees("were imported, so they cannot be run");
    screen
        .press("\t/is:disputed\r")
        .sees("1 of 3")
        .press("\rw")
        .sees("Why 2")
        .press("\t")
        .sees("the other tool read A");
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_replies_of_a_70b_are_read_as_upstream_reads_them() {
    let (home, data) = (Home::empty(), std::env::var("SOT_TEST_DATA").unwrap());
    home.ok(&format!("import {data}/runs/mmlu-pro-llama-3.1-70b.json"));
    let trials = home.lines("trials");
    let read = Vec::from_iter(trials.iter().filter(|trial| !trial["answer"].is_null()));
    let agreed = read.iter().filter(|trial| trial["answer"] == trial["imported_answer"]).count();
    assert!(
        trials.len() == 600 && read.len() > 500 && 100 * agreed >= 97 * read.len(),
        "{agreed} of {}",
        read.len()
    );
}
