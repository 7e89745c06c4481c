//! Notices what changes behind the explorer's back: the prompt folder, results, and the terminal closing.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::guarded;
use crate::method::Library;
use crate::tui::message::Message;
use crate::tui::terminal;
use crate::workspace::{Revision, Workspace};

const INTERVAL: Duration = Duration::from_millis(500);

/// Takes a set's name to follow that set, or `None` to have the results loaded at once.
pub type Watcher = Sender<Option<String>>;

pub fn start(workspace: Arc<Workspace>, library: Library, messages: Sender<Message>) -> Watcher {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let work = || watch(&workspace, &library, &messages, &requests);
        if let Err(error) = guarded("Results and prompt files are no longer watched", work) {
            let _ = messages.send(Message::failed(error));
        }
    });
    sender
}

fn watch(
    workspace: &Workspace,
    library: &Library,
    messages: &Sender<Message>,
    requests: &Receiver<Option<String>>,
) -> Result<()> {
    let workspace = workspace.reader()?;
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
        let changed = workspace.have_results_changed(&mut revision).unwrap_or(false);
        if let Some(set) = set.as_ref().filter(|_| asked || changed) {
            let load = || Ok(Message::Results(workspace.results(set)?.into()));
            tell(guarded("The results were not loaded", load));
        }
        // The results name them, and a row that has been mended since must not stay among them.
        workspace.damage_warning();
        // A large store is loaded less often while a run fills it.
        pause = INTERVAL.max(10 * began.elapsed());
        let now = Some(fingerprint(library));
        if std::mem::replace(&mut files, now.clone()) != now {
            tell(guarded("The prompt files were not read", || read_again(&workspace, library)));
        }
    }
}

fn read_again(workspace: &Workspace, library: &Library) -> Result<Message> {
    let library = library.read_again()?;
    workspace.save_versions(&library)?;
    Ok(Message::Library(Box::new(library)))
}

fn fingerprint(library: &Library) -> Vec<(std::path::PathBuf, u64, Option<SystemTime>)> {
    let paths = library.files().into_iter().map(|which| library.path(&which));
    paths
        .filter_map(|path| path.metadata().ok().map(|file| (path, file.len(), file.modified().ok())))
        .collect()
}
