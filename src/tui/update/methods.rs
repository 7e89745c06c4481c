//! Choosing methods and techniques, and making one's own.

use crate::method::{MethodEntry, Setup, Text, check_name};
use crate::trial::{Technique, Techniques};
use crate::tui::state::{App, Choice, Editable, Field, Item, Menu, Target, Topic};

impl App {
    /// Those of the library, and any other that a stored variant or the one on show asks for.
    pub fn known_techniques(&self) -> Techniques {
        let stored = self.results.techniques();
        let sets =
            self.setup.library.techniques().into_iter().chain(&self.job.variant.techniques).chain([&stored]);
        Techniques::papers_and(sets)
    }

    fn technique_items(&self) -> Vec<Item> {
        let chosen = self.shown_setup().techniques;
        let item = |technique: &Technique| {
            let label = format!("{} {}", technique.tag(), technique.words());
            Item::new(label, technique.definition(), Choice::Toggle(technique.clone()))
                .current_if(chosen.contains(technique))
        };
        let offered = Techniques::papers_and(self.setup.library.techniques().into_iter().chain([&chosen]));
        let own =
            Item::new("Your own…", "edit techniques.toml", Choice::Edit(Editable::File(Text::Techniques)));
        offered.iter().map(item).chain([own]).collect()
    }

    pub(super) fn open_techniques(&mut self) {
        let intro = match self.job.variant.techniques {
            Some(_) => "With none chosen, the model is asked for a plain narrative.".into(),
            None => format!(
                "No prompt of {} has {{{{ techniques }}}}, so none is asked for.",
                self.job.variant.method.name
            ),
        };
        self.open_menu(
            Menu::new("Techniques", self.technique_items()).about(Topic::Techniques).introduced(vec![intro]),
        );
    }

    pub(super) fn toggle(&mut self, technique: &Technique) {
        self.tweak(|setup| setup.techniques = setup.techniques.toggled(technique));
        let items = self.technique_items();
        if let Some(menu) = self.menu_mut() {
            menu.refill(items);
        }
    }

    pub(super) fn open_methods(&mut self) {
        let current = &self.job.variant.method;
        let edit = |name: &str| Choice::Edit(Editable::File(Text::Method(name.into())));
        let item = |entry: &MethodEntry| match &entry.spec {
            Ok(method) => Item::new(&entry.name, &method.summary, Choice::Method(method.clone())),
            Err(error) => Item::new(
                &entry.name,
                format!("line {} has a mistake; mend it", error.line),
                edit(&entry.name),
            ),
        };
        let methods = self.on_disk.methods().iter();
        let mut items: Vec<Item> =
            methods.map(|entry| item(entry).current_if(entry.name == current.name)).collect();
        let copied = self.method_to_copy().0;
        items.push(Item::new(
            format!("Copy {copied}…"),
            "a method of your own",
            Choice::Ask(Field::MethodName),
        ));
        if current.is_chain() && !current.is_papers {
            items.push(Item::new(
                format!("Edit {}…", current.name),
                "its stages and prompts",
                edit(&current.name),
            ));
        }
        self.open_menu(Menu::new("Method", items));
    }

    /// The name and the file of the method on show, or of the default one if that needs code.
    fn method_to_copy(&self) -> (String, String) {
        let shown = &self.job.variant.method;
        let method = if shown.is_chain() { shown.clone() } else { self.setup.defaults().method };
        (method.name.clone(), method.file.as_deref().unwrap_or("").into())
    }

    pub(super) fn copy_method(&mut self, name: &str) -> Result<(), String> {
        let name = name.trim_end_matches(".toml").replace(' ', "-");
        check_name(&name).map_err(|why| format!("That will not do: {why}."))?;
        if name == "all"
            || self.setup.library.methods().iter().any(|entry| entry.name.eq_ignore_ascii_case(&name))
        {
            return Err(format!("The name {name} is taken; choose another."));
        }
        let text = self.method_to_copy().1;
        self.open_editor_on(Target::Editable(Editable::File(Text::Method(name))), &text);
        Ok(())
    }

    /// The set-up with `text` for a method's file or the techniques', or the mistake in it.
    pub fn with_file(&self, which: &Text, text: &str) -> Result<Setup, String> {
        let mut setup = self.shown_setup();
        setup.edit(which.clone(), text);
        let mistake = setup.library.mistake_in(which).cloned();
        let mistake = mistake.or_else(|| setup.check_method().err().filter(|_| *which != Text::Techniques));
        match mistake {
            Some(error) if error.path == setup.library.path(which) => {
                Err(format!("line {}: {}", error.line, error.cause))
            }
            Some(error) => Err(error.to_string()),
            None => Ok(setup),
        }
    }
}
