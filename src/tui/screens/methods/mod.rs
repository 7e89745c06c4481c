//! Choosing methods and techniques, and making one's own.

use std::sync::Arc;

use super::editor::{self, Target};
use crate::method::{MethodEntry, Text, check_name};
use crate::trial::{MethodSpec, Technique, Techniques};
use crate::tui::keymap::Action;
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Item, LineInput, Menu};

fn technique_items(session: &Session) -> Vec<Item> {
    let chosen = session.shown_setup().techniques;
    let item = |technique: &Technique| {
        let label = format!("{} {}", technique.tag(), technique.words());
        Item::new(label, technique.definition(), {
            let technique = technique.clone();
            move |session| toggle(session, &technique)
        })
        .staying_if(true)
        .current_if(chosen.contains(technique))
    };
    let offered = Techniques::papers_and(session.setup.library.techniques().into_iter().chain([&chosen]));
    let own = Item::new("Your own…", "edit techniques.toml", edit(Text::Techniques));
    offered.iter().map(item).chain([own]).collect()
}

pub fn open_techniques(session: &mut Session) {
    let intro = match session.job.variant.techniques {
        Some(_) => "With none chosen, the model is asked for a plain narrative.".into(),
        None => format!(
            "No prompt of {} has {{{{ techniques }}}}, so none is asked for.",
            session.job.variant.method.name
        ),
    };
    session.open(Menu {
        switched_by: Some(Action::Techniques),
        intro: vec![intro],
        ..Menu::new("Techniques", technique_items(session))
    });
}

pub fn open_methods(session: &mut Session) {
    let current = &session.job.variant.method;
    let edit = |name: &str| edit(Text::Method(name.into()));
    let item = |entry: &MethodEntry| match &entry.spec {
        Ok(method) => Item::new(&entry.name, &method.summary, choose(method.clone())),
        Err(error) => {
            Item::new(&entry.name, format!("line {} has a mistake; mend it", error.line), edit(&entry.name))
        }
    };
    let methods = session.on_disk.methods().iter();
    let mut items: Vec<Item> =
        methods.map(|entry| item(entry).current_if(entry.name == current.name)).collect();
    let copied = method_to_copy(session).0;
    items.push(Item::new(format!("Copy {copied}…"), "a method of your own", |session| {
        session.open(LineInput::new("name of your method", "", copy_method))
    }));
    if current.is_chain() && !current.is_papers {
        items.push(Item::new(
            format!("Edit {}…", current.name),
            "its stages and prompts",
            edit(&current.name),
        ));
    }
    session.open(Menu::new("Method", items));
}

/// The name and the file of the method on show, or of the default one if that needs code.
fn method_to_copy(session: &Session) -> (String, String) {
    let shown = &session.job.variant.method;
    let method = if shown.is_chain() { shown.clone() } else { session.setup.defaults().method };
    (method.name.clone(), method.file.as_deref().unwrap_or("").into())
}

fn copy_method(session: &mut Session, name: &str) -> Result<(), String> {
    let name = name.trim_end_matches(".toml").replace(' ', "-");
    check_name(&name).map_err(|why| format!("That will not do: {why}."))?;
    if name == "all"
        || session.setup.library.methods().iter().any(|entry| entry.name.eq_ignore_ascii_case(&name))
    {
        return Err(format!("The name {name} is taken; choose another."));
    }
    let text = method_to_copy(session).1;
    editor::open(session, Target::Editable(Editable::File(Text::Method(name))), &text);
    Ok(())
}

fn toggle(session: &mut Session, technique: &Technique) {
    session.tweak(|setup| setup.techniques = setup.techniques.toggled(technique));
    session.with(|menu: &mut Menu, session| menu.refill(technique_items(session)));
}

fn edit(which: Text) -> impl FnOnce(&mut Session) + Clone {
    |session| editor::edit(session, Editable::File(which))
}

fn choose(method: Arc<MethodSpec>) -> impl FnOnce(&mut Session) + Clone {
    |session| {
        session.tweak(|setup| match &method.file {
            // In place of any earlier form of it that a visited variant has brought.
            Some(file) => setup.edit(Text::Method(method.name.clone()), file),
            None => setup.method = method,
        })
    }
}
