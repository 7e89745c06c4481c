//! The explorer's own writes, made one after another off the screen's thread.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use anyhow::Result;

use crate::config::Settings;
use crate::prompt::PromptFolder;
use crate::tui::Bookmark;
use crate::tui::message::{Message, Save};
use crate::tui::state::Target;
use crate::workspace::{SetSource, Workspace};

type Task = Box<dyn FnOnce(&Workspace) -> Result<Option<Message>> + Send>;

pub struct StoreWriter {
    tasks: Sender<Task>,
    thread: JoinHandle<()>,
    watcher: Sender<Option<String>>,
}

impl StoreWriter {
    pub fn start(
        workspace: Arc<Workspace>,
        messages: Sender<Message>,
        watcher: Sender<Option<String>>,
    ) -> Self {
        let (tasks, queue) = mpsc::channel::<Task>();
        let thread = std::thread::spawn(move || {
            for answer in queue
                .into_iter()
                .filter_map(|task| super::guarded("Something was not saved", || task(&workspace)).transpose())
            {
                let _ = messages.send(answer.unwrap_or_else(Message::failed));
            }
        });
        Self { tasks, thread, watcher }
    }

    /// For a read that must see the writes before it.
    pub fn after_writes(&self, task: impl FnOnce(&Workspace) -> Result<Option<Message>> + Send + 'static) {
        let _ = self.tasks.send(Box::new(task));
    }

    pub fn save(&self, save: Save) {
        let watcher = matches!(save, Save::Note(..)).then(|| self.watcher.clone());
        self.after_writes(move |workspace| {
            let answer = write(workspace, save);
            if let Some(watcher) = watcher {
                let _ = watcher.send(None);
            }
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

fn write(workspace: &Workspace, save: Save) -> Result<Option<Message>> {
    let store = workspace.store();
    match save {
        Save::Bookmark(bookmark) => store.remember(Bookmark::KEY, &bookmark)?,
        Save::Setting(key, value) => Settings::remember(&workspace.home, key, value.as_deref())?,
        Save::JudgeOffered => store.remember(super::JUDGE_OFFERED, &true)?,
        Save::File { library, which, draft } => {
            workspace.write_file(&library, &which)?;
            // Only now, since a draft is all there is of a text whose file could not be written.
            if let Some(key) = draft {
                store.remember(&draft_key(&key), &None::<String>)?;
            }
        }
        Save::Draft(key, text) => store.remember(&draft_key(&key), &text)?,
        Save::VersionName { of, text, name } => {
            store.save_version(&of, &text, Some(&name))?;
            return versions(workspace, of);
        }
        Save::VersionFile { folder, which, text } => {
            PromptFolder::write(&folder.0.join(which.to_string()), &text)?;
            return Ok(Some(Message::Said(format!(
                "Wrote {which} into {}, ready for --prompts",
                folder.0.display()
            ))));
        }
        Save::Note(trial, note) => store.save_note(&trial, &note)?,
        Save::Question(question) => {
            let position = store.add_own_question(*question)?;
            store.remember(&draft_key(&Target::Question.key()), &None::<String>)?;
            return Ok(Some(Message::Opened(Box::new(workspace.open_set(&SetSource::own())?), position)));
        }
    }
    Ok(None)
}

pub fn versions(workspace: &Workspace, name: String) -> Result<Option<Message>> {
    let versions = workspace.store().versions(&name)?;
    Ok(Some(Message::Versions(name, versions)))
}

pub fn draft(workspace: &Workspace, key: String) -> Result<Option<Message>> {
    let text: Option<String> = workspace.store().recall(&draft_key(&key))?;
    Ok(text.map(|text| Message::Draft { key, text }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Home;
    use crate::workspace::Access;

    #[test]
    fn a_panic_is_reported_and_later_saves_are_made() {
        let folder = tempfile::tempdir().unwrap();
        let workspace =
            Arc::new(Workspace::open(Home::at(folder.path().into()), Access::Delete, |_| {}).unwrap());
        let (messages, received) = mpsc::channel();
        let writer = StoreWriter::start(workspace.clone(), messages, mpsc::channel().0);
        writer.after_writes(|_| panic!("on purpose"));
        writer.save(Save::JudgeOffered);
        writer.finish();
        assert!(
            matches!(received.try_recv(), Ok(Message::Failed(why)) if why.contains("not saved") && why.contains("on purpose"))
        );
        assert_eq!(workspace.store().recall(super::super::JUDGE_OFFERED).unwrap(), Some(true));
    }
}
