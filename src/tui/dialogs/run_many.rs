//! Choosing what to run on many questions, in the background.

use std::rc::Rc;
use std::sync::Arc;

use super::test_edit::Edit;
use super::{Item, LineInput, Menu, MenuEvent, models};
use crate::analysis::counted;
use crate::trial::{Job, Pick, Summary, Variant, identity};
use crate::tui::commands::{ahead, confirm};
use crate::tui::session::{Plan, Purpose};
use crate::tui::views::results::ablation::Kind;
use crate::tui::{Action, Session};

/// Which questions are run.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    All,
    Failed,
    /// Those that the filter keeps. The next two are taken from these too.
    Filtered,
    Next,
    Random,
}

const SHARES: [Share; 5] = [Share::All, Share::Failed, Share::Filtered, Share::Next, Share::Random];

/// Proposes a run on some questions, which were picked in some way.
type Propose = Rc<dyn Fn(&mut Session, &[usize], Pick)>;

pub fn open(session: &mut Session) {
    if !is_busy(session) {
        models::with_live_model(session, |session| session.screens.open(menu(session, 0)));
    }
}

/// Returns whether a run of many questions is going. If so, it tells the user.
pub fn is_busy(session: &mut Session) -> bool {
    let is_busy = session.runs.of_many_questions().is_some();
    if is_busy {
        session.say(format!("A run of many questions is going; {} stops it.", session.key(Action::StopAll)));
    }
    is_busy
}

fn menu(session: &Session, heading: usize) -> Menu {
    let share = SHARES[heading];
    let mut items = Vec::new();
    if let Some(edit) = Edit::on_show(session) {
        let failures = edit.failures(session);
        if share != Share::Failed {
            let edit = edit.clone();
            let propose: Propose =
                Rc::new(move |session, questions, pick| edit.try_on(session, questions, pick));
            let label = "Did my change help? Run it beside the variant before";
            items.push(item(session, share, label, 2, propose));
        }
        if matches!(share, Share::All | Share::Failed) && !failures.is_empty() {
            let detail = format!("{} × 2", counted(failures.len(), "question"));
            let label = "Does it fix the earlier failures? Beside a plain rerun";
            items.push(Item::new(label, detail, move |session| edit.try_on_failures(session, &failures)));
        }
    }
    let mut groups = vec![("This variant".to_owned(), vec![session.shown.job.variant.clone()])];
    if session.setup.given_variants.len() > 1 {
        groups.push(("The command line's variants".into(), session.setup.given_variants.clone()));
    }
    for kind in Kind::ALL {
        groups.extend(
            kind.variants(session).ok().map(|variants| (format!("Ablation: {}", kind.name()), variants)),
        );
    }
    for (name, variants) in groups {
        let (title, count) = (name.clone(), variants.len());
        let propose = Rc::new(move |session: &mut Session, questions: &[usize], pick| {
            confirm::propose(session, plan(session, &title, &variants, questions, pick));
        });
        items.push(item(session, share, &name, count, propose));
    }
    let ahead = format!("enter also runs the next {}", session.runs.ahead.questions);
    items.push(Item::new("Run ahead as I read", ahead, ahead::toggle).current_if(session.runs.ahead.is_on));

    let headings = vec!["all", "failed", "filtered", "next-N", "random-N"];
    let menu = Menu::new("Run many questions", items);
    let menu = Menu { headings, heading, cursor: 0, heading_kind: "which questions", ..menu };
    menu.reacting(|menu, session, event| {
        if event == MenuEvent::HeadingChanged {
            *menu = self::menu(session, menu.heading);
        }
    })
}

fn item(session: &Session, share: Share, label: &str, variants: usize, propose: Propose) -> Item {
    let (questions, pick) = questions_of(session, share);
    let asks_for_number = matches!(share, Share::Next | Share::Random);
    let count = if asks_for_number { "N questions".into() } else { counted(questions.len(), "question") };
    Item::new(label, format!("{count} × {variants}"), move |session| {
        if questions.is_empty() {
            session.say("There is no such question.");
        } else if asks_for_number {
            let take = move |session: &mut Session, count: Option<usize>| {
                if let Some(count) = count {
                    propose(session, &questions[..questions.len().min(count)], pick);
                }
            };
            session.screens.open(LineInput::number("how many questions", 1..=1_000_000, take));
        } else {
            propose(session, &questions, pick);
        }
    })
}

/// The next questions start at the one on show, and go round. The random ones are those of `--random`.
fn questions_of(session: &Session, share: Share) -> (Vec<usize>, Pick) {
    let (selection, variant) = (&session.selection, &session.shown.job.variant);
    let mut rows = selection.rows.clone();
    match share {
        Share::All => return (selection.given.clone(), selection.given_pick),
        Share::Failed => return (failed_questions(session, variant), Pick::Outcome(variant.id())),
        Share::Filtered => {}
        Share::Next => rows.sort_by_key(|&index| (index < session.shown.position, index)),
        Share::Random => rows.sort_by_cached_key(|&index| {
            identity::random_rank(&selection.set.questions[index], variant.seed)
        }),
    }
    (rows, selection.pick_of_rows(variant))
}

/// The selected questions that a variant has failed, but for those held out.
pub fn failed_questions(session: &Session, variant: &Variant) -> Vec<usize> {
    let selection = &session.selection;
    let Some(variant) = selection.index_of(variant) else { return Vec::new() };
    let trials = |question: usize| selection.results.cell(variant, question);
    let open = selection.given.iter().copied().filter(|&question| !selection.is_held_out(question));
    open.filter(|&question| trials(question).iter().any(Summary::is_counted_failure)).collect()
}

/// Where one variant's trials picked the questions, that variant is run afresh beside each of the others.
pub fn plan(session: &Session, what: &str, variants: &[Arc<Variant>], rows: &[usize], pick: Pick) -> Plan {
    let (selection, samples) = (&session.selection, session.setup.samples);
    let mut title = format!("{what} on {}", counted(rows.len(), "question"));
    let questions = Vec::from_iter(rows.iter().filter_map(|&row| selection.set.questions.get(row).cloned()));
    let mut jobs: Vec<Job> = Job::all(variants.to_vec(), questions.clone(), samples).collect();
    let picker = selection.results.variants.iter().find(|named| pick == Pick::Outcome(named.id));
    if let Some(picker) = picker.filter(|named| named.variant.origin.is_none()) {
        let planned = jobs.len();
        for other in variants.iter().filter(|variant| **variant != picker.variant) {
            let plain = Job::all(vec![picker.variant.clone()], questions.clone(), samples);
            jobs.extend(plain.map(|job| job.rerun_beside(other)));
        }
        if jobs.len() > planned {
            title += ", beside a plain rerun";
        }
    }
    Plan { pick, ..Plan::new(Purpose::Many, title, jobs) }
}
