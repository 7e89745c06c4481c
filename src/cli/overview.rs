//! `sot -h`: the commands, grouped by the question that each answers. `--help` has the rest.

use clap::Command;

/// Each group's heading and commands.
const GROUPS: [(&str, &[&str]); 4] = [
    ("What did the model do?", &["run", "trials", "note"]),
    ("Why did this fail?", &["why", "explain"]),
    ("Is my change better?", &["report", "improve", "check", "plan"]),
    ("Questions and results", &["get", "questions", "results", "export", "import", "doctor"]),
];

const TOP: &str = "\
Explore and evaluate Story of Thought prompting.

Usage: sot [FILE] [--model MODEL]   opens the explorer, on FILE or on the set that was open last
       sot COMMAND [OPTIONS]
";

const BOTTOM: &str = "`sot --help` has every command and option, and `sot COMMAND -h` has one command's.\n";

pub fn text(cli: &Command) -> String {
    let mut blocks = vec![TOP.to_owned()];
    for (heading, names) in GROUPS {
        let mut block = format!("{heading}\n");
        for name in names {
            let about = cli.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
            block += &format!("  {name:11}{}\n", about.unwrap_or_default());
        }
        blocks.push(block);
    }
    blocks.push(BOTTOM.into());
    blocks.join("\n")
}
