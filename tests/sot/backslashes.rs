//! LaTeX in the double quotes of a TOML file.

use crate::bundle_contents::{RELEASED, entries};
use crate::home::{Home, text};
use crate::model::Model;

fn write_method(home: &Home, quote: &str, words: &str) {
    let prompt = format!("{quote}{words} {{{{ question }}}} {{{{ options }}}}{quote}");
    home.write(
        "own.toml",
        &format!("# \\nu and \"\\xi\" in a comment\n[[stage]]\nname = 'reply'\nprompt = {prompt}\n"),
    );
}

#[test]
fn latex_in_double_quotes_is_refused_by_name_and_arrives_whole_from_single_quotes() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    let run = format!("run quiz.jsonl --method own.toml --model {}", model.spec());
    let commands = r"\nu \nabla \neq \ne \notin \newline \nRightarrow \theta \times \to \text \beta \frac \rho \rVert
        \epsilon \xi \alpha \upsilon \Upsilon \underline";
    for command in commands.split_whitespace() {
        for quote in ["\"", "\"\"\""] {
            write_method(&home, quote, &format!("Use $a {command} b$."));
            let said = home.refused(&run);
            assert!(said.contains("own.toml, line 4") && said.contains(command), "{command}: {said}");
            assert!(said.contains("single quotes"), "{said}");
        }
    }
    for words in [
        r"E = h\nu",
        r"x\ne 0",
        r"$x = 1 \\ y = 2$",
        r"\(x\)",
        r"5\,m",
        r"\tiny x",
        r"\eqref{a}",
        r"\xbar",
        r"Note that $F\neq ma$ here",
        r"$a\ne bc$",
        r"$$a\ne-bc$$",
        r"So:\n\tiny x",
    ] {
        write_method(&home, "\"", words);
        assert!(home.refused(&run).contains("single quotes"), "{words}");
    }
    assert!(model.calls().is_empty());
    write_method(&home, "'''", commands);
    home.ok(&run);
    assert!(model.calls()[0].prompt().starts_with(commands));
}

#[test]
fn ordinary_escapes_keep_their_meaning() {
    let (home, model) = (Home::with_quiz(1), Model::usual());
    for (written, meant) in [
        (r"line one\nline two\n\nAnswer:", "line one\nline two\n\nAnswer:"),
        (r"Think.\nuse units\nexplain\nother", "Think.\nuse units\nexplain\nother"),
        (r"Steps:\ni) first\ne.g. so\ne = 2", "Steps:\ni) first\ne.g. so\ne = 2"),
        (r"$$\nx = 1\n$$", "$$\nx = 1\n$$"),
        (r#"$h\\nu \\\\ 5 \\ \\text{m}$ \"a\"\t1 \u00b5"#, "$h\\nu \\\\ 5 \\ \\text{m}$ \"a\"\t1 µ"),
        (r"Rules:\n\tanswer briefly\n\t\tuse $x$", "Rules:\n\tanswer briefly\n\t\tuse $x$"),
        (r"Of $x$:\nnum steps, $y$\nmid-point", "Of $x$:\nnum steps, $y$\nmid-point"),
        (r"Given:\u000Au = 5", "Given:\nu = 5"),
    ] {
        write_method(&home, "\"", written);
        home.run(&model, "--method own.toml");
        assert!(model.calls().pop().unwrap().prompt().starts_with(meant), "{written}");
    }
}

#[test]
fn every_toml_file_is_checked_and_no_key_is_shown() {
    let home = Home::with_quiz(1);
    home.write(
        "study/techniques.toml",
        "[[technique]]\nname = 'wave'\ntag = 'WA'\ndefinition = \"it has \\nu\"",
    );
    home.write("study.toml", "questions = 'quiz.jsonl'\ncolumn = \"question=\\nu\"");
    let said = home.refused("run quiz.jsonl --dry-run --prompts study --techniques wave");
    assert!(said.contains(r"techniques.toml, line 4: in double quotes, \nu"), "{said}");
    assert!(home.refused("run study.toml --dry-run").contains(r"study.toml, line 2: in double quotes, \nu"));

    let model = Model::usual();
    let server = format!("[servers.box]\nurl = '{}'\n", model.url());
    home.write("settings.toml", &format!("{server}headers.x-key = \"a\\bhush\""));
    let said = home.refused("run quiz.jsonl --dry-run --model box:m");
    assert!(said.contains("settings.toml, line 3") && !said.contains("hush"), "{said}");
    home.write("settings.toml", &format!("{server}body.stop = [\"\\n\\n\", \"\\tdef\"]"));
    home.ok("run quiz.jsonl --dry-run --model box:m");
}

#[test]
fn a_variant_that_ran_with_lost_latex_keeps_its_id_and_its_calls() {
    let home = Home::empty();
    std::fs::write(home.path("old.sot"), RELEASED).unwrap();
    home.ok("import old.sot");
    assert!(home.ok("report accuracy --format json").contains("e8791be5b686b51e4482721e2c118e69"));

    home.ok("export new.sot --variant photon");
    for (name, bytes) in entries(&std::fs::read(home.path("new.sot")).unwrap()) {
        if name.ends_with("photon.toml") {
            home.write("photon.toml", &text(&bytes));
        }
    }
    let model = Model::usual();
    home.write("settings.toml", &format!("[servers.box]\nurl = '{}'\npaid = false", model.url()));
    let trials = home.lines("run quiz --method photon.toml --model box:m --jsonl");
    assert!(trials[0]["variant"] == "photon/m" && model.calls().is_empty());
}
