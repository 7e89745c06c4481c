//! Every setting of the variant.

use super::editor;
use crate::model::Thinking;
use crate::question::Order;
use crate::trial::{Control, MAX_TEMPERATURE, StageName, StageSpec};
use crate::tui::keymap::Action;
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Item, LineInput, Menu};

pub fn open(session: &mut Session) {
    let (setup, variant) = (session.shown_setup(), &session.job.variant);
    let prompt = |stage: &StageSpec| {
        let editable = Editable::prompt(&setup.method, stage);
        let wording = match (setup.wording(stage), editable.built_in()) {
            ("", _) => "none",
            (_, None) => "the method's own",
            (text, Some(built_in)) => {
                if text == built_in {
                    "built-in"
                } else {
                    "edited"
                }
            }
        };
        let label = if stage.name == StageName::SYSTEM {
            "System message".into()
        } else {
            format!("Prompt: {}", stage.name)
        };
        Item::new(label, wording, |session| editor::edit(session, editable))
    };
    let mut items = vec![
        Item::new("Method", &variant.method.name, act(Action::Method)),
        Item::new("Techniques", setup.techniques.label(), act(Action::Techniques)),
        Item::new("Models", variant.models_label(), act(Action::Model)),
        Item::new(
            "Temperature",
            variant.temperature.to_string(),
            ask(LineInput::number(
                "temperature (empty: the method's)",
                0.0..=MAX_TEMPERATURE,
                |session, given| session.tweak(|setup| setup.temperature = given.map(f64::abs)),
            )),
        ),
        Item::new(
            "Seed",
            variant.seed.to_string(),
            ask(LineInput::number("seed", 0..=u64::MAX, |session, given| {
                session.tweak(|setup| setup.seed = given.unwrap_or(0))
            })),
        ),
        Item::new("Option order", variant.order.name(), open_orders),
        Item::new(
            "Token cap",
            variant.max_tokens_for(&variant.solver).to_string(),
            ask(LineInput::number("token cap (empty: the default)", 1..=1_000_000, |session, given| {
                session.tweak(|setup| setup.max_tokens = given)
            })),
        ),
        Item::new("Follow-up", if setup.follow_up { "on" } else { "off" }, |session| {
            session.tweak(|setup| setup.follow_up ^= true)
        }),
        Item::new(
            "Samples in a background run",
            session.samples.to_string(),
            ask(LineInput::number("samples of each question", 1..=10_000, |session, given| {
                session.samples = given.unwrap_or(1)
            })),
        ),
        Item::new("Thinking", variant.thinking.name(), open_thinking_levels),
        Item::new("In place of the story", variant.control.name(), open_controls),
    ];
    items.extend(setup.method.prompts().map(prompt));
    items.push(Item::new(
        "Back to the defaults",
        "the models stay, and edited prompts stay among the versions",
        Session::restore_defaults,
    ));
    if !setup.library.changes_from(&session.on_disk).is_empty() {
        items.push(Item::new(
            "Back to your files",
            "the prompts in force are a visited variant's",
            |session| {
                let library = session.on_disk.clone();
                session.tweak(|setup| setup.use_library(library))
            },
        ));
    }
    for (label, action) in [("Name it", Action::NameVariant), ("Copy its command", Action::CopyCommand)] {
        items.push(Item::new(label, session.key(action), act(action)));
    }
    session.open(Menu::new("Variant", items));
}

fn open_thinking_levels(session: &mut Session) {
    let meanings =
        ["nothing is sent", "answer at once", "think first", "think a little", "think", "think hard"];
    let item = |(level, meaning): (Thinking, &str)| {
        Item::new(level.name(), meaning, move |session| session.tweak(|setup| setup.thinking = level))
            .current_if(level == session.job.variant.thinking)
    };
    let intro = vec!["For every stage but the judge. You are told if a server cannot obey.".into()];
    session.open(
        Menu::new("Thinking", Thinking::ALL.into_iter().zip(meanings).map(item).collect()).introduced(intro),
    );
}

fn open_controls(session: &mut Session) {
    let item = |control: Control| {
        let is_current = control == session.job.variant.control;
        Item::new(control.name(), control.meaning(), |session| session.tweak(|setup| setup.control = control))
            .current_if(is_current)
    };
    let items = session.controls().into_iter().map(item).collect();
    session.open(Menu::new("In place of the story", items));
}

fn open_orders(session: &mut Session) {
    let meanings = [
        "shuffled where the file lists the right answer apart",
        "as in the file",
        "by seed and question",
        "as in the paper",
        "as in the paper's Table 7",
        "a trial for each position of the right answer",
    ];
    let item = |(order, meaning): (Order, &str)| {
        Item::new(order.name(), meaning, move |session| session.tweak(|setup| setup.order = order))
            .current_if(order == session.job.variant.order)
    };
    session.open(Menu::new("Option order", Order::ALL.into_iter().zip(meanings).map(item).collect()));
}

fn act(action: Action) -> impl FnOnce(&mut Session) + Clone {
    move |session| session.act(action)
}

fn ask(line: LineInput) -> impl FnOnce(&mut Session) + Clone {
    |session| session.open(line)
}
