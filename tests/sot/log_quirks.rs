//! The less usual things that other tools write in their logs.

use serde_json::{Value, json};

use crate::bundles::zipped;
use crate::home::{Home, text};

const METALS: [&str; 3] = ["tin", "lead", "mercury"];
const QUESTION: &str = "Which metal is liquid at 20 °C?";

struct Import {
    home: Home,
    stdout: String,
    stderr: String,
    trials: Vec<Value>,
}

impl Import {
    fn of(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let home = Home::empty();
        home.write(name, "");
        std::fs::write(home.path(name), bytes).unwrap();
        let output = home.command("import").arg(name).output().unwrap();
        assert!(output.status.success(), "{name}: {}", text(&output.stderr));
        Self {
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            trials: home.lines("trials"),
            home,
        }
    }

    fn of_inspect(samples: &[Value]) -> Self {
        Self::of(
            "log.json",
            json!({"eval": {"task": "metals", "model": "lab/big"}, "samples": samples}).to_string(),
        )
    }

    fn of_harness(lines: &[Value]) -> Self {
        let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
        Self::of("lab__big/samples_metals_2026-01-01.jsonl", lines)
    }

    /// The value at a JSON pointer, in each trial.
    fn all(&self, pointer: &str) -> Value {
        self.trials.iter().map(|trial| trial.pointer(pointer).unwrap().clone()).collect()
    }

    fn has_disputes(&self) -> bool {
        self.stdout.contains("is:disputed")
    }
}

fn mmlu_row(id: usize, category: &str, options: &[&str]) -> Value {
    json!({
        "question_id": id, "question": format!("{QUESTION} ({id})"), "options": options, "answer": "A",
        "answer_index": 0, "category": category, "pred": "A", "model_outputs": "The answer is (A).",
    })
}

#[test]
fn rows_with_one_option_are_left_out_with_one_warning_and_other_rows_keep_their_numbers() {
    let mut rows =
        vec![mmlu_row(1, "law", &["tin"]), mmlu_row(2, "law", &METALS), mmlu_row(3, "law", &["lead"])];
    let import = Import::of("big.json", json!(rows).to_string());
    assert_eq!(import.all("/id"), json!(["2"]));
    assert_eq!(import.stderr, "warning: big.json: left out, as having only one option: 2 rows\n");
    rows.push(mmlu_row(4, "law", &["tin", "", "lead"]));
    import.home.write("bad.json", &json!(rows).to_string());
    assert!(import.home.refused("import bad.json").contains("item 4"));
}

#[test]
fn files_named_for_their_subjects_are_one_variant_of_each_model() {
    let file = |name: &str, id, category| {
        (name.to_owned(), json!([mmlu_row(id, category, &METALS)]).to_string().into())
    };
    let subjects = |folder: &str| {
        [
            file(&format!("{folder}/law_result.json"), 1, "law"),
            file(&format!("{folder}/computer science.json"), 2, "computer science"),
        ]
    };
    let import = Import::of("model_outputs_big.zip", zipped(&subjects("eval_results")));
    assert_eq!(import.all("/variant"), json!(["imported/big", "imported/big"]));
    let import =
        Import::of("all.zip", zipped(&[subjects("results/big/CoT"), subjects("results/small/CoT")].concat()));
    assert_eq!(
        import.all("/variant"),
        json!(["imported/big", "imported/big", "imported/small", "imported/small"])
    );
    assert_eq!(
        Import::of("law_result.json", file("", 1, "law").1).all("/variant"),
        json!(["imported/unnamed"])
    );
}

fn harness_line(filter: &str, read: &str) -> Value {
    let doc = json!({
        "Question": QUESTION, "Correct Answer": "mercury", "Incorrect Answer 1": "tin", "Incorrect Answer 2": "lead",
        "Incorrect Answer 3": "zinc", "Pre-Revision Question": "Which?", "Record ID": "r1", "High-level domain": "Chemistry",
        "choice1": "tin", "choice2": "lead", "choice3": "mercury", "choice4": "zinc",
        "choices": ["tin", "lead", "mercury", "zinc"], "answer": "(C)",
    });
    json!({
        "doc_id": 0, "doc": doc, "target": "(C)", "arguments": {"gen_args_0": {"arg_0": QUESTION}},
        "resps": [["So the answer is (C)."]], "filtered_resps": [read], "filter": filter,
        "metrics": ["exact_match"], "exact_match": f64::from(read == "(C)"),
    })
}

#[test]
fn the_harnesss_most_useful_filter_is_taken_and_named() {
    for (first, second) in [("(A)", "flexible-extract"), ("[invalid]", "lenient")] {
        let import = Import::of_harness(&[harness_line("strict-match", first), harness_line(second, "(C)")]);
        let fields = ["id", "subject", "gold", "imported_answer"].map(|name| &import.trials[0][name]);
        assert_eq!(json!(fields), json!(["r1", "Chemistry", "C", "(C)"]));
        assert!(!import.has_disputes() && import.stderr.contains(&format!("its filter {second}")));
        assert!(!import.stderr.contains("warning") && import.stderr.contains("GPQA"), "{}", import.stderr);
    }
}

#[test]
fn the_harnesss_chat_prompts_keep_their_roles_and_unread_repeats_are_not_disputed() {
    let chat = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]);
    let mut line = harness_line("none", "(C)");
    line["arguments"]["gen_args_0"]["arg_0"] = json!([chat.to_string()]);
    line["resps"] = json!([["Answer: C", "Answer: A"]]);
    let import = Import::of_harness(&[line]);
    let stage = &import.trials[0]["stages"][0];
    assert_eq!(json!([stage["system"], stage["prompt"]]), json!(["Be brief.", QUESTION]));
    assert!(import.trials[0]["usage"]["prompt_tokens"].as_u64() > Some(0) && !import.has_disputes());
}

fn prompt(options: [&str; 3]) -> Value {
    let [a, b, c] = options;
    json!({"role": "user", "content": format!("{QUESTION}\n\nA) {a}\nB) {b}\nC) {c}")})
}

fn said(id: &str, content: impl Into<Value>) -> Value {
    json!({"id": id, "role": "assistant", "source": "generate", "content": content.into()})
}

fn output(message: &Value) -> Value {
    json!({"choices": [{"message": message, "stop_reason": "stop"}]})
}

/// Its output is its last message.
fn sample(id: usize, messages: &[Value], score: Value) -> Value {
    json!({
        "id": id, "epoch": 1, "input": format!("{QUESTION} ({id})"), "choices": METALS, "target": "C",
        "messages": messages, "output": output(messages.last().unwrap()), "scores": {"choice": score},
    })
}

#[test]
fn a_shuffled_sample_is_read_as_the_model_saw_it() {
    let (shuffled, right) = (["mercury", "tin", "lead"], json!({"value": "C", "answer": "C"}));
    let rewritten = |id| sample(id, &[prompt(METALS), said("m", "ANSWER: C")], right.clone());
    let [mut pooled, mut inline, mut unmoved] = [1, 2, 3].map(rewritten);
    let moved_reply = output(&said("m", "It flows.\nANSWER: A"));
    pooled["events"] =
        json!([{"event": "model", "input": [], "input_refs": [[0, 1]], "output": moved_reply}]);
    pooled["events_data"] = json!({"messages": [{"role": "user", "content": "attachment://p"}]});
    pooled["attachments"] = json!({"p": prompt(shuffled)["content"]});
    inline["events"] =
        json!([{"event": "info"}, {"event": "model", "input": [prompt(shuffled)], "output": moved_reply}]);
    unmoved["events"] =
        json!([{"input": [prompt(METALS)], "output": output(&said("m", "It flows.\nANSWER: C"))}]);
    let import = Import::of_inspect(&[pooled, inline, unmoved, rewritten(4)]);
    assert_eq!(import.all("/options"), json!([shuffled, shuffled, METALS, METALS]));
    for field in ["/answer", "/gold", "/imported_answer"] {
        assert_eq!(import.all(field), json!(["A", "A", "C", "C"]), "{field}");
    }
    assert_eq!(import.all("/stages/0/reply")[2], "It flows.\nANSWER: C");
    assert_eq!(import.all("/stages/0/prompt")[0], prompt(shuffled)["content"]);
    assert!(!import.has_disputes());

    let unread =
        sample(1, &[prompt(shuffled), said("m", "The answer is (A).")], json!({"value": "I", "answer": ""}));
    let import = Import::of_inspect(&[unread]);
    assert!(import.trials[0]["outcome"] == "correct" && import.has_disputes());
}

#[test]
fn ciphertext_is_not_shown_cached_tokens_count_and_no_score_is_no_dispute() {
    let content = json!([
        {"type": "reasoning", "reasoning": "gAAAA", "redacted": true, "summary": "Two are solid."},
        {"type": "reasoning", "reasoning": "gBBBB", "redacted": true},
        {"type": "text", "text": "ANSWER: C"},
    ]);
    let mut unscored = sample(1, &[prompt(METALS), said("m", content)], Value::Null);
    unscored["scores"] = json!({});
    unscored["output"]["usage"] = json!({"input_tokens": 1, "input_tokens_cache_read": 20, "input_tokens_cache_write": 300, "output_tokens": 7});
    let import = Import::of_inspect(&[unscored]);
    assert_eq!(import.all("/stages/0/reasoning"), json!(["Two are solid."]));
    assert!(import.trials[0]["usage"]["prompt_tokens"] == 321 && !import.has_disputes());

    let mut row = mmlu_row(1, "law", &METALS);
    row["pred"] = Value::Null;
    assert!(Import::of("big.json", json!([row]).to_string()).has_disputes());
}

#[test]
fn the_latest_reply_with_an_answer_is_taken_but_never_a_worked_example() {
    let (again, score) =
        (json!({"role": "user", "content": "Are you sure?"}), json!({"value": "C", "answer": "C"}));
    let example = json!({"role": "assistant", "source": "input", "content": "ANSWER: A"});
    let talk =
        |replies: [&str; 2]| [prompt(METALS), said("1", replies[0]), again.clone(), said("2", replies[1])];
    let import = Import::of_inspect(&[
        sample(1, &talk(["It flows. ANSWER: C", "Quite sure."]), score.clone()),
        sample(2, &talk(["ANSWER: B", "No. ANSWER: C"]), score.clone()),
        sample(3, &[again.clone(), example, prompt(METALS), said("1", "Who knows?")], score),
    ]);
    assert_eq!(import.all("/answer"), json!(["C", "C", null]));
    let asked = &prompt(METALS)["content"];
    assert_eq!(import.all("/stages/0/prompt"), json!([asked, "Are you sure?", asked]));
}

#[test]
fn a_comma_before_three_digits_groups_thousands() {
    let numeric = |(id, target)| {
        let reply = output(&said("m", "The answer is 2500"));
        json!({"id": id, "epoch": 1, "input": format!("How many in case {id}?"), "target": target, "output": reply})
    };
    let import = Import::of_inspect(&[(1, "2,500"), (2, "-1,000"), (3, "0,125")].map(numeric));
    assert_eq!(import.all("/gold"), json!(["2500", "-1000", "0.125"]));
}

#[test]
fn a_chunked_log_is_called_that() {
    let home = Home::empty();
    let entries =
        [("header.json", br#"{"eval": {}}"#.to_vec()), ("samples/1_epoch_1/sample.json", b"{}".to_vec())];
    std::fs::write(home.path("log.eval"), zipped(&entries)).unwrap();
    let said = home.refused("import log.eval");
    assert!(said.contains("chunked") && said.contains("import the original"), "{said}");
}

#[test]
#[ignore = "needs SOT_TEST_DATA"]
fn shared_data_logs_of_each_tool_give_their_known_results() {
    let folder = format!("{}/logs", std::env::var("SOT_TEST_DATA").unwrap());
    let import = |name: &str| Import::of(name, std::fs::read(format!("{folder}/{name}")).unwrap());
    let usual = |name: &str| {
        let import = import(name);
        assert_eq!(
            [import.all("/answer"), import.all("/gold")],
            [json!(["B", "C", "D"]), json!(["B", "C", "A"])]
        );
        assert!(!import.has_disputes() && import.stdout.contains(": 3 trials"), "{name}: {}", import.stdout);
        assert_eq!(import.stderr.matches("warning").count(), usize::from(name.starts_with("04")), "{name}");
        import
    };
    let harness = |row, task| format!("{row}/acme__wren/samples_{task}_2026-01-02T03-04-05.000000.jsonl");
    usual("04/model_outputs_wren_5shots.json");
    assert_eq!(usual("05/wren.zip").trials[0]["variant"], "imported/wren");
    assert_eq!(
        usual(&harness("06", "gpqa_diamond_cot_zeroshot")).all("/imported_answer"),
        json!(["(B)", "(C)", "(D)"])
    );
    assert_eq!(usual(&harness("07", "toy_chat")).trials[0]["stages"][0]["system"], "Be brief.");
    let cached = &usual("09-redacted-cached.eval").trials[0];
    assert_eq!(cached["stages"][0]["reasoning"], "Ruled out three options.");
    assert_eq!(cached["usage"]["prompt_tokens"], 1044);
    assert_eq!(usual("10a-unscored.eval").all("/imported_answer"), json!([null, null, null]));
    assert!(
        usual("10b-later-turn.eval").all("/stages/0/reply")[0].as_str().unwrap().starts_with("I settle on")
    );

    let shuffled = import("08-shuffled.eval");
    assert_eq!(shuffled.all("/answer"), json!(["B", "A", "C"]));
    assert_eq!(shuffled.all("/outcome"), json!(["correct", "correct", "wrong"]));
    assert!(shuffled.stdout.contains("we read 1 otherwise"));
    let thousands = import("10c-thousands.eval");
    assert!(thousands.all("/gold") == json!(["1000", "42"]) && !thousands.has_disputes());
    assert!(Home::empty().refused(&format!("import {folder}/10d-chunked.eval")).contains("chunked"));
}
