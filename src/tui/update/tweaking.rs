//! Changing the variant.

use crate::method::{Library, Setup};
use crate::model::Thinking;
use crate::question::Order;
use crate::trial::{MAX_TEMPERATURE, StageName, StageSpec};
use crate::tui::keymap::Action;
use crate::tui::message::Save;
use crate::tui::state::{App, Choice, Editable, Field, Item, Menu};

impl App {
    /// The set-up of the trial on show.
    pub fn shown_setup(&self) -> Setup {
        if self.is_visiting() { self.setup.adopting(&self.job.variant) } else { self.setup.clone() }
    }

    /// Changes the set-up. A change made while visiting another variant starts from that one.
    pub(super) fn tweak(&mut self, change: impl FnOnce(&mut Setup)) {
        self.tweak_saving(None, change);
    }

    /// `draft` names the draft that the change makes needless.
    pub(super) fn tweak_saving(&mut self, draft: Option<String>, change: impl FnOnce(&mut Setup)) {
        let mut setup = self.shown_setup();
        change(&mut setup);
        let changed = setup.library.changes_from(&self.setup.library);
        for (index, which) in changed.iter().enumerate() {
            let draft = draft.clone().filter(|_| index + 1 == changed.len());
            self.save(Save::File { library: Box::new(setup.library.clone()), which: which.clone(), draft });
            self.say(format!(
                "{which} is rewritten. {} has its earlier wordings.",
                self.key(Action::Versions)
            ));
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

    pub(super) fn take_library(&mut self, library: Library) {
        let Some(which) = library.changes_from(&self.setup.library).into_iter().next() else { return };
        let was_visiting = self.is_visiting();
        let mut setup = self.setup.clone();
        setup.use_library(library);
        self.adopt(setup);
        if !was_visiting {
            self.show_variant();
        }
        match self.setup.library.mistake_in(&which).map(|error| error.to_string()).or(self
            .setup
            .check()
            .err()
            .map(|error| error.to_string()))
        {
            None => {
                self.say(format!("{which} has changed. {} runs what depends on it.", self.key(Action::Run)))
            }
            Some(why) => self.fail(why),
        }
    }

    pub(super) fn open_thinking_levels(&mut self) {
        let meanings =
            ["nothing is sent", "answer at once", "think first", "think a little", "think", "think hard"];
        let item = |(level, meaning): (Thinking, &str)| {
            Item::new(level.name(), meaning, Choice::Thinking(level))
                .current_if(level == self.job.variant.thinking)
        };
        let intro = vec!["For every stage but the judge. You are told if a server cannot obey.".into()];
        self.open_menu(
            Menu::new("Thinking", Thinking::ALL.into_iter().zip(meanings).map(item).collect())
                .introduced(intro),
        );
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
        let prompt = |stage: &StageSpec| {
            let editable = Editable::prompt(&setup.method, stage);
            let wording = match (setup.wording(stage), editable.built_in()) {
                ("", _) => "none",
                (_, None) => "the method's own",
                (text, Some(built_in)) => {
                    if text == built_in {
                        "built-in"
                    } else {
                        "edited"
                    }
                }
            };
            let label = if stage.name == StageName::SYSTEM {
                "System message".into()
            } else {
                format!("Prompt: {}", stage.name)
            };
            Item::new(label, wording, Choice::Edit(editable))
        };
        let mut items = vec![
            Item::new("Method", &variant.method.name, Choice::Action(Action::Method)),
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
            Item::new("Thinking", variant.thinking.name(), Choice::ThinkingLevels),
        ];
        items.extend(setup.method.prompts().map(prompt));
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
                let parse = |text: &str| {
                    text.parse().ok().filter(|t| (0.0..=MAX_TEMPERATURE).contains(t)).map(f64::abs)
                };
                let temperature = given
                    .map(|text| parse(text).ok_or(format!("Give a number from 0 to {MAX_TEMPERATURE}.")))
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
