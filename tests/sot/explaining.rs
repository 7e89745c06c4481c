//! The causes of failures, and hunches.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, STORY, stage, usual};
use crate::server::Received;

const THIRD: &str = "Each toss takes away a third.";
const SLIP: &str = "Eighteen over six is two.";

fn number(request: &Received) -> usize {
    request.prompt().split("Sample ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

fn fields(request: &Received) -> &Value {
    &request.body["response_format"]["json_schema"]["schema"]["properties"]
}

/// It knows no question by its number, and goes by the words that it is shown.
fn analyse(request: &Received) -> Value {
    let (prompt, asks) = (request.prompt(), |field: &str| fields(request).get(field).is_some());
    let cause = |cause, stage, quote| json!({"reason": format!("It says: {quote}"), "stage": stage, "quote": quote, "cause": cause});
    match () {
        _ if asks("causes") => {
            json!({"causes": [{"meaning": "It gives up.", "name": "Mere guess", "failures": [1, 2, 9]}]})
        }
        _ if asks("answer") => {
            json!({"quote": THIRD, "reason": "So.", "answer": if prompt.contains(THIRD) { "yes" } else { "no" }})
        }
        _ if prompt.contains(THIRD) => cause("misleading-analogy", "narrate", "takes away a third"),
        _ if prompt.contains(SLIP) => cause("arithmetic", "solve", SLIP),
        _ => cause("other", "solve", "words that nobody wrote"),
    }
}

/// Of 24 questions, a bad story spoils 8 and a slip 4, and on 2 the solver guesses.
fn faulty() -> Model {
    Model::saying(|request| match stage(request) {
        _ if !fields(request).is_null() && stage(request) != "judge" => analyse(request).to_string(),
        "narrate" if number(request).is_multiple_of(3) => format!("{STORY} {THIRD}"),
        "solve" if request.prompt().contains(THIRD) => "So the story says.\nAnswer: A".into(),
        "solve" if number(request) % 6 == 1 => format!("{SLIP}\nAnswer: B"),
        "solve" if [2, 4].contains(&number(request)) => "I guess.\nAnswer: D".into(),
        _ => usual(request),
    })
}

fn studied(flags: &str) -> (Home, Model) {
    let (home, model) = (Home::with_quiz(24), faulty());
    home.run(&model, flags);
    (home, model)
}

fn calls_of<T>(model: &Model, work: impl FnOnce() -> T) -> (T, usize) {
    let before = model.calls().len();
    (work(), model.calls().len() - before)
}

#[test]
fn two_planted_faults_come_out_as_the_top_causes() {
    let (home, model) = studied("");
    let (counted, calls) = calls_of(&model, || home.ok("explain --dry-run"));
    assert!(counted.contains("calls to make  15") && calls == 0, "{counted}");
    let (printed, calls) = calls_of(&model, || home.ok("explain"));
    assert!(
        calls == 15
            && printed.contains("a model's opinion")
            && printed.contains("proposed mere-guess: It gives up.")
    );

    let report: Value = serde_json::from_str(&home.ok("report causes --format json")).unwrap();
    let row = |row: &Value| json!([row["cause"], row["trials"], row["mostly_in"], row["in_physics"]]);
    assert_eq!(
        Value::from_iter(report["tables"][0]["rows"].as_array().unwrap().iter().map(row)),
        json!([
            ["misleading-analogy", 8, "narrate", 8],
            ["arithmetic", 4, "solve", 4],
            ["mere-guess", 2, "solve", 2]
        ])
    );
    assert!(home.ok("report accuracy --filter cause:arithmetic").contains("4 of the set's 24"));

    let (lines, calls) = calls_of(&model, || json_lines(&home.command("explain --jsonl").output().unwrap()));
    assert_eq!((lines.len(), calls), (14, 0));
    assert_eq!(
        json!([lines[1]["id"], lines[1]["quote"], lines[2]["quote"]]),
        json!(["q2", null, "takes away a third"])
    );
    assert!(
        model.calls().iter().any(|call| call.prompt().contains("C) an eighth\n\nThree half-lives leave"))
    );
    // Nothing of the analyst's reaches the method.
    assert_eq!(home.run(&model, "").1, 0);
}

#[test]
fn a_cause_goes_with_its_gold_answer_and_its_variant() {
    let (home, model) = studied("");
    home.ok("explain");
    home.write("quiz.jsonl", &home.read("quiz.jsonl").replace("\"C\"", "\"B\""));
    home.run(&model, "");
    assert_eq!(home.ok("report causes"), "");
    home.ok("results delete story-of-thought/m");
    let left: u32 = home.store().query_row("SELECT count(*) FROM opinions", [], |row| row.get(0)).unwrap();
    assert_eq!(left, 0);
}

#[test]
fn a_hunch_is_put_to_passes_and_failures_without_their_outcome() {
    let (home, model) = studied("--samples 2");
    let before = model.calls().len();
    let output = home.command("explain --ask").arg("Does the story give a rate?").output().unwrap();
    assert!(text(&output.stdout).contains("Hunch: Does the story give a rate?"), "{}", text(&output.stderr));
    let asked = &model.calls()[before..];
    assert!(asked.len() == 24 && asked.iter().all(|call| !call.prompt().contains("leave an eighth")));
    let row = home.first_row("causes", "Hunch");
    assert_eq!(
        json!([row["yes"], row["score_with"], row["no"], row["score_without"]]),
        json!([8, 0.0, 16, 0.625])
    );
    // The sum of the hypergeometric terms, and the upper end of Wilson's interval for 10 of 16.
    assert!((row["p"].as_f64().unwrap() - 0.006_428_5).abs() < 1e-6, "{row}");
    assert!((row["difference_low"].as_f64().unwrap() + 0.815).abs() < 0.001, "{row}");
    assert!(home.ok("report accuracy --filter hunch:rate").contains("8 of the set's 24"));
}

#[test]
fn the_list_of_causes_is_a_file_and_held_out_questions_stay_unread() {
    let (home, model) = studied("--held-out 0.5 --judge none");
    home.write("prompts/analyst-causes.md", "- arithmetic: a slip\nno colon\n");
    assert!(home.refused("explain").contains("analyst-causes.md, line 2"));
    home.write("prompts/analyst-causes.md", "- arithmetic: a slip\n");
    let lines = json_lines(&home.command("explain --jsonl").output().unwrap());
    assert!((1..14).contains(&lines.len()) && lines.iter().all(|line| line["cause"] != "misleading-analogy"));
    let asked = model.calls().into_iter().find(|call| fields(call).get("cause").is_some()).unwrap();
    assert_eq!(fields(&asked)["cause"]["enum"], json!(["arithmetic", "other"]));
}

#[test]
fn an_unreadable_reply_is_told_and_paid_for_again_only_on_request() {
    let ((home, _model), analyst) = (studied(""), Model::saying(|_| "No idea.".into()));
    let explain = |flags: &str| {
        let command = format!("explain --filter outcome:wrong --analyst {} {flags}", analyst.spec());
        let (output, calls) = calls_of(&analyst, || home.command(&command).output().unwrap());
        assert!(
            output.status.code() == Some(1)
                && text(&output.stderr).contains("not the JSON that was asked for")
        );
        calls
    };
    assert_eq!([explain(""), explain(""), explain("--retry")], [14, 0, 14]);
}

#[test]
fn the_saved_opinions_are_printed_when_the_analyst_fails_on_the_rest() {
    let (home, _model) = studied("");
    let calls = AtomicUsize::new(0);
    let analyst = Model::scripted(move |request, out| match calls.fetch_add(1, Ordering::SeqCst) {
        ..7 => out.say(&analyse(request).to_string()),
        _ => out.json(401, &json!({"error": {"message": "the key has expired"}})),
    });
    let explain = |filter: &str| {
        let command = format!("explain --jsonl --concurrency 1 --analyst {} {filter}", analyst.spec());
        let output = home.command(&command).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
        json_lines(&output).len()
    };
    // The filter puts the seven saved opinions among failures that come earlier in the queue.
    assert_eq!([explain("--filter reply:story"), explain("")], [7, 7]);
}

#[cfg(unix)]
#[test]
fn causes_are_found_opened_at_their_words_corrected_and_filtered() {
    let (home, model) = studied("");
    let screen = crate::pty::Terminal::on_quiz(&home, &model);
    screen
        .sees("10 of 24 right")
        .press(" ntodd\r")
        .sees("#odd")
        .results_page("Causes")
        .sees("name its cause");
    screen.press(" cx").sees("explain 14 failures").agree().sees("has read 14 trials");
    screen.sees("misleading-analogy").sees("#odd").sees("The analyst proposed").loses("unexplained");
    screen.press("\r\r").sees("8 trials").press("\r").sees("┏ Narrative");
    screen.sees("In the opinion of m: misleading-analogy, in narrate.");
    // The notice quotes the same words, and may come before the story.
    assert!(screen.sees("Each toss").cell("takes away").underline());
    screen.escape("back to results").press("jj\r").sees("2 trials").press("\r").sees("I guess.");
    screen.press(" ccarith\r").escape("back to results");
    assert!(crate::model::until(
        || home.first_row("causes --filter cause:arithmetic", "Causes")["trials"] == 5
    ));
    screen.sees("You gave the cause of 1 failure");
    screen.press(" caIs there a rate?\r").sees("about 24 trials").agree().sees("has read 24");
    screen.sees("Hunch: Is there a rate?").sees("62.5%").sees(" 0.0%").press("Gl\r").close("8 trials");
    screen.press("/cause:misleading-analogy\r").sees("8 of 24 · cause:misleading-analogy");
}
