//! Choosing a method, and making one's own.

use std::sync::Arc;

use super::{Item, LineInput, Menu};
use crate::method::{Text, check_name};
use crate::trial::MethodSpec;
use crate::tui::Session;
use crate::tui::commands::change_setup;
use crate::tui::editor;
use crate::workspace::Editable;

pub fn open(session: &mut Session) {
    let current = &session.shown.job.variant.method;
    let edit = |name: &str| {
        let file = Editable::File(Text::Method(name.into()));
        |session: &mut Session| editor::edit(session, file)
    };
    let mut items = Vec::new();
    for entry in session.setup.on_disk.methods() {
        let name = &entry.name;
        let item = match entry.spec.clone() {
            Ok(method) => Item::new(name, method.summary.clone(), |session| choose(session, method)),
            Err(error) => Item::new(name, format!("line {} has a mistake; mend it", error.line), edit(name)),
        };
        items.push(item.current_if(entry.name == current.name));
    }
    let ask = |session: &mut Session| session.screens.open(LineInput::new("name of your method", "", copy));
    items.push(Item::new(format!("Copy {}…", method_to_copy(session).name), "a method of your own", ask));
    if current.is_chain() && !current.is_papers {
        let name = &current.name;
        items.push(Item::new(format!("Edit {name}…"), "its stages and prompts", edit(name)));
    }
    session.screens.open(Menu::new("Method", items));
}

fn choose(session: &mut Session, method: Arc<MethodSpec>) {
    change_setup::change(session, |setup| match &method.file {
        // The file takes the place of any earlier form of the method that a stored variant has brought.
        Some(file) => setup.edit(Text::Method(method.name.clone()), file),
        None => setup.method = method,
    });
}

/// The method on show, or the default one if that is made of code and has no file.
fn method_to_copy(session: &Session) -> Arc<MethodSpec> {
    let shown = &session.shown.job.variant.method;
    if shown.is_chain() { shown.clone() } else { session.setup.own.defaults().method }
}

fn copy(session: &mut Session, name: &str) -> Result<(), String> {
    let name = name.trim_end_matches(".toml").replace(' ', "-");
    check_name(&name).map_err(|why| format!("That will not do: {why}."))?;
    let known = session.setup.own.library.methods();
    if name == "all" || known.iter().any(|entry| entry.name.eq_ignore_ascii_case(&name)) {
        return Err(format!("The name {name} is taken; choose another."));
    }
    let method = method_to_copy(session);
    let target = editor::Target::Editable(Editable::File(Text::Method(name)));
    editor::open(session, target, method.file.as_deref().unwrap_or(""));
    Ok(())
}
