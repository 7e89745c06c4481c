//! Traces, forks and samples of an intervention.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, STORY, stage, usual};
use crate::server::Received;

const PLANTED: &str = "Each toss takes away a third.";

fn is_misled(request: &Received) -> bool {
    let said = request.body["messages"].to_string();
    said.contains(PLANTED) && !said.contains("Sample 2") && !said.contains("On second thoughts")
}

/// The planted sentence is the third, and the judge calls it a metaphor. It does not mislead on the second question.
fn misled(gives_probabilities: bool) -> Model {
    Model::scripted(move |request, out| {
        let (letter, other) = if is_misled(request) { ("D", "C") } else { ("C", "D") };
        if gives_probabilities && request.body["logprobs"] == true {
            let top = [(letter, 0.72f64), (other, 0.08), ("The", 0.2)]
                .map(|(token, p)| json!({"token": token, "logprob": p.ln()}));
            let choice =
                json!({"delta": {"content": letter}, "logprobs": {"content": [{"top_logprobs": top}]}});
            out.start_stream();
            out.write(format!("data: {}\n\n", json!({"choices": [choice]})));
            return out.finish("length");
        }
        out.say(&match stage(request) {
            "narrate" => STORY.replace("You could", &format!("{PLANTED} You could")),
            "judge" => json!({"uses": [{"technique": "metaphor", "first": 3, "last": 3, "quote": "takes away", "reason": "So."}]}).to_string(),
            "solve" if request.prompt().contains("and nothing else") => letter.into(),
            "solve" => format!("Three half-lives have passed. So we count.\n\nAnswer: {letter}"),
            _ => usual(request),
        })
    })
}

/// With the number of calls that it made.
fn trace(home: &Home, model: &Model, flags: &str) -> (Vec<Value>, usize) {
    let before = model.calls().len();
    let output =
        home.command(&format!("trace quiz.jsonl --jsonl --model {} {flags}", model.spec())).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    (json_lines(&output), model.calls().len() - before)
}

#[test]
fn a_trace_names_the_planted_sentence_and_is_paid_for_once() {
    for (gives_probabilities, source, belief) in [(true, "probabilities", 0.9), (false, "samples", 1.0)] {
        let (home, model) = (Home::with_quiz(2), misled(gives_probabilities));
        let (traces, _) = trace(&home, &model, "");
        let (points, turn) = (&traces[0]["points"], traces[0]["turn"].as_u64().unwrap() as usize);
        let story = home.run(&model, "").0[0]["stages"][1]["reply"].clone();
        let [start, end] = ["start", "end"].map(|name| points[turn][name].as_u64().unwrap() as usize);
        assert_eq!((&story.as_str().unwrap()[start..end], &traces[0]["source"]), (PLANTED, &source.into()));
        assert!((points[turn]["belief"]["D"].as_f64().unwrap() - belief).abs() < 1e-9);
        assert_eq!(
            json!([points[0]["stage"], points[0]["start"], points[0]["end"]]),
            json!(["narrate", 0, 0])
        );
        assert_eq!(points.as_array().unwrap().last().unwrap()["stage"], "solve");
        assert!(traces[0]["finding"].as_str().unwrap().contains("sentence 3 of the story (metaphor)"));
        assert!(traces[1]["turn"].is_null() && traces[1]["believed_before"] == true);
        assert_eq!(trace(&home, &model, "--failures"), (vec![traces[0].clone()], 0));
    }
}

#[test]
fn the_cost_of_a_trace_is_known_before_and_spoils_no_other_estimate() {
    let (home, model) = (Home::with_quiz(1), misled(true));
    assert_eq!(trace(&home, &model, "--dry-run").0[0]["calls_to_make"], 4 + 40);
    home.run(&model, "");
    let other_estimate = || home.run(&model, "--seed 1 --dry-run").0;
    let (before, counted) = (other_estimate(), trace(&home, &model, "--dry-run").0);
    // Eight points of one token, and the four whole solves that a turn outside the story would take.
    assert_eq!(json!([counted[0]["calls_to_make"], counted[0]["completion_tokens"]]), json!([15, 148]));
    assert_eq!(trace(&home, &model, "").1, 8);
    assert_eq!(trace(&home, &model, "--dry-run").0[0]["calls_to_make"], 0);
    assert_eq!(other_estimate(), before);

    home.ok("results delete story-of-thought/m");
    let rows = "SELECT (SELECT count(*) FROM calls) + (SELECT count(*) FROM traces)";
    assert_eq!(home.store().query_row(rows, [], |row| row.get::<_, u32>(0)).unwrap(), 0);
}

#[test]
fn a_whole_solve_can_be_put_off_and_is_stopped_if_it_repeats_itself() {
    let model = Model::scripted(|request, out| match stage(request) {
        "solve" if request.body["temperature"] == 0.0 => {
            out.start_stream();
            out.token("Answer: D\n\n");
            (0..200).for_each(|_| _ = out.token("Let me count them. "));
            out.token("\n\nAnswer: B");
            out.finish("stop");
        }
        "solve" => out.say("Answer: D"),
        _ => out.say(&usual(request)),
    });
    let home = Home::with_quiz(1);
    assert_eq!(trace(&home, &model, "--no-solves").0[0]["solves"], json!([]));
    assert_eq!(trace(&home, &model, "--no-solves --dry-run").0[0]["calls_to_make"], 0);
    let (traces, calls) = trace(&home, &model, "");
    assert_eq!((&traces[0]["solves"], calls), (&json!([{"sentences": 0, "answer": "D"}]), 1));
    assert_eq!(trace(&home, &model, "--no-solves --every-sentence").0[0]["solves"], traces[0]["solves"]);
}

#[test]
fn a_number_is_sampled_and_a_model_that_thinks_gets_room_for_it() {
    let home = Home::with_quiz(0);
    home.write(
        "quiz.jsonl",
        &json!({"id": "n", "question": "How many are left?", "answer": "12.5"}).to_string(),
    );
    let model = Model::saying(|request| match request.prompt() {
        prompt if prompt.contains("Stop there") => "<think>Well.</think>25".into(),
        prompt if prompt.contains("and nothing else") => "<think>Well.</think>12.50".into(),
        _ => "The answer is 25. That is a quarter.".into(),
    });
    let (traces, _) = trace(&home, &model, "--method zero-shot");
    assert_eq!(
        json!([traces[0]["source"], traces[0]["turn"], traces[0]["stated_first"]]),
        json!(["samples", 1, true])
    );
    assert_eq!(traces[0]["points"][0]["belief"], json!({"12.5": 1.0}));
    assert!(model.calls().iter().all(|call| call.body.get("logprobs").is_none()));
    assert_eq!(model.calls().last().unwrap().body["max_tokens"], 8000);
}

#[test]
fn a_trace_says_when_another_stage_is_in_every_point() {
    let (home, model) = (Home::with_quiz(1), misled(true));
    let warning = |method: &str| trace(&home, &model, &format!("--method {method}")).0[0]["warning"].clone();
    assert!(warning("critic").as_str().unwrap().contains("has all that critique wrote"));
    assert!(warning("story-of-thought").is_null());
}

#[test]
fn deleting_a_variant_with_an_error_keeps_the_points_that_another_shares() {
    let (home, model) = (Home::with_quiz(2), misled(true));
    trace(&home, &model, "--control none,filler");
    let sql = "UPDATE trials SET reply = NULL WHERE rowid = (SELECT max(rowid) FROM trials WHERE stages LIKE '%office%')";
    assert_eq!(home.store().execute(sql, []).unwrap(), 1);
    home.ok("results delete story-of-thought/m/control=filler");
    assert_eq!(trace(&home, &model, "").1, 0);
}

#[test]
fn turns_are_reported_and_filtered_by_stage_and_technique() {
    let (home, model) = (Home::with_quiz(3), misled(true));
    trace(&home, &model, "");
    let wrong = home.first_row("turns", "Where the given answer");
    assert_eq!(json!([wrong["answers"], wrong["traced"], wrong["in_the_story"]]), json!(["wrong", 2, 2]));
    let report: Value = serde_json::from_str(&home.ok("report turns --format json")).unwrap();
    let metaphor = &report["tables"][1]["rows"][0];
    assert_eq!(
        json!([metaphor["technique"], metaphor["turns_inside"], metaphor["covers"]]),
        json!(["metaphor", 1.0, 0.25])
    );
    for (filter, n) in [("turn:story", 2), ("turn:narrate", 2), ("turn:ME", 2), ("turn:start", 1)] {
        assert_eq!(home.first_row(&format!("accuracy --filter {filter}"), "")["n"], n, "{filter}");
    }
    assert!(home.refused("report --filter turn:analogy").contains("no question"));
    assert!(home.refused("report --filter turn:storey").contains("did you mean \"story\""));
}

#[cfg(unix)]
mod on_screen {
    use super::*;
    use crate::pty::{CTRL_S, Terminal};

    #[test]
    fn a_trace_finds_the_turn_and_samples_confirm_it() {
        let (home, model) = (Home::with_quiz(2), misled(true));
        let screen = Terminal::on_quiz(&home, &model);
        screen.press("\r").sees("metaphor 1");
        screen.press(" eb").agree().sees("D took over at sentence 3").looks_like("trace");
        screen.sees("Sentence 3 of the story: D 90%").press("g").sees("Before any story: C 90%");
        screen.click("So we count").sees("Sentence 2 of the reasoning");
        screen.press(" ec").click("that raised belief most").agree().sees("Sentence 3 misleads the model.");
        screen.click("Why  The right").sees("D took over");
        let calls = model.calls().len();
        screen.press("n").sees("No answer yet").press("p").sees("D took over");
        assert_eq!(model.calls().len(), calls);
    }

    #[test]
    fn a_trace_says_why_it_waits_and_can_be_stopped() {
        let home = Home::with_quiz(1);
        let model = Model::scripted(|request, out| match request.body.get("logprobs") {
            Some(_) => out.json(500, &json!({"error": {"message": "out of order"}})),
            None => out.say(&usual(request)),
        });
        let screen = Terminal::on_quiz(&home, &model);
        screen.press("\r").sees("analogy 1");
        screen.press(" eb").agree().sees("out of order").escape("esc stop").sees("Stopped early");
    }

    #[test]
    fn a_paid_trace_shows_its_cost_first() {
        let (home, model) = (Home::with_quiz(1), misled(true));
        home.write(
            "settings.toml",
            &format!("[servers.box]\nurl = '{}'\nprice = {{ input = 1, output = 1 }}", model.url()),
        );
        let screen = Terminal::start(&home, "quiz.jsonl --model box:m", &[]);
        screen.press("\r").sees("metaphor 1");
        screen.press(" eb").sees("15 calls to make");
        assert_eq!(model.calls().len(), 4);
        screen.agree().sees("D took over");
    }

    #[test]
    fn a_fork_keeps_what_came_before_and_is_sampled_beside_the_original() {
        let (home, model) = (Home::with_quiz(1), misled(true));
        home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\nprefill = {{}}", model.url()));
        let screen = Terminal::start(&home, "quiz.jsonl --model box:m", &[]);
        screen.press("\r").sees("metaphor 1");
        screen
            .press("w")
            .close("Find why")
            .press("Gk\r")
            .click("Rewrite it")
            .sees("Fork at sentence 2 of the reasoning");
        screen.press(&format!(" On second thoughts, no.{CTRL_S}")).sees("✓ C").sees("Experiment: sentence 2");
        let start = json!({"role": "assistant", "content": "Three half-lives have passed. So we count. On second thoughts, no."});
        assert_eq!(model.calls().last().unwrap().body["messages"][1], start);
        screen.sees("second thoughts, no. Three").loses("request changed");
        screen.press(" es").sees("20 calls to make").agree().sees("The change helps.");
        screen.sees("The original: 0 of 10 right").sees("10 of 10 right");
        assert!(home.ok("results").contains("1       1"));
    }

    #[test]
    fn a_fork_says_when_the_server_has_no_prefill() {
        let (home, model) = (Home::with_quiz(1), misled(true));
        let screen = Terminal::on_quiz(&home, &model);
        screen.press("\r").sees("metaphor 1");
        screen
            .press("w")
            .close("Find why")
            .press("gjjj\r")
            .click("Fork here")
            .sees("written anew from sentence 3")
            .sees("✓ C")
            .sees("no prefill");
        screen.press("z").sees("the server has no prefill").sees("Start with one nucleus").loses(PLANTED);
    }
}
