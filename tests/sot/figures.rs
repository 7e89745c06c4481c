//! A fault behind a figure is counted or named wherever the figure is shown.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use crate::home::{Home, json_lines, text};
use crate::model::{Model, stage, usual};

/// Its narrative is `text`, up to the token cap.
fn cut_off_at(text: &'static str) -> Model {
    Model::scripted(move |request, out| {
        if stage(request) != "narrate" {
            return out.say(&usual(request));
        }
        out.start_stream();
        out.token(text);
        out.finish("length");
    })
}

#[test]
fn a_stage_with_no_text_ends_its_trial_and_says_what_to_raise() {
    let (home, model) = (Home::with_quiz(1), cut_off_at("<think>A story about"));
    let trial = home.run(&model, "").0.remove(0);
    assert_eq!((&trial["outcome"], &trial["score"]), (&json!("truncated"), &json!(0.0)));
    let reason = trial["reason"].as_str().unwrap();
    assert!(reason.contains("narrate") && reason.contains("--max-tokens"), "{reason}");
    assert_eq!((home.run(&model, "").1, model.stages()), (0, vec!["clarify", "narrate"]));
    #[cfg(unix)]
    crate::pty::Terminal::on_quiz(&home, &model).sees("--max-tokens").loses("enter runs");
}

#[test]
fn a_story_that_was_cut_off_is_counted_beside_the_score() {
    let (home, model) = (Home::with_quiz(3), cut_off_at("Once upon a"));
    let summary = home.ok(&format!("run quiz.jsonl --model {}", model.spec()));
    assert!(summary.contains("3 with a stage cut off before the answer"), "{summary}");
    assert_eq!(home.first_row("accuracy", "Outcomes")["cut_off_early"], 3);
}

#[test]
fn a_reply_whose_follow_up_cannot_fit_is_no_answer_and_stays_in_the_score() {
    let model = Model::scripted(|request, out| {
        if stage(request) == "follow-up" {
            let message = "This model's maximum context length is 4096 tokens. However, your messages resulted \
                           in 4200 tokens. Please reduce the length of the messages.";
            return out.json(400, &json!({"error": {"message": message, "code": "context_length_exceeded"}}));
        }
        let rambles = (1..=5).any(|number| request.prompt().contains(&format!("Sample {number} ")));
        out.say(if rambles { "It decays, and decays, and" } else { "Answer: C" });
    });
    let home = Home::with_quiz(10);
    let trials = home.run(&model, "--method zero-shot").0;
    assert_eq!(trials.iter().filter(|trial| trial["outcome"] == "no-answer").count(), 5);
    assert!(trials[0]["reason"].as_str().unwrap().contains("follow-up"), "{}", trials[0]);
    let row = home.first_row("accuracy", "");
    assert_eq!((&row["n"], &row["score"]), (&json!(10), &json!(0.5)), "{row}");
}

#[test]
fn a_follow_up_that_is_refused_in_any_words_is_no_answer_but_a_servers_failure_is_an_error() {
    for (status, outcome) in [(400, "no-answer"), (422, "no-answer"), (200, "no-answer"), (503, "error")] {
        let model = Model::scripted(move |request, out| match (stage(request), status) {
            ("follow-up", 200) => out.start_stream(),
            ("follow-up", _) => out.json(status, &json!({"error": {"message": "That is too much."}})),
            _ => out.say("It decays, and decays, and"),
        });
        let home = Home::with_quiz(1);
        home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\nretries = 0", model.url()));
        let output = home.run_command(&model, "--method zero-shot").output().unwrap();
        assert_eq!(json_lines(&output)[0]["outcome"], outcome, "{status}");
    }
}

#[test]
fn a_reply_cut_off_without_text_or_usage_is_truncated() {
    let model = Model::scripted(|_, out| {
        out.start_stream();
        out.write(format!("data: {}\n\n", json!({"choices": [{"delta": {}, "finish_reason": "length"}]})));
    });
    for trial in Home::with_quiz(1).run(&model, "--method zero-shot,story-of-thought").0 {
        assert_eq!(trial["outcome"], "truncated");
        assert!(trial["reason"].as_str().unwrap().contains("--max-tokens"), "{trial}");
    }
}

#[test]
fn a_candidate_with_no_text_is_neither_rated_nor_kept() {
    for (method, calls) in
        [("tree-of-thoughts", 5 + 5 + 5 + 5), ("graph-of-thoughts", 5 + 3 + 5 * 4 + 10 * 4)]
    {
        let turn = AtomicUsize::new(0);
        let model = Model::scripted(move |request, out| {
            if turn.fetch_add(1, SeqCst) >= 4 {
                return out.say(&usual(request));
            }
            out.start_stream();
            out.finish("length");
        });
        let (trials, made) = Home::with_quiz(1).run(&model, &format!("--method {method} --concurrency 1"));
        assert_eq!((&trials[0]["outcome"], made), (&json!("correct"), calls), "{method}");
        let has_blank =
            |prompt: &str| (1..=5).any(|number| prompt.contains(&format!("Candidate {number}:\n\n")));
        assert!(!model.calls().iter().any(|call| has_blank(call.prompt())), "{method}");
    }
}

#[test]
fn what_was_adapted_for_the_judge_is_in_the_reports() {
    let model = Model::scripted(|request, out| match request.body.get("response_format") {
        Some(_) => out.json(400, &json!({"error": {"message": "response_format is not supported"}})),
        None => out.say(&usual(request)),
    });
    let home = Home::with_quiz(1);
    home.run(&model, "");
    let report = home.ok("report techniques --format markdown");
    assert!(report.contains("In 1 trial") && report.contains("for the judge"), "{report}");
}

#[test]
fn thinking_that_an_earlier_release_stored_in_a_reply_is_not_read_for_the_answer() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let flags = "--method zero-shot --no-follow-up";
    home.run(&model, flags);
    let sql = "UPDATE calls SET completion = json_set(completion, '$.reply', ?)";
    home.store().execute(sql, ["<thought>So.\nAnswer: C\n</thought>I cannot tell."]).unwrap();
    let (trials, calls) = home.run(&model, flags);
    assert_eq!((&trials[0]["outcome"], calls), (&json!("no-answer"), 0));
}

#[test]
fn a_temperature_that_the_server_refused_is_noted_everywhere() {
    let model = Model::scripted(|request, out| match request.body.get("temperature") {
        Some(_) => {
            let message = "Unsupported value: 'temperature' does not support 0.2 with this model.";
            out.json(400, &json!({"error": {"message": message, "param": "temperature"}}));
        }
        None => out.say(&usual(request)),
    });
    let (home, flags) = (Home::with_quiz(2), "--method zero-shot --temperature 0.2");
    let notes_it =
        |said: &str| said.lines().any(|line| line.contains("In 2") && line.contains("temperature"));
    // The second run makes no call, and must say the same.
    for _ in 0..2 {
        let summary = text(&home.run_command(&model, flags).output().unwrap().stderr);
        assert!(notes_it(&summary), "{summary}");
    }
    for report in ["accuracy", "order"] {
        assert!(notes_it(&home.ok(&format!("report {report} --format markdown"))), "{report}");
    }
    #[cfg(unix)]
    crate::pty::Terminal::start(&home, &format!("quiz.jsonl --model {} {flags}", model.spec()), &[])
        .sees("t=0.2")
        .sees("request changed")
        .sees("The request was changed for this server: ");
}

#[test]
fn a_runs_summary_keeps_the_held_out_questions_apart() {
    let (home, model) = (Home::with_quiz(20), Model::usual());
    let summary =
        home.ok(&format!("run quiz.jsonl --model {} --method zero-shot --held-out 0.4", model.spec()));
    let count = |part: &str| -> u32 {
        let line = summary.lines().find(|line| line.contains(part)).expect(&summary);
        line.split_whitespace().last().unwrap().parse().unwrap()
    };
    assert_eq!(
        (json!(count("(tuning)")), count("(tuning)") + count("(held out)")),
        (home.first_row("accuracy", "")["n"].clone(), 20)
    );
}

#[test]
fn rows_that_repeat_a_question_count_as_one() {
    let (home, model) = (Home::with_quiz(0), Model::usual());
    let row = |id| {
        format!(
            "{}\n",
            json!({"id": id, "question": "What is left?", "options": ["a", "b", "c"], "answer": "C"})
        )
    };
    home.write("quiz.jsonl", &(0..20).map(row).collect::<String>());
    let output = home.run_command(&model, "--method zero-shot").output().unwrap();
    assert_eq!((json_lines(&output).len(), model.calls().len()), (20, 1));
    for said in [text(&output.stderr), home.ok("report accuracy")] {
        assert!(said.contains("19 of the 20 questions repeat"), "{said}");
    }
    home.run(&model, "--method chain-of-thought");
    for report in ["accuracy", "compare"] {
        assert_eq!(home.lines(&format!("report {report} --jsonl"))[0]["n"], 1, "{report}");
    }
}

#[test]
fn thinking_in_any_markers_is_neither_passed_on_nor_read_for_the_answer() {
    let markers = [
        ("<thought>", "</thought>"),
        ("<seed:think>", "</seed:think>"),
        ("<|start|>assistant<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ];
    for (open, close) in markers {
        let model = Model::saying(move |request| {
            let reply = if stage(request) == "solve" { "I cannot tell.".into() } else { usual(request) };
            format!("{open}Secretly so.\nAnswer: C\n{close}{reply}")
        });
        let trials = Home::with_quiz(1).run(&model, "--no-follow-up --judge none").0;
        assert_eq!(trials[0]["outcome"], "no-answer", "{open}");
        assert!(model.calls().iter().all(|call| !call.prompt().contains("Secretly")), "{open}");
    }
    let model = cut_off_at("<|start|>assistant<|channel|>analysis<|message|>A story about");
    assert_eq!(Home::with_quiz(1).run(&model, "").0[0]["outcome"], "truncated");
    let model = Model::saying(|_| "<thought>Answer: C</thought>".into());
    let trial = Home::with_quiz(1).run(&model, "--method zero-shot").0.remove(0);
    assert_eq!((&trial["outcome"], &trial["score"]), (&json!("no-answer"), &json!(0.0)), "{trial}");
}
