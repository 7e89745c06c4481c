//! `sot why`, on scripted solvers with planted kinds of failure.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed, stage, usual};
use crate::server::Received;

const PLANTED: &str = "Each toss takes away a third.";
const SLIP: &str = "So two half-lives have passed.";
const SLIPS: usize = 7;

/// What is planted in the question with this number.
fn kind_of(number: usize) -> &'static str {
    ["model", "luck", "this-story", "stories", "clarification"][number % 5]
}

fn number_of(request: &Received) -> usize {
    let said = request.body["messages"][0]["content"].as_str().unwrap();
    said.split("Sample ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

/// Twenty sentences that no other seed gives, of which the one at `at` is `planted`.
fn sentences(request: &Received, planted: &str, at: Option<usize>) -> String {
    let sentence = |index| match at {
        Some(at) if at == index => planted.to_owned(),
        _ => format!("On day{}x{index} it is so.", seed(request)),
    };
    (0..20).map(sentence).collect::<Vec<_>>().join(" ")
}

/// A model whose every trial fails. It tells a fresh call from the first of its stage by the seed. A fresh solve goes
/// the other way with the chance `noise`.
fn planted(noise: f64) -> Model {
    let first_seeds = std::sync::Mutex::new(std::collections::HashMap::new());
    Model::saying(move |request| {
        if request.body.get("response_format").is_some() {
            return json!({"reason": "A half is taken, not a third.", "cause": "wrong-fact"}).to_string();
        }
        let number = number_of(request);
        let first_prompt =
            Received { body: json!({"messages": [request.body["messages"][0]]}), ..request.clone() };
        let stage = stage(&first_prompt);
        let is_first =
            *first_seeds.lock().unwrap().entry((number, stage)).or_insert(seed(request)) == seed(request);
        let said = request.body["messages"].to_string();
        let at = |is_planted: bool| is_planted.then_some(number * 7 % 20);
        match (stage, kind_of(number)) {
            ("clarify", kind) => sentences(request, PLANTED, at(kind == "clarification")),
            ("narrate", "this-story") => sentences(request, PLANTED, at(is_first)),
            ("narrate", kind) => sentences(request, PLANTED, at(kind == "stories" || said.contains(PLANTED))),
            ("solve", "luck") if is_first => {
                format!("{}\n\nAnswer: D", sentences(request, SLIP, Some(SLIPS)))
            }
            ("solve", kind) => {
                let is_misled = kind == "model"
                    || said.contains(PLANTED)
                    || said.contains(SLIP)
                    || said.contains("Answer: D");
                let is_noise = !is_first && fastrand::Rng::with_seed(seed(request)).f64() < noise;
                format!(" That settles it.\n\nAnswer: {}", if is_misled != is_noise { "D" } else { "C" })
            }
            _ => usual(request),
        }
    })
}

/// A home whose server `box` continues a prefill, and gives no probabilities.
fn home_for(model: &Model, questions: usize, more_settings: &str) -> Home {
    let home = Home::with_quiz(questions);
    let server = format!("url = '{}'\nprefill = {{}}\nprobabilities = {{}}\n{more_settings}", model.url());
    home.write("settings.toml", &format!("judge = 'none'\n[servers.box]\n{server}"));
    home
}

/// With the number of calls that it made.
fn why(home: &Home, model: &Model, flags: &str) -> (Vec<Value>, usize) {
    let before = model.calls().len();
    let lines = home.lines(&format!("why quiz.jsonl --jsonl --model box:m {flags}"));
    (lines, model.calls().len() - before)
}

#[test]
fn each_planted_kind_gets_its_verdict_and_its_place_and_is_paid_for_once() {
    let model = planted(0.0);
    let home = home_for(&model, 5, "");
    let trials = home.lines("run quiz.jsonl --jsonl --model box:m");
    let scores = home.ok("report accuracy");
    let estimate = why(&home, &model, "--dry-run");
    assert_eq!(estimate.1, 0);

    let (found, calls) = why(&home, &model, "--failures");
    let expected = [
        ("luck", "solve", SLIP),
        ("this-story", "narrate", PLANTED),
        ("stories", "narrate", PLANTED),
        ("stories", "clarify", PLANTED),
    ];
    for ((line, trial), (verdict, stage, words)) in found.iter().zip(&trials).zip(expected) {
        let place = &line["place"];
        assert_eq!(
            json!([line["verdict"], place["stage"], place["part"], place["confirmed"]]),
            json!([verdict, stage, "reply", true])
        );
        let stage = trial["stages"].as_array().unwrap().iter().find(|one| one["name"] == stage).unwrap();
        let [start, end] = ["start", "end"].map(|name| place[name].as_u64().unwrap() as usize);
        assert_eq!(&stage["reply"].as_str().unwrap()[start..end], words);
        assert_eq!(line["mistake"], "A half is taken, not a third.");
    }
    assert_eq!(
        found[0]["rates"],
        json!({"same_story": {"right": 5, "of": 5}, "other_stories": null, "no_story": null})
    );
    assert_eq!(
        json!([found[4]["verdict"], found[4]["place"], found[4]["usual_answer"]]),
        json!(["model", null, "D"])
    );
    assert!(found[4]["summary"].as_str().unwrap().contains("always answers D"));
    assert_eq!(found.iter().map(|line| line["calls"].as_u64().unwrap()).sum::<u64>(), calls as u64);
    assert!(estimate.0[0]["most"]["calls"].as_u64().unwrap() >= calls as u64);

    assert_eq!(why(&home, &model, "--more"), (found.clone(), 0));
    assert_eq!(home.ok("report accuracy"), scores);
    let row = home.first_row("why", "Why");
    assert_eq!(
        json!([row["luck"], row["this_story"], row["stories"], row["model"], row["placed"]]),
        json!([1, 1, 2, 1, 4])
    );
    assert_eq!(home.first_row("accuracy --filter why:stories", "")["n"], 2);
    assert!(home.refused("report --filter why:lucky").contains("did you mean \"luck\""));

    // The analyst is shown all but the luck, and has named the mistake at each place already.
    let before = model.calls().len();
    let causes = home.lines("explain --analyst box:m --jsonl");
    assert_eq!(causes.iter().map(|line| &line["id"]).collect::<Vec<_>>(), ["q2", "q3", "q4", "q5"]);
    assert_eq!((&causes[0]["quote"], model.calls().len() - before), (&PLANTED.into(), 1));

    home.ok("export results.sot");
    let other = home_for(&model, 5, "");
    other.ok(&format!("import {}", home.path("results.sot").display()));
    assert_eq!(other.first_row("why", "Why"), row);
    assert_eq!(why(&other, &model, ""), (found, 0));
}

#[test]
fn with_a_noisy_solver_verdicts_and_places_hold_within_45_calls() {
    let model = planted(0.1);
    let home = home_for(&model, 20, "paid = true\nprice = { input = 1, output = 1 }");
    let (found, _) = why(&home, &model, "");
    let (mut right, mut placed, mut calls) = (0, 0, 0);
    for (number, line) in (1..).zip(&found) {
        right += usize::from(line["verdict"] == kind_of(number).replace("clarification", "stories"));
        calls += line["calls"].as_u64().unwrap();
        if line["place"]["confirmed"] == true && !line["place"]["sentence"].is_null() {
            assert!([PLANTED, SLIP].contains(&line["place"]["text"].as_str().unwrap()), "{line}");
            placed += 1;
        }
    }
    println!("{right} of 20 verdicts, {placed} of 16 places, {calls} calls");
    assert!(right >= 19 && placed >= 15 && calls <= 45 * 20);
}

#[test]
fn an_unclear_verdict_says_what_more_would_cost_and_more_goes_on_from_there() {
    let solves = std::sync::atomic::AtomicUsize::new(0);
    let model = Model::saying(move |_| match solves.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
        made if made < 30 && made % 2 == 0 => "Answer: D".into(),
        _ => "Answer: C".into(),
    });
    let home = home_for(&model, 1, "price = { input = 100, output = 100 }");
    let (found, _) = why(&home, &model, "--method zero-shot");
    let (rates, more) = (&found[0]["rates"], &found[0]["more"]);
    assert_eq!(
        json!([found[0]["verdict"], rates["same_story"], found[0]["place"]]),
        json!(["unclear", null, null])
    );
    let solves_left = 56 - rates["no_story"]["of"].as_u64().unwrap();
    assert_eq!(json!([more["solves"], more["tokens"]]), json!([solves_left, solves_left * 120]));
    assert!(found[0]["summary"].as_str().unwrap().contains(&format!("${:.2}", solves_left as f64 * 0.012)));

    let (settled, calls) = why(&home, &model, "--method zero-shot --more");
    assert_eq!(settled[0]["verdict"], "luck");
    assert_eq!(settled[0]["calls"].as_u64(), Some(found[0]["calls"].as_u64().unwrap() + calls as u64));
}

#[test]
fn a_stage_beside_the_story_is_solved_afresh_too() {
    let model = planted(0.0);
    let home = home_for(&model, 2, "");
    // The hint's prompt is taken for the narrator's, so only its first reply has the planted sentence.
    let stages = [
        ("narrate", "{{ question }} Tell it, as an explorer who gathers."),
        ("hint", "{{ question }} Give a hint, for science communication."),
        ("solve", "{{ question }} {{ options }} {{ narrative }} {{ hint }} {{ format }}"),
    ];
    let method = stages.map(|(name, prompt)| format!("[[stage]]\nname = '{name}'\nprompt = '{prompt}'\n"));
    home.write("hinted.toml", &method.concat());
    assert_eq!(why(&home, &model, "--id q2 --method hinted.toml").0[0]["verdict"], "luck");
}

#[test]
fn a_verdict_outlives_a_failed_search_and_tells_of_the_token_cap() {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let model = Model::scripted(move |request, out| match request.prompt() {
        "So." => out.json(400, &json!({"error": {"message": "out of order"}})),
        prompt if prompt.contains("Sample 2") => {
            out.start_stream();
            out.token("Let us see");
            out.finish("length");
        }
        _ if is_first.swap(false, std::sync::atomic::Ordering::SeqCst) => out.say("So. Answer: D"),
        _ => out.say("Answer: C"),
    });
    let home = home_for(&model, 2, "");
    let (found, _) = why(&home, &model, "--method zero-shot");
    assert!(found[0]["verdict"] == "luck" && found[0]["warning"].as_str().unwrap().contains("ended early"));
    assert!(
        found[1]["verdict"] == "model" && found[1]["summary"].as_str().unwrap().contains("out of tokens")
    );
}

#[test]
fn a_budget_stops_it_and_the_same_command_goes_on() {
    let model = planted(0.0);
    let home = home_for(&model, 2, "price = { input = 100, output = 100 }");
    let command = "why quiz.jsonl --jsonl --model box:m --id q2 --max-tokens 20";
    let stopped = home.command(&format!("{command} --budget 0.5")).output().unwrap();
    assert_eq!((stopped.status.code(), json_lines(&stopped).len()), (Some(3), 0));
    assert!(text(&stopped.stderr).contains("calls to make"));
    let found = home.lines(command);
    assert_eq!(found[0]["calls"], model.calls().len() - 3);
}

#[test]
fn a_right_answer_or_a_mended_gold_has_no_verdict() {
    let model = planted(0.0);
    let home = home_for(&model, 5, "");
    assert_eq!(why(&home, &model, "--id q5").0[0]["verdict"], "model");
    let quiz = home.read("quiz.jsonl");
    home.write("quiz.jsonl", &quiz.replace("\"answer\":\"C\"", "\"answer\":\"D\""));
    let (found, calls) = why(&home, &model, "--id q5");
    assert!(found[0]["verdict"].is_null() && calls == 0);
    assert!(found[0]["summary"].as_str().unwrap().contains("the answer is right"));

    home.write("quiz.jsonl", &quiz.replace("\"answer\":\"C\"", "\"answer\":\"A\""));
    let (found, calls) = why(&home, &model, "--id q5");
    assert!(found[0]["summary"].as_str().unwrap().contains("check that A is") && calls == 0);
}

#[test]
fn blame_cuts_and_forks_can_be_scripted() {
    let model = planted(0.0);
    let home = home_for(&model, 2, "");
    let rates = |line: &Value| {
        json!([line["arms"][0]["right"], line["arms"][1]["right"], line["arms"][1]["has_effect"]])
    };
    let cut = &why(&home, &model, "--id q2 --cut 15").0[0];
    assert_eq!(rates(cut), json!([0, 10, true]));
    assert!(!cut["example"]["story"].as_str().unwrap().contains(PLANTED));
    assert_eq!(why(&home, &model, "--id q2 --cut 15 --more").0[0]["arms"][1]["of"], 20);
    assert_eq!(rates(&why(&home, &model, "--id q2 --cut 1,2").0[0]), json!([0, 0, false]));

    let fork = &why(&home, &model, &format!("--id q1 --fork reasoning:{}", SLIPS + 2)).0[0];
    assert_eq!(rates(fork), json!([10, 0, true]));
    assert!(fork["example"]["reply"].as_str().unwrap().contains(&format!("{SLIP} That settles it.")));
    let edit = format!("--id q1 --fork reasoning:{} --with Three.", SLIPS + 1);
    assert!(why(&home, &model, &edit).0[0]["example"]["reply"].as_str().unwrap().contains("so. Three. That"));

    assert_eq!(rates(&why(&home, &model, "--id q2 --fork story:1").0[0]), json!([0, 10, true]));

    let blame = &why(&home, &model, "--id q2 --blame").0[0];
    assert!(blame["summary"].as_str().unwrap().starts_with("Part 15 misleads"), "{blame}");

    let missing = home.command("why quiz.jsonl --model box:m --id q2 --cut 21").output().unwrap();
    assert_eq!(missing.status.code(), Some(1));
    assert!(text(&missing.stdout).contains("the story has 20 sentences"));
    assert!(home.refused("why quiz.jsonl --fork storey:1").contains("did you mean \"story\""));
}

#[test]
fn an_analyst_is_measured_against_labels() {
    let home = Home::empty();
    let row = |id: &str, label: usize| {
        let steps = ["Eighteen hours have passed.", SLIP, "A quarter is left.", "So it is B."];
        json!({"id": id, "question": format!("What is left of {id}?"), "options": ["an eighth", "a quarter"], "answer": "A", "steps": steps, "given": "B", "first_wrong_step": label})
    };
    home.write("labels.jsonl", &format!("{}\n\n{}\n", row("a", 2), row("b", 1)));
    let model = Model::saying(|_| json!({"cause": "arithmetic", "quote": "two half-lives"}).to_string());
    let command = format!("explain --analyst {} --check labels.jsonl", model.spec());
    let lines = home.lines(&format!("{command} --jsonl"));
    assert_eq!(json!([lines[0]["named_step"], lines[1]["named_step"]]), json!([2, 2]));
    assert_eq!(
        json!([lines[2]["right"], lines[2]["of"], lines[2]["later"], lines[2]["chance"]]),
        json!([1, 2, 1, 0.25])
    );
    let output = home.command(&command).output().unwrap();
    assert!(text(&output.stdout).contains("not shown to be better than guessing"));
    assert!(!text(&output.stderr).contains("warning"));
    assert_eq!(model.calls().len(), 2);

    home.write("labels.jsonl", &format!("{}\n{}\n", row("a", 2), row("b", 5)));
    assert!(home.refused(&command).contains("labels.jsonl, line 2: `first_wrong_step` is 5"));
}

#[cfg(unix)]
#[test]
fn why_diagnoses_the_failure_on_show() {
    let model = planted(0.0);
    let home = home_for(&model, 2, "");
    home.ok("run quiz.jsonl --model box:m");
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl --model box:m", &[]);
    screen
        .sees("w why")
        .press("w")
        .agree()
        .sees("but after sentence 8 of the")
        .sees("5 of 5 right")
        .sees(SLIP);
    screen.sees("A half is taken").sees("esc read");
    screen
        .press("n")
        .sees("finds out why it failed")
        .press("w")
        .agree()
        .sees("This story misleads, and sentence 15");
    screen.sees("A half is taken").sees("esc read");
    let calls = model.calls().len();
    screen.press("p").sees("It was bad luck").press("n").sees("This story misleads");
    assert_eq!(model.calls().len(), calls);
}
