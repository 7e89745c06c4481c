//! Choosing what to run in the background.

pub mod edit;

use std::rc::Rc;
use std::sync::Arc;

use crate::trial::{Ablation, Job, Pick, Summary, Variant, identity, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::session::{Plan, Purpose, Session};
use crate::tui::widgets::{Happening, Item, LineInput, Menu};
use edit::Edit;

pub fn open(session: &mut Session) {
    if session.background_run().is_some() {
        return session
            .say(format!("A background run is going; {} cancels it.", session.key(Action::StopMany)));
    }
    session.open(menu(session, 0));
}

/// Which of an item's questions are taken.
const SHARES: [&str; 3] = ["every one", "the next N", "a random N"];

/// Takes the run's title and its questions.
type Propose = Rc<dyn Fn(&mut Session, String, &[usize])>;

fn menu(session: &Session, share: usize) -> Menu {
    let selection = &session.selection;
    let filtered = if selection.rows == selection.given { Vec::new() } else { selection.rows.clone() };
    let by_outcome = Pick::Outcome(session.job.variant.id());
    let scopes = [
        ("all", selection.given.clone(), selection.given_pick),
        ("the filtered", filtered, session.pick_of_rows()),
        ("the failed", failed_questions(session, &session.job.variant), by_outcome),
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

    let part = if share == 0 { String::new() } else { format!("{} of ", SHARES[share]) };
    let mut items = Vec::new();
    for (what, variants) in &groups {
        for (scope, questions, pick) in scopes.iter().filter(|(_, questions, _)| !questions.is_empty()) {
            let reruns = edits(session, variants, *pick).len();
            let beside = if reruns > 0 { ", with plain reruns" } else { "" };
            let (title, width) =
                (format!("{what} on {part}{scope} questions{beside}"), variants.len() + reruns);
            let (variants, pick) = (variants.clone(), *pick);
            let propose: Propose = Rc::new(move |session, title, questions| {
                session.propose(plan(session, title, &variants, questions, pick))
            });
            items.push(item(session, share, title, questions, width, propose));
        }
    }
    if let Some(edit) = Edit::on_show(session)
        && let failures @ [_, ..] = &edit.failures(session)[..]
    {
        let title = format!("This edit on {part}the failures, beside a plain rerun");
        let propose: Propose =
            Rc::new(move |session, title, questions| edit.try_on_failures(session, title, questions));
        items.insert(1, item(session, share, title, failures, 2, propose));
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

/// `variants` is the number that each question is run with.
fn item(
    session: &Session,
    share: usize,
    title: String,
    questions: &[usize],
    variants: usize,
    propose: Propose,
) -> Item {
    let count = if share == 0 { questions.len().to_string() } else { "N".into() };
    let questions = in_order(session, share, questions.to_vec());
    Item::new(title.clone(), format!("{count} × {variants}"), move |session| {
        if share == 0 {
            return propose(session, title, &questions);
        }
        session.open(LineInput::number("how many questions", 1..=1_000_000, move |session, count| {
            let Some(count) = count.map(|count| count.min(questions.len())) else { return };
            propose(session, title.replace(" N ", &format!(" {count} ")), &questions[..count]);
        }))
    })
}

/// Of the questions that were selected and are not held out.
fn failed_questions(session: &Session, variant: &Variant) -> Vec<usize> {
    let results = &session.results;
    let Some(variant) = results.variants.iter().position(|named| *named.variant == *variant) else {
        return Vec::new();
    };
    let has_failed = |&index: &usize| {
        !is_held_out(&session.set.questions[index], results.held_out)
            && results.cell(variant, index).iter().any(Summary::is_counted_failure)
    };
    session.selection.given.iter().copied().filter(has_failed).collect()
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

/// Where one variant's trials picked the questions, that variant is run afresh beside each of the others.
fn plan(
    session: &Session,
    title: String,
    variants: &[Arc<Variant>],
    questions: &[usize],
    pick: Pick,
) -> Plan {
    let questions: Vec<_> =
        questions.iter().filter_map(|&index| session.set.questions.get(index).cloned()).collect();
    let mut jobs: Vec<Job> = Job::all(variants.to_vec(), questions.clone(), session.samples).collect();
    for Edit { variant, baseline } in edits(session, variants, pick) {
        let plain = Job::all(vec![baseline], questions.clone(), session.samples);
        jobs.extend(plain.map(|job| job.rerun_beside(&variant)));
    }
    Plan { pick, ..Plan::new(Purpose::Many, title, jobs) }
}

/// Each of `variants` as an edit of the variant whose trials picked the questions, if there is one that can be run.
fn edits(session: &Session, variants: &[Arc<Variant>], pick: Pick) -> Vec<Edit> {
    let picker = session.results.variants.iter().find(|named| pick == Pick::Outcome(named.id));
    let Some(picker) = picker.filter(|named| named.variant.origin.is_none()) else { return Vec::new() };
    let others = variants.iter().filter(|variant| **variant != picker.variant);
    others.map(|variant| Edit { variant: variant.clone(), baseline: picker.variant.clone() }).collect()
}
