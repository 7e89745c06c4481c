//! Choosing what to run in the background.

use std::sync::Arc;

use crate::trial::{Ablation, Job, Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::session::{Plan, Purpose, Session};
use crate::tui::widgets::{Item, Menu};

pub fn open(session: &mut Session) {
    if session.background_run().is_some() {
        return session
            .say(format!("A background run is going; {} cancels it.", session.key(Action::StopMany)));
    }
    let failed = |&index: &usize| {
        !is_held_out(&session.set.questions[index], session.results.held_out)
            && session.summaries(index).iter().any(|trial| trial.outcome.is_failure())
    };
    let filtered = if session.selection.rows == session.selection.given {
        Vec::new()
    } else {
        session.selection.rows.clone()
    };
    let scopes = [
        ("all", session.selection.given.clone()),
        ("the filtered", filtered),
        ("the failed", session.selection.given.iter().copied().filter(failed).collect()),
    ];
    let mut groups = vec![("This variant".to_owned(), vec![session.job.variant.clone()])];
    groups.extend(
        (session.given.len() > 1).then(|| ("The command line's variants".into(), session.given.clone())),
    );
    groups.extend(
        Ablation::ALL
            .into_iter()
            .filter_map(|kind| Some((format!("Ablation ({})", kind.name()), session.ablated(kind).ok()?))),
    );
    let mut items = Vec::new();
    for (what, variants) in &groups {
        for (scope, questions) in scopes.iter().filter(|(_, questions)| !questions.is_empty()) {
            let detail = format!("{} × {}", questions.len(), variants.len());
            let (title, variants, questions) =
                (format!("{what} on {scope} questions"), variants.clone(), questions.clone());
            items.push(Item::new(title.clone(), detail, move |session| {
                propose(session, title, variants, &questions)
            }));
        }
    }
    session.open(Menu::new("Run in the background", items));
}

fn propose(session: &mut Session, title: String, variants: Vec<Arc<Variant>>, questions: &[usize]) {
    let questions = questions.iter().filter_map(|&index| session.set.questions.get(index).cloned()).collect();
    session.propose(Plan::new(
        Purpose::Many,
        title,
        Job::all(variants, questions, session.samples).collect(),
    ));
}
