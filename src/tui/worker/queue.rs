//! A thread that runs tasks one after another.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use crate::tui::Lane;
use crate::tui::message::{Message, Task};
use crate::workspace::Workspace;

pub struct Queue {
    tasks: Sender<Task>,
    thread: JoinHandle<()>,
}

impl Queue {
    pub fn start(lane: Lane, workspace: Arc<Workspace>, messages: Sender<Message>) -> Self {
        let (tasks, queue) = mpsc::channel::<Task>();
        let failure =
            if lane == Lane::Write { "Something was not saved" } else { "A trial was not looked up" };
        let thread = std::thread::spawn(move || {
            for first in &queue {
                let task =
                    if lane == Lane::LookUp { queue.try_iter().last().unwrap_or(first) } else { first };
                if let Some(answer) = super::guarded(failure, || task(&workspace)).transpose() {
                    let _ = messages.send(answer.unwrap_or_else(Message::failed));
                }
            }
        });
        Self { tasks, thread }
    }

    pub fn push(&self, task: Task) {
        let _ = self.tasks.send(task);
    }

    pub fn finish(self) {
        drop(self.tasks);
        let _ = self.thread.join();
    }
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
            Arc::new(Workspace::open(Home::at(folder.path().into()), Access::Edit, |_| {}).unwrap());
        let (messages, received) = mpsc::channel();
        let writer = Queue::start(Lane::Write, workspace.clone(), messages);
        writer.push(Box::new(|_| panic!("on purpose")));
        writer.push(Box::new(|workspace| Ok(workspace.save_draft("later", Some("text")).map(|()| None)?)));
        writer.finish();
        assert!(
            matches!(received.try_recv(), Ok(Message::Failed(why)) if why.contains("not saved") && why.contains("on purpose"))
        );
        assert_eq!(workspace.draft("later").unwrap().as_deref(), Some("text"));
    }
}
