//! Choosing what to run in the background.

use std::sync::Arc;

use crate::trial::{Ablation, Job, Variant, identity, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::session::{Plan, Purpose, Session};
use crate::tui::widgets::{Happening, Item, LineInput, Menu};

pub fn open(session: &mut Session) {
    if session.background_run().is_some() {
        return session
            .say(format!("A background run is going; {} cancels it.", session.key(Action::StopMany)));
    }
    session.open(menu(session, 0));
}

/// Which of an item's questions are taken.
const SHARES: [&str; 3] = ["every one", "the next N", "a random N"];

fn menu(session: &Session, share: usize) -> Menu {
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
    groups.extend(session.controlled().ok().map(|variants| ("The controls".into(), variants)));
    let mut items = Vec::new();
    for (what, variants) in &groups {
        for (scope, questions) in scopes.iter().filter(|(_, questions)| !questions.is_empty()) {
            let count = if share == 0 { questions.len().to_string() } else { "N".into() };
            let part = if share == 0 { String::new() } else { format!("{} of ", SHARES[share]) };
            let (title, detail) =
                (format!("{what} on {part}{scope} questions"), format!("{count} × {}", variants.len()));
            let (variants, questions) = (variants.clone(), in_order(session, share, questions.clone()));
            items.push(Item::new(title.clone(), detail, move |session| {
                if share == 0 {
                    return propose(session, title, variants, &questions);
                }
                session.open(LineInput::number("how many questions", 1..=1_000_000, move |session, count| {
                    let Some(count) = count.map(|count| count.min(questions.len())) else { return };
                    let title = title.replace(" N ", &format!(" {count} "));
                    propose(session, title, variants.clone(), &questions[..count]);
                }))
            }));
        }
    }
    let ahead = Item::new("Run ahead as I read", session.key(Action::Ahead), Session::toggle_ahead);
    items.push(ahead.current_if(session.ahead.count > 0));
    let turn = |turned: &mut Menu, session: &mut Session, happening| {
        if happening == Happening::Turned {
            *turned = Menu { cursor: turned.cursor, ..menu(session, turned.heading) };
        }
    };
    Menu {
        headings: SHARES.into(),
        heading: share,
        cursor: 0,
        heading_kind: "how many",
        ..Menu::new("Run in the background", items)
    }
    .reacting(turn)
}

/// The next ones start at the question on show, and go round. The random ones are those of `--random`.
fn in_order(session: &Session, share: usize, mut questions: Vec<usize>) -> Vec<usize> {
    match share {
        1 => questions.sort_by_key(|&index| (index < session.position, index)),
        2 => questions.sort_by_cached_key(|&index| {
            identity::random_rank(&session.set.questions[index], session.job.variant.seed)
        }),
        _ => {}
    }
    questions
}

fn propose(session: &mut Session, title: String, variants: Vec<Arc<Variant>>, questions: &[usize]) {
    let questions = questions.iter().filter_map(|&index| session.set.questions.get(index).cloned()).collect();
    session.propose(Plan::new(
        Purpose::Many,
        title,
        Job::all(variants, questions, session.samples).collect(),
    ));
}
