//! Menus and lines of input: their keys, and what a choice does.

use crossterm::event::{KeyCode, KeyEvent};

use super::input::as_typed;
use crate::run::Source;
use crate::trial::Setup;
use crate::tui::keymap::{Action, Key, Scope};
use crate::tui::message::{Effect, Keep};
use crate::tui::state::{App, Choice, Field, Goal, Item, Line, Menu, Overlay, Role, Tab, Target, Topic};
use crate::tui::theme;

impl App {
    pub(super) fn press_in_menu(&mut self, key: Key) {
        let Some((topic, typing, count)) =
            self.menu_mut().map(|menu| (menu.topic.clone(), menu.query.is_some(), menu.shown.len()))
        else {
            return;
        };
        match (key.code, key.typed(), &topic) {
            _ if key.code == KeyCode::Esc || key.is_ctrl('c') => self.dismiss_menu(),
            (KeyCode::Enter, ..) => self.choose_selected(),
            (KeyCode::Tab, _, Topic::Models(role)) => self.switch_role(Role::ALL[(*role as usize + 1) % 4]),
            (KeyCode::BackTab, _, Topic::Models(role)) => {
                self.switch_role(Role::ALL[(*role as usize + 3) % 4])
            }
            _ if key.code == KeyCode::Tab || key.is_ctrl('n') => self.move_by(1),
            _ if key.code == KeyCode::BackTab || key.is_ctrl('p') => self.move_by(-1),
            _ if typing && key.is_ctrl('u') => self.retype(String::clear),
            (KeyCode::Backspace, ..) => self.retype(|query| _ = query.pop()),
            (_, Some(c), _) if typing => self.retype(|query| query.push(c)),
            (_, Some(' '), _) => self.choose_selected(),
            (_, Some(digit @ '1'..='9'), _) if usize::from(digit as u8 - b'1') < count => {
                self.select_row(usize::from(digit as u8 - b'1'));
                self.choose_selected();
            }
            _ => match self.keymap.action(Scope::Main, key) {
                Some(
                    action @ (Action::Down
                    | Action::Up
                    | Action::PageDown
                    | Action::PageUp
                    | Action::Top
                    | Action::Bottom),
                ) => self.act(action),
                Some(Action::Quit | Action::Back) => self.dismiss_menu(),
                Some(Action::Techniques) if topic == Topic::Techniques => self.dismiss_menu(),
                _ => {}
            },
        }
    }

    pub(super) fn retype(&mut self, change: impl FnOnce(&mut String)) {
        let Some(menu) = self.menu_mut() else { return };
        let Some(query) = &mut menu.query else { return };
        change(query);
        let folder =
            query[..query.rfind(['/', std::path::MAIN_SEPARATOR]).map_or(0, |slash| slash + 1)].to_owned();
        menu.search();
        if matches!(&menu.topic, Topic::Places(listed) if *listed != folder) {
            menu.topic = Topic::Places(folder.clone());
            self.effects.push(Effect::ListPlaces(folder));
        }
    }

    fn dismiss_menu(&mut self) {
        let Some(Overlay::Menu(menu)) = self.overlays.pop() else { return };
        match menu.topic {
            Topic::Themes(before) => self.load_theme(before),
            Topic::Models(_) => self.offer_judge(),
            _ => {}
        }
    }

    pub(super) fn choose_selected(&mut self) {
        let Some(item) = self.menu_mut().and_then(|menu| menu.selected().cloned()) else { return };
        match &item.choice {
            Choice::Toggle(technique) => return self.toggle(*technique),
            Choice::Place(folder) if folder.ends_with('/') => {
                return self.retype(|query| query.clone_from(folder));
            }
            _ => drop(self.overlays.pop()),
        }
        match item.choice {
            Choice::Nothing | Choice::Toggle(_) => {}
            Choice::Action(action) => self.act_from_menu(action),
            Choice::Ask(field) => self.ask(field),
            Choice::Method(method) => self.tweak(|setup| setup.method = method),
            Choice::Orders => self.open_orders(),
            Choice::Order(order) => self.tweak(|setup| setup.order = order),
            Choice::FollowUp => self.tweak(|setup| setup.follow_up ^= true),
            Choice::Prompt(name) => self.open_editor(Target::Prompt(name)),
            Choice::Defaults => self.tweak(|setup| {
                *setup = Setup {
                    narrator: setup.narrator.clone(),
                    judge: setup.judge.clone(),
                    widths: setup.widths,
                    ..Setup::new(setup.solver.clone())
                };
            }),
            Choice::Model(role, model) => self.cast(role, model),
            Choice::Judge(judge) => self.cast_judge(judge),
            Choice::Ablate(kind) => self.ablate(kind),
            Choice::Many(many) => self.run_many(many, item.label),
            Choice::Start(plan) => self.start(plan),
            Choice::Show(job) => self.visit(job),
            Choice::Cut(technique) => self.cut_technique(technique),
            Choice::Filter(term) => {
                self.go_to_tab(if self.tab == Tab::Grid { Tab::Grid } else { Tab::List });
                self.set_query(format!("{} {term}", self.list.query).trim().into());
                if term.ends_with(':') {
                    self.ask(Field::Query);
                }
            }
            Choice::Baseline(baseline) => (self.report.baseline, self.report.stale) = (baseline, true),
            Choice::Place(place) => {
                self.say(format!("Opening {place}…"));
                self.effects.push(Effect::Open(Source::named(place)));
            }
            Choice::Theme(name) => {
                self.auto_theme = name.is_none();
                self.keep(Keep::Setting("theme", name.clone()));
                self.load_theme(name);
            }
        }
    }

    pub(super) fn open_places(&mut self) {
        let intro = vec!["A set, a file in this folder, or a path that you type.".into()];
        self.open_menu(
            Menu::new("Open", Vec::new()).searchable().about(Topic::Places(String::new())).introduced(intro),
        );
        self.effects.push(Effect::ListPlaces(String::new()));
    }

    pub(super) fn take_places(&mut self, folder: &str, places: Vec<String>) {
        if let Some(menu) =
            self.menu_mut().filter(|menu| matches!(&menu.topic, Topic::Places(listed) if listed == folder))
        {
            menu.refill(
                places.into_iter().map(|place| Item::new(place.clone(), "", Choice::Place(place))).collect(),
            );
            menu.cursor = 0;
        }
    }

    pub(super) fn load_theme(&mut self, name: Option<String>) {
        self.effects.push(Effect::LoadTheme { name, light: self.light_background });
    }

    pub(super) fn open_themes(&mut self, names: Vec<String>) {
        let current = (!self.auto_theme).then(|| self.theme.title.clone());
        let item = |name: Option<String>| {
            let (label, detail) =
                name.as_deref().map_or((theme::AUTO, "by the terminal's background"), |name| (name, ""));
            Item::new(label, detail, Choice::Theme(name.clone())).current_if(name == current)
        };
        let items = [None].into_iter().chain(names.into_iter().map(Some)).map(item).collect();
        self.open_menu(Menu::new("Theme", items).about(Topic::Themes(current)));
    }

    pub(super) fn preview_theme(&mut self) {
        if let Some(Choice::Theme(name)) =
            self.menu_mut().and_then(|menu| menu.selected()).map(|item| item.choice.clone())
        {
            self.load_theme(name);
        }
    }

    pub(super) fn ask(&mut self, field: Field) {
        let note = &self.known.note;
        let initial = match field {
            Field::Search if self.reader().is_none() => {
                return self.say("There is no text to search in this view.");
            }
            Field::Query => self.list.query.clone(),
            Field::Note => note.text.clone(),
            Field::Tags => note.tags.join(" "),
            Field::VersionName => {
                self.selected_version().and_then(|(_, version)| version.name.clone()).unwrap_or_default()
            }
            Field::Export => format!("{}-results.html", self.set.name),
            _ => String::new(),
        };
        self.overlays.push(Overlay::Line(Box::new(Line::new(field, initial))));
    }

    pub(super) fn press_in_line(&mut self, event: KeyEvent) {
        let Some(Overlay::Line(line)) = self.overlays.last_mut() else { return };
        let (key, field, text) = (Key::from(event), line.field, line.text());
        match key.code {
            KeyCode::Enter => {
                let line = self.overlays.pop();
                if let Err(why) = self.submit(field, text.trim()) {
                    self.overlays.extend(line);
                    self.fail(why);
                }
            }
            _ if key.code == KeyCode::Esc || key.is_ctrl('c') => {
                **line = Line::new(field, line.initial.clone());
                self.line_changed();
                self.overlays.pop();
            }
            KeyCode::Down if field == Field::Query => self.move_by(1),
            KeyCode::Up if field == Field::Query => self.move_by(-1),
            _ if key.is_ctrl('u') => {
                line.area.delete_line_by_head();
                self.line_changed();
            }
            _ => {
                if !key.is_ctrl('m') && line.area.input(as_typed(event)) {
                    self.line_changed();
                }
            }
        }
    }

    /// Searches follow the typing.
    pub(super) fn line_changed(&mut self) {
        let Some(Overlay::Line(line)) = self.overlays.last() else { return };
        let text = line.text();
        match line.field {
            Field::Query => self.set_query(text),
            Field::Search => {
                if let Some(mut reader) = self.reader().map(|reader| reader.borrow_mut()) {
                    (reader.needle, reader.current_match, reader.goal) =
                        (text, None, Some(Goal::Match { forward: true }));
                }
            }
            Field::Find => {
                let theme = self.theme.clone();
                self.edit_with(|editor| {
                    editor.search(&text, &theme);
                    _ = editor.searching && editor.area.search_forward(true);
                });
            }
            _ => {}
        }
    }

    fn submit(&mut self, field: Field, text: &str) -> Result<(), String> {
        match field {
            Field::Search | Field::Query | Field::Find => {}
            Field::Temperature | Field::Seed | Field::Cap | Field::Samples => self.set_number(field, text)?,
            Field::Note => self.annotate(|note| note.text = text.into()),
            Field::Tags => self.annotate(|note| {
                note.tags =
                    text.split([' ', ',', '#']).filter(|tag| !tag.is_empty()).map(Into::into).collect()
            }),
            Field::Correction => self.correct(text)?,
            Field::VersionName => {
                if let Some((prompt, version)) = self.selected_version() {
                    self.keep(Keep::VersionName(prompt, version.text.clone(), text.into()));
                }
            }
            Field::Export if self.results.trials.is_empty() => {
                self.say("There are no results to export yet.")
            }
            Field::Export => {
                self.effects.push(Effect::Export(self.results.clone(), self.report_scope(), text.into()))
            }
        }
        Ok(())
    }
}
