//! Tests that the command line which the workspace gives for a variant runs that variant again.

use std::path::Path;

use serde_json::json;

use super::*;
use crate::method::{Library, Setup};
use crate::prompt::PromptFolder;
use crate::question::ReadOptions;
use crate::test_server::Server;
use crate::trial::JudgeChoice;
use crate::workspace::{Error, SetSource};

const METHOD: &str =
    "[[stage]]\nname = 'reply'\nprompt = 'Be quick. {{ question }} {{ options }} {{ format }}'";
const TECHNIQUE: &str =
    "[[technique]]\nname = 'dialogue'\ntag = 'DI'\ndefinition = 'two \"voices\" on \\frac12'";

fn run_line(home: &Home, line: &str) {
    let words = shlex::split(line).unwrap().into_iter().map(Into::into).collect();
    let Some(Command::Run(args)) = parse(words).unwrap().command else { panic!("{line}") };
    assert_eq!(run::run(*args, home).unwrap(), ExitCode::SUCCESS, "{line}");
}

#[test]
fn the_command_for_a_variant_runs_it_again_with_no_call() {
    let server = Server::start(|request, out| match request.method.as_str() {
        "POST" if request.prompt().contains("analyst of narratives") => out.say(r#"{"uses": []}"#),
        "POST" => out.say(&format!("Take {}.\nAnswer: B", request.body["seed"])),
        _ => out.json(200, &json!({"data": [{"id": "m"}, {"id": "n"}]})),
    });
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("it's a study");
    let write = |name: &str, text: &str| PromptFolder::write(&root.join(name), text).unwrap();
    let quoted = |path: &Path| shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned();
    let servers = format!("[servers.box]\nurl = '{}/v1'", server.origin());
    write("quiz.csv", "The ask,A,B,answer\nWhich is even?,one,two,B");
    write("mine/narrate.md", "Retell {{ question }} from {{ clarification }} with {{ definitions }}");
    write("mine/system.md", "Be brief.");
    write("mine/methods/quick.toml", METHOD);
    write("mine/techniques.toml", TECHNIQUE);
    let home = Home::at(root.clone());
    let options =
        ReadOptions { columns: vec!["question=The ask".parse().unwrap()], ..ReadOptions::default() };
    let source = SetSource { place: root.join("quiz.csv"), options };
    let start =
        format!("sot run {} --column 'question=The ask' --samples 2 --judge box:n", quoted(&source.place));
    let mine = format!("--prompts {}", quoted(&root.join("mine")));

    let cases = [
        "--model box:m".into(),
        "--narrator box:n --solver box:m --techniques AN,ME --order rotate --seed 3 --no-follow-up".into(),
        "--model box:m --techniques none --temperature 0.2 --top-p 0.9 --max-tokens 99".into(),
        format!("--model box:m --techniques AN,dialogue {mine}"),
        format!("--model box:m --method quick {mine}"),
        "--model box:m --method tree-of-thoughts --tree-votes 2".into(),
        "--model box:m --method self-consistency".into(),
    ];
    let line_for_the_last = |library: Library| {
        let workspace = open(&home, Access::Report).unwrap();
        let variants = workspace.results("quiz").unwrap().variants;
        let judge = JudgeChoice::Model("box:n".parse().unwrap());
        let setup = Setup { library, judge, ..Setup::new("box:other".parse().unwrap()) };
        (variants.len(), workspace.command_for(&variants.last().unwrap().variant, &setup, &source, 2))
    };
    for (index, flags) in cases.iter().enumerate() {
        write("settings.toml", &servers);
        run_line(&home, &format!("{start} {flags}"));
        let calls = server.calls().len();
        for settings in [
            "",
            "temperature = 0.7\ntop-p = 0.5\nmax-tokens = 50\njudge = 'none'\nnarrator = 'box:x'\nwidths = { chains = 2 }",
        ] {
            write("settings.toml", &format!("{settings}\n{servers}"));
            let line = line_for_the_last(Library::default()).1.unwrap();
            assert_eq!(line.contains("--prompts"), flags.contains("--prompts"), "{line}");
            run_line(&home, &line);
            assert_eq!(
                (line_for_the_last(Library::default()).0, server.calls().len()),
                (index + 1, calls),
                "{line}"
            );
        }
    }

    write("prompts/system.md", "Edited since.");
    let (calls, line) =
        (server.calls().len(), line_for_the_last(Library::read(home.prompts()).unwrap()).1.unwrap());
    run_line(&home, &line);
    assert!(line.contains("--prompts") && server.calls().len() == calls, "{line}");

    write("settings.toml", &format!("{servers}\nbody = {{ top_k = 1 }}"));
    assert!(matches!(line_for_the_last(Library::default()).1, Err(Error::NoCommand)));
}
