//! Each method's calls, and how lists multiply out.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::home::Home;
use crate::model::{Model, seed, stage, until, usual};

fn counted(home: &Home, model: &Model, flags: &str) -> usize {
    let cast = if flags.contains("--solver") { String::new() } else { format!("--model {}", model.spec()) };
    let estimate = home.ok(&format!("run quiz.jsonl {cast} --dry-run --jsonl {flags}"));
    serde_json::from_str::<Value>(&estimate).unwrap()["calls_to_make"].as_u64().unwrap() as usize
}

#[test]
fn each_method_makes_its_calls_with_a_seed_each() {
    for (flags, expected) in [
        ("--method zero-shot", 1),
        ("--method chain-of-thought", 1),
        ("--method analogical", 1),
        ("--method knowledge-identification", 2),
        ("--method self-consistency", 8),
        ("--method tree-of-thoughts", 20),
        ("--method graph-of-thoughts", 80),
        ("--ablate all-subsets --judge none", 65),
        ("--method knowledge-identification,story-of-thought", 5),
    ] {
        let (home, model) = (Home::with_quiz(1), Model::usual());
        assert_eq!(counted(&home, &model, flags), expected, "{flags}");
        let (trials, calls) = home.run(&model, flags);
        assert!(trials.iter().all(|trial| trial["outcome"] == "correct"), "{flags}");
        assert_eq!(
            (calls, model.calls().iter().map(seed).collect::<HashSet<_>>().len()),
            (expected, expected),
            "{flags}"
        );
        assert_eq!((counted(&home, &model, flags), home.run(&model, flags)), (0, (trials, 0)), "{flags}");
    }
}

#[test]
fn the_tree_follows_its_votes_and_leaves_out_unreadable_ones() {
    let (home, votes) = (Home::with_quiz(1), AtomicUsize::new(0));
    let model = Model::saying(move |request| match stage(request) {
        "vote" if votes.fetch_add(1, Ordering::SeqCst) % 5 < 3 => "They all look fine.".into(),
        "vote" => "Best: 4".into(),
        _ => format!("Idea {}.\nAnswer: C", seed(request)),
    });
    let (trials, _) = home.run(&model, "--method tree-of-thoughts");
    let stages = trials[0]["stages"].as_array().unwrap();
    assert_eq!(stages.iter().filter(|stage| stage["mark"] == "unreadable").count(), 6);
    assert!(stages[10]["prompt"].as_str().unwrap().contains(stages[3]["reply"].as_str().unwrap()));
    assert_eq!(stages[13]["mark"]["candidate"]["standing"], "2 votes");
}

#[test]
fn self_consistency_takes_the_majority_of_chains_that_run_side_by_side() {
    let (home, arrived) = (Home::with_quiz(1), AtomicUsize::new(0));
    let model = Model::saying(move |request| {
        let turn = arrived.fetch_add(1, Ordering::SeqCst);
        assert!(until(|| arrived.load(Ordering::SeqCst) == 8) && request.body["temperature"] == 0.5);
        ["Answer: A", "Answer: B", "Unsure.", "Answer: D", "Answer: D", "Unsure.", "Answer: A", "Answer: D"]
            [turn]
            .into()
    });
    assert_eq!(home.run(&model, "--method self-consistency").0[0]["answer"], "D");
}

#[test]
fn lists_multiply_out_with_each_baseline_once() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let flags = format!(
        "--method zero-shot,story-of-thought --ablate single --judge none --narrator {},other@{}",
        model.spec(),
        model.url()
    );
    let (trials, calls) = home.run(&model, &flags);
    let names: HashSet<&str> = trials.iter().map(|trial| trial["variant"].as_str().unwrap()).collect();
    assert_eq!((trials.len(), names.len(), calls), (11, 11, 1 + 2 * 11));
    assert!(names.contains("story-of-thought/other→m/AN"));
}

#[test]
fn concurrency_counts_calls_in_flight() {
    let (home, now, most) = (Home::with_quiz(2), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let model = Model::saying(move |request| {
        most.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        until(|| most.load(Ordering::SeqCst) >= 3);
        now.fetch_sub(1, Ordering::SeqCst);
        usual(request)
    });
    home.run(&model, "--method tree-of-thoughts --concurrency 3");
    assert_eq!(seen.load(Ordering::SeqCst), 3);
}

#[test]
fn an_experiment_file_is_flags_and_the_command_line_wins() {
    let (home, model) = (Home::with_quiz(5), Model::usual());
    let file = format!(
        "questions = 'quiz.jsonl'\nmodel = '{}'\nmethod = ['zero-shot', 'analogical']\nlimit = 4\nno-follow-up = true",
        model.spec()
    );
    home.write("mine.toml", &file);
    assert_eq!(home.ok("run mine.toml --jsonl").lines().count(), 8);
    assert_eq!(home.ok("run --experiment mine.toml --jsonl --limit 1").lines().count(), 2);
    home.write("mine.toml", "methd = 'all'");
    assert!(home.refused("run mine.toml").contains("did you mean \"method\""));
}

#[test]
fn the_papers_experiments_need_the_calls_that_the_docs_state() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let docs = include_str!("../../docs/reference/methods.md");
    for table in 1..=7 {
        let roles = if table == 3 {
            format!("--narrator {0},other@{1} --solver {0}", model.spec(), model.url())
        } else {
            String::new()
        };
        let judge = if table == 4 { "--judge narrator" } else { "" };
        let calls = counted(&home, &model, &format!("--experiment table-{table} {roles} {judge}"));
        let row = docs.lines().find(|line| line.starts_with(&format!("| `table-{table}`"))).unwrap();
        assert!(row.contains(&format!("| {calls} |")), "table-{table} makes {calls} calls a question");
    }
}

#[test]
fn a_methods_sizes_are_flags_and_experiment_keys_that_multiply_out() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("settings.toml", "widths = { chains = 5 }");
    let (trials, calls) = home.run(&model, "--method self-consistency --chains 2,3");
    let names: Vec<_> = trials.iter().map(|trial| &trial["variant"]).collect();
    assert_eq!(names, ["self-consistency/m/widths=2", "self-consistency/m/widths=3"]);
    assert_eq!(calls, 3);
    home.write("sizes.toml", "method = 'self-consistency'\nchains = [2, 3]");
    assert_eq!(home.run(&model, "--experiment sizes.toml"), (trials, 0));
    assert!(home.refused("run quiz.jsonl --chains 0").contains("--chains: give a number from 1 to 256"));
}
