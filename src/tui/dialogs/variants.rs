//! The variants of the open set: showing, naming and hiding one.

use super::{Item, LineInput, Menu};
use crate::analysis::counted;
use crate::trial::NamedVariant;
use crate::tui::Session;
use crate::tui::commands::{copy, navigate};

pub fn open(session: &mut Session) {
    let results = &session.selection.results;
    let mut items = Vec::new();
    for (index, named) in results.variants.iter().cloned().enumerate() {
        let hidden = if named.hidden { ", hidden" } else { "" };
        let detail = format!("{}{hidden}", counted(results.of_variant(index).len(), "trial"));
        let is_shown = named.variant == session.shown.job.variant;
        let item = Item::new(named.label.clone(), detail, |session| offer(session, named));
        items.push(item.current_if(is_shown));
    }
    if !session.is_recorded() && session.selection.index_of(&session.setup.variant).is_none() {
        let label = session.selection.label_of(&session.setup.variant);
        let own = Item::new(label, "your set-up; not run", navigate::show_own_variant);
        items.push(own.current_if(session.setup.variant == session.shown.job.variant));
    }
    session.screens.open(Menu::new("Variants", items).searchable());
}

fn offer(session: &mut Session, named: NamedVariant) {
    let NamedVariant { id, variant, alias, hidden, label, .. } = named;
    let mut job = navigate::job_of(session, variant.clone());
    if session.is_recorded() {
        // The recording has most variants on a few questions only, and can do nothing but show them.
        let results = &session.selection.results;
        let trials = results.index_of(id).map_or(&[][..], |index| results.of_variant(index));
        let here = trials.iter().find(|trial| trial.question == session.shown.position);
        if let Some(trial) = here.or(trials.first()) {
            job = results.job(trial);
        }
        return navigate::show_and_tell(session, job);
    }
    let ask_for_name = move |session: &mut Session| {
        let label = "name of the variant (empty: none)";
        session.screens.open(LineInput::new(label, &alias.unwrap_or_default(), move |session, name| {
            let name = name.to_owned();
            session.tasks.write_result(move |workspace| workspace.name_variant(id, Some(&name)));
            Ok(())
        }));
    };
    let hide = move |session: &mut Session| {
        session.tasks.write_result(move |workspace| workspace.hide_variant(id, !hidden));
    };
    let hide_label = if hidden { "Stop hiding it" } else { "Hide it" };
    let items = vec![
        Item::new("Show it", "changes then apply to it", |session| navigate::show_and_tell(session, job)),
        Item::new("Name it…", "commands take the name too", ask_for_name),
        Item::new(hide_label, "from the results; its trials stay", hide),
        Item::new("Copy its command", "for `sot run`", |session| copy::command(session, variant)),
    ];
    session.screens.open(Menu::new(label, items));
}
