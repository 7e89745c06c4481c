//! Finding models, and choosing one for each role.

use indicatif::DecimalBytes;

use crate::model::{Listed, ModelSpec, Reach, ServerReport, ServerState, builtin};
use crate::trial::JudgeChoice;
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Happening, Item, Menu};

const TITLE: &str = "Model";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Both,
    Narrator,
    Solver,
    Analyst,
    Judge,
}

const ROLES: [Role; 5] = [Role::Both, Role::Narrator, Role::Solver, Role::Analyst, Role::Judge];

fn describe(listed: &Listed, report: &ServerReport) -> String {
    let price = match listed.price {
        Some(price) if price.input + price.output > 0.0 => {
            Some(format!("${:.2}/${:.2} per M", price.input, price.output))
        }
        None if report.paid => Some("paid, price unknown".into()),
        _ => None,
    };
    let facts = [
        listed.paper.map(|model| format!("★ paper: {model}")),
        listed.window.map(|window| format!("{}k window", window / 1000)),
        price,
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn discover(session: &mut Session, reach: Reach) {
    let judge = if let JudgeChoice::Model(judge) = &session.setup.judge { Some(judge) } else { None };
    let named: Vec<_> =
        [&session.setup.narrator, &session.setup.solver].into_iter().chain(judge).cloned().collect();
    session.servers.searching += 1;
    session.spawn(
        async move |workspace, _| {
            let reports = workspace.client.discover(reach, &named).await;
            Ok((reports, workspace.was_judge_offered().unwrap_or(false)))
        },
        |session, (reports, judge_offered)| {
            session.find(move |menu, session| take_servers(session, menu, reports, judge_offered))
        },
    );
}

fn listed(session: &Session) -> impl Iterator<Item = (&Listed, &ServerReport)> {
    session.servers.reports.iter().flat_map(|report| report.models.iter().map(move |listed| (listed, report)))
}

fn model_items(session: &Session, role: Role) -> Vec<Item> {
    let setup = session.shown_setup();
    let current = match (role, &setup.judge) {
        (Role::Judge, JudgeChoice::Model(judge)) => Some(judge),
        (Role::Judge, _) => None,
        (Role::Analyst, _) => setup.analyst.as_ref(),
        (Role::Narrator, _) => Some(&setup.narrator),
        _ => Some(&setup.solver),
    };
    let item = |model: ModelSpec, detail: String| {
        let in_force = Some(&model) == current;
        Item::new(model.to_string(), detail, move |session| cast(session, role, model)).current_if(in_force)
    };
    let mut listed: Vec<_> = listed(session).collect();
    listed.sort_by_key(|(listed, report)| {
        (report.paid, role == Role::Judge && !listed.judge_class, listed.paper.is_none())
    });
    let paid_from = listed.partition_point(|(_, report)| !report.paid);
    let mut items: Vec<Item> = listed
        .into_iter()
        .map(|(listed, report)| item(listed.spec.clone(), describe(listed, report)))
        .collect();
    let built_in = builtin::MODELS.iter().filter(|_| builtin::AVAILABLE).map(|offered| {
        let detail = format!(
            "{} · {}k window · {}",
            DecimalBytes(offered.download),
            offered.window / 1000,
            offered.note
        );
        item(ModelSpec::Builtin { model: offered.model.into() }, detail)
    });
    items.splice(paid_from..paid_from, built_in);
    if let Some(model) = current.filter(|_| !items.iter().any(|item| item.current)) {
        items.insert(0, item(model.clone(), String::new()));
    }
    if role == Role::Analyst {
        let judge = Item::new("judge", "the judge stands in", |session| cast_analyst(session, None));
        items.insert(0, judge.current_if(current.is_none()));
    }
    if role == Role::Judge {
        let others = [
            ("narrator", "the narrator stands in", JudgeChoice::Narrator),
            ("none", "no judge", JudgeChoice::Off),
        ];
        items.splice(
            0..0,
            others.map(|(label, detail, choice)| {
                Item::new(label, detail, {
                    let choice = choice.clone();
                    |session| cast_judge(session, choice)
                })
                .current_if(choice == setup.judge)
            }),
        );
    }
    items
}

fn model_intro(session: &Session) -> Vec<String> {
    let refused = session.servers.reports.iter().filter(|report| report.state == ServerState::Refused);
    let state = match (session.servers.searching, listed(session).next()) {
        (1.., _) => "Asking the servers…",
        (0, None) => {
            "No server answers. Start Ollama, set a service's key, or type NAME@URL; `sot doctor` says more."
        }
        (0, Some(_)) => "Search, or type SERVER:MODEL or NAME@URL.",
    };
    [state.into()]
        .into_iter()
        .chain(refused.map(|report| format!("{}: {}", report.name, report.advice)))
        .collect()
}

fn models_menu(session: &Session, role: Role) -> Menu {
    let typed = |heading: usize, query: &str| {
        let model: ModelSpec = query.parse().ok()?;
        Some(Item::new(model.to_string(), "as typed", move |session| cast(session, ROLES[heading], model)))
    };
    let menu = Menu {
        headings: vec!["narrator and solver", "narrator", "solver", "analyst", "judge"],
        heading: role as usize,
        heading_kind: "role",
        intro: model_intro(session),
        typed: Some(typed),
        ..Menu::new(TITLE, model_items(session, role))
    };
    menu.searchable().reacting(|menu, session, happening| match happening {
        Happening::Turned => {
            let query = menu.query.take().filter(|query| !query.is_empty());
            *menu = models_menu(session, ROLES[menu.heading]);
            query.into_iter().for_each(|typed| menu.retype(session, |query| *query = typed));
        }
        Happening::Dismissed => session.later(offer_judge),
        _ => {}
    })
}

pub fn open(session: &mut Session) {
    open_at(session, Role::Both);
}

pub fn open_analysts(session: &mut Session) {
    open_at(session, Role::Analyst);
}

fn open_at(session: &mut Session, role: Role) {
    session.servers.first_run = false;
    discover(session, Reach::All);
    session.open(models_menu(session, role));
}

fn take_servers(
    session: &mut Session,
    menu: Option<&mut Menu>,
    reports: Vec<ServerReport>,
    judge_offered: bool,
) {
    session.servers.searching -= 1;
    session.servers.judge_offered |= judge_offered;
    session.servers.reports.retain(|old| reports.iter().all(|new| new.name != old.name));
    session.servers.reports.extend(reports);
    let run_waits = std::mem::take(&mut session.servers.run_waits);
    if let Some(menu) = menu.filter(|menu| menu.title == TITLE) {
        menu.refill(model_items(session, ROLES[menu.heading]));
        menu.intro = model_intro(session);
    } else if std::mem::take(&mut session.servers.first_run)
        && listed(session).any(|(_, report)| !report.paid)
        && !session.is_covered
    {
        let intro =
            vec!["A server on this machine answers. Choose one of its models, or a built-in one.".into()];
        session.notice = None;
        session.open(Menu { cursor: 0, is_offer: true, intro, ..models_menu(session, Role::Both) });
    } else if run_waits {
        session.notice = None;
        session.run_shown(None);
    } else {
        offer_judge(session);
    }
}

/// Offers the paper's judge, once.
fn offer_judge(session: &mut Session) {
    if session.servers.judge_offered || session.setup.judge != JudgeChoice::Narrator || session.is_covered {
        return;
    }
    let candidates =
        listed(session).filter(|(listed, _)| listed.judge_class && listed.spec != session.setup.narrator);
    let Some((listed, report)) = candidates.min_by_key(|(_, report)| report.paid) else { return };
    let items = vec![
        Item::new(format!("Judge with {}", listed.spec), describe(listed, report), {
            let judge = listed.spec.clone();
            |session| cast(session, Role::Judge, judge)
        }),
        Item::new("Keep the narrator as stand-in judge", "", |_| {}),
    ];
    let intro =
        vec![format!("{} lists a Llama 3 70B, the kind of model that judged in the paper.", report.name)];
    session.servers.judge_offered = true;
    session.write(|workspace| workspace.note_judge_offered());
    let remind = |_: &mut Menu, session: &mut Session, happening| {
        if happening == Happening::Passed {
            session.say(format!(
                "A Llama 3 70B can be the judge: {}, then shift-tab.",
                session.key(Action::Model)
            ));
        }
    };
    session.open(Menu { is_offer: true, intro, ..Menu::new("A better judge", items) }.reacting(remind));
}

fn cast(session: &mut Session, role: Role, model: ModelSpec) {
    session.name_model(model.clone());
    match role {
        Role::Judge => return cast_judge(session, JudgeChoice::Model(model)),
        Role::Analyst => return cast_analyst(session, Some(model)),
        _ => {}
    }
    session.tweak(|setup| {
        if role != Role::Solver {
            setup.narrator = model.clone();
        }
        if role != Role::Narrator {
            setup.solver = model;
        }
    });
    session.save_models();
    offer_judge(session);
}

fn cast_judge(session: &mut Session, judge: JudgeChoice) {
    session.save_setting("judge", Some(judge.clone().into()));
    session.setup.judge = judge;
    session.look_up_again();
}

fn cast_analyst(session: &mut Session, analyst: Option<ModelSpec>) {
    session.save_setting("analyst", analyst.as_ref().map(ToString::to_string));
    session.setup.analyst = analyst;
}
