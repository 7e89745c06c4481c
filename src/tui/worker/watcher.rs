//! Notices what changes behind the explorer's back: prompt files, results, and the terminal closing.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use crate::prompt::PromptFolder;
use crate::store::{Revision, Store};
use crate::tui::message::Message;
use crate::tui::{Services, terminal};

const INTERVAL: Duration = Duration::from_millis(500);

/// Send it a set's name to follow that set, or `None` to have the results loaded at once.
pub fn start(services: Arc<Services>, messages: Sender<Message>) -> Sender<Option<String>> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        if let Err(error) = watch(&services, &messages, &requests) {
            let _ = messages.send(Message::failed(error));
        }
    });
    sender
}

fn watch(services: &Services, messages: &Sender<Message>, requests: &Receiver<Option<String>>) -> Result<()> {
    let store = Store::open(&services.home.store())?;
    let tell = |answer: Result<Message>| drop(messages.send(answer.unwrap_or_else(Message::failed)));
    let (mut set, mut files, mut revision, mut pause) = (None, None, Revision::default(), INTERVAL);
    loop {
        let asked = match requests.recv_timeout(pause) {
            Ok(first) => {
                set = [first].into_iter().chain(requests.try_iter()).flatten().last().or(set);
                true
            }
            Err(RecvTimeoutError::Timeout) => false,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        if !terminal::is_there() {
            tell(Ok(Message::Quit(129)));
        }
        let began = Instant::now();
        let changed = store.has_changed(&mut revision).unwrap_or(false);
        if let Some(set) = set.as_ref().filter(|_| asked || changed) {
            tell(store.results(set).map(Arc::new).map(Message::Results));
        }
        // A large store is loaded less often while a run fills it.
        pause = INTERVAL.max(10 * began.elapsed());
        let now = Some(fingerprint(&services.folder));
        if std::mem::replace(&mut files, now.clone()) != now {
            tell(services.folder.read().and_then(|prompts| {
                prompts.replaced().try_for_each(|(name, text)| store.save_version(name, text, None))?;
                Ok(Message::Prompts(prompts))
            }));
        }
    }
}

fn fingerprint(folder: &PromptFolder) -> Vec<(std::path::PathBuf, u64, Option<SystemTime>)> {
    let paths = std::fs::read_dir(&folder.0).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .filter_map(|path| path.metadata().ok().map(|file| (path, file.len(), file.modified().ok())))
        .collect()
}
