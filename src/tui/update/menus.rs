//! Menus: their keys, and what a choice does.

use crossterm::event::KeyCode;

use crate::method::Text;
use crate::tui::keymap::{Action, Key, Scope};
use crate::tui::message::{Effect, Save};
use crate::tui::state::{App, Choice, Field, Item, Menu, Overlay, Role, Tab, Target, Topic};
use crate::tui::theme;
use crate::workspace::SetSource;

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
            Choice::Toggle(technique) => return self.toggle(technique),
            Choice::Place(folder) if folder.ends_with('/') => {
                return self.retype(|query| query.clone_from(folder));
            }
            _ => drop(self.overlays.pop()),
        }
        match item.choice {
            Choice::Nothing | Choice::Toggle(_) => {}
            Choice::Action(action) => self.act_from_menu(action),
            Choice::Ask(field) => self.ask(field),
            Choice::Method(method) => self.tweak(|setup| match &method.file {
                // In place of any earlier form of it that a visited variant has brought.
                Some(file) => setup.edit(Text::Method(method.name.clone()), file),
                None => setup.method = method,
            }),
            Choice::Orders => self.open_orders(),
            Choice::Order(order) => self.tweak(|setup| setup.order = order),
            Choice::FollowUp => self.tweak(|setup| setup.follow_up ^= true),
            Choice::ThinkingLevels => self.open_thinking_levels(),
            Choice::Thinking(thinking) => self.tweak(|setup| setup.thinking = thinking),
            Choice::Edit(editable) => self.open_editor(Target::Editable(editable)),
            Choice::Defaults => self.restore_defaults(),
            Choice::UseFiles => {
                let library = self.on_disk.clone();
                self.tweak(|setup| setup.use_library(library));
            }
            Choice::Model(role, model) => self.cast(role, model),
            Choice::Judge(judge) => self.cast_judge(judge),
            Choice::Ablate(kind) => self.ablate(kind),
            Choice::Many(many) => self.run_many(many, item.label),
            Choice::Start(plan) => self.start(plan),
            Choice::Show(job) => self.visit(job),
            Choice::Cut(technique) => self.cut_technique(&technique),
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
                self.effects.push(Effect::Open(SetSource::named(place)));
            }
            Choice::Theme(name) => {
                self.auto_theme = name.is_none();
                self.save(Save::Setting("theme", name.clone()));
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
}
