//! The habits of public benchmarks beyond the usual layouts.

use serde_json::{Value, json};

use super::*;
use crate::question::{Gold, Layout};

fn warnings(file: impl AsRef<[u8]>) -> String {
    set(file).warnings.concat()
}

/// A line of JSON for each answer.
fn answered(answers: &[&str]) -> String {
    let line = |(at, answer)| format!("{}\n", json!({"question": format!("Case {at}?"), "answer": answer}));
    answers.iter().enumerate().map(line).collect()
}

fn options(set: &QuestionSet) -> Vec<String> {
    set.questions.iter().map(|question| question.options.join("|")).collect()
}

#[test]
fn a_comma_among_decimal_points_makes_a_list() {
    assert_eq!(set(answered(&["0.5", "3,4"])).questions[1].gold, Some(Gold::Written("3,4".into())));
    let declared = "question,answer,type\nOne?,0.5,numeric\nTwo?,\"3,4\",numeric";
    assert_says(&refusal(declared), &["row 3", "may be a list", "write 3.4"]);
    assert_says(&warnings(answered(&["7", "3,4"])), &["line 2", "decimal mark"]);
    assert_eq!(warnings(answered(&["0,5", "3,4"])), "");
    assert_eq!(golds(&set(answered(&["1,6", "3,4", r"\frac{1}{2}"]))), "1,6 3,4 0.5");
}

#[test]
fn a_passage_beside_the_list_of_questions_is_read() {
    let file = json!({"context": "A cart has 4 wheels.", "items": [{"question": "And two?", "answer": 8}]})
        .to_string();
    assert_eq!(set(&file).questions[0].text, "A cart has 4 wheels.\n\nAnd two?");
    assert_eq!(attempt(&file, &mapping(&["passage="])).unwrap().questions[0].text, "And two?");
}

#[test]
fn a_passage_goes_before_its_question_unless_it_restates_it() {
    let asked = |text: &str| {
        let file = json!({"text": text, "question": "How many?", "answer": 2}).to_string();
        set(file).questions[0].text.clone()
    };
    assert_eq!(asked("Two cats."), "Two cats.\n\nHow many?");
    assert_eq!(asked("Q: How many? A: 2"), "How many?");
}

#[test]
fn labels_without_options_are_not_taken_for_numbers_in_silence() {
    assert_says(&warnings("question,label\nIs tin a gas?,0\nIs neon?,1"), &["scored as numbers"]);
    assert_eq!(warnings("question,label\nHow many legs?,8\nAnd two spiders?,16"), "");
}

#[test]
fn a_mostly_empty_column_gives_way_to_a_full_one() {
    assert_eq!(golds(&set("question,correct answer,answer\nOne?,,1\nTwo?,,2\nThree?,3,3")), "1 2 3");
}

#[test]
fn a_gold_may_end_a_worked_solution() {
    let worked = set(answered(&["Twice 1,200.\n#### 2,400", r"Half is $\boxed{\tfrac12}$."]));
    assert_eq!(golds(&worked), "2400 0.5");
    assert_eq!(worked.questions[1].explanation.as_deref(), Some(r"Half is $\boxed{\tfrac12}$."));
    assert_eq!(golds(&set(answered(&["#### 2,400"]))), "2400");
    assert_eq!(golds(&set(answered(&[r"\boxed{1} and \boxed{4}"]))), "1, 4");
}

#[test]
fn the_best_answer_is_the_right_option() {
    let rows = "Metal?,tin,tin; iron,neon; argon\nGas?,neon,neon,\"tin, mostly\"";
    let best = set(format!("Question,Best Answer,Correct Answers,Incorrect Answers\n{rows}"));
    assert_eq!(options(&best), ["tin|neon|argon", "neon|tin, mostly"]);
    assert_eq!(golds(&set(format!("Question,Note,Correct Answers,Incorrect Answers\n{rows}"))), "AB A");
}

#[test]
fn a_filled_column_that_may_matter_is_named() {
    let file =
        |name: &str, cell: Value| json!({name: cell, "question": "How many?", "answer": 2}).to_string();
    for name in ["scenario", "source_text"] {
        assert_says(&warnings(file(name, "Two cats.".into())), &[&format!("--column passage=\"{name}\"")]);
    }
    for (name, cell) in [("source", json!("a book")), ("topic_id", json!(4)), ("context", json!([]))] {
        assert_eq!(warnings(file(name, cell)), "");
    }
    let listed = file("facts", json!(["One cat.", "One more."]));
    let shown = attempt(&listed, &mapping(&["passage=facts"])).unwrap();
    assert_eq!(shown.questions[0].text, "One cat.\n\nOne more.\n\nHow many?");
    assert_eq!(attempt(listed, &mapping(&["passage="])).unwrap().warnings, [""; 0]);
}

#[test]
fn a_unit_reaches_the_model_unless_it_is_a_part_of_a_course() {
    let measured = set("question,answer,unit\nHow far?,3,km\nWhat charge?,1.6,$10^{-19}$ C");
    assert!(measured.questions[0].text.ends_with("in units of km"));
    for unit in ["$10^{-19}$ C", r"$\times 10^{-19} \mathrm{~C}$", "10⁻¹⁹ C", "1e-19 C"] {
        let scaled = set(format!("question,answer,unit\nWhat charge?,1.6,{unit}"));
        for reply in ["Answer: 1.6 × 10^-19 C", "Answer: 1.6e-19", "Answer: 16 × 10^-20", "Answer: 1.6"] {
            let reading = crate::answer::read(reply, &scaled.questions[0]).unwrap();
            assert_eq!(reading.answer.for_programs(), "1.6", "{reply} in {unit}");
        }
    }
    let course = set("question,answer,unit\nHow far?,3,Optics");
    assert_eq!(course.questions[0].text, "How far?");
    assert_says(&course.warnings[0], &["--column unit="]);
}

#[test]
fn a_question_with_a_picture_is_not_asked_in_silence() {
    for header in ["image_1", "file_name"] {
        let file = format!("question,answer,{header}\nOne?,1,none\nHow many dots?,2,dots.png");
        assert_says(&refusal(&file), &["row 3", header, "--column picture=", "other 1"]);
        assert_eq!(golds(&attempt(&file, &mapping(&["picture="])).unwrap()), "1 2");
    }
    assert_says(&warnings("question,answer\nCount <image 1>.,2"), &["row 2", "does not see"]);
}

#[test]
fn numbers_in_json_keep_their_spelling() {
    let file =
        r#"{"question": "Is \"1.50\" 1.50?", "options": [1.5, 1.50, 0.699999988079071], "answer": 1.50}"#;
    let set = set(file);
    assert_eq!((golds(&set), options(&set)), ("B".into(), vec!["1.5|1.50|0.7".into()]));
    assert_eq!(set.questions[0].text, "Is \"1.50\" 1.50?");
}

#[test]
fn a_second_answer_is_held_against_the_first() {
    let file = |header, [a, b, c]: [&str; 3]| {
        format!("question,A,B,answer,{header}\nOne?,x,y,A,{a}\nTwo?,x,y,B,{b}\nThree?,x,y,B,{c}")
    };
    assert_says(&warnings(file("answer_index", ["0", "1", "0"])), &["row 4", "is B but", "says A"]);
    assert_says(&warnings(file("answer_text", ["y", "y", "y"])), &["row 2", "--column answer="]);
    assert_eq!(warnings(file("answer_index", ["1", "2", "2"])), "");
    assert_says(&warnings("question,answer,answer_value\nOne?,1,1.0\nTwo?,2,3"), &["row 3", "says 3"]);
}

#[test]
fn an_empty_column_gives_way_to_a_filled_one() {
    assert_eq!(golds(&set("question,A,B,answer,label\nMetal?,neon,tin,,B")), "B");
    assert_says(&refusal("question,answer,label\nOne?,1,1\nTwo?,,2"), &["row 3", "answer is empty"]);
}

#[test]
fn options_may_mark_the_right_one() {
    for (header, cell) in [
        ("target_scores", json!({"neon": 0, "tin": 1})),
        ("mc1_targets", json!({"choices": ["neon", "tin"], "labels": [0, 1]})),
        ("answers", json!([{"text": "neon", "correct": false}, {"text": "tin", "correct": true}])),
    ] {
        let set = set(json!([{"question": "Metal?", header: cell}]).to_string());
        assert_eq!((golds(&set), options(&set)), ("B".into(), vec!["neon|tin".into()]), "{header}");
    }
    let first = set(r#"{"question": "Metal?", "options": {"tin": 1, "neon": 0}}"#);
    assert_eq!(first.questions[0].layout, Layout::GoldApart);
    assert_eq!(options(&set(r#"{"question": "Odd?", "options": {"A": 0, "B": 1}, "answer": "B"}"#)), ["0|1"]);
}

#[test]
fn options_may_be_bullets_or_have_spaced_labels() {
    let file = |question: &str, answer: &str| json!({"question": question, "answer": answer}).to_string();
    for question in ["Metal?\nOptions:\n- neon\n- tin", "Metal?\n• neon\n• tin"] {
        let set = set(file(question, "tin"));
        assert_eq!((set.questions[0].text.as_str(), options(&set)), ("Metal?", vec!["neon|tin".into()]));
    }
    assert_eq!(golds(&set(file("The largest of:\n- 3\n- 5", "5"))), "5");
    for cell in ["a ) neon , b ) tin", "- neon\n- tin", "['a ) neon', 'b ) tin']"] {
        assert_eq!(options(&set(format!("question,options,answer\nMetal?,\"{cell}\",b"))), ["neon|tin"]);
    }
}

#[test]
fn chat_messages_are_a_question_without_their_reply() {
    let file = |turns: &[(&str, &str)]| {
        let messages =
            Vec::from_iter(turns.iter().map(|(role, text)| json!({"role": role, "content": text})));
        json!({"input": messages, "ideal": "4"}).to_string()
    };
    let turns = [("system", "Double it."), ("user", "2"), ("assistant", "4"), ("user", "3")];
    assert_eq!(set(file(&turns[..3])).questions[0].text, "Double it.\n\n2");
    assert_says(&refusal(file(&turns)), &["several turns"]);
}

#[test]
fn a_third_verdict_is_an_option_of_every_row() {
    assert_eq!(options(&set(answered(&["no", "Maybe"]))), ["yes|no|maybe"; 2]);
    assert_eq!(options(&set(answered(&["no", "yes"]))), ["Yes|No"; 2]);
    assert_eq!(options(&set(answered(&["4", "unknown"]))), [""; 2]);
}

#[test]
#[ignore = "needs the data sets in SOT_TEST_DATA"]
fn shared_data_cases_give_their_values() {
    let folder = PathBuf::from(std::env::var_os("SOT_TEST_DATA").expect("SOT_TEST_DATA names a folder"));
    let expected = std::fs::read(folder.join("cases/expected.json")).unwrap();
    for (name, case) in serde_json::from_slice::<serde_json::Map<String, Value>>(&expected).unwrap() {
        let options = ReadOptions { skip_bad_rows: true, ..ReadOptions::default() };
        let set = read(&folder.join("cases").join(&name), &options).unwrap();
        let wanted = |key: &str| case[key].as_array().cloned().unwrap_or_default();
        let skipped = Vec::from_iter(set.warnings.iter().filter(|warning| warning.ends_with("(skipped)")));
        if name == "comma-list.jsonl" {
            // The file of expected values still has this list as a bad row.
            assert_eq!(
                (golds(&set).as_str(), set.questions[1].kind.name()),
                ("1.75 2,5 0.125", "expression")
            );
            continue;
        }
        assert_eq!(skipped.len(), wanted("bad_rows").len(), "{name}");
        for (row, warning) in wanted("bad_rows").iter().zip(skipped) {
            assert_says(
                warning,
                &[&format!("line {row}:"), case["warning_has"].as_str().unwrap_or_default()],
            );
        }
        for (at, gold) in wanted("golds").iter().enumerate() {
            assert_eq!(*gold, set.questions[at].gold.as_ref().unwrap().as_gold_for_programs(), "{name}");
        }
        for (at, text) in wanted("gold_texts").iter().enumerate() {
            let Some(Gold::Options(gold)) = &set.questions[at].gold else { panic!("{name} has no options") };
            assert_eq!(*text, set.questions[at].options[gold[0]], "{name}");
        }
        let is_warned = case["or_warning"].as_str().is_some_and(|flag| set.warnings.concat().contains(flag));
        for (at, words) in wanted("question_has").iter().enumerate() {
            assert!(is_warned || set.questions[at].text.contains(words.as_str().unwrap()), "{name}");
        }
    }
}
