//! The set-up: techniques, models, method and sampling in one list.

use super::models::{self, Role};
use super::{Item, LineInput, Menu, MenuEvent, methods};
use crate::method::{Dimension, MenuEntry, Setting, Setup, Text};
use crate::trial::{JudgeChoice, StageSpec, Techniques};
use crate::tui::commands::{change_setup, prompt_files};
use crate::tui::editor;
use crate::tui::{Action, Session};
use crate::workspace::Editable;

const MODELS: &str = "Models";

/// Opens the set-up at the techniques or at the models, as `action` says.
pub fn open(session: &mut Session, action: Action) {
    let items = items(session);
    let models_row = items.iter().position(|item| item.section == Some(MODELS));
    let cursor = if action == Action::Model { models_row.unwrap_or(0) } else { 0 };
    let react = |menu: &mut Menu, session: &mut Session, event| match event {
        MenuEvent::Settled => menu.refill(self::items(session)),
        MenuEvent::Dismissed => session.screens.later(models::offer_judge),
        _ => {}
    };
    let menu = Menu { cursor, ..Menu::new("Set-up", items) };
    session.screens.open(menu.reacting(react));
}

fn items(session: &Session) -> Vec<Item> {
    let setup = session.shown_setup();
    let method = Item::new("method", &session.shown.job.variant.method.name, methods::open).keeping_menu();
    let sections = [
        ("Techniques", technique_items(session, &setup)),
        (MODELS, model_items(session, &setup)),
        ("Method", vec![method]),
        ("Sampling", sampling_items(session)),
        ("Reset", reset_items(session, &setup)),
    ];
    let mut all = Vec::new();
    for (title, mut items) in sections {
        items[0].section = Some(title);
        all.extend(items);
    }
    all
}

fn technique_items(session: &Session, setup: &Setup) -> Vec<Item> {
    let offered = Techniques::papers_and(setup.library.techniques().into_iter().chain([&setup.techniques]));
    let is_asked_for = session.shown.job.variant.techniques.is_some();
    let mut items = Vec::new();
    for (number, technique) in (1..).zip(offered.iter()) {
        let toggled = technique.clone();
        let toggle = move |session: &mut Session| {
            change_setup::change(session, move |setup| setup.techniques = setup.techniques.toggled(&toggled));
        };
        let detail = if is_asked_for { technique.definition() } else { "this method asks for none" };
        let mut item = Item::new(technique.words(), detail, toggle).keeping_menu();
        item.key = char::from_digit(number, 10);
        item.is_switch = true;
        items.push(item.current_if(setup.techniques.contains(technique)));
    }
    let edit_file = |session: &mut Session| editor::edit(session, Editable::File(Text::Techniques));
    items.push(Item::new("add your own…", "edit techniques.toml", edit_file));
    items
}

fn model_items(session: &Session, setup: &Setup) -> Vec<Item> {
    let judge = match &session.judging_setup().judge {
        JudgeChoice::Model(model) => model.short(),
        JudgeChoice::Narrator => "the model itself".into(),
        JudgeChoice::Off => "none".into(),
    };
    let analyst = setup.analyst.as_ref().map_or("the judge".into(), |model| model.short());
    let row = |label, value, role| Item::new(label, value, move |session| models::open(session, role));
    let model = row("model", session.shown.job.variant.models_label(), Role::Both);
    let judge = row("judge of techniques", judge, Role::Judge);
    vec![model, judge, row("analyst of failures", analyst, Role::Analyst)]
}

fn sampling_items(session: &Session) -> Vec<Item> {
    let settings =
        Setting::all().filter_map(|(dimension, setting)| setting_item(session, dimension, setting));
    let samples = Item::new("samples of a question", session.setup.samples.to_string(), |session| {
        let take = |session: &mut Session, given: Option<u32>| session.setup.samples = given.unwrap_or(1);
        session.screens.open(LineInput::number("samples in a run of many questions", 1..=10_000, take));
    });
    settings.chain([samples]).map(Item::keeping_menu).collect()
}

/// The row of a setting, unless it has a section of its own or the method on show does not read it.
fn setting_item(session: &Session, dimension: &Dimension, setting: &'static Setting) -> Option<Item> {
    let (title, entry) = setting.menu.as_ref()?;
    let current = dimension.argument(&session.shown.job.variant)?;
    Some(Item::new(title.to_lowercase(), current.clone(), move |session| match *entry {
        MenuEntry::Typed(label) => session
            .screens
            .open(LineInput::new(label, "", move |session, text| change(session, setting, text))),
        MenuEntry::Listed { choices, intro } => {
            let mut items = Vec::new();
            for choice in choices(&session.shown_setup()) {
                let is_current = choice.value == current;
                let item = Item::new(choice.value.clone(), choice.meaning, move |session| {
                    pick(session, setting, &choice.value)
                });
                items.push(item.current_if(is_current));
            }
            let intro = Vec::from_iter(intro.map(String::from));
            session.screens.open(Menu { intro, ..Menu::new(title, items) });
        }
        MenuEntry::Switch => pick(session, setting, if current == "on" { "off" } else { "on" }),
    }))
}

fn pick(session: &mut Session, setting: &'static Setting, value: &str) {
    if let Err(why) = change(session, setting, value) {
        session.fail(why);
    }
}

/// Gives a setting a new value. The error is a sentence for the status row.
fn change(session: &mut Session, setting: &'static Setting, value: &str) -> Result<(), String> {
    // The value is tried first, so that a bad one does not lead out of the recording.
    let tried = setting.set(&mut session.shown_setup(), value);
    tried.map_err(|why| format!("{}.", StageSpec::heading(&why.to_string())))?;
    let value = value.to_owned();
    change_setup::change(session, move |setup| _ = setting.set(setup, &value));
    Ok(())
}

fn reset_items(session: &Session, setup: &Setup) -> Vec<Item> {
    let restore = |session: &mut Session| models::with_live_model(session, prompt_files::restore_defaults);
    let detail = "the models stay, and edited prompts stay among the versions";
    let mut items = vec![Item::new("back to the defaults", detail, restore)];
    if !setup.library.changes_from(&session.setup.on_disk).is_empty() {
        items.push(Item::new("back to your files", "the prompts in use are a stored variant's", |session| {
            let library = session.setup.on_disk.clone();
            change_setup::change(session, |setup| setup.use_library(library));
        }));
    }
    items
}
