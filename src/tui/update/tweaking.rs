//! Changing the variant.

use crate::prompt::{PromptName, Prompts};
use crate::question::Order;
use crate::trial::{HOTTEST, Method, Setup, Technique};
use crate::tui::keymap::Action;
use crate::tui::message::Keep;
use crate::tui::state::{App, Choice, Field, Item, Menu, Topic};

impl App {
    /// The set-up of the trial on show.
    pub fn shown_setup(&self) -> Setup {
        if self.is_visiting() { self.setup.adopting(&self.job.variant) } else { self.setup.clone() }
    }

    /// Changes the set-up. A change made while visiting another variant starts from that one.
    pub(super) fn tweak(&mut self, change: impl FnOnce(&mut Setup)) {
        let mut setup = self.shown_setup();
        change(&mut setup);
        for name in PromptName::ALL {
            if setup.prompts.text(name) != self.setup.prompts.text(name) {
                self.keep(Keep::Prompt(name, setup.prompts.text(name).into()));
                self.say(format!(
                    "{name}.md is rewritten. {} has its earlier wordings.",
                    self.key(Action::Versions)
                ));
            }
        }
        self.adopt(setup);
        self.show_variant();
    }

    fn adopt(&mut self, setup: Setup) {
        self.variant = setup.variant().into();
        self.setup = setup;
        // The judge is no part of a variant, so the same trial may now look different.
        self.recent = None;
        self.asked.clear();
    }

    pub(super) fn take_prompts(&mut self, prompts: Prompts) {
        let Some(name) =
            PromptName::ALL.into_iter().find(|&name| prompts.text(name) != self.setup.prompts.text(name))
        else {
            return;
        };
        let was_visiting = self.is_visiting();
        self.adopt(Setup { prompts, ..self.setup.clone() });
        if !was_visiting {
            self.show_variant();
        }
        match self.setup.check() {
            Ok(_) => {
                self.say(format!("{name}.md has changed. {} runs what depends on it.", self.key(Action::Run)))
            }
            Err(why) => self.fail(why),
        }
    }

    fn technique_items(&self) -> Vec<Item> {
        let meanings = [
            "information revealed step by step",
            "several paths or viewpoints",
            "comparison with something familiar",
            "inference from a similar known case",
            "an idea put figuratively",
        ];
        let chosen = self.shown_setup().techniques;
        let item = |(technique, meaning): (Technique, &str)| {
            Item::new(
                format!("{} {}", technique.tag(), technique.words()),
                meaning,
                Choice::Toggle(technique),
            )
            .current_if(chosen.contains(technique))
        };
        Technique::ALL.into_iter().zip(meanings).map(item).collect()
    }

    pub(super) fn open_techniques(&mut self) {
        let intro = match self.job.variant.method {
            Method::StoryOfThought => "With none chosen, the model is asked for a plain narrative.",
            _ => "Only story-of-thought uses techniques.",
        };
        self.open_menu(
            Menu::new("Techniques", self.technique_items())
                .about(Topic::Techniques)
                .introduced(vec![intro.into()]),
        );
    }

    pub(super) fn toggle(&mut self, technique: Technique) {
        self.tweak(|setup| setup.techniques = setup.techniques.toggled(technique));
        let items = self.technique_items();
        self.menu_mut().into_iter().for_each(|menu| menu.refill(items.clone()));
    }

    pub(super) fn open_methods(&mut self) {
        let shapes = [
            "clarify, narrate, solve",
            "the question alone",
            "step by step",
            "clarify, solve",
            "related problems first",
            "plans and solutions, by vote",
            "generate, merge and refine, by score",
            "the majority of several chains",
        ];
        let item = |(method, shape): (Method, &str)| {
            Item::new(method.name(), shape, Choice::Method(method))
                .current_if(method == self.job.variant.method)
        };
        self.open_menu(Menu::new("Method", Method::ALL.into_iter().zip(shapes).map(item).collect()));
    }

    pub(super) fn open_orders(&mut self) {
        let meanings = [
            "shuffled where the file lists the right answer apart",
            "as in the file",
            "by seed and question",
            "as in the paper",
            "as in the paper's Table 7",
            "a trial for each position of the right answer",
        ];
        let item = |(order, meaning): (Order, &str)| {
            Item::new(order.name(), meaning, Choice::Order(order)).current_if(order == self.job.variant.order)
        };
        self.open_menu(Menu::new("Option order", Order::ALL.into_iter().zip(meanings).map(item).collect()));
    }

    pub(super) fn open_variant(&mut self) {
        let (setup, variant) = (self.shown_setup(), &self.job.variant);
        let wording = |name: PromptName| match setup.prompts.text(name) {
            "" => "none",
            text if text == name.built_in() => "built-in",
            _ => "edited",
        };
        let mut items = vec![
            Item::new("Method", variant.method.name(), Choice::Action(Action::Method)),
            Item::new("Techniques", setup.techniques.label(), Choice::Action(Action::Techniques)),
            Item::new("Models", variant.models_label(), Choice::Action(Action::Model)),
            Item::new("Temperature", variant.temperature.to_string(), Choice::Ask(Field::Temperature)),
            Item::new("Seed", variant.seed.to_string(), Choice::Ask(Field::Seed)),
            Item::new("Option order", variant.order.name(), Choice::Orders),
            Item::new(
                "Token cap",
                variant.max_tokens_for(&variant.solver).to_string(),
                Choice::Ask(Field::Cap),
            ),
            Item::new("Follow-up", if setup.follow_up { "on" } else { "off" }, Choice::FollowUp),
            Item::new("Samples in a background run", self.samples.to_string(), Choice::Ask(Field::Samples)),
            Item::new("System message", wording(PromptName::System), Choice::Prompt(PromptName::System)),
        ];
        let prompts =
            variant.method.prompts().iter().copied().chain([PromptName::FollowUp, PromptName::Judge]);
        items.extend(
            prompts.map(|name| Item::new(format!("Prompt: {name}"), wording(name), Choice::Prompt(name))),
        );
        items.push(Item::new(
            "Back to the defaults",
            "the models stay, and edited prompts stay among the versions",
            Choice::Defaults,
        ));
        self.open_menu(Menu::new("Variant", items));
    }

    /// Takes a number for one of the variant's fields, or says what is wrong with it.
    pub(super) fn set_number(&mut self, field: Field, text: &str) -> Result<(), String> {
        let given = Some(text).filter(|text| !text.is_empty());
        match field {
            Field::Temperature => {
                let parse =
                    |text: &str| text.parse().ok().filter(|t| (0.0..=HOTTEST).contains(t)).map(f64::abs);
                let temperature = given
                    .map(|text| parse(text).ok_or(format!("Give a number from 0 to {HOTTEST}.")))
                    .transpose()?;
                self.tweak(|setup| setup.temperature = temperature);
            }
            Field::Seed => {
                let seed = given.unwrap_or("0").parse().map_err(|_| "Give a whole number from 0 up.")?;
                self.tweak(|setup| setup.seed = seed);
            }
            _ => {
                let parse =
                    |text: &str| text.parse::<u32>().ok().filter(|count| (1..=1_000_000).contains(count));
                let count =
                    given.map(|text| parse(text).ok_or("Give a whole number from 1 up.")).transpose()?;
                match field {
                    Field::Cap => self.tweak(|setup| setup.max_tokens = count),
                    _ => self.samples = count.unwrap_or(1).min(10_000),
                }
            }
        }
        Ok(())
    }
}
