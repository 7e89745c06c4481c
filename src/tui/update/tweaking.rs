//! Changing the variant.

use crate::method::{Library, Setup, Text};
use crate::model::Thinking;
use crate::prompt::tidy;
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

    /// Changes the set-up, and no file. A change made while visiting another variant starts from that one.
    pub(super) fn tweak(&mut self, change: impl FnOnce(&mut Setup)) {
        let mut setup = self.shown_setup();
        if self.is_visiting() && !setup.library.changes_from(&self.on_disk).is_empty() {
            self.say(format!(
                "That variant's prompts are in force, and your files are as they were; {} goes back to them.",
                self.key(Action::Variant)
            ));
        }
        change(&mut setup);
        self.adopt(setup);
        self.show_variant();
    }

    /// Puts a text in force and writes the one file that holds it. `draft` names the draft that this replaces.
    pub(super) fn rewrite(
        &mut self,
        editable: &Editable,
        text: &str,
        draft: Option<String>,
    ) -> Result<(), String> {
        let (which, text) = editable.file_with(&self.shown_setup(), &self.on_disk, text)?;
        self.tweak(|setup| setup.edit(which.clone(), &text));
        self.write_file(which, &text, draft);
        Ok(())
    }

    fn write_file(&mut self, which: Text, text: &str, draft: Option<String>) {
        if self.on_disk.text(&which) == Some(&tidy(text)) {
            return;
        }
        self.on_disk.set(which.clone(), text);
        self.say(format!("{which} is rewritten. {} has its earlier wordings.", self.key(Action::Versions)));
        self.save(Save::File { library: Box::new(self.on_disk.clone()), which, draft });
    }

    /// A prompt's file is reset too, if it is the user's own variant that is reset and the file is what it uses.
    pub(super) fn restore_defaults(&mut self) {
        let (before, is_own) = (self.setup.library.clone(), !self.is_visiting());
        self.tweak(|setup| *setup = setup.defaults());
        let after = self.setup.library.clone();
        for which in after.changes_from(&before) {
            if is_own && before.text(&which) == self.on_disk.text(&which) {
                self.write_file(which.clone(), after.text(&which).unwrap_or(""), None);
            }
        }
    }

    fn adopt(&mut self, setup: Setup) {
        self.variant = setup.variant().into();
        self.setup = setup;
        // The judge is no part of a variant, so the same trial may now look different.
        self.recent = None;
        self.asked.clear();
    }

    pub(super) fn take_library(&mut self, read: Library) {
        let changed = read.changes_from(&self.on_disk);
        let Some(which) = changed.first() else { return };
        // A visited variant's prompt stays in force until its own file changes.
        let mut library = read.clone();
        for adopted in
            self.setup.library.changes_from(&self.on_disk).into_iter().filter(|one| !changed.contains(one))
        {
            library.set(adopted.clone(), self.setup.library.text(&adopted).unwrap_or(""));
        }
        self.on_disk = read;
        let (was_visiting, mut setup) = (self.is_visiting(), self.setup.clone());
        setup.use_library(library);
        self.adopt(setup);
        if !was_visiting {
            self.show_variant();
        }
        let (method, mistake) =
            (&self.setup.method.name, self.on_disk.mistake_in(which).map(ToString::to_string));
        match mistake.or_else(|| self.setup.check().err().map(|error| error.to_string())) {
            Some(why) => self.fail(why),
            None if self.setup.library.method(method).is_none() => self.fail(format!(
                "The file of {method} is gone. It stays in force until {} chooses another.",
                self.key(Action::Method)
            )),
            None => {
                self.say(format!("{which} has changed. {} runs what depends on it.", self.key(Action::Run)))
            }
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
        if !setup.library.changes_from(&self.on_disk).is_empty() {
            items.push(Item::new(
                "Back to your files",
                "the prompts in force are a visited variant's",
                Choice::UseFiles,
            ));
        }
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
