//! Changes the state in answer to a message, and returns effects. It does no I/O.

mod actions;
mod copying;
mod cursor;
mod editing;
mod input;
mod inspecting;
mod intervening;
mod line_input;
mod listing;
mod menus;
mod methods;
mod model_picker;
mod moving;
mod planning;
mod running;
mod tweaking;

use super::keymap::Action;
use super::message::{Effect, Message, Save, TerminalEffect};
use super::state::{App, Bookmark, Menu, Notice, Overlay, Page, Redraw, Tab, View};
use crate::trial::Job;

impl App {
    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Run(run, news) => self.take_run_news(run, news),
            Message::Spent(spending) => {
                if spending.label() != self.spending.label() {
                    self.redraw = self.redraw.max(Redraw::Soon);
                }
                self.spending = spending;
            }
            message => {
                self.redraw = Redraw::Now;
                self.handle(message);
                self.settle();
            }
        }
        std::mem::take(&mut self.effects)
    }

    /// The work that a frame has asked for, or that was not to hold up the first.
    pub fn after_frame(&mut self) -> Vec<Effect> {
        self.redraw = Redraw::No;
        if !std::mem::replace(&mut self.has_drawn, true) {
            self.effects.push(Effect::Follow(self.set.name.clone()));
        }
        self.effects.extend(self.colours.get_mut().next_wanted().map(Effect::Colour));
        std::mem::take(&mut self.effects)
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Started => self.discover(crate::model::Reach::Local),
            Message::Input(event) => self.input(event),
            Message::Background { light } => {
                self.light_background = light;
                if self.auto_theme {
                    self.load_theme(None);
                }
            }
            Message::Suspend => self.act(Action::Suspend),
            Message::Quit(status) => self.terminal(TerminalEffect::Quit(status)),
            Message::Run(..) | Message::Spent(_) => {}
            Message::Coloured(snippet, inks) => self.colours.get_mut().learn(snippet, inks),
            Message::Said(text) => self.say(text),
            Message::Failed(text) => self.fail(text),
            Message::LookedUp(stored) => self.stored = *stored,
            Message::Estimated(plan, estimate) => self.confirm(plan, &estimate),
            Message::Results(results) => self.take_results(results),
            Message::Tables(source, report, tables) => self.take_tables(source, report, tables),
            Message::Found { needle, trials } => self.take_found(&needle, trials),
            Message::Servers { reports, judge_offered } => self.take_servers(reports, judge_offered),
            Message::Library(library) => self.take_library(*library),
            Message::Draft { key, text } => self.take_draft(&key, &text),
            Message::Versions(name, versions) => self.take_versions(&name, versions),
            Message::EditedOutside(text) => self.edit_with(|editor| editor.replace(&text)),
            Message::Opened(set, position) => self.take_set(*set, position),
            Message::Places { folder, places } => self.take_places(&folder, places),
            Message::Themes(names) => self.open_themes(names),
            Message::Theme(theme) => self.theme = *theme,
        }
    }

    /// Asks for whatever the screen now needs and does not have.
    fn settle(&mut self) {
        self.cancel_unwatched_probes();
        let mut jobs = vec![self.job.clone()];
        if self.tab == Tab::Ablation {
            jobs.extend(self.ablation_jobs());
        }
        if let Some(View::Compare { left, right }) = self.top_page().map(|page| &page.view) {
            jobs.extend([left].into_iter().chain(right).cloned());
        }
        let ids: Vec<_> = jobs.iter().map(Job::id).collect();
        if self.asked != ids {
            self.asked = ids;
            let before = self.variant_before.clone().filter(|variant| *variant != self.job.variant);
            let before = before.map(|variant| Job { variant, ..self.job.parent() });
            self.effects.push(Effect::LookUp { jobs, before, setup: Box::new(self.setup.clone()) });
        }
        let bookmark = Bookmark::of(self);
        if self.saved_bookmark.as_ref().is_none_or(|saved| !saved.is_same(&bookmark)) {
            self.save(Save::Bookmark(Box::new(bookmark.clone())));
            self.saved_bookmark = Some(bookmark);
        }
        self.tabulate();
    }

    fn say(&mut self, text: impl Into<String>) {
        self.notice =
            Some(Notice { text: text.into(), is_error: false }).filter(|notice| !notice.text.is_empty());
    }

    fn fail(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: true });
    }

    fn save(&mut self, save: Save) {
        self.effects.push(Effect::Save(save));
    }

    fn terminal(&mut self, effect: TerminalEffect) {
        self.effects.push(Effect::Terminal(effect));
    }

    fn open_menu(&mut self, menu: Menu) {
        self.overlays.push(Overlay::Menu(Box::new(menu)));
    }

    fn menu_mut(&mut self) -> Option<&mut Menu> {
        if let Some(Overlay::Menu(menu)) = self.overlays.last_mut() { Some(menu) } else { None }
    }

    /// The key that opened a page closes it again.
    fn open_page(&mut self, view: View) {
        let same = |page: &Page| std::mem::discriminant(&page.view) == std::mem::discriminant(&view);
        if self.page().is_some_and(same) {
            self.overlays.pop();
        } else {
            self.overlays.push(Overlay::Page(Box::new(Page::new(view))));
        }
    }

    fn replace_page(&mut self, view: View) {
        self.overlays.pop_if(|overlay| matches!(overlay, Overlay::Page(_)));
        self.open_page(view);
    }

    fn page_mut(&mut self) -> Option<&mut Page> {
        if let Some(Overlay::Page(page)) = self.overlays.last_mut() { Some(page) } else { None }
    }
}
