//! Bad input, plain output and the small commands.

use crate::home::{Home, text};
use crate::model::{Model, usual};

#[test]
fn bad_input_exits_2_before_any_call_and_says_what_to_do() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("typo/solve.md", "{{ question }}\n\n{{ narative }}");
    home.write("fixed/narrate.md", "{{ question }} {{ clarification }}");
    for (flags, expected) in [
        ("missing.csv", "missing.csv"),
        ("jeebench", "sot get jeebench"),
        ("quiz.jsonl --prompts typo", "solve.md, line 3: unknown placeholder {{ narative }}"),
        ("quiz.jsonl --prompts fixed --ablate single", "every choice of techniques would be the same call"),
        ("quiz.jsonl --prompts nowhere", "sot prompts export"),
        ("quiz.jsonl --method zero-shoot", "did you mean \"zero-shot\""),
        ("quiz.jsonl --techniques metafor", "did you mean \"metaphor\""),
        ("quiz.jsonl --judge olama:x", "ollama"),
        ("quiz.jsonl --subject fysics", "did you mean \"Physics\""),
        ("quiz.jsonl --temperature NaN", "from 0 to 5"),
    ] {
        let said = home.refused(&format!("run {flags} --model {}", model.spec()));
        assert!(said.contains(expected), "{flags}: {said}");
    }
    assert!(home.refused("quiz.jsonl").contains("needs a terminal"));
    home.write("settings.toml", "\nconcurency = 4");
    assert!(
        home.refused("run").contains("line 2: unknown setting \"concurency\"; did you mean \"concurrency\"?")
    );
    assert_eq!(model.calls().len(), 0);
}

#[test]
fn a_prompt_that_drops_the_stage_before_gets_a_warning() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("prompts/solve.md", "{{ question }} {{ options }}");
    assert!(
        text(&home.run_command(&model, "").output().unwrap().stderr)
            .contains("solve.md has no {{ narrative }}")
    );
    assert!(home.refused("prompts export prompts --built-in").contains("nothing was written"));
}

#[test]
fn questions_are_selected_by_id_and_by_a_seeded_draw() {
    let (home, model) = (Home::with_quiz(30), Model::usual());
    let ids = |flags: &str| {
        home.run(&model, &format!("--method zero-shot {flags}"))
            .0
            .iter()
            .map(|trial| trial["id"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("--id q9,q2 --subject physics --type single"), ["q2", "q9"]);
    assert_eq!(ids("--random 5"), ids("--random 5"));
    assert_ne!(ids("--random 5"), ids("--random 5 --seed 1"));
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let (home, model) =
        (Home::with_quiz(1), Model::saying(|request| format!("\x1b]0;x\x07\u{9b}2J{}", usual(request))));
    let hostile = r"\u001b]52;c;eA==\u0007\u009b";
    home.write(
        "quiz.jsonl",
        &home
            .read("quiz.jsonl")
            .replace("q1", hostile)
            .replace("Physics", hostile)
            .replace("Sample", hostile),
    );
    let run = format!("run quiz.jsonl --model {}", model.spec());
    for arguments in [
        "questions quiz.jsonl",
        "questions quiz.jsonl --jsonl",
        &run,
        &format!("{run} --jsonl"),
        "report",
        "report --format json",
    ] {
        let output = home.command(arguments).output().unwrap();
        let all = text(&output.stdout) + &text(&output.stderr);
        assert!(output.status.success() && !all.contains(['\x1b', '\x07', '\u{9b}']), "{arguments}: {all:?}");
    }
}

#[test]
fn stored_text_is_what_the_model_sent() {
    const SENT: &str = " \x1b[31m**Odd**\r\n\ttext $x^2$ \n";
    let (home, model) = (Home::with_quiz(1), Model::saying(|_| SENT.into()));
    home.run(&model, "");
    let (stored, _) = home.run(&model, "");
    assert_eq!(stored[0]["stages"][1]["reply"], SENT);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let home = Home::with_quiz(2000);
    home.run(&Model::usual(), "--limit 1");
    let parquet = cfg!(feature = "parquet").then_some("trials --format parquet");
    for command in ["questions quiz.jsonl --jsonl", "trials --format csv"].into_iter().chain(parquet) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = home.command(command).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()), "{command}");
    }
}

#[test]
fn the_doctor_names_what_it_found_and_the_nearest_model() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    home.write("settings.toml", &format!("model = 'box:othr'\n[servers.box]\nurl = '{}'", model.url()));
    let said = home.ok("doctor");
    assert!(said.contains("lists 2 models") && said.contains("did you mean other?"), "{said}");
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    let home = Home::with_quiz(1);
    assert!(home.ok("completions bash").contains("--no-follow-up"));
    assert!(home.ok("man").contains("dry\\-run"));
    assert!(home.ok("--help").contains("Examples:"));
}

#[test]
fn lists_nest_in_a_fixed_order() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let variants = |flags: &str| {
        let said = home.ok(&format!("run quiz.jsonl --dry-run --model {} {flags}", model.spec()));
        said.lines().filter(|line| line.starts_with("  ")).map(String::from).collect::<Vec<_>>()
    };
    let has = |names: &[String], word: &str| names.iter().map(|name| name.contains(word)).collect::<Vec<_>>();
    let names = variants("--order gold-first,gold-second --thinking off,on");
    assert_eq!(has(&names, "gold-second"), [false, true, false, true], "{names:?}");
    let names = variants("--control none,literal --ablate single");
    assert_eq!(has(&names[..4], "literal"), [false, true, false, true], "{names:?}");
}

#[test]
fn the_short_help_fits_a_screen_and_a_misspelt_command_is_no_file() {
    let home = Home::empty();
    let help = home.ok("-h");
    assert!(
        help.lines().count() <= 40 && help.lines().all(|line| line.len() <= 100 && !line.ends_with(' ')),
        "{help}"
    );
    assert!(help.contains("Why did this fail?\n  why") && home.ok("--help").contains("--narrator"));
    for words in ["reprot", "reprot compare --by method"] {
        assert!(home.refused(words).contains("did you mean `sot report`?"));
    }
    // A set of such a name still opens, and gets as far as needing a terminal.
    home.write("reports.csv", "question,A,B,answer\nWhich is even?,one,two,B");
    let model = Model::usual();
    home.ok(&format!("run reports.csv --method zero-shot --model {}", model.spec()));
    assert!(home.refused("reports").contains("terminal"));
}
