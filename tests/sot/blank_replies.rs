//! A call without text scores 0 where that is the model's doing, and is an error where it is the server's.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed, stage, usual};
use crate::server::{Received, Responder};

fn end(out: &mut Responder, delta: Value, usage: Value) {
    out.start_stream();
    let last = json!({"choices": [{"delta": delta, "finish_reason": "stop"}], "usage": usage});
    out.write(format!("data: {last}\n\ndata: [DONE]\n\n"));
}

const WITHOUT_TEXT: [fn(&mut Responder); 5] = [
    |out| out.say("<think>Answer: C</think>"),
    |out| end(out, json!({"reasoning_content": "Hm."}), Value::Null),
    |out| end(out, json!({}), json!({"prompt_tokens": 9, "completion_tokens": 0, "total_tokens": 90})),
    |out| end(out, json!({}), json!({"prompt_tokens": 9, "completion_tokens": 1})),
    |out| end(out, json!({"content": "\n"}), Value::Null),
];

#[track_caller]
fn assert_scores_zero_for_good(home: &Home, model: &Model, flags: &str, outcome: &str, reason: &str) {
    let (trials, _) = home.run(model, flags);
    for trial in &trials {
        assert_eq!(json!([trial["outcome"], trial["score"]]), json!([outcome, 0.0]), "{trial}");
        assert!(trial["reason"].as_str().unwrap().contains(reason), "{trial}");
    }
    assert_eq!(home.run(model, flags), (trials, 0));
    assert_eq!(home.run(model, &format!("{flags} --dry-run")).0[0]["calls_to_make"], 0);
}

#[test]
fn a_reply_without_text_scores_zero_in_every_method_and_is_paid_for_once() {
    for reply in WITHOUT_TEXT {
        let model = Model::scripted(move |_, out| reply(out));
        assert_scores_zero_for_good(&Home::with_quiz(1), &model, "--method all", "no-answer", "text");
        assert!(!model.stages().contains(&"follow-up"));
    }
}

#[test]
fn any_stage_that_only_thinks_ends_its_trial() {
    for (silent, method) in [
        ("narrate", "story-of-thought"),
        ("solve", "story-of-thought"),
        ("follow-up", "zero-shot"),
        ("vote", "tree-of-thoughts"),
        ("score", "graph-of-thoughts"),
    ] {
        let model = Model::saying(move |request| match stage(request) {
            name if name == silent => "<think>Hm.</think>".into(),
            "solve" if silent == "follow-up" => "It is hard to say.".into(),
            _ => usual(request),
        });
        let (home, flags) = (Home::with_quiz(1), format!("--method {method}"));
        assert_scores_zero_for_good(&home, &model, &flags, "no-answer", "only thought");
        #[cfg(unix)]
        if method == "story-of-thought" {
            crate::pty::Terminal::on_quiz(&home, &model).sees("only thought");
        }
    }
}

#[test]
fn chains_that_only_think_have_no_vote() {
    let turn = AtomicUsize::new(0);
    let model = Model::saying(move |request| match turn.fetch_add(1, SeqCst) {
        0..6 => "<think>Answer: A</think>".into(),
        _ => usual(request),
    });
    assert_eq!(Home::with_quiz(1).run(&model, "--method self-consistency").0[0]["outcome"], "correct");
}

#[test]
fn a_wording_that_mostly_only_thinks_is_not_accepted() {
    let model = Model::saying(|request| match (request.prompt().contains("Ponder."), seed(request) % 10) {
        (true, 0..3) | (false, 0..5) => "Answer: C".into(),
        (true, _) => "<think>Hm.</think>".into(),
        (false, _) => "Answer: A".into(),
    });
    let home = Home::with_quiz(200);
    home.write("pondering.md", "{{ question }}\n\n{{ options }}\n\nPonder. {{ format }}");
    let flags = "--method zero-shot --edit zero-shot --candidate pondering.md --accept --jsonl";
    let output =
        home.command(&format!("improve quiz.jsonl --model {} {flags}", model.spec())).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert!(model.calls().iter().any(|call| call.prompt().contains("Ponder.")));
    let verdict = json_lines(&output).pop().unwrap()["verdict"].take();
    assert!(verdict.is_string() && verdict != "better", "{verdict}");
    assert!(!home.path("prompts/zero-shot.md").exists(), "{}", text(&output.stdout));
}

#[test]
fn a_server_whose_replies_have_no_tokens_is_at_fault_and_is_asked_again() {
    for usage in [json!({"prompt_tokens": 9, "completion_tokens": 0}), Value::Null] {
        let (home, model) =
            (Home::with_quiz(2), Model::scripted(move |_, out| end(out, json!({}), usage.clone())));
        for calls in [2, 4] {
            let output = home.run_command(&model, "").output().unwrap();
            assert!(json_lines(&output).iter().all(|trial| trial["outcome"] == "error"));
            assert!(text(&output.stderr).contains("the server counted no token"));
            assert_eq!((output.status.code(), model.calls().len()), (Some(1), calls));
        }
    }
}

#[test]
fn where_no_reply_is_counted_an_empty_one_among_others_is_the_models() {
    let model = Model::scripted(|request, out| match stage(request) {
        "solve" => end(out, json!({}), Value::Null),
        _ => end(out, json!({"content": usual(request)}), Value::Null),
    });
    assert_scores_zero_for_good(&Home::with_quiz(1), &model, "", "no-answer", "without any text");
}

/// Its story has 3,000 tokens, and it refuses a prompt of more than `window` tokens.
fn windowed(window: Arc<AtomicUsize>) -> Model {
    Model::scripted(move |request: &Received, out| {
        let (tokens, window) = (request.prompt().len() / 4, window.load(SeqCst));
        if tokens > window {
            let error = json!({"type": "exceed_context_size_error", "message": "too long", "n_prompt_tokens": tokens, "n_ctx": window});
            return out.json(400, &json!({"error": error}));
        }
        out.say(&if stage(request) == "narrate" {
            "Decay-goes-on-and-on... ".repeat(500)
        } else {
            usual(request)
        })
    })
}

#[test]
fn a_story_that_overflows_the_next_prompt_scores_zero_until_the_window_is_raised() {
    let window = Arc::new(AtomicUsize::new(2000));
    let (home, model) = (Home::with_quiz(1), windowed(window.clone()));
    for flags in ["--judge none", "--judge none --control literal"] {
        assert_scores_zero_for_good(&home, &model, flags, "truncated", "too long for the context window");
    }
    window.store(32000, SeqCst);
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\nwindow = 32000", model.url()));
    assert_eq!(home.run(&model, "--judge none --dry-run").0[0]["calls_to_make"], 1);
    let (trials, calls) = home.run(&model, "--judge none");
    assert_eq!((&trials[0]["outcome"], calls), (&json!("correct"), 1));
    assert_eq!(home.run(&model, "--judge none"), (trials, 0));
}

#[test]
fn a_question_that_overflows_by_itself_is_an_error_even_beside_a_story() {
    let (home, model) = (Home::with_quiz(1), windowed(Arc::new(AtomicUsize::new(2000))));
    home.write("quiz.jsonl", &home.read("quiz.jsonl").replace("a ninth", &"a ninth ".repeat(1200)));
    let output =
        home.run_command(&model, "--method zero-shot,story-of-thought --judge none").output().unwrap();
    let trials = json_lines(&output);
    assert_eq!(trials.len(), 2);
    for trial in trials {
        assert!(trial["error"].as_str().unwrap().contains("does not fit the context window"), "{trial}");
    }
}

#[test]
fn a_judge_or_an_analyst_that_only_thinks_is_named_and_is_paid_once() {
    let (home, model) = (Home::with_quiz(1), Model::saying(|request| usual(request).replace(": C", ": A")));
    home.run(&model, "--judge none");
    for command in ["judge --judge", "explain --analyst"] {
        let thinker = Model::saying(|_| "<think>Hm.</think>".into());
        for _ in 0..2 {
            let output = home.command(&format!("{command} {}", thinker.spec())).output().unwrap();
            let said = text(&output.stderr) + &text(&output.stdout);
            assert_eq!((output.status.code(), thinker.calls().len()), (Some(1), 1), "{said}");
            assert!(said.contains("wrote no text"), "{said}");
        }
    }
}
