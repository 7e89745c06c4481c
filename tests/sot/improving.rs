//! Races of wordings, on the command line and on the screen.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, seed, stage, usual};
use crate::server::Received;

const GOOD: &str = "Think twice.";
const BAD: &str = "Hurry.";

fn is_proposing(request: &Received) -> bool {
    request.prompt().contains("small edits of the prompt")
}

/// It is right on 40% of its rolls, on 85% with the good edit and on none with the bad one.
fn solver(home: &Home) -> Model {
    let model = Model::saying(|request| {
        let prompt = request.prompt();
        let rate = if prompt.contains(GOOD) { 85 } else { 40 * u64::from(!prompt.contains(BAD)) };
        let edit = |old, new| json!({"reason": "It slips.", "old": old, "new": new});
        let edits = [
            edit("", "Recall that three half-lives leave an eighth."),
            edit("", GOOD),
            edit("{{ narrative }}", "None."),
            edit("", BAD),
        ];
        match stage(request) {
            _ if is_proposing(request) => json!({"edits": edits}).to_string(),
            "solve" if seed(request) % 100 >= rate => "Answer: D".into(),
            _ => usual(request),
        }
    });
    // A named server makes the seeds, and so the rolls, the same in every run.
    home.write(
        "settings.toml",
        &format!("model = 'box:m'\njudge = 'none'\n[servers.box]\nurl = '{}'\npaid = false", model.url()),
    );
    for (name, words) in [("good", GOOD), ("bad", BAD), ("same", "Now."), ("alike", "Go on.")] {
        home.write(&format!("{name}.md"), &format!("{}\n{words}", include_str!("../../prompts/solve.md")));
    }
    model
}

/// The lines, what was told, and the stages of the calls that were made.
fn improve(home: &Home, model: &Model, flags: &str) -> (Vec<Value>, String, Vec<&'static str>) {
    let before = model.calls().len();
    let output = home.command(&format!("improve quiz.jsonl --edit solve --jsonl {flags}")).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    (json_lines(&output), text(&output.stderr), model.stages().split_off(before))
}

fn calls_to_make(home: &Home, flags: &str) -> Value {
    serde_json::from_str::<Value>(&home.ok(&format!("run quiz.jsonl --dry-run --jsonl {flags}"))).unwrap()["calls_to_make"].clone()
}

#[test]
fn a_large_gain_is_found_in_under_half_the_calls_and_taken_only_when_accepted() {
    let home = Home::with_quiz(200);
    let model = solver(&home);
    home.ok("run quiz.jsonl");
    let (counted, _, calls) = improve(&home, &model, "--candidate good.md --dry-run");
    assert!(
        calls.is_empty()
            && counted[0]["calls_to_make"] == 400
            && counted[0]["smallest_gain"].as_f64() >= Some(0.1)
    );

    let flags = "--candidate good.md --candidate bad.md --candidate same.md";
    let (lines, told, calls) = improve(&home, &model, flags);
    assert!(
        told.contains("calls to make  800") && told.contains("smallest gain that 200 questions"),
        "{told}"
    );
    assert_eq!(
        json!([lines[3]["verdict"], lines[3]["best"], lines[3]["questions"]]),
        json!(["better", "good", lines[0]["n"]])
    );
    assert!(calls.len() < 200 && calls.iter().all(|stage| *stage == "solve"), "{}", calls.len());
    assert!(
        !home.path("prompts/solve.md").exists()
            && home.ok("results").matches("story-of-thought").count() == 1
    );

    let (again, _, calls) = improve(&home, &model, &format!("{flags} --accept"));
    assert!(again == lines && calls.is_empty() && home.read("prompts/solve.md").contains(GOOD));
    assert_eq!(calls_to_make(&home, ""), 200 - lines[0]["n"].as_u64().unwrap());
}

#[test]
fn edits_that_change_nothing_are_not_called_better_and_their_trials_count() {
    let home = Home::with_quiz(30);
    let model = solver(&home);
    let (lines, ..) = improve(&home, &model, "--candidate same.md");
    assert_eq!(
        json!([lines[1]["verdict"], lines[1]["best"], lines[1]["questions"]]),
        json!(["cannot-tell", null, 30])
    );
    assert_eq!(home.first_row("accuracy", "")["n"], 30);
    let (lines, told, _) = improve(&home, &model, "--candidate bad.md --accept");
    assert!(
        lines[1]["verdict"] == "no-better" && told.contains("1 other version") && told.contains("unchanged"),
        "{lines:?}"
    );
}

#[test]
fn a_wording_that_has_been_run_is_rolled_afresh_and_a_correction_for_rivals_stays() {
    let home = Home::with_quiz(60);
    let model = solver(&home);
    home.write("mine/solve.md", &home.read("good.md"));
    home.ok("run quiz.jsonl --prompts mine");
    let (among, _, calls) =
        improve(&home, &model, "--candidate good.md --candidate same.md --candidate alike.md");
    let n = |line: &Value| line["n"].as_u64().unwrap();
    assert_eq!(calls.len() as u64, 2 * n(&among[0]) + n(&among[1]) + n(&among[2]));
    assert_eq!(improve(&home, &model, "--candidate good.md").0[0], among[0]);
}

#[test]
fn proposals_that_cheat_are_rejected_and_the_verdict_rests_on_other_questions() {
    let home = Home::with_quiz(100);
    let model = solver(&home);
    let (lines, told, _) = improve(&home, &model, "--propose 4 --held-out 0.3");
    assert!(
        told.contains("it copies") && told.contains("it loses the placeholder {{ narrative }}"),
        "{told}"
    );
    assert_eq!(
        json!([lines.len(), lines[2]["verdict"], lines[2]["best"], lines[0]["reason"]]),
        json!([3, "better", "edit-1", "It slips."])
    );

    let calls = model.calls();
    let at = calls.iter().position(is_proposing).unwrap();
    let has = |call: &Received, number| call.prompt().contains(&format!("Sample {number} "));
    let seen: Vec<_> = (1..=100).filter(|number| has(&calls[at], *number)).collect();
    assert!(
        !seen.is_empty() && calls[at + 1..].iter().all(|call| seen.iter().all(|number| !has(call, *number)))
    );

    let held_out = &lines[2]["held_out"];
    assert!(
        held_out["n"].as_u64() > Some(15)
            && held_out["gain"].as_f64() > Some(0.0)
            && lines[2]["held_out_openings"] == 1
    );
    home.ok("run quiz.jsonl");
    let (again, _, calls) = improve(&home, &model, "--propose 4");
    assert!(again == lines && calls.is_empty());
    assert_eq!(improve(&home, &model, "--candidate same.md --limit 20").0[1]["held_out_openings"], 1);
}

#[test]
fn a_candidate_that_tells_the_same_story_does_not_inherit_the_stored_answers() {
    let home = Home::with_quiz(40);
    let model = Model::saying(|request| match stage(request) {
        "narrate" => "Always the same story.".into(),
        _ => format!("Answer: {}", ["C", "D"][seed(request) as usize % 2]),
    });
    home.write(
        "settings.toml",
        &format!("model = 'box:m'\njudge = 'none'\n[servers.box]\nurl = '{}'", model.url()),
    );
    home.write("same.md", &format!("{} Now.", include_str!("../../prompts/narrate.md")));
    let trials = json_lines(&home.command("run quiz.jsonl --jsonl").output().unwrap());
    let passes =
        trials.iter().filter(|trial| trial["score"] == 1.0).map(|trial| trial["id"].as_str().unwrap());
    let command = format!(
        "improve quiz.jsonl --edit narrate --candidate same.md --jsonl --id {}",
        Vec::from_iter(passes).join(",")
    );
    let lines = json_lines(&home.command(&command).output().unwrap());
    assert!(lines[0]["broken"].as_u64() > Some(0) && lines[1]["verdict"] != "better", "{lines:?}");
    let calls = model.calls().len();
    assert!(json_lines(&home.command(&command).output().unwrap()) == lines && model.calls().len() == calls);
}

#[test]
fn a_repeated_question_counts_once() {
    let home = Home::with_quiz(5);
    let model = solver(&home);
    home.write("quiz.jsonl", &home.read("quiz.jsonl").repeat(4));
    assert_eq!(improve(&home, &model, "--candidate same.md").0[1]["questions"], 5);
}

#[test]
fn a_race_that_the_budget_stops_goes_on_to_the_same_verdict() {
    let [whole, stopped] = [(); 2].map(|()| Home::with_quiz(60));
    let (lines, _, calls) = improve(&whole, &solver(&whole), "--candidate good.md");
    let model = solver(&stopped);
    stopped.write(
        "settings.toml",
        &stopped.read("settings.toml").replace("paid = false", "price = { input = 1000, output = 0 }"),
    );
    let command = "improve quiz.jsonl --edit solve --jsonl --candidate good.md --budget 4 --concurrency 1";
    let output = stopped.command(command).output().unwrap();
    let (first, told, some) = (json_lines(&output), text(&output.stderr), model.stages());
    assert_eq!(output.status.code(), Some(3));
    assert!(first[1]["finished"] == false && told.contains("budget is spent") && !some.is_empty(), "{told}");
    let (last, _, rest) = improve(&stopped, &model, "--candidate good.md");
    assert_eq!((last, some.len() + rest.len()), (lines, calls.len()));
}

#[test]
fn what_cannot_be_raced_is_refused_before_any_call() {
    let home = Home::with_quiz(3);
    let model = solver(&home);
    home.write("lost.md", "{{ question }} {{ options }} {{ format }}");
    for (flags, words) in [
        ("--edit slove", "did you mean \"solve\""),
        ("--edit judge", "changes no score"),
        ("--edit solve --propose 0", "nothing to race"),
        ("--edit solve --method zero-shot,story-of-thought", "2 variants"),
        ("--edit solve --candidate gone.md", "cannot read the candidate gone.md"),
        ("--edit solve --candidate lost.md", "loses the placeholder {{ narrative }}"),
        ("--edit solve --cause arithmetic", "has that cause"),
    ] {
        assert!(home.refused(&format!("improve quiz.jsonl {flags}")).contains(words), "{flags}");
    }
    assert!(model.calls().is_empty());
}

#[cfg(unix)]
#[test]
fn a_draft_races_from_the_editor_and_opens_in_the_comparison() {
    let home = Home::with_quiz(60);
    let model = solver(&home);
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl", &[]);
    screen
        .press("\te Think twice.")
        .press(crate::pty::CTRL_T)
        .sees("Race 1 version against the current one on 59 questions")
        .sees("The smallest gain");
    assert!(model.calls().is_empty());
    screen.agree().sees(" is better: +");
    screen
        .press("\r")
        .click("See the questions")
        .sees("Fixed and broken")
        .press("\r")
        .sees("Changed: solve prompt changed");
    screen.escape("Changed:").press("\r").sees("Use it");
    assert!(!home.path("prompts/solve.md").exists());
    screen.press("\r").sees("That version of solve is in use").sees("┏ Answer");
    assert!(
        crate::model::until(|| home.path("prompts/solve.md").exists())
            && home.read("prompts/solve.md").contains(GOOD)
    );
}

#[cfg(unix)]
#[test]
fn proposals_race_beside_a_draft_and_are_there_after_a_restart() {
    let home = Home::with_quiz(80);
    let model = solver(&home);
    home.ok("run quiz.jsonl");
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl", &[]);
    screen
        .press("\te Now.\t\t")
        .sees("solve~")
        .press("G\r")
        .click("Enter it in the race")
        .sees("waits to race");
    screen.press("\x10").sees("from 6 failures").agree().sees("edit-1").sees("Rejected, as it copies");
    screen.press("j").sees("The analyst's reason: It slips.").sees("Think twice.");
    screen.press(crate::pty::CTRL_T).sees("Race 2 versions").agree().sees("edit-1 is better");
    drop(screen);
    let calls = model.calls().len();
    let screen = crate::pty::Terminal::start(&home, "quiz.jsonl", &[]);
    screen
        .press("\te\t\t")
        .sees("edit-1 is better")
        .click("solve~")
        .press("\r")
        .click("Take it out of the race");
    let is_out = |row: &str| row.contains("unsaved") && row.trim_end_matches([' ', '┃']).ends_with("not run");
    assert!(crate::model::until(|| screen.text().lines().any(is_out)), "{}", screen.text());
    assert_eq!(model.calls().len(), calls);
}
