//! A study: several sets and models in one file, one run, one budget, one report and one bundle.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Model, seed, stage, until, usual};

const STUDY: &str = "questions = ['quiz.jsonl', 'more.jsonl']\nmodel = ['box:m', 'box:other']\n\
                     method = ['zero-shot', 'story-of-thought']\njudge = 'none'\n";

/// Twelve questions in `quiz` and eight others in `more`. A call costs a tenth of a cent.
fn home(model: &Model) -> Home {
    let home = Home::with_quiz(12);
    let more =
        Vec::from_iter(home.read("quiz.jsonl").lines().take(8).map(|line| line.replace("Sample", "Batch")));
    home.write("more.jsonl", &more.join("\n"));
    let price = "{ input = 10, output = 0 }";
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\nprice = {price}", model.url()));
    home.write("study.toml", STUDY);
    home
}

/// It is right with a story about its question, and in a chain of thought two times in three.
fn storyteller() -> Model {
    Model::saying(|request| {
        let prompt = request.prompt();
        let name = |text: &str| {
            text.find(" has a half").map(|end| text[..end].rsplit('\n').next().unwrap().to_owned())
        };
        match stage(request) {
            "narrate" => format!("A tale of {}.", name(prompt).unwrap()),
            "solve" if prompt.contains(&format!("tale of {}.", name(prompt).unwrap())) => "Answer: C".into(),
            "solve" if prompt.contains("step by step") => {
                format!("Answer: {}", ["A", "B", "C"][seed(request) as usize % 3])
            }
            "solve" => "Answer: D".into(),
            _ => usual(request),
        }
    })
}

fn pick(rows: &[Value], fields: &[&str]) -> Vec<Value> {
    rows.iter().map(|row| fields.iter().map(|&field| row[field].clone()).collect()).collect()
}

#[test]
fn one_file_makes_one_run_one_report_and_one_bundle() {
    let model = storyteller();
    let home = home(&model);
    assert_eq!(home.lines("run study.toml --dry-run --jsonl")[0]["calls_to_make"], 160);
    let trials = home.lines("run study.toml --jsonl");
    assert_eq!((trials.len(), model.calls().len()), (80, 160));
    assert_eq!(
        pick(&[trials[0].clone(), trials[79].clone()], &["set", "model"]),
        [json!(["quiz", "m"]), json!(["more", "other"])]
    );

    let compare = "report compare --by method --baseline zero-shot --jsonl";
    let rows = home.lines(compare);
    let expected = json!([
        ["quiz", "m", false, 12, 1.0],
        ["quiz", "other", false, 12, 1.0],
        ["more", "m", false, 8, 1.0],
        ["more", "other", false, 8, 1.0],
        [null, null, true, 20, 1.0]
    ]);
    assert_eq!(json!(pick(&rows, &["set", "model", "pooled", "n", "difference"])), expected);
    assert!(
        home.ok("report compare --by method")
            .starts_with("story-of-thought is better than zero-shot: +100.0")
    );
    assert!(home.ok("report").starts_with("story-of-thought is better than zero-shot: +100.0 points"));
    assert_eq!(home.lines(&format!("{compare} --set more.jsonl")).len(), 3);
    assert_eq!(home.lines(&format!("{compare} --set quiz,more")), rows);
    assert_eq!(
        [8, 12],
        ["", "--all-pairs"].map(|flag| home.lines(&format!("report compare {flag} --jsonl")).len())
    );
    assert!(home.ok("report compare --by model").contains("quiz, zero-shot"));
    assert!(home.refused("report compare --by metod").contains("did you mean \"method\""));
    assert!(home.refused("report compare --by method --baseline filler").contains("zero-shot"));
    assert_eq!(home.ok("report --format html").matches("</b> more: q").count(), 8);

    home.ok("export study.sot");
    let receiver = Home::empty();
    assert!(receiver.command("import").arg(home.path("study.sot")).output().unwrap().status.success());
    assert_eq!(receiver.lines(compare), rows);
    assert_eq!(receiver.lines("trials"), home.lines("trials"));
}

#[test]
fn a_set_and_a_part_of_it_stay_two_in_a_bundle_and_pool_as_one() {
    let model = storyteller();
    let home = home(&model);
    home.write("more.jsonl", &Vec::from_iter(home.read("quiz.jsonl").lines().take(5)).join("\n"));
    home.ok("run study.toml");
    home.ok("export study.sot");
    let receiver = Home::empty();
    assert!(receiver.command("import").arg(home.path("study.sot")).output().unwrap().status.success());
    let rows = receiver.lines("report compare --by method --jsonl");
    assert_eq!(json!(pick(&rows, &["n"])), json!([[12], [12], [5], [5], [12]]));
}

#[test]
fn a_bad_second_set_is_refused_before_any_call() {
    let model = storyteller();
    let home = home(&model);
    home.write("study.toml", &STUDY.replace("more", "lost"));
    assert!(home.refused("run study.toml").contains("lost.jsonl") && model.calls().is_empty());
}

#[test]
fn the_budget_is_the_studys_across_restarts() {
    let model = storyteller();
    let home = home(&model);
    home.write("study.toml", &format!("{STUDY}budget = 0.05"));
    for _ in 0..3 {
        let output = home.command("run study.toml").output().unwrap();
        assert!(output.status.code() == Some(3) && text(&output.stderr).contains("study's budget"));
    }
    assert_eq!(home.lines("plan study.toml --detect 90 --jsonl")[0]["reachable"], false);
    assert!((35..=50).contains(&model.calls().len()), "{}", model.calls().len());
    home.write("study.toml", &format!("{STUDY}budget = 0.2"));
    home.ok("run ./study.toml");
    assert_eq!(model.calls().len(), 160);
    // A run that is no experiment has a budget of its own.
    home.ok("run quiz.jsonl --model box:m --method analogical --budget 0.05");
}

#[test]
fn the_calls_in_flight_of_a_killed_run_count_against_its_study() {
    let turn = AtomicUsize::new(0);
    let model = Model::scripted(move |request, out| match turn.fetch_add(1, SeqCst) {
        0 => out.wait_for_close(),
        _ => out.say(&usual(request)),
    });
    let home = home(&model);
    // The worst case of one call fits, and not that of two.
    let run = "run study.toml --method zero-shot --budget 0.004";
    let mut killed = home.command(run).stderr(Stdio::null()).spawn().unwrap();
    assert!(until(|| model.calls().len() == 1));
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!((home.command(run).output().unwrap().status.code(), model.calls().len()), (Some(3), 1));
}

#[test]
fn a_built_in_experiment_takes_the_built_in_prompts_unless_told_otherwise() {
    let model = storyteller();
    let home = home(&model);
    home.write("prompts/zero-shot.md", "Mine: {{ question }} {{ options }} {{ format }}");
    let variant = |flags: &str| {
        home.lines(&format!("run {flags} --model box:m --limit 1 --jsonl"))[0]["variant"].to_string()
    };
    assert_eq!(variant("quiz.jsonl --experiment table-2"), "\"zero-shot/m\"");
    assert!(variant("quiz.jsonl --experiment table-2 --prompts prompts").contains('~'));
    assert!(variant("study.toml").contains('~'));
}

#[test]
fn the_story_is_set_against_its_rivals_and_against_chains_at_equal_tokens() {
    let model = storyteller();
    let home = home(&model);
    home.ok("run quiz.jsonl more.jsonl --experiment story --model box:m");
    let calls = model.calls().len();
    let rows = home.lines("report story --jsonl");
    let pooled = Vec::from_iter(rows.iter().filter(|row| row["pooled"] == true).cloned());
    let rivals =
        json!([["empty"], ["knowledge-identification"], ["swapped"], ["filler"], ["self-consistency"]]);
    assert_eq!(json!(pick(&pooled, &["rival"])), rivals);
    // Every call has the same tokens, and the story takes three.
    assert_eq!(
        pick(&rows[12..13], &["baseline_chains", "baseline_tokens_per_trial", "tokens_per_trial"]),
        [json!([3, 360.0, 360.0])]
    );
    assert!(
        home.ok("report story")
            .replace('\n', " ")
            .starts_with("The story itself helps, on 20 questions: it beats having no story,")
    );
    assert!(home.ok("report cost").starts_with("The story is better than self-consistency at equal tokens"));
    assert_eq!(home.ok("report story --format svg").matches("<polygon").count(), 5);
    assert!(home.ok("report cost --format svg").contains("dollars per 1,000 trials"));

    let curve = || {
        let mut rows = home.lines("report cost --set quiz --jsonl");
        rows.retain(|row| row["chains"].is_u64());
        pick(&rows, &["variant", "chains", "score", "tokens_per_trial"])
    };
    let derived = curve();
    assert_eq!(derived.len(), 12);
    home.ok("run quiz.jsonl --model box:m --method self-consistency --chains 1,2,3,4,5,6,7,8,9,10,11");
    assert_eq!((curve(), model.calls().len()), (derived, calls));
}

#[test]
fn too_few_chains_are_never_called_equal() {
    let model = storyteller();
    let home = home(&model);
    home.ok("run quiz.jsonl --experiment story --model box:m --chains 2");
    let report = home.ok("report story").replace("\n  ", " ").replace('\n', " ");
    assert!(report.contains("not shown to be worth its tokens"), "{report}");
    assert!(
        report.contains("not been tested against self-consistency at equal tokens")
            && report.contains("--chains 3")
    );
}

#[test]
fn a_long_retry_after_is_announced_and_waited_for() {
    let model = Model::scripted(|_, out| out.head(429, &[("Retry-After", "180")]));
    let home = home(&model);
    let mut run =
        home.command("run quiz.jsonl --model box:m --limit 1").stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(run.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let is_waiting = run.try_wait().unwrap().is_none();
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(first.starts_with("waiting 180 s") && is_waiting && model.calls().len() == 1, "{first}");
}

#[test]
fn a_vote_that_awaits_a_follow_up_stays_in_and_decides_nothing() {
    let model = Model::saying(|request| match stage(request) {
        "solve" if request.prompt().contains("step by step") && !seed(request).is_multiple_of(8) => {
            "Hard to say.".into()
        }
        _ => usual(request),
    });
    let home = home(&model);
    let run = "run quiz.jsonl more.jsonl --experiment story --model box:m";
    home.ok(&format!("{run} --chains 40"));
    let with_three = || home.lines("report cost --jsonl").into_iter().find(|row| row["chains"] == 3).unwrap();
    assert!(with_three()["n"] == 12 && with_three()["unsettled"].as_u64() > Some(0));
    assert_eq!(home.lines("report story --jsonl").pop().unwrap()["uneven_errors"], true);
    home.ok(&format!("{run} --chains 3"));
    assert_eq!(pick(&[with_three()], &["score", "unsettled"]), [json!([1.0, 0])]);
}
