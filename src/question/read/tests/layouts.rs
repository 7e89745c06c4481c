//! The layouts of the benchmarks, and of people's own files.

use super::*;
use crate::question::{Format, Kind, Layout};

/// What the fixtures hold, each in its own layout.
const QUESTIONS: [(&str, [&str; 4], usize); 3] = [
    ("Which rate law is first order in X?", ["k", "k[X]", "k[X]^2", "None"], 1),
    (
        "A cart rolls 3 m, stops, and rolls 4 m on.\nHow far is it from its \"start\"?",
        ["1 m", "5 m", "12 m", "7 m"],
        3,
    ),
    ("Which unit, named after Ångström, suits bond lengths?", ["Å", "µm", "mm, or cm", "km"], 0),
];

fn open(name: &str) -> QuestionSet {
    read(&fixture(name), &ReadOptions::default()).unwrap()
}

#[track_caller]
fn check(name: &str, format: Format, layout: Layout) {
    let set = open(name);
    assert_eq!(set.format, format, "{name}");
    assert_eq!(golds(&set), if layout == Layout::GoldApart { "A A A" } else { "B D A" }, "{name}");
    assert!(set.warnings.iter().all(|warning| warning.contains("--sheet")), "{:?}", set.warnings);
    for (question, (text, mut options, gold)) in set.questions.iter().zip(QUESTIONS) {
        if layout == Layout::GoldApart {
            options[..=gold].rotate_right(1);
        }
        assert_eq!(question.options, options, "{name}");
        assert_eq!((question.layout, question.kind), (layout, Kind::Single), "{name}");
        let rest = question.text.strip_prefix(text).unwrap();
        assert_eq!(rest.is_empty(), layout != Layout::InText, "{name}");
    }
}

#[test]
fn every_layout_gives_the_same_questions() {
    check("gpqa.csv", Format::Gpqa, Layout::GoldApart);
    check("sciq.json", Format::SciQ, Layout::GoldApart);
    check("jeebench.json", Format::JeeBench, Layout::InText);
    for (name, format) in [
        ("mmlu.csv", Format::Mmlu),
        ("mmlu_hub.jsonl", Format::Mmlu),
        ("mmlu_numpy.csv", Format::Mmlu),
        ("mmlu_pro.jsonl", Format::MmluPro),
        ("arc.jsonl", Format::Arc),
        ("aqua.json", Format::Aqua),
        ("own.csv", Format::Custom),
        ("own.json", Format::Custom),
        ("own.xlsx", Format::Custom),
    ] {
        check(name, format, Layout::Listed);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_gives_the_same_questions() {
    check("mmlu_hub.parquet", Format::Mmlu, Layout::Listed);
    check("openbookqa_hub.parquet", Format::Arc, Layout::Listed);
}

#[test]
fn ids_subjects_and_explanations_come_from_the_file() {
    let gpqa = open("gpqa.csv");
    let first = &gpqa.questions[0];
    assert_eq!([&gpqa.name, &first.id, &first.subject], ["gpqa", "rec0", "Physics"]);
    assert_eq!(first.explanation.as_deref(), Some("Because."));
    let ids: Vec<_> = open("jeebench.json").questions.iter().map(|q| q.id.clone()).collect();
    assert_eq!(ids, ["mock-paper-1-q1", "mock-paper-1-q2", "mock-paper-2-q1"]);
}

#[test]
fn a_subject_has_one_spelling() {
    assert_eq!(
        set("question,answer,subject\nOne?,1,Physics\nTwo?,2,physics ").questions[1].subject,
        "Physics"
    );
}

#[test]
fn a_made_up_id_survives_new_rows_and_a_mended_answer() {
    let before = set("question,A,B,answer\nMetal?,neon,tin,A");
    let after = set("question,A,B,answer\nMetal?,iron,argon,A\nMetal?,neon,tin,B");
    assert_eq!(before.questions[0].id, after.questions[1].id);
    assert_ne!(after.questions[0].id, after.questions[1].id);
}

#[test]
fn repeats_are_kept_with_a_warning() {
    let twins = set("id,question,answer\nx,One?,1\nx,Two?,2\nx-2,Three?,3");
    assert_eq!(twins.questions.iter().map(|q| q.id.as_str()).collect::<Vec<_>>(), ["x", "x-2", "x-2-2"]);
    assert_says(&twins.warnings[0], &["row 3", "same id"]);
    let same = set("question,answer\nOne?,1\nOne?,1");
    assert_ne!(same.questions[0].id, same.questions[1].id);
    let options =
        set("Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2\nFar?,7 m,8 m,\"8 m\n\"");
    assert_eq!(options.questions[0].options, ["7 m", "8 m", "8 m"]);
    assert_says(&options.warnings[0], &["row 2", "\"8 m\" is repeated"]);
}

#[test]
fn options_may_share_one_cell() {
    for cell in [
        "neon|tin",
        "neon; tin",
        "neon\ntin",
        "A) neon, B) tin",
        "1. neon\n2. tin",
        r#"["neon", "tin"]"#,
        "['neon', 'tin']",
        "{'text': array(['neon', 'tin'], dtype=object), 'label': array(['A', 'B'], dtype=object)}",
    ] {
        let set = set(format!("question,options,answer\nMetal?,\"{}\",B", cell.replace('"', "\"\"")));
        assert_eq!(set.questions[0].options, ["neon", "tin"], "{cell}");
    }
    assert_says(
        &refusal("question,options,answer\nMetal?,\"neon, tin\",B"),
        &["row 2", "cannot be told apart"],
    );
}

#[test]
fn options_may_stand_in_the_question() {
    let own = set("question,answer\nMetal? A) neon B) tin,B\nAdd (a) one and (b) two.,3");
    assert_eq!(golds(&own), "B 3");
    assert_eq!((own.questions[0].layout, own.questions[1].options.len()), (Layout::InText, 0));

    let arc = set("questionID,AnswerKey,question\nq1,2,Metal? (1) neon (2) tin\nq2,A,Gas? (A) neon (B) tin");
    assert_eq!((golds(&arc).as_str(), arc.questions[0].text.as_str()), ("B A", "Metal?"));
    let unsure = set("question,answer\nHow many are metals? (1) iron (2) tin,2");
    assert_eq!(golds(&unsure), "2");
    assert_says(&unsure.warnings[0], &["row 2", "read as a number"]);
}

#[test]
fn names_that_look_like_labels_are_kept() {
    let set = set("question,A,B,answer\nPlant?,A. thaliana,B. subtilis,A\nMetal?,neon,tin,B");
    assert_eq!(set.questions[0].options, ["A. thaliana", "B. subtilis"]);
}

#[test]
fn a_row_has_from_2_to_26_options() {
    let file = |count: usize| {
        let options: Vec<_> = (0..count).map(|at| format!("item {at}")).collect();
        serde_json::json!({"question": "Last?", "options": options, "answer": options.last()}).to_string()
    };
    assert_eq!([2, 26].map(|count| golds(&set(file(count)))), ["B", "Z"]);
    assert_says(&refusal(file(1)), &["only one option"]);
    assert_says(&refusal(file(27)), &["27 options"]);
    assert_eq!(set("question,A,B,C,answer\nMetal?,neon,tin,,B").questions[0].options.len(), 2);
}

#[test]
fn json_may_be_wrapped_in_several_ways() {
    let one = r#"{"question": "Metal?", "options": ["neon", "tin"], "answer": "B"}"#;
    for text in [
        one.to_owned(),
        format!("// week 1\n{one}"),
        format!("```json\n[{one}]\n```"),
        format!(r#"{{"q7": {one}}}"#),
        format!(r#"{{"authors": [{{"name": "N"}}], "question_count": 1, "data": [{one}]}}"#),
        format!(r#"{{"rows": [{{"row_idx": 0, "row": {one}}}]}}"#),
        r#"{"question": {"0": "Metal?"}, "options": {"0": ["neon", "tin"]}, "answer": {"0": "B"}}"#.into(),
        r#"{"question": ["Metal?"], "options": [["neon", "tin"]], "answer": ["B"]}"#.into(),
    ] {
        assert_eq!(golds(&set(&text)), "B", "{text}");
    }
    assert_eq!(golds(&set(one.replace(", ", ",\n").repeat(2))), "B B");
    assert_says(&refusal(format!(r#"{{"train": [{one}], "test": [{one}]}}"#)), &["\"train\", \"test\""]);
}

#[test]
fn unknown_columns_can_be_mapped() {
    let file = "Item,Left,Right,Truth,Story\nMetal?,neon,tin,B,In a forge.";
    assert_says(&refusal(file), &["\"Item\"", "--column question=HEADER"]);
    let maps = mapping(&["question=item", "options=Left,Right", "answer=Truth", "passage=Story"]);
    let set = attempt(file, &maps).unwrap();
    assert_eq!((set.questions[0].text.as_str(), golds(&set).as_str()), ("In a forge.\n\nMetal?", "B"));
    let apart = attempt(file, &mapping(&["question=Item", "wrong=Left", "answer=Right"])).unwrap();
    assert_eq!(apart.questions[0].options, ["tin", "neon"]);
    let unscored = attempt("question\nWhy?", &mapping(&["answer="])).unwrap();
    assert_eq!(unscored.questions[0].gold, None);
    assert_says(&attempt(file, &mapping(&["question=Stem"])).unwrap_err(), &["\"Stem\"", "\"Item\""]);
    assert_says(
        &"colour=Red".parse::<ColumnMap>().unwrap_err().to_string(),
        &["\"colour\"", "question, options"],
    );
}

#[test]
fn columns_that_might_matter_are_not_passed_over_in_silence() {
    let warning = |file: &str| set(file).warnings.concat();
    assert_says(
        &warning("question,left,right,answer\nMetal?,neon,tin,2"),
        &["\"left\"", "--column options="],
    );
    assert_says(&warning("scene,question,answer\nTwo cats.,How many?,2"), &["--column passage="]);
    assert_says(&warning("question,answer,gold\nHow many?,1,2"), &["from \"gold\", not from \"answer\""]);
    assert_says(&warning("q1,Which is a metal?,neon,tin,B"), &["id, question, option A, option B, answer"]);
}

#[test]
fn workbook_cells_are_read_as_they_are_shown() {
    let options = ReadOptions { sheet: Some("cells".into()), skip_bad_rows: true, ..ReadOptions::default() };
    let set = read(&fixture("own.xlsx"), &options).unwrap();
    assert_eq!(golds(&set), "B 0.3 A A");
    assert_eq!(set.questions[0].options, ["7%", "25%"]);
    assert_eq!(set.questions[3].options, ["6.02e23", "12"]);
    assert_says(&set.warnings[1], &["row 4", "date"]);
    assert_says(&set.warnings[0], &["row 6", "#NAME?"]);
    assert_says(&open("own.xlsx").warnings[0], &["\"Quiz\"", "\"Cells\""]);
    let options = ReadOptions { sheet: Some("Exam".into()), ..options };
    assert_says(&read(&fixture("own.xlsx"), &options).unwrap_err().to_string(), &["\"Exam\"", "\"Notes\""]);
}

#[test]
#[ignore = "needs the data sets in SOT_TEST_DATA"]
fn shared_data_is_read_whole() {
    let folder = PathBuf::from(std::env::var_os("SOT_TEST_DATA").expect("SOT_TEST_DATA names a folder"));
    let open = |name| read(&folder.join(name), &ReadOptions::default()).unwrap();
    for (name, format, first_gold) in [
        ("formats/mmlu_high_school_chemistry_test.csv", Format::Mmlu, "A"),
        ("formats/arc_challenge_test.jsonl", Format::Arc, "C"),
        ("formats/aqua_rat_test.json", Format::Aqua, "A"),
        ("formats/mmlu_pro_test.jsonl", Format::MmluPro, "I"),
    ] {
        let set = open(name);
        assert_eq!((set.format, set.questions.len(), &golds(&set)[..1]), (format, 100, first_gold));
    }
    let jee = open("jeebench.json");
    assert_eq!((jee.format, jee.warnings.len()), (Format::JeeBench, 0));
    let count = |kind| jee.questions.iter().filter(|q| q.kind == kind).count();
    assert_eq!(Kind::ALL.map(count), [110, 186, 82, 137, 0, 0]);
    let published: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("jeebench.json")).unwrap()).unwrap();
    for (question, row) in jee.questions.iter().zip(published) {
        assert_eq!(question.text, row["question"].as_str().unwrap().trim());
        assert_eq!(question.gold.as_ref().unwrap().to_string(), row["gold"]);
        assert_eq!(question.options.len(), if question.kind <= Kind::Multiple { 4 } else { 0 });
    }
}
