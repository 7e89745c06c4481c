//! Method files, the library and what a variant takes from a set-up.

use super::{Library, Setup, SetupError, StoredVariant, Text, catalogue, method_file};
use crate::prompt::{PromptFolder, Template};
use crate::trial::{JudgeChoice, StageName, Techniques};

fn setup() -> Setup {
    Setup::new("m@http://127.0.0.1:1/v1".parse().unwrap())
}

fn prompt(name: &str) -> Text {
    Text::Prompt(name.into())
}

fn own(file: &str) -> Result<Setup, String> {
    let mut setup = setup();
    setup.library.set(Text::Method("own".into()), file);
    setup.method = setup.library.find_method("own").map_err(|error| error.to_string())?;
    setup.check().map_err(|error| error.to_string())?;
    Ok(setup)
}

const FILE: &str = r#"# A comment.
[[stage]]
name = "clarify"

[[stage]]
name = "check"
prompt = """
Check this:

{{ clarification }}
"""

[[stage]]
name = "end"   # another
prompt = "{{ question }}\n{{ options }}\n{{ check }}"
"#;

#[test]
fn a_mistake_in_a_method_is_named_with_its_file_line_and_cause() {
    assert_eq!(own(FILE).unwrap().check(), Ok(Vec::new()));
    for (old, new, error) in [
        ("{{ clarification }}", "{{ check }}", "10: {{ check }} is this stage itself, which makes a cycle"),
        ("{{ clarification }}", "{{ clarify }} {{ end }}", "10: {{ end }} is a later stage"),
        (
            "{{ clarification }}",
            "{{ clarifi }}",
            "10: unknown placeholder {{ clarifi }}; did you mean {{ clarify }}",
        ),
        (
            "{{ clarification }}",
            "{{ narrative }}",
            "10: {{ narrative }} needs an earlier stage named \"narrate\"",
        ),
        ("{{ clarification }}", "{{ question }}", "3: nothing reads the stage \"clarify\""),
        ("{{ clarification }}", r"{{ clarify }} \frac12", r"10: in double quotes, \frac starts"),
        ("{{ clarification }}", r"{{ clarify }} \alpha", "10: a backslash in double quotes"),
        ("{{ check }}", "{{ check }}{{ gold }}", "15: unknown placeholder {{ gold }}"),
        ("\"check\"", "\"check\"\ndraw = 2", "7: unknown key \"draw\"; did you mean \"draws\"?"),
        ("\"check\"", "\"check\"\ndraws = 0", "7: draws must be from 1 to 256"),
        ("\"check\"", "\"check\"\nrole = 'solvr'", "7: unknown role \"solvr\"; did you mean \"solver\"?"),
        ("\"check\"", "\"check\"\neach = 'end'", "7: `each` must name an earlier stage"),
        ("\"check\"", "\"clarify\"", "6: an earlier stage is named \"clarify\" too"),
        ("\"check\"", "\"judge\"", "6: \"judge\" has a meaning of its own"),
        ("\"check\"", "\"../check\"", "6: a name is"),
        ("# A comment.", "[[stage]]\nname = 'first'", "2: \"first\" has no prompt, and there is no first.md"),
        ("# another", "\n[[stage]]\nname = 'solve'\n[[stage]]\nname = 'x'", "14: \"end\" has no prompt"),
        (
            "{{ check }}\"",
            "{{ check }}\"\n[[stage]]\nname = 'solve'",
            "17: in solve.md, line 9: {{ narrative }} needs",
        ),
        (FILE, "summary = 'x'", "1: there is no stage"),
    ] {
        let found = own(&FILE.replace(old, new)).err().unwrap_or_default().replace('\\', "/");
        assert!(
            found.starts_with(&format!("methods/own.toml, line {}", error.replace('\\', "/"))),
            "{new}: {found}"
        );
    }
}

#[test]
fn a_papers_name_is_only_for_its_stages() {
    let (mut library, file) = (Library::default(), Text::Method("story-of-thought".into()));
    library.set(file.clone(), Library::built_in(&file).unwrap());
    let method = library.find_method("Story_of_Thought").unwrap();
    assert_eq!(Setup { method, ..setup() }.variant().id(), setup().variant().id());
    library.set(file, FILE);
    assert!(library.find_method("story-of-thought").unwrap_err().to_string().contains("rename the file"));
}

#[test]
fn a_new_wording_leaves_the_rest_of_the_file_as_it_was() {
    let end = StageName::new("end");
    for wording in [r#"{{ check }} \frac{a}{b} "quoted" 'too'"#, "{{ check }} ''' \\beta \"\"\" \u{7}"] {
        let text = method_file::reworded(FILE, end, wording).unwrap();
        assert!(text.starts_with(FILE.rsplit_once("prompt = ").unwrap().0));
        assert_eq!(own(&text).unwrap().variant().prompts[&end], wording);
    }
}

#[test]
fn shipped_methods_are_sound_and_reach_no_gold_answer() {
    for method in catalogue::methods() {
        assert_eq!(Setup { method: method.clone(), ..setup() }.check(), Ok(Vec::new()), "{}", method.name);
        for stage in method.prompts() {
            for text in ["{{ gold }}", "{{ explanation }}", "{{ answer }}", "{{ question.gold }}"] {
                assert!(Template::parse(&stage.rules, text).is_err(), "{} accepts {text}", stage.name);
            }
        }
    }
}

#[test]
fn a_variant_holds_only_what_its_method_reads() {
    let plain = Setup { method: Library::default().find_method("zero-shot").unwrap(), ..setup() };
    let mut other = Setup { techniques: Techniques::default(), judge: JudgeChoice::Off, ..plain.clone() };
    other.narrator = "ollama:other".parse().unwrap();
    other.library.set(prompt("narrate"), "{{ question }}");
    other.widths = toml::from_str("chains = 3").unwrap();
    other.bodies =
        [("ollama".into(), serde_json::Map::from_iter([("top_k".into(), 1.into())]))].into_iter().collect();
    other.max_tokens = Some(8000);
    assert_eq!(plain.variant().id(), other.variant().id());
}

#[test]
fn a_name_says_how_a_variant_departs_from_the_default() {
    assert_eq!(setup().variant().name(), "story-of-thought/m");
    let changed =
        Setup { techniques: Techniques::papers().choose("an,me").unwrap(), seed: 7, ..setup() }.variant();
    assert_eq!(changed.name(), "story-of-thought/m/AN+ME/seed=7");
    assert_eq!(changed.changes_from(&setup().variant()), ["techniques all → AN+ME", "seed 0 → 7"]);
    assert_eq!(setup().adopting(&changed).variant(), changed);
}

#[test]
fn techniques_are_recorded_only_where_a_prompt_asks_for_them() {
    let mut setup = setup();
    setup.library.set(prompt("narrate"), "{{ question }}");
    assert_eq!((setup.check().unwrap().len(), setup.variant().techniques), (2, None));
    assert!(setup.judge_of(&setup.variant()).is_some());
    setup.techniques = Techniques::default();
    assert_eq!(setup.check(), Err(SetupError::TechniquesUnasked("narrate.md".into())));
    setup.library.set(prompt("narrate"), "{{ question }} {{ clarify }} {{ definitions }}");
    assert_eq!((setup.check(), setup.variant().techniques), (Ok(Vec::new()), Some(Techniques::default())));
}

#[test]
fn a_definition_is_part_of_a_variant_only_where_it_is_sent_and_always_of_the_judge() {
    let ids = |narrate: &str, definition: &str| {
        let mut setup = setup();
        setup.edit(
            Text::Techniques,
            &format!("technique = [{{ name = 'irony', tag = 'IR', definition = '{definition}' }}]"),
        );
        setup.techniques = setup.library.techniques().unwrap().clone();
        setup.library.set(prompt("narrate"), narrate);
        let variant = setup.variant();
        let stored = serde_json::to_string(&StoredVariant::of(&variant)).unwrap();
        assert_eq!(
            serde_json::from_str::<StoredVariant>(&stored).unwrap().restore().unwrap().id(),
            variant.id()
        );
        (variant.id(), setup.judge_of(&variant).unwrap().name())
    };
    let [old, new] = ["one", "two"].map(|definition| ids("{{ techniques }}", definition));
    assert!(old.0 == new.0 && old.1 != new.1);
    assert_ne!(ids("{{ definitions }}", "one").0, ids("{{ definitions }}", "two").0);
}

#[test]
fn files_saved_on_windows_are_the_same_prompt_and_method() {
    let dir = tempfile::tempdir().unwrap();
    let folder = PromptFolder(dir.path().into());
    std::fs::create_dir(folder.methods()).unwrap();
    let saved = |text: &str| format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    let encodings: [fn(String) -> Vec<u8>; 2] =
        [String::into_bytes, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        std::fs::write(
            folder.prompt("clarify"),
            encode(saved(Library::built_in(&prompt("clarify")).unwrap())),
        )
        .unwrap();
        std::fs::write(folder.method("own"), encode(saved(FILE))).unwrap();
        let mut library = Library::read(folder.clone()).unwrap();
        let method = library.find_method("own").unwrap();
        assert_eq!(Setup { library, method, ..setup() }.variant().id(), own(FILE).unwrap().variant().id());
    }
}

#[test]
fn a_misnamed_file_is_pointed_out() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["narate.md", "solve.txt", "technique.toml", "README.md", "judge.md"] {
        std::fs::write(dir.path().join(name), "x").unwrap();
    }
    assert_eq!(Library::read(PromptFolder(dir.path().into())).unwrap().strays().len(), 3);
}

#[test]
fn every_setting_takes_back_the_value_that_it_gives() {
    for method in catalogue::methods() {
        let mut setup = Setup { method: method.clone(), ..setup() };
        let variant = setup.variant();
        for (dimension, setting) in super::Setting::all() {
            for text in [Some(setting.get(&setup)), dimension.argument(&variant)].into_iter().flatten() {
                setting.set(&mut setup, &text).unwrap();
                assert_eq!(setup.variant(), variant, "{} = {text}", dimension.name);
            }
        }
    }
}

#[test]
fn a_method_that_reads_no_story_has_no_control_to_differ_in() {
    let literal = Setup { control: crate::trial::Control::Literal, ..setup() }.variant();
    let plain = Setup { method: Library::default().find_method("zero-shot").unwrap(), ..setup() }.variant();
    assert_eq!(plain.changes_from(&literal), ["method story-of-thought → zero-shot"]);
}

#[test]
fn the_reference_of_prompt_files_is_current() {
    let placeholder = regex::Regex::new(r"\{\{ *([a-z_-]+) *\}\}").unwrap();
    let mut table = String::from("\n| File | Placeholders in the built-in version |\n|---|---|\n");
    for (name, text) in super::catalogue::built_in_prompts() {
        let used = placeholder.captures_iter(text).map(|found| format!("`{}`", &found[1]));
        let used = Vec::from_iter(std::collections::BTreeSet::from_iter(used));
        table += &format!("| `{name}.md` | {} |\n", used.join(", "));
    }
    crate::manual::check_generated("docs/reference/methods.md", &table);
}
