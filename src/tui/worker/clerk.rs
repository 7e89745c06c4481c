//! The explorer's own writes, made one after another off the screen's thread.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use anyhow::Result;

use crate::config::Settings;
use crate::prompt::{PromptFolder, PromptName};
use crate::run::Source;
use crate::trial::Digest;
use crate::tui::message::{Keep, Message};
use crate::tui::state::Target;
use crate::tui::{Place, Services};

type Task = Box<dyn FnOnce(&Services) -> Result<Option<Message>> + Send>;

pub struct Clerk {
    tasks: Sender<Task>,
    thread: JoinHandle<()>,
    watcher: Sender<Option<String>>,
}

impl Clerk {
    pub fn start(
        services: Arc<Services>,
        messages: Sender<Message>,
        watcher: Sender<Option<String>>,
    ) -> Self {
        let (tasks, queue) = mpsc::channel::<Task>();
        let thread = std::thread::spawn(move || {
            for answer in queue.into_iter().filter_map(|task| task(&services).transpose()) {
                let _ = messages.send(answer.unwrap_or_else(Message::failed));
            }
        });
        Self { tasks, thread, watcher }
    }

    /// For a read that must see the writes before it.
    pub fn after_writes(&self, task: impl FnOnce(&Services) -> Result<Option<Message>> + Send + 'static) {
        let _ = self.tasks.send(Box::new(task));
    }

    pub fn keep(&self, keep: Keep) {
        let watcher = matches!(keep, Keep::Note(..)).then(|| self.watcher.clone());
        self.after_writes(move |services| {
            let answer = write(services, keep);
            watcher.iter().for_each(|watcher| drop(watcher.send(None)));
            answer
        });
    }

    pub fn finish(self) {
        drop(self.tasks);
        let _ = self.thread.join();
    }
}

fn draft_key(key: &str) -> String {
    format!("draft {key}")
}

fn write(services: &Services, keep: Keep) -> Result<Option<Message>> {
    let store = &services.engine.store;
    match keep {
        Keep::Place(place) => store.remember(Place::KEY, &place)?,
        Keep::Setting(key, value) => Settings::remember(&services.home, key, value.as_deref())?,
        Keep::JudgeOffered => store.remember(super::JUDGE_OFFERED, &true)?,
        Keep::Prompt(name, text) => {
            // Both wordings are kept before the file changes, and the draft goes only once it has.
            store.save_version(name, services.folder.read()?.text(name), None)?;
            store.save_version(name, &text, None)?;
            services.folder.write(name, &text)?;
            let key = draft_key(&Target::Prompt(name).key());
            if store.recall(&key)? == Some(text) {
                store.remember(&key, &None::<String>)?;
            }
        }
        Keep::Draft(key, text) => store.remember(&draft_key(&key), &text)?,
        Keep::VersionName(prompt, text, name) => {
            store.save_version(prompt, &text, Some(&name))?;
            return versions(services, prompt);
        }
        Keep::VersionFile(prompt, version) => {
            let id = Digest::of(&version.text).short();
            let folder = PromptFolder(".".into()).write_version(
                prompt,
                &id,
                version.name.as_deref(),
                &version.text,
            )?;
            return Ok(Some(Message::Said(format!(
                "Wrote {prompt}.md into {}, ready for --prompts",
                folder.display()
            ))));
        }
        Keep::Trial(trial) => services.engine.adopt(&trial)?,
        Keep::Note(trial, note) => store.save_note(trial, &note)?,
        Keep::Question(question) => {
            let position = store.add_own_question(*question)?;
            store.remember(&draft_key(&Target::Question.key()), &None::<String>)?;
            return Ok(Some(Message::Opened(Box::new(Source::own().open(store)?), position)));
        }
    }
    Ok(None)
}

pub fn versions(services: &Services, prompt: PromptName) -> Result<Option<Message>> {
    Ok(Some(Message::Versions(prompt, services.engine.store.versions(prompt)?)))
}

pub fn draft(services: &Services, key: String) -> Result<Option<Message>> {
    let text: Option<String> = services.engine.store.recall(&draft_key(&key))?;
    Ok(text.map(|text| Message::Draft { key, text }))
}
