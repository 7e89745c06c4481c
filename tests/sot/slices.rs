//! Reports on some of the questions, and variants that are named or hidden.

use serde_json::{Value, json};

use crate::home::Home;
use crate::model::{Model, stage, usual};

const STORY: &str = "story-of-thought/m";

/// Six questions, the first two in biology. Zero-shot gets the first three wrong, and the story none.
fn study() -> (Home, Model) {
    let home = Home::with_quiz(6);
    home.write("quiz.jsonl", &home.read("quiz.jsonl").replacen("Physics", "Biology", 2));
    let model = Model::saying(|request| {
        let prompt = request.prompt();
        let is_hard = (1..=3).any(|number| prompt.contains(&format!("Sample {number}")));
        match stage(request) == "solve" && is_hard && !prompt.contains("nucleus") {
            true => "A wild guess.\n\nAnswer: A".into(),
            false => usual(request),
        }
    });
    home.run(&model, "--method zero-shot,story-of-thought");
    (home, model)
}

fn tables(home: &Home, arguments: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&home.ok(&format!("report {arguments} --format json"))).unwrap();
    report["tables"].as_array().unwrap().clone()
}

fn says(table: &Value, words: &str) -> bool {
    table["notes"].to_string().contains(words)
}

#[test]
fn every_report_keeps_to_the_slice_and_says_so() {
    let (home, _model) = study();
    let compared = &tables(&home, "compare --subject biology --type single")[0];
    assert_eq!([&compared["rows"][0]["n"], &compared["rows"][0]["fixed"]], [2, 2]);
    assert!(says(compared, "subject:biology type:single: 2 of the set's 6") && !says(compared, "biases"));
    for report in ["accuracy", "techniques", "correlation", "order", "similarity --encoder none"] {
        let tables = tables(&home, &format!("{report} --filter subject:bio"));
        let sizes = tables
            .iter()
            .flat_map(|table| table["rows"].as_array().unwrap())
            .filter_map(|row| row["n"].as_u64());
        assert_eq!(
            (says(&tables[0], "Only the slice subject:bio"), sizes.max()),
            (true, Some(2)),
            "{report}"
        );
    }
    let page = home.ok("report --format html --filter Q4");
    assert!(page.contains("Sample 4") && !page.contains("Sample 1") && page.contains("Only the slice Q4"));
}

#[test]
fn a_filter_on_trials_is_about_one_variant_and_warns_of_bias() {
    let (home, _model) = study();
    for filter in ["outcome:wrong", "reply:WILD", "broken:story"] {
        for flag in ["--baseline", "--variant"] {
            let table = &tables(&home, &format!("accuracy --filter {filter} {flag} zero-shot"))[0];
            assert_eq!(table["rows"][0]["n"], 3, "{filter}");
            assert!(says(table, "trials of zero-shot/m went. Picking by outcome biases a comparison"));
        }
    }
    for (flags, why) in [
        ("--filter outcome:wrong", "say which with --baseline"),
        ("--filter outcome:wrong --baseline story", "no question of quiz matches outcome:wrong"),
        ("--filter outcome:wrnog", "did you mean \"wrong\""),
        ("--filter subject:", "names nothing to look for"),
        ("--subject biologie", "unknown subject"),
        ("--type numeric", "no question of quiz matches type:numeric"),
    ] {
        assert!(home.refused(&format!("report {flags}")).contains(why), "{flags}");
    }
}

#[test]
fn a_name_is_shown_and_accepted_and_programs_keep_the_released_one() {
    let (home, model) = study();
    home.ok("results name zero-shot/m bare");
    assert!(home.ok("results").lines().any(|line| line.starts_with("bare") && line.ends_with("zero-shot/m")));
    assert!(
        home.ok(&format!("run quiz.jsonl --method zero-shot --model {}", model.spec())).contains("\nbare ")
    );
    let trial = &home.run(&model, "--method zero-shot").0[0];
    assert_eq!([&trial["variant"], &trial["label"]], ["zero-shot/m", "bare"]);
    for name in ["bare", "zero-shot/m"] {
        let table = &tables(&home, &format!("compare --baseline {name}"))[0];
        let row = &table["rows"][0];
        assert_eq!(
            [&table["title"], &row["baseline"], &row["baseline_label"]],
            ["Compared with bare", "zero-shot/m", "bare"]
        );
        assert_eq!(row.get("label"), None);
        assert_eq!(home.first_row(&format!("--variant {STORY} --filter fixed:{name}"), "Accuracy")["n"], 3);
    }
    for (name, why) in [("bare", "is taken"), ("zero-shot/m", "is taken"), ("a,b", "comma")] {
        assert!(home.refused(&format!("results name {STORY} {name}")).contains(why), "{name}");
    }
    assert_eq!(home.ok("results name bare"), "bare is now called zero-shot/m\n");
    home.ok("results name zero-shot/m old");
    assert!(home.ok("results delete old").starts_with("deleted old: 6 trials"));
}

#[test]
fn a_wording_is_called_by_its_name_and_no_two_labels_are_alike() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let names = ["Be brief.", "Be short."].map(|text| {
        home.write("prompts/system.md", text);
        home.run(&model, "--method zero-shot").0[0]["variant"].as_str().unwrap().to_owned()
    });
    home.store().execute("UPDATE versions SET name = 'very terse'", []).unwrap();
    let (label, hash) = ("zero-shot/m/system~very-terse", names[1].rsplit('~').next().unwrap());
    let rows = &tables(&home, "accuracy")[0]["rows"];
    assert_eq!([&rows[0]["label"], &rows[1]["label"]], [label, &format!("{label}~{hash}")]);
    assert_eq!(home.first_row(&format!("--variant {label}"), "Accuracy")["variant"], names[0]);
}

#[test]
fn a_hidden_variant_is_reported_only_when_it_is_named() {
    let (home, _model) = study();
    let variants = |flags: &str| {
        let table = tables(&home, &format!("accuracy {flags}")).remove(0);
        let names: Value =
            table["rows"].as_array().unwrap().iter().map(|row| row["variant"].clone()).collect();
        (names, says(&table, "Left out: 1 hidden variant."))
    };
    home.ok("results hide zero-shot/m");
    assert!(home.ok("results").contains("zero-shot/m (hidden)"));
    assert!(!home.ok("report --format html").contains("zero-shot/m"));
    assert_eq!(variants(""), (json!([STORY]), true));
    assert_eq!(variants("--variant /m"), (json!([STORY]), true));
    assert_eq!(variants("--variant zero-shot"), (json!(["zero-shot/m"]), false));
    assert_eq!(variants("--baseline zero-shot"), (json!(["zero-shot/m", STORY]), false));
    home.ok(&format!("results hide {STORY}"));
    assert!(home.refused("report").contains("every variant of quiz is hidden"));
    home.ok(&format!("results show {STORY} zero-shot/m"));
    assert_eq!(variants(""), (json!(["zero-shot/m", STORY]), false));
}

#[test]
fn each_table_with_a_holm_p_names_its_family() {
    let (home, model) = study();
    home.run(&model, "--techniques AN");
    for (report, family) in [
        ("compare", "2 comparisons, of variants that differ in one dimension"),
        ("compare --all-pairs", "3 comparisons, of every pair among 3 variants"),
        ("compare --baseline zero-shot", "2 comparisons, of each other variant with zero-shot/m"),
        ("ablation", "1 comparison, of each other row of this table with story-of-thought/m"),
    ] {
        let tables = tables(&home, report);
        assert!(!tables.is_empty() && tables.iter().all(|table| says(table, family)), "{report}");
    }
}
