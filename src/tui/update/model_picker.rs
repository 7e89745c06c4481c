//! Finding models, and choosing one for each role.

use indicatif::DecimalBytes;

use crate::model::{Listed, ModelSpec, Reach, ServerReport, ServerState, builtin};
use crate::trial::JudgeChoice;
use crate::tui::message::{Effect, Save};
use crate::tui::state::{App, Choice, Item, Menu, Role, Topic};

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

impl App {
    pub(super) fn discover(&mut self, reach: Reach) {
        let judge = if let JudgeChoice::Model(judge) = &self.setup.judge { Some(judge) } else { None };
        let named = [&self.setup.narrator, &self.setup.solver].into_iter().chain(judge).cloned().collect();
        self.servers.searching += 1;
        self.effects.push(Effect::Discover(reach, named));
    }

    fn listed(&self) -> impl Iterator<Item = (&Listed, &ServerReport)> {
        self.servers
            .reports
            .iter()
            .flat_map(|report| report.models.iter().map(move |listed| (listed, report)))
    }

    fn model_items(&self, role: Role) -> Vec<Item> {
        let setup = self.shown_setup();
        let current = match (role, &setup.judge) {
            (Role::Judge, JudgeChoice::Model(judge)) => Some(judge),
            (Role::Judge, _) => None,
            (Role::Narrator, _) => Some(&setup.narrator),
            _ => Some(&setup.solver),
        };
        let item = |model: ModelSpec, detail: String| {
            let in_force = Some(&model) == current;
            Item::new(model.to_string(), detail, Choice::Model(role, model)).current_if(in_force)
        };
        let mut listed: Vec<_> = self.listed().collect();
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
        if role == Role::Judge {
            let others = [
                ("narrator", "the narrator stands in", JudgeChoice::Narrator),
                ("none", "no judge", JudgeChoice::Off),
            ];
            items.splice(
                0..0,
                others.map(|(label, detail, choice)| {
                    Item::new(label, detail, Choice::Judge(choice.clone())).current_if(choice == setup.judge)
                }),
            );
        }
        items
    }

    fn model_intro(&self) -> Vec<String> {
        let refused = self.servers.reports.iter().filter(|report| report.state == ServerState::Refused);
        let state = match (self.servers.searching, self.listed().next()) {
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

    fn models_menu(&self, role: Role) -> Menu {
        Menu::new("Model", self.model_items(role))
            .searchable()
            .about(Topic::Models(role))
            .introduced(self.model_intro())
    }

    pub(super) fn open_models(&mut self, role: Role) {
        self.servers.first_run = false;
        self.discover(Reach::All);
        self.open_menu(self.models_menu(role));
    }

    pub(super) fn switch_role(&mut self, role: Role) {
        let mut next = self.models_menu(role);
        let Some(menu) = self.menu_mut() else { return };
        if menu.query.as_ref().is_some_and(|query| !query.is_empty()) {
            next.query = menu.query.take();
            next.search();
        }
        *menu = next;
    }

    pub(super) fn take_servers(&mut self, reports: Vec<ServerReport>, judge_offered: bool) {
        self.servers.searching -= 1;
        self.servers.judge_offered |= judge_offered;
        self.servers.reports.retain(|old| reports.iter().all(|new| new.name != old.name));
        self.servers.reports.extend(reports);
        let run_waits = std::mem::take(&mut self.servers.run_waits);
        if let Some(Topic::Models(role)) = self.menu_mut().map(|menu| menu.topic.clone()) {
            let (items, intro) = (self.model_items(role), self.model_intro());
            if let Some(menu) = self.menu_mut() {
                menu.refill(items);
                menu.intro = intro;
            }
        } else if std::mem::take(&mut self.servers.first_run)
            && self.listed().any(|(_, report)| !report.paid)
            && self.overlays.is_empty()
        {
            let intro =
                vec!["A server on this machine answers. Choose one of its models, or a built-in one.".into()];
            self.notice = None;
            self.open_menu(Menu { cursor: 0, ..self.models_menu(Role::Both).introduced(intro) });
        } else if run_waits {
            self.notice = None;
            self.run_shown(None);
        } else {
            self.offer_judge();
        }
    }

    /// Offers the paper's judge, once.
    pub(super) fn offer_judge(&mut self) {
        if self.servers.judge_offered
            || self.setup.judge != JudgeChoice::Narrator
            || !self.overlays.is_empty()
        {
            return;
        }
        let candidates =
            self.listed().filter(|(listed, _)| listed.judge_class && listed.spec != self.setup.narrator);
        let Some((listed, report)) = candidates.min_by_key(|(_, report)| report.paid) else { return };
        let mut items = vec![
            Item::new(
                format!("Judge with {}", listed.spec),
                describe(listed, report),
                Choice::Model(Role::Judge, listed.spec.clone()),
            ),
            Item::new("Keep the narrator as stand-in judge", "", Choice::Nothing),
        ];
        // A stray Enter must not start paying.
        if report.paid {
            items.reverse();
        }
        let intro =
            vec![format!("{} lists a Llama 3 70B, the kind of model that judged in the paper.", report.name)];
        self.servers.judge_offered = true;
        self.save(Save::JudgeOffered);
        self.open_menu(Menu::new("A better judge", items).introduced(intro));
    }

    pub(super) fn cast(&mut self, role: Role, model: ModelSpec) {
        if role == Role::Judge {
            return self.cast_judge(JudgeChoice::Model(model));
        }
        self.tweak(|setup| {
            if role != Role::Solver {
                setup.narrator = model.clone();
            }
            if role != Role::Narrator {
                setup.solver = model;
            }
        });
        let (narrator, solver) = (self.setup.narrator.to_string(), self.setup.solver.to_string());
        self.save(Save::Setting("narrator", Some(narrator).filter(|narrator| *narrator != solver)));
        self.save(Save::Setting("solver", None));
        self.save(Save::Setting("model", Some(solver)));
        self.offer_judge();
    }

    pub(super) fn cast_judge(&mut self, judge: JudgeChoice) {
        self.save(Save::Setting("judge", Some(judge.clone().into())));
        self.setup.judge = judge;
        self.recent = None;
        self.asked.clear();
    }
}
