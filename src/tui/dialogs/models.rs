//! Finding models, and choosing one for each role.

use std::rc::Rc;

use super::{Item, Menu, MenuEvent};
use crate::model::{Listed, ModelSpec, Reach, ServerReport, ServerState, builtin};
use crate::trial::JudgeChoice;
use crate::tui::commands::change_setup;
use crate::tui::message::Effect;
use crate::tui::{Action, Lane, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Both,
    Narrator,
    Solver,
    Analyst,
    Judge,
}

const ROLES: [Role; 5] = [Role::Both, Role::Narrator, Role::Solver, Role::Analyst, Role::Judge];

/// What the user was about to do when a model was asked for.
type Afterwards = Option<Rc<dyn Fn(&mut Session)>>;

pub fn discover(session: &mut Session, reach: Reach) {
    let setup = &session.setup.own;
    let mut named = vec![setup.narrator.clone(), setup.solver.clone()];
    if let JudgeChoice::Model(judge) = &setup.judge {
        named.push(judge.clone());
    }
    session.setup.servers.searching += 1;
    session.tasks.spawn(
        async move |workspace, _| {
            let reports = workspace.client.discover(reach, &named).await;
            Ok((reports, workspace.was_judge_offered().unwrap_or(false)))
        },
        |session, (reports, was_judge_offered)| {
            let servers = &mut session.setup.servers;
            servers.searching -= 1;
            servers.was_judge_offered |= was_judge_offered;
            servers.reports.retain(|old| reports.iter().all(|new| new.name != old.name));
            servers.reports.extend(reports);
            offer_judge(session);
        },
    );
}

pub fn open(session: &mut Session, role: Role) {
    discover(session, Reach::All);
    session.screens.open(menu(session, role, None));
}

/// Calls `then` once there is a model to run. In the recording and on a first run, the user chooses one first.
pub fn with_live_model(session: &mut Session, then: impl FnOnce(&mut Session) + Clone + 'static) {
    if session.is_recorded() || session.setup.needs_model {
        discover(session, Reach::All);
        session.screens.open(menu(session, Role::Both, Some(Rc::new(move |session| then.clone()(session)))));
    } else {
        then(session);
    }
}

fn menu(session: &Session, role: Role, afterwards: Afterwards) -> Menu {
    let mut menu = Menu::new("Model", items(session, role, &afterwards)).searchable();
    menu.intro = intro(session, &afterwards);
    menu.heading = role as usize;
    if afterwards.is_some() {
        menu.title = "Choose a live model".into();
    } else {
        menu.headings = vec!["narrator+solver", "narrator", "solver", "analyst", "judge"];
        menu.heading_kind = "role";
    }
    let after_typed = afterwards.clone();
    menu.typed_item =
        Some(Rc::new(move |query| Some(item(query.parse().ok()?, "as typed".into(), role, &after_typed))));
    menu.reacting(move |menu, session, event| {
        // The introduction changes when the servers have answered, and so do the items.
        let is_outdated = event == MenuEvent::Settled && menu.intro != intro(session, &afterwards);
        if is_outdated && menu.cursor > 0 {
            menu.intro = intro(session, &afterwards);
            menu.refill(items(session, role, &afterwards));
        } else if is_outdated || event == MenuEvent::HeadingChanged {
            let query = menu.query.take().filter(|query| !query.is_empty());
            *menu = self::menu(session, ROLES[menu.heading], afterwards.clone());
            if let Some(typed) = query {
                menu.retype(session, |query| *query = typed);
            }
        }
    })
}

fn intro(session: &Session, afterwards: &Afterwards) -> Vec<String> {
    let mut sentences = Vec::new();
    if afterwards.is_some() && session.is_recorded() {
        sentences
            .push("The recording cannot be changed or run. Go on with a model, or stay with esc.".into());
    }
    let servers = &session.setup.servers;
    let state = match (servers.searching, listed(session).next()) {
        (1.., _) => "Asking the servers…",
        (0, None) => {
            "For a server's models, start Ollama, set a service's key, or type NAME@URL; see `sot doctor`."
        }
        (0, Some(_)) => "Search, or type SERVER:MODEL or NAME@URL.",
    };
    sentences.push(state.into());
    for report in servers.reports.iter().filter(|report| report.state == ServerState::Refused) {
        sentences.push(format!("{}: {}", report.name, report.advice));
    }
    sentences
}

fn listed(session: &Session) -> impl Iterator<Item = (&Listed, &ServerReport)> {
    let reports = session.setup.servers.reports.iter();
    reports.flat_map(|report| report.models.iter().map(move |listed| (listed, report)))
}

fn describe(listed: &Listed, report: &ServerReport) -> String {
    let mut facts = Vec::new();
    facts.extend(listed.paper.map(|model| format!("★ paper: {model}")));
    facts.extend(listed.window.map(|window| format!("{}k window", window / 1000)));
    match listed.price {
        Some(price) if price.input + price.output > 0.0 => {
            facts.push(format!("${:.2}/${:.2} per M", price.input, price.output))
        }
        None if report.paid => facts.push("paid, price unknown".into()),
        _ => {}
    }
    facts.join(" · ")
}

fn item(model: ModelSpec, detail: String, role: Role, afterwards: &Afterwards) -> Item {
    let afterwards = afterwards.clone();
    Item::new(model.to_string(), detail, move |session| {
        assign(session, role, model);
        if let Some(then) = afterwards {
            then(session);
        }
        session.screens.later(offer_judge);
    })
}

/// Lists the free servers' models, then the built-in ones, then those that cost money.
fn items(session: &Session, role: Role, afterwards: &Afterwards) -> Vec<Item> {
    let setup = session.shown_setup();
    let current = match (role, &setup.judge) {
        (Role::Judge, JudgeChoice::Model(judge)) => Some(judge),
        (Role::Judge, _) => None,
        (Role::Analyst, _) => setup.analyst.as_ref(),
        _ if session.setup.needs_model => None,
        (Role::Narrator, _) => Some(&setup.narrator),
        _ => Some(&setup.solver),
    };
    let item = |model: ModelSpec, detail: String| {
        let is_current = Some(&model) == current;
        item(model, detail, role, afterwards).current_if(is_current)
    };
    let mut served: Vec<_> = listed(session).collect();
    served.sort_by_key(|(listed, report)| {
        (report.paid, role == Role::Judge && !listed.judge_class, listed.paper.is_none())
    });
    let first_paid = served.partition_point(|(_, report)| !report.paid);
    let mut items =
        Vec::from_iter(served.iter().map(|(one, report)| item(one.spec.clone(), describe(one, report))));
    if builtin::AVAILABLE {
        let offers =
            builtin::offered().map(|one| item(ModelSpec::Builtin { model: one.model.into() }, one.facts()));
        items.splice(first_paid..first_paid, offers);
    }
    if let Some(model) = current
        && !items.iter().any(|item| item.is_current)
    {
        items.insert(0, item(model.clone(), String::new()));
    }
    if role == Role::Analyst {
        let judge = Item::new("judge", "the judge is the analyst too", |session| set_analyst(session, None));
        items.insert(0, judge.current_if(current.is_none()));
    }
    if role == Role::Judge {
        let itself = ("narrator", "it judges its own stories", JudgeChoice::Narrator);
        let others = [("none", "no judge", JudgeChoice::Off), itself];
        for (label, detail, choice) in others {
            let is_current = choice == setup.judge;
            let item = Item::new(label, detail, |session| set_judge(session, choice));
            items.insert(0, item.current_if(is_current));
        }
    }
    items
}

/// Offers the paper's judge, once.
pub fn offer_judge(session: &mut Session) {
    let setup = &session.setup;
    let is_wanted = !setup.servers.was_judge_offered && setup.own.judge == JudgeChoice::Narrator;
    if !is_wanted || session.ui.is_covered || session.is_recorded() {
        return;
    }
    let judges =
        listed(session).filter(|(listed, _)| listed.judge_class && listed.spec != setup.own.narrator);
    let Some((listed, report)) = judges.min_by_key(|(_, report)| report.paid) else { return };
    let mut accept = item(listed.spec.clone(), describe(listed, report), Role::Judge, &None);
    accept.label = format!("Judge with {}", listed.spec);
    let items = vec![accept, Item::new("Let the narrator judge its own stories", "", |_| {})];
    let intro = format!("{} lists a Llama 3 70B, the kind of model that judged in the paper.", report.name);
    let menu = Menu { is_offer: true, ..Menu::new("A better judge", items).introduced(intro) };
    session.screens.open(menu.reacting(|_, session, event| {
        if event == MenuEvent::Passed {
            session
                .say(format!("A Llama 3 70B can be the judge; {} chooses it.", session.key(Action::Model)));
        }
    }));
    session.setup.servers.was_judge_offered = true;
    session.tasks.write(|workspace| workspace.note_judge_offered());
}

fn assign(session: &mut Session, role: Role, model: ModelSpec) {
    // The model may be called from now on, even by a run that the next key starts.
    let named = model.clone();
    session.tasks.push(Effect::Task(
        Lane::Now,
        Box::new(|workspace| {
            workspace.name_models([named]);
            Ok(None)
        }),
    ));
    match role {
        Role::Judge => return set_judge(session, JudgeChoice::Model(model)),
        Role::Analyst => return set_analyst(session, Some(model)),
        Role::Both | Role::Narrator | Role::Solver => {}
    }
    // To go on from the recording with the model in use changes no setting, and keeps a narrator of its own.
    let is_in_use = role == Role::Both && !session.setup.needs_model && session.setup.own.solver == model;
    let goes_on = session.is_recorded() && is_in_use;
    session.setup.needs_model = false;
    if goes_on {
        return change_setup::change_now(session, |_| {});
    }
    change_setup::change_now(session, |setup| {
        if role != Role::Solver {
            setup.narrator = model.clone();
        }
        if role != Role::Narrator {
            setup.solver = model;
        }
    });
    let (narrator, solver) = (session.setup.own.narrator.clone(), session.setup.own.solver.clone());
    session.tasks.write(move |workspace| workspace.save_models(&narrator, &solver));
}

fn set_judge(session: &mut Session, judge: JudgeChoice) {
    session.tasks.save_setting("judge", Some(judge.clone().into()));
    session.setup.own.judge = judge;
    session.runs.rest_ahead();
    session.shown.look_up_again();
}

fn set_analyst(session: &mut Session, analyst: Option<ModelSpec>) {
    session.tasks.save_setting("analyst", analyst.as_ref().map(ToString::to_string));
    session.setup.own.analyst = analyst;
}
