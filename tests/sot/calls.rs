//! A call is keyed by its content: what is paid for again, and what is not.

use std::collections::HashSet;

use serde_json::json;

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed, stage, usual};

#[test]
fn a_trial_has_the_contracts_fields_and_is_paid_for_once() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let (trials, calls) = home.run(&model, "");
    assert_eq!(calls, 8);
    let trial = &trials[0];
    let expected = json!({"id": "q1", "variant": "story-of-thought/m", "method": "story-of-thought", "sample": 0, "gold": "C", "answer": "C", "score": 1.0, "outcome": "correct"});
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(trial[field], *value, "{field}"));
    let stages = trial["stages"].as_array().unwrap();
    assert_eq!(
        stages.iter().map(|stage| &stage["name"]).collect::<Vec<_>>(),
        ["clarify", "narrate", "solve", "judge"]
    );
    let sees_options: Vec<bool> =
        stages.iter().map(|stage| stage["prompt"].as_str().unwrap().contains("a ninth")).collect();
    assert_eq!(sees_options, [false, false, true, false]);
    let span = &trial["spans"][0];
    let bytes = span["start"].as_u64().unwrap() as usize..span["end"].as_u64().unwrap() as usize;
    assert_eq!(
        (&span["technique"], &stages[1]["reply"].as_str().unwrap()[bytes]),
        (&json!("analogy"), "like a coin")
    );
    assert!(
        model.calls().iter().all(|call| !call.body.to_string().contains("leave an eighth")),
        "the explanation was sent"
    );
    assert_eq!(home.run(&model, ""), (trials, 0));
}

#[test]
fn an_edit_costs_only_what_follows_it_and_undoing_it_nothing() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let (original, _) = home.run(&model, "");
    home.ok("prompts export mine");
    assert_eq!(home.run(&model, "--prompts mine"), (original.clone(), 0));
    for (prompt, cost) in [("solve", 1), ("narrate", 2 + 1), ("clarify", 3 + 1), ("judge", 1)] {
        let file = format!("mine/{prompt}.md");
        let wording = home.read(&file);
        home.write(&file, &format!("{wording}Mind $\\frac{{{{a}}}}{{b}}$."));
        assert_eq!(home.run(&model, "--prompts mine").1, cost, "{prompt}");
        home.write(&file, &wording);
        assert_eq!(home.run(&model, "--prompts mine"), (original.clone(), 0));
    }
}

#[test]
fn whatever_can_change_a_reply_is_in_the_key() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    for flags in ["", "--temperature 0.2", "--max-tokens 99", "--seed 1", "--top-p 0.9", "--order gold-first"]
    {
        assert_eq!(home.run(&model, &format!("--method zero-shot {flags}")).1, 1, "{flags}");
    }
    home.write("prompts/system.md", "Be brief.");
    let (trials, calls) = home.run(&model, "--method zero-shot --samples 3");
    assert_eq!((trials.len(), calls), (3, 3));
    assert_eq!(model.calls()[8].body["messages"][0], json!({"role": "system", "content": "Be brief."}));
    assert_eq!(model.calls().iter().map(seed).collect::<HashSet<_>>().len(), 9);
}

#[test]
fn a_stored_reply_is_scored_against_the_order_it_saw() {
    let home = Home::with_quiz(8);
    let model = Model::saying(|request| {
        let line = request.prompt().lines().find(|line| line.ends_with("an eighth")).unwrap();
        format!("Answer: {}", &line[..1])
    });
    for flags in ["--seed 1", "--seed 2", "--seed 1"] {
        let (trials, _) = home.run(&model, &format!("--method zero-shot --order shuffled {flags}"));
        assert!(trials.iter().all(|trial| trial["outcome"] == "correct"));
        assert!(trials.iter().any(|trial| trial["gold"] != "C"));
    }
    let (trials, _) = home.run(&model, "--method zero-shot --order rotate --limit 1");
    assert_eq!(trials.iter().map(|trial| &trial["answer"]).collect::<Vec<_>>(), ["A", "B", "C", "D"]);
}

#[test]
fn twin_questions_are_two_trials_and_an_edited_one_is_new() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let twins = home.read("quiz.jsonl").replace("Sample 2", "Sample 1");
    home.write("quiz.jsonl", &twins);
    home.run(&model, "--method zero-shot --limit 1");
    let (trials, _) = home.run(&model, "--method zero-shot");
    assert_eq!(trials.iter().map(|trial| &trial["id"]).collect::<Vec<_>>(), ["q1", "q2"]);

    home.write("quiz.jsonl", &twins.replacen("\"C\"", "\"A\"", 1));
    let (trials, calls) = home.run(&model, "--method zero-shot");
    assert_eq!((&trials[0]["outcome"], calls), (&json!("wrong"), 0));
    assert!(home.ok("report accuracy").contains("50.0%"));
    home.write("quiz.jsonl", &twins.replacen("18 h", "24 h", 1));
    assert_eq!(home.run(&model, "--method zero-shot").1, 1);
}

#[test]
fn no_answer_is_ever_guessed() {
    let home = Home::with_quiz(1);
    let model = Model::scripted(|request, out| match (stage(request), request.body["max_tokens"] == 5) {
        (_, true) => {
            out.start_stream();
            out.token("Option A would mean");
            out.finish("length");
        }
        ("follow-up", _) => out.say("C"),
        _ => out.say("It is hard to say."),
    });
    let ending = |flags: &str| {
        let (trials, calls) = home.run(&model, &format!("--method zero-shot {flags}"));
        json!([
            trials[0]["outcome"],
            trials[0]["answer"],
            trials[0]["score"],
            trials[0]["followed_up"],
            calls
        ])
    };
    assert_eq!(ending("--no-follow-up"), json!(["no-answer", null, 0.0, false, 1]));
    assert_eq!(ending(""), json!(["correct", "C", 1.0, true, 1]));
    assert_eq!(ending("--max-tokens 5"), json!(["truncated", null, 0.0, false, 1]));
}

#[test]
fn later_stages_never_see_reasoning() {
    let (home, model) = (
        Home::with_quiz(1),
        Model::saying(|request| format!("<think>musing, Answer: A</think>{}", usual(request))),
    );
    let (trials, _) = home.run(&model, "");
    assert_eq!(
        (&trials[0]["answer"], &trials[0]["stages"][1]["reasoning"]),
        (&json!("C"), &json!("musing, Answer: A"))
    );
    assert!(model.calls().iter().all(|call| !call.prompt().contains("musing")));
}

#[test]
fn a_failed_judge_leaves_the_answer_and_can_be_run_later() {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    let broken = Model::scripted(|_, out| out.json(401, &json!({"error": {"message": "bad key"}})));
    let output = home.run_command(&model, &format!("--judge {}", broken.spec())).output().unwrap();
    assert!(output.status.success() && text(&output.stderr).contains("not judged"));
    assert!(
        json_lines(&output).iter().all(|trial| trial["outcome"] == "correct" && trial["spans"].is_null())
    );
    home.ok(&format!("judge --judge {}", model.spec()));
    assert_eq!(model.stages()[6..], ["judge", "judge"]);
    assert_eq!(home.run(&model, "").1, 0);
}

#[test]
fn a_field_that_the_settings_add_is_in_the_key() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    for (body, calls) in [("", 1), ("body.top_k = 5", 2), ("body.top_k = 9", 3), ("", 3)] {
        home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\n{body}", model.url()));
        home.ok("run quiz.jsonl --model box:m --method zero-shot");
        assert_eq!(model.calls().len(), calls, "{body}");
    }
}

#[test]
fn another_judge_on_one_narrative_does_not_take_over_the_report() {
    let (home, model) = (Home::with_quiz(3), Model::usual());
    home.run(&model, "");
    let before = home.ok("report techniques");
    home.run(&model, &format!("--limit 1 --judge other@{}", model.url()));
    assert_eq!(home.ok("report techniques"), before);
    home.ok(&format!("judge --judge other@{}", model.url()));
    assert!(home.ok("report techniques").contains("other@"));
}

#[test]
fn an_unreadable_judge_is_asked_again_only_on_request() {
    let (home, model, rambler) =
        (Home::with_quiz(1), Model::usual(), Model::saying(|_| "A fine story.".into()));
    home.run(&model, "--judge none");
    for (flag, calls) in [("", 1), ("", 1), ("--retry", 2)] {
        let output = home.command(&format!("judge --judge {} {flag}", rambler.spec())).output().unwrap();
        assert_eq!((output.status.code(), rambler.calls().len()), (Some(1), calls));
    }
}
