//! A judge on the user's own hardware, which is asked about one sentence at a time.

use serde_json::{Value, json};

use crate::home::{Home, json_lines, text};
use crate::model::{Model, stage, usual};
use crate::server::Received;

const STORY: &str = "A nucleus is like a coin. The coin is tossed. The coin lands. Count the nuclei.\n\n\
    Later the sample sleeps soundly. Alternatively, read the curve.";

/// The labelled examples of one of the judge's questions, with whether each is a yes.
fn examples() -> Vec<(String, bool)> {
    let questions: toml::Table = include_str!("../../src/method/judge/questions.toml").parse().unwrap();
    let mut all = Vec::new();
    for question in questions.values().filter(|question| question.is_table()) {
        for (list, is_yes) in [("yes", true), ("no", false)] {
            all.extend(
                question[list].as_array().unwrap().iter().map(|one| (one.as_str().unwrap().into(), is_yes)),
            );
        }
    }
    all
}

/// The words for yes and no, and which is right, if the request is a narrow question.
fn answer(request: &Received, examples: &[(String, bool)]) -> Option<([&'static str; 2], bool)> {
    let prompt = request.prompt();
    let asked = prompt.rsplit("\n\n").next().unwrap();
    let (_, words, sign) = [
        ("metaphorical or literal", ["Met", "Literal"], "like|sleeps"),
        ("simile or a metaphor", ["Sim", "Met"], "like"),
        ("go on talking", ["Yes", "No"], "Second: The coin"),
        ("draw a conclusion", ["Yes", "No"], "therefore"),
        ("sentence branch", ["Yes", "No"], "Alternatively"),
        ("start simply", ["Grad", "Flat"], "step by step"),
    ]
    .into_iter()
    .find(|(question, ..)| prompt.contains(question))?;
    let example = examples.iter().find(|(text, _)| text == asked || prompt.starts_with(text));
    Some((words, example.map_or(sign.split('|').any(|sign| asked.contains(sign)), |(_, is_yes)| *is_yes)))
}

/// Knows the answers, but leans so far towards no that it never says yes. `first_token` replaces its answers.
fn leaning(first_token: Option<&'static str>) -> Model {
    let examples = examples();
    Model::self_hosted(move |request, out| {
        let Some(([yes, no], is_yes)) = answer(request, &examples) else {
            return match stage(request) {
                "narrate" => out.say(STORY),
                _ if request.prompt().starts_with("Copy the few words") => {
                    out.say("metaphor: sleeps soundly\nIt")
                }
                _ => out.say(&usual(request)),
            };
        };
        let chance: f64 = if is_yes { 0.2 } else { 0.001 };
        let tops = first_token.map_or(vec![(no, 1.0 - chance), (yes, chance)], |token| vec![(token, 1.0)]);
        let listed: Vec<Value> =
            tops.iter().map(|(token, p)| json!({"token": token, "logprob": p.ln()})).collect();
        let logprobs = json!({"content": [{"token": tops[0].0, "logprob": 0, "top_logprobs": listed}]});
        let message = json!({"role": "assistant", "content": tops[0].0});
        out.json(
            200,
            &json!({"choices": [{"message": message, "logprobs": logprobs, "finish_reason": "length"}]}),
        );
    })
}

fn highlights(trial: &Value) -> Vec<(&str, &str)> {
    let bytes =
        |span: &Value| span["start"].as_u64().unwrap() as usize..span["end"].as_u64().unwrap() as usize;
    let spans = trial["spans"].as_array().unwrap().iter();
    spans.map(|span| (span["technique"].as_str().unwrap(), &STORY[bytes(span)])).collect()
}

fn has_copied_a_story(model: &Model) -> bool {
    model.stages().contains(&"judge")
}

#[test]
fn a_fitted_threshold_finds_what_the_answers_hide_and_a_long_analogy_is_one_use() {
    let (home, model) = (Home::with_quiz(1), leaning(None));
    let (trials, calls) = home.run(&model, "");
    let expected = [
        ("analogy", "A nucleus is like a coin. The coin is tossed. The coin lands."),
        ("metaphor", "sleeps soundly"),
        ("branching", "Alternatively, read the curve."),
    ];
    assert_eq!(highlights(&trials[0]), expected);
    assert_eq!((&trials[0]["judge"], &trials[0]["gaps"]["partial"]), (&json!(model.spec()), &json!(false)));
    assert!(calls > 100 && !has_copied_a_story(&model));
    assert_eq!(home.first_row("techniques", "each technique")["total"], 3);

    assert_eq!(home.run(&model, "").1, 0);
    assert!(home.ok("judge --again --dry-run").contains("calls to make  0"));
    let other = Home::empty();
    home.ok("export all.sot");
    other.ok(&format!("import {}", home.path("all.sot").display()));
    assert_eq!(highlights(&json_lines(&other.command("trials").output().unwrap())[0]), expected);
}

#[test]
fn a_model_that_thinks_first_and_a_server_with_a_price_get_one_call() {
    let (home, thinking) = (Home::with_quiz(1), leaning(Some("<think>")));
    assert_eq!(home.run(&thinking, "").1, 5);
    assert!(has_copied_a_story(&thinking));

    let (home, paid) = (Home::with_quiz(1), leaning(None));
    home.write(
        "settings.toml",
        &format!("[servers.box]\nurl = '{}'\nprice = {{ input = 1, output = 1 }}", paid.url()),
    );
    home.ok("run quiz.jsonl --model box:m");
    assert_eq!(paid.stages(), ["clarify", "narrate", "solve", "judge"]);
}

#[test]
fn a_judgement_of_one_call_stands_until_it_is_asked_again() {
    let (home, model) = (crate::judging::home(1), leaning(None));
    home.run(&model, "--prompts list");
    assert_eq!(home.run(&model, "").1, 0);
    home.ok("judge --again");
    assert_eq!(highlights(&home.run(&model, "").0[0]).len(), 3);
    assert!(home.ok("report judges").contains("(by sentence)"));
}

#[test]
fn a_judge_is_measured_on_a_file_and_the_report_says_whose_labels_it_has() {
    let (home, model) = (Home::empty(), leaning(None));
    let line = |sentence, figurative| json!({"sentence": sentence, "figurative": figurative, "labelled_by": "a model"});
    let lines =
        [("It is like a fog.", true), ("It is a fog.", true), ("It is cold.", false), ("It is wet.", false)];
    home.write("labels.jsonl", &lines.map(|(sentence, label)| line(sentence, label).to_string()).join("\n"));
    let check = |file: &str| format!("judge --judge {} --check {file}", model.spec());
    assert!(home.ok(&check("labels.jsonl")).contains("labels.jsonl, by a model."));
    let last = json_lines(&home.command(&check("labels.jsonl --jsonl")).output().unwrap()).pop().unwrap();
    let figures = ["recall", "specificity", "balanced_accuracy"].map(|name| last["rows"][0][name].as_f64());
    assert_eq!(figures, [Some(0.5), Some(1.0), Some(0.75)]);

    let story = |quote| {
        format!("[[narrative]]\ntitle = 'Fog'\ntext = 'It is like a fog.'\nuses = [['analogy', '{quote}']]")
    };
    home.write("stories.toml", &story("like a fog"));
    let output = home.command(&check("stories.toml")).output().unwrap();
    assert!(text(&output.stdout).contains("on 1 labelled narrative"), "{}", text(&output.stderr));
    home.write("stories.toml", &story("like a cloud"));
    assert!(home.refused(&check("stories.toml")).contains("does not have \"like a cloud\""));
    home.write("labels.jsonl", "{\"sentence\": \"A.\", \"figurative\": true}\n{\"sentence\": \"B.\"}");
    assert!(home.refused(&check("labels.jsonl")).contains("labels.jsonl, line 2"));
}
