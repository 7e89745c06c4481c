//! The judge's wordings, its cap, its gaps, and how it is measured.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, stage, usual};

/// With the quote-list prompt in the folder `list`.
pub fn home(questions: usize) -> Home {
    let home = Home::with_quiz(questions);
    home.write("list/judge.md", include_str!("../../prompts/quote-list/judge.md"));
    home
}

/// It finds one analogy, and something that nobody asked for.
pub fn sloppy() -> Model {
    let uses = json!([{"technique": "analogy", "quote": "like a coin"}, {"technique": "irony", "first": 1}]);
    Model::saying(move |_| json!({"uses": uses}).to_string())
}

#[test]
fn a_judgement_by_the_quote_list_prompt_stands_until_it_is_asked_again() {
    let (home, model) = (home(3), Model::usual());
    home.run(&model, "--limit 2 --prompts list");
    assert_eq!(home.run(&model, "--limit 2").1, 0);
    assert!(home.ok("judge --dry-run").contains("calls to make  0"));
    assert!(!home.ok("report techniques").contains("wording"));

    let (trials, calls) = home.run(&model, "");
    assert_eq!((calls, &trials[2]["judge"]), (4, &json!(model.spec())));
    assert_eq!(trials[0]["judge"], format!("{} (quote list)", model.spec()));
    assert!(home.ok("report techniques").contains("Two wordings"));
    assert_eq!(home.first_row("techniques", "each technique")["judged"], 3);

    assert!(home.ok("judge --again --dry-run").contains("calls to make  2"));
    assert!(home.ok("judge --again").contains("2 new calls"));
    assert!(!home.ok("report techniques").contains("Two wordings"));
    assert!(home.ok("report judges").contains("(quote list) against"));
    assert_eq!(home.run(&model, "").0[0]["judge"], model.spec());
    let list = format!("{} (quote list)", model.spec());
    let output = home.command("report techniques --format json --judge").arg(list).output().unwrap();
    assert!(text(&output.stdout).contains("\"judged\": 2"), "{}", text(&output.stderr));
}

#[test]
fn a_failure_never_takes_the_place_of_a_judgement_and_no_cap_is_paid_for_twice() {
    let (home, model) = (home(1), Model::usual());
    let judge = Model::scripted(|request, out| {
        if request.body["max_tokens"] != 3000 || !request.prompt().contains("[1]") {
            return out.say("A fine story.");
        }
        out.start_stream();
        out.token(r#"{"uses": [{"technique": "analogy", "quote": "like a coin"}, {"#);
        out.finish("length");
    });
    let flags = |more: &str| format!("--judge other@{} {more}", judge.url());
    home.run(&model, &flags("--prompts list"));
    for more in ["--prompts list --judge-max-tokens 9000", "--again", "--again --judge-max-tokens 6000"] {
        home.command(&format!("judge {}", flags(more))).output().unwrap();
        assert_eq!(home.first_row("techniques", "each technique")["total"], 1);
        assert_eq!(home.run(&model, &flags("--judge-max-tokens 5000")).0[0]["gaps"]["partial"], true);
    }
    assert_eq!(judge.calls().len(), 3);
}

#[test]
fn replies_that_an_earlier_release_misread_are_read_again() {
    let (home, model) = (home(1), Model::usual());
    home.run(&model, "--prompts list");
    let misread = r#"UPDATE judgements SET counts = NULL, judgement = '{"Err": "no list"}'; UPDATE trials SET reader = 3"#;
    home.store().execute_batch(misread).unwrap();
    assert_eq!(home.first_row("techniques", "each technique")["total"], 3);
    assert_eq!(model.calls().len(), 4);
}

#[test]
fn a_thinking_judge_that_runs_out_says_so_and_only_it_is_asked_again() {
    let (home, model) = (home(1), Model::usual());
    let thinker = Model::scripted(|request, out| {
        if request.body["max_tokens"].as_u64() > Some(3000) {
            return out.say(&usual(request));
        }
        out.start_stream();
        out.token("<think>Let me see.");
        out.finish("length");
    });
    let flags = |more: &str| format!("--judge {} {more}", thinker.spec());
    let why = home.run(&model, &flags("")).0[0]["not_judged"].to_string();
    assert!(why.contains("while thinking") && why.contains("--judge-max-tokens"), "{why}");
    for cap in ["--judge-max-tokens 9000", "--judge-max-tokens 12000", ""] {
        assert!(home.run(&model, &flags(cap)).0[0]["spans"].is_array());
        assert_eq!(thinker.calls().len(), 2, "{cap}");
    }
}

#[test]
fn a_judge_that_repeats_itself_is_stopped_and_a_narrator_is_not() {
    let round = r#"{"technique": "analogy", "quote": "like a coin"}, "#;
    let model = Model::scripted(move |request, out| {
        out.start_stream();
        out.token(if stage(request) == "judge" { r#"{"uses": ["# } else { "It is like a coin. " });
        (0..200).for_each(|_| _ = out.token(if stage(request) == "judge" { round } else { "And again. " }));
        out.finish("stop");
    });
    let trial = &home(1).run(&model, "--no-follow-up").0[0];
    let reply = |index: usize| trial["stages"][index]["reply"].as_str().unwrap();
    assert_eq!(reply(1).matches("again").count(), 200);
    assert!(
        reply(3).len() < 20 * round.len() && trial["stages"][3]["adaptations"].to_string().contains("repeat")
    );
    assert_eq!((trial["spans"].as_array().unwrap().len(), &trial["gaps"]["partial"]), (1, &json!(true)));
}

#[test]
fn gaps_are_counted_and_an_ablation_does_not_change_the_judge_of_a_report() {
    let (home, model, judge) = (home(2), Model::usual(), sloppy());
    let named = format!("other@{}", judge.url());
    home.run(&model, &format!("--judge {named}"));
    home.run(&model, "--ablate none,single");
    let row = home.first_row("techniques", "each technique");
    assert_eq!((&row["judge"], &row["total"], &row["partly_judged"]), (&json!(named), &json!(2), &json!(2)));
    assert!(home.ok("report techniques").replace("\n  ", " ").contains("2 uses of unknown techniques"));

    let row = home.first_row(&format!("techniques --judge {}", model.spec()), "each technique");
    assert_eq!((&row["judge"], &row["total"]), (&json!(model.spec()), &json!(6)));
    assert_eq!(home.first_row("techniques --judge other", "each technique")["total"], 2);
    assert!(home.refused("report --judge nobody").contains(&named));

    let row = home.first_row("judges", "on 2 narratives");
    assert_eq!(
        (&row["technique"], &row["first"], &row["second"], &row["differ"]),
        (&json!("branching"), &json!(2), &json!(0), &json!(2))
    );
}

#[test]
fn the_check_gives_a_judge_that_knows_the_labels_full_marks_and_leaves_failures_out() {
    let (home, silent) = (home(0), Model::saying(|_| r#"{"uses": []}"#.into()));
    let check = |model: &Model, flags: &str| {
        home.command(&format!("judge --check --judge {} {flags}", model.spec())).output().unwrap()
    };
    assert!(
        text(&check(&silent, "--dry-run").stdout).contains("calls to make  32") && silent.calls().is_empty()
    );
    let mut lines = json_lines(&check(&silent, "--jsonl"));
    let figures = |last: &Value, name: &str| -> Vec<Value> {
        last["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
    };
    let last = lines.pop().unwrap();
    assert_eq!(
        (figures(&last, "f1"), figures(&last, "precision")),
        (vec![json!(0.0); 7], vec![Value::Null; 7])
    );
    assert!(
        text(&check(&silent, "--judge-max-tokens 8000").stdout).contains("model-labelled")
            && silent.calls().len() == 32
    );

    let knowing = Model::saying(move |request| {
        let words = |text: &str| text.split_whitespace().collect::<String>();
        let is_asked =
            |line: &&Value| words(request.prompt()).contains(&words(line["narrative"].as_str().unwrap()));
        let line = lines.iter().find(is_asked).filter(|line| line["title"] != lines[0]["title"]);
        let Some(line) = line else { return "A fine story.".into() };
        let entry = |label: &Value| {
            let [start, end] = ["start", "end"].map(|name| label[name].as_u64().unwrap() as usize);
            json!({"technique": label["technique"], "quote": line["narrative"].as_str().unwrap()[start..end], "reason": start})
        };
        json!({"uses": line["labels"].as_array().unwrap().iter().map(entry).collect::<Vec<_>>()}).to_string()
    });
    let output = check(&knowing, "--half tuning --jsonl");
    let last = json_lines(&output).pop().unwrap();
    assert_eq!((figures(&last, "f1"), figures(&last, "kappa")), (vec![json!(1.0); 7], vec![json!(1.0); 7]));
    assert_eq!((output.status.code(), &last["not_judged"], knowing.calls().len()), (Some(1), &json!(1), 16));
    check(&knowing, "--half tuning --retry");
    assert_eq!(knowing.calls().len(), 17);
}
