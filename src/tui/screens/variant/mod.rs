//! The menu of all that makes up the variant: its dimensions and its prompts.

use super::editor;
use crate::method::{Dimension, MenuEntry, Setting, Setup};
use crate::trial::{StageName, StageSpec};
use crate::tui::keymap::Action;
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Item, LineInput, Menu};

pub fn open(session: &mut Session) {
    let setup = session.shown_setup();
    let variant = &session.job.variant;
    let mut items = vec![
        action_item("Method", &variant.method.name, Action::Method),
        action_item("Techniques", &setup.techniques.label(), Action::Techniques),
        action_item("Models", &variant.models_label(), Action::Model),
    ];
    items.extend(Setting::all().filter_map(|(dimension, setting)| setting_item(session, dimension, setting)));
    items.push(Item::new("Samples in a background run", session.samples.to_string(), ask_for_samples));
    items.extend(setup.method.prompts().map(|stage| prompt_item(&setup, stage)));
    items.push(Item::new(
        "Back to the defaults",
        "the models stay, and edited prompts stay among the versions",
        Session::restore_defaults,
    ));
    if !setup.library.changes_from(&session.on_disk).is_empty() {
        items.push(Item::new(
            "Back to your files",
            "the prompts in force are a visited variant's",
            use_own_files,
        ));
    }
    for (label, action) in [("Name it", Action::NameVariant), ("Copy its command", Action::CopyCommand)] {
        items.push(action_item(label, &session.key(action), action));
    }
    session.open(Menu::new("Variant", items));
}

fn action_item(label: &str, detail: &str, action: Action) -> Item {
    Item::new(label, detail, move |session| session.act(action))
}

/// The entry for a setting, unless it has a screen of its own or the method on show does not read it.
fn setting_item(session: &Session, dimension: &Dimension, setting: &'static Setting) -> Option<Item> {
    let (title, entry) = setting.menu.as_ref()?;
    let current = dimension.argument(&session.job.variant)?;
    Some(Item::new(title, current.clone(), move |session| match *entry {
        MenuEntry::Typed(label) => {
            session.open(LineInput::new(label, "", |session, text| change(session, setting, text)));
        }
        MenuEntry::Listed { choices, intro } => {
            let mut items = Vec::new();
            for choice in choices(&session.shown_setup()) {
                let is_current = choice.value == current;
                let item = Item::new(choice.value.clone(), choice.meaning, move |session| {
                    pick(session, setting, &choice.value);
                });
                items.push(item.current_if(is_current));
            }
            session.open(Menu::new(title, items).introduced(intro.into_iter().map(String::from).collect()));
        }
        MenuEntry::Switch => pick(session, setting, if current == "on" { "off" } else { "on" }),
    }))
}

fn pick(session: &mut Session, setting: &Setting, value: &str) {
    if let Err(why) = change(session, setting, value) {
        session.fail(why);
    }
}

/// Gives a setting a new value. The error is a sentence for the status row.
fn change(session: &mut Session, setting: &Setting, value: &str) -> Result<(), String> {
    let mut changed = session.shown_setup();
    setting.set(&mut changed, value).map_err(|why| format!("{}.", StageSpec::heading(&why.to_string())))?;
    session.tweak(|setup| *setup = changed);
    Ok(())
}

fn ask_for_samples(session: &mut Session) {
    session.open(LineInput::number("samples of each question", 1..=10_000, |session, given| {
        session.samples = given.unwrap_or(1);
    }));
}

fn prompt_item(setup: &Setup, stage: &StageSpec) -> Item {
    let editable = Editable::prompt(&setup.method, stage);
    let wording = match (setup.wording(stage), editable.built_in()) {
        ("", _) => "none",
        (_, None) => "the method's own",
        (text, Some(built_in)) if text == built_in => "built-in",
        (_, Some(_)) => "edited",
    };
    let label = match stage.name {
        StageName::SYSTEM => "System message".into(),
        name => format!("Prompt: {name}"),
    };
    Item::new(label, wording, |session| editor::edit(session, editable))
}

fn use_own_files(session: &mut Session) {
    let library = session.on_disk.clone();
    session.tweak(|setup| setup.use_library(library));
}
