//! A user's own methods and techniques, and thinking, through the command line.

use serde_json::{Value, json};

use crate::home::{Home, text};
use crate::model::{Model, seed, stage, usual};

pub const METHOD: &str = r#"summary = "a story, doubted twice"

[[stage]]
name = "clarify"

[[stage]]
name = "narrate"

[[stage]]
name = "doubt"   # my idea
role = "solver"
draws = 2
prompt = """
{{ narrative }}

What is doubtful here?
"""

[[stage]]
name = "solve"
prompt = "{{ question }}\n{{ options }}\n{{ narrative }}\n{{ doubt }}\n{{ format }}"
"#;

pub const TECHNIQUE: &str = "[[technique]]\nname = 'dialogue'\ntag = 'DI'\ndefinition = 'people talk'\n";

/// It doubts when asked to, and finds dialogue where it is told to look.
pub fn doubter() -> Model {
    Model::saying(|request| match stage(request) {
        "solve" if request.prompt().contains("doubtful here") => {
            format!("Coins have no memory, take {}.", seed(request))
        }
        "judge" if request.prompt().contains("- dialogue: people talk") => {
            usual(request).replace("branching", "dialogue")
        }
        _ => usual(request),
    })
}

fn fields(trial: &Value, field: &str) -> Value {
    trial["stages"].as_array().unwrap().iter().map(|stage| stage[field].clone()).collect()
}

#[test]
fn an_own_method_shares_calls_and_is_reported_with_no_file() {
    let (home, model) = (Home::with_quiz(2), doubter());
    home.write("study/methods/doubted.toml", METHOD);
    home.run(&model, "");
    let dry = home.run(&model, "--prompts study --method doubted --dry-run").0;
    assert_eq!((&dry[0]["calls_stored"], &dry[0]["calls_to_make"]), (&json!(6), &json!(6)));
    let (trials, calls) = home.run(&model, "--prompts study --method doubted");
    assert_eq!(
        (&trials[0]["method"], &trials[0]["variant"], calls),
        (&json!("doubted"), &json!("doubted/m"), 6)
    );
    assert_eq!(fields(&trials[0], "name"), json!(["clarify", "narrate", "doubt", "doubt", "solve", "judge"]));
    let replies = fields(&trials[0], "reply");
    let numbered =
        format!("Doubt 1:\n{}\n\nDoubt 2:\n{}", replies[2].as_str().unwrap(), replies[3].as_str().unwrap());
    assert!(fields(&trials[0], "prompt")[4].as_str().unwrap().contains(&numbered));
    assert_eq!(home.run(&model, "--method study/methods/doubted.toml"), (trials, 0));

    home.write("study/methods/doubted.toml", &METHOD.replace("doubtful here?", "doubtful here? Be brief."));
    let (trials, calls) = home.run(&model, "--prompts study --method doubted");
    assert!(trials[0]["variant"].as_str().unwrap().starts_with("doubted/m/doubt~") && calls == 6);

    std::fs::remove_dir_all(home.path("study")).unwrap();
    assert!(home.ok("report compare --baseline story-of-thought").contains("doubted/m"));
    let page = home.ok("report --format html");
    assert!(page.contains("<h4>Doubt 2</h4>") && page.contains("# my idea"));
    assert!(home.ok(&format!("judge --judge other@{}", model.url())).contains("6 judged"));
}

#[test]
fn roles_go_to_their_models_and_the_last_stages_draws_vote() {
    let home = Home::with_quiz(1);
    let model = Model::saying(|request| {
        format!("Answer: {}", if seed(request).is_multiple_of(5) { "A" } else { "C" })
    });
    home.write("prompts/methods/vote.toml", "[[stage]]\nname = 'hint'\n[[stage]]\nname = 'end'\ndraws = 9\nprompt = '{{ question }} {{ options }} {{ hint }}'");
    home.write("prompts/hint.md", "Hint at {{ question }}");
    let (trials, calls) = home.run(&model, &format!("--method vote --narrator other@{}", model.url()));
    let models: Vec<Value> = model.calls().iter().map(|call| call.body["model"].clone()).collect();
    assert_eq!((&models[..2], calls), (&[json!("other"), json!("m")][..], 10));
    let votes = fields(&trials[0], "reply").as_array().unwrap()[1..]
        .iter()
        .filter(|reply| *reply == "Answer: C")
        .count();
    assert_eq!(trials[0]["answer"], if votes > 4 { "C" } else { "A" });
}

#[test]
fn a_broken_method_stops_only_its_own_runs_and_before_any_call() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("prompts/methods/doubted.toml", &METHOD.replace("{{ doubt }}", ""));
    let said = home.refused(&format!("run quiz.jsonl --model {} --method zero-shot,doubted", model.spec()));
    assert!(
        said.contains("doubted.toml, line 10: nothing reads the stage \"doubt\"") && model.calls().is_empty(),
        "{said}"
    );
    assert!(home.refused("run quiz.jsonl --method doubtd").contains("did you mean \"doubted\""));
    assert!(home.refused("run prompts/methods/doubted.toml").contains("--method"));
    assert_eq!(home.run(&model, "--method zero-shot").1, 1);
}

#[test]
fn the_examples_run_and_the_built_in_answer_may_read_the_clarification() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let (trials, calls) =
        home.run(&model, "--method story-of-thought,no-clarification,critic,story-vote --judge none");
    assert!(trials.iter().all(|trial| trial["outcome"] == "correct"));
    assert_eq!(calls, 3 + 2 + 2 + 4);
    home.write("prompts/solve.md", "{{ question }} {{ options }} {{ clarification }} {{ narrative }}");
    assert_eq!(home.run(&model, "--judge none").1, 1);
    assert!(model.calls().last().unwrap().prompt().contains("Exponential decay"));
}

#[test]
fn an_own_technique_is_asked_for_judged_and_reported() {
    let (home, model) = (Home::with_quiz(3), doubter());
    home.write("prompts/techniques.toml", TECHNIQUE);
    assert_eq!(home.run(&model, "").0[0]["techniques"].as_array().unwrap().len(), 5);
    assert!(model.calls().iter().all(|call| !call.body.to_string().contains("dialogue")));
    let (trials, _) = home.run(&model, "--techniques all,dialogue");
    assert_eq!(
        (&trials[0]["variant"], &trials[0]["techniques"][5]),
        (&json!("story-of-thought/m/all+DI"), &json!("dialogue"))
    );
    assert!(fields(&trials[0], "prompt")[1].as_str().unwrap().contains("metaphor, dialogue."));
    assert_eq!(trials[0]["spans"][2]["technique"], "dialogue");

    std::fs::remove_file(home.path("prompts/techniques.toml")).unwrap();
    let report: Value = serde_json::from_str(&home.ok("report techniques --format json")).unwrap();
    let rows = &report["tables"][0]["rows"];
    assert_eq!(json!([rows[0]["di"], rows[1]["di"], rows[1]["br"], rows[0]["br"]]), json!([null, 3, 0, 3]));
    assert!(home.ok("report --format html").contains("<mark class=\"DI\" title"));
}

#[test]
fn any_complete_grid_has_shapley_values_up_to_a_limit() {
    let home = Home::with_quiz(2);
    let model = Model::saying(|request| match stage(request) {
        "narrate" => request.prompt().rsplit("techniques:").next().unwrap().into(),
        "solve" if !request.prompt().contains("dialogue") => "Answer: A".into(),
        _ => usual(request),
    });
    let more: String = ["XA", "XB", "XC"]
        .map(|tag| TECHNIQUE.replace("dialogue", &format!("own-{tag}")).replace("DI", tag))
        .concat();
    home.write("prompts/techniques.toml", &format!("{TECHNIQUE}{more}"));
    assert_eq!(home.run(&model, "--techniques AN,ME,DI --ablate all-subsets --judge none").0.len(), 16);
    let report: Value = serde_json::from_str(&home.ok("report ablation --format json")).unwrap();
    let rows = report["tables"][1]["rows"].as_array().unwrap();
    let values: Vec<f64> =
        rows.iter().map(|row| (row["shapley_value"].as_f64().unwrap() * 100.0).round()).collect();
    assert_eq!((values, report["tables"].as_array().unwrap().len()), (vec![0.0, 0.0, 100.0], 2));
    assert!(
        home.refused("run --techniques all,DI,XA,XB,XC --ablate all-subsets")
            .contains("at most 8 techniques")
    );
}

#[test]
fn thinking_is_a_dimension_and_a_model_that_ignores_it_is_named() {
    let home = Home::with_quiz(1);
    let model = Model::saying(|request| format!("<think>Hm.</think>{}", usual(request)));
    let output = home.run_command(&model, "--thinking default,off,high").output().unwrap();
    let trials = crate::home::json_lines(&output);
    let named: Vec<Value> = trials.iter().map(|trial| json!([trial["thinking"], trial["variant"]])).collect();
    let name = |rest| format!("story-of-thought/m{rest}");
    assert_eq!(
        json!(named),
        json!([["default", name("")], ["off", name("/thinking=off")], ["high", name("/thinking=high")]])
    );
    let sent =
        |effort: Value| model.calls().iter().filter(|call| call.body["reasoning_effort"] == effort).count();
    assert_eq!([sent(Value::Null), sent(json!("none")), sent(json!("high"))], [3 + 3, 3, 3]);
    assert!(text(&output.stderr).contains("thinking is off, but the model thought"));
    assert!(home.ok("report accuracy").contains("In 1 trial of story-of-thought/m/thinking=off"));
    assert!(
        home.refused("run --model builtin:HuggingFaceTB/SmolLM2-360M-Instruct --thinking on")
            .contains("cannot think")
    );
}

#[test]
fn an_exported_folder_holds_the_whole_study() {
    let (home, model) = (Home::with_quiz(1), doubter());
    home.write("prompts/methods/doubted.toml", METHOD);
    home.write("prompts/techniques.toml", TECHNIQUE);
    let (trials, _) = home.run(&model, "--method doubted --techniques DI");
    home.ok("prompts export copy");
    std::fs::remove_dir_all(home.path("prompts")).unwrap();
    assert_eq!(home.run(&model, "--method doubted --techniques DI --prompts copy"), (trials.clone(), 0));
    home.write(
        "copy/run.toml",
        "method = ['methods/doubted.toml']\ntechniques = ['DI']\nprompts = '.'\nthinking = ['default']",
    );
    assert_eq!(home.run(&model, "--experiment copy/run.toml"), (trials, 0));
}

#[test]
fn a_reworded_technique_is_another_player_in_an_ablation() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write(
        "prompts/narrate.md",
        "science communication {{ question }} {{ clarification }} {{ definitions }}",
    );
    for definition in ["people talk", "two voices argue"] {
        home.write("prompts/techniques.toml", &TECHNIQUE.replace("people talk", definition));
        home.run(&model, "--techniques AN,DI --ablate all-subsets --judge none");
    }
    let report: Value = serde_json::from_str(&home.ok("report ablation --format json")).unwrap();
    let labels =
        report["tables"][0]["rows"].as_array().unwrap().iter().map(|row| row["techniques"].to_string());
    assert_eq!(labels.collect::<std::collections::BTreeSet<_>>().len(), 6, "{}", report["tables"][0]);
    assert_eq!(report["tables"].as_array().unwrap().len(), 3);
}
