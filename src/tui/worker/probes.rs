//! Lets the worker estimate and run a probe of any type, and pass its finding to the screen.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::tui::Session;
use crate::tui::message::{RunUpdate, SendUpdate};
use crate::tui::session::RunId;
use crate::workspace::probe::Probe;
use crate::workspace::{Error, Estimate, Priority, Stop, Workspace};

/// Puts on screen what a probe has found so far. It gets the id of the probe's run.
pub type ShowFinding = Box<dyn FnOnce(&mut Session, RunId) + Send>;

type Running<'a> = BoxFuture<'a, Result<Option<Stop>, Error>>;

/// A probe whose type is hidden.
pub trait AnyProbe: Send + Sync {
    fn estimate<'a>(&'a self, workspace: &'a Workspace) -> BoxFuture<'a, Result<Estimate, Error>>;

    fn run<'a>(&'a self, workspace: &'a Workspace, priority: Priority, send: SendUpdate) -> Running<'a>;
}

pub struct WatchedProbe<P> {
    pub probe: P,
    /// Takes what the screen needs from the probe, each time that its finding has grown and once at its end.
    pub watch: fn(&P) -> ShowFinding,
}

impl<P: Probe> AnyProbe for WatchedProbe<P> {
    fn estimate<'a>(&'a self, workspace: &'a Workspace) -> BoxFuture<'a, Result<Estimate, Error>> {
        workspace.estimate_probe(&self.probe).boxed()
    }

    fn run<'a>(&'a self, workspace: &'a Workspace, priority: Priority, send: SendUpdate) -> Running<'a> {
        async move {
            let show = |probe: &P| send(RunUpdate::Finding((self.watch)(probe)));
            let send_status = send.clone();
            let on_status = Arc::new(move |status| send_status(RunUpdate::Status(status)));
            let mut probe = self.probe.clone();
            let stop = workspace.check_probe(&probe).await?.run(&mut probe, priority, on_status, show).await;
            show(&probe);
            Ok(stop)
        }
        .boxed()
    }
}
