//! A server's API key, from an environment variable or from a command.

use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::process::Command;

use super::ServerSettings;
use super::fault::{Fault, FaultKind};
use crate::model::SettingsError;

/// Long enough to unlock a password manager.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// For this long, the calls that were waiting for a failed command share its failure and do not each run it.
const FAILURE_SHARED: Duration = Duration::from_secs(2);

// No `Debug`, so that the key cannot be printed by accident.
#[derive(Default)]
pub struct ApiKey {
    variable: Option<String>,
    /// The program and its arguments. Empty if there is no `key-command`.
    command: Vec<String>,
    last_run: tokio::sync::Mutex<Option<CommandRun>>,
}

struct CommandRun {
    key: Result<String, Fault>,
    ended: Instant,
}

impl ApiKey {
    pub fn new(settings: &ServerSettings) -> Result<Self, SettingsError> {
        let mut key = Self { variable: settings.key_env.clone(), ..Self::default() };
        if let Some(line) = &settings.key_command {
            // Windows has backslashes in its paths, not as escapes.
            let line = if cfg!(windows) { line.replace('\\', "\\\\") } else { line.clone() };
            key.command = shlex::split(&line).unwrap_or_default();
            if key.command.is_empty() {
                return Err("`key-command` is empty or has an unclosed quote".into());
            }
        }
        Ok(key)
    }

    pub fn is_given(&self) -> bool {
        !self.command.is_empty() || self.variable.as_deref().and_then(variable).is_some()
    }

    /// Returns the key, if there is one. A command's key is kept for later calls.
    pub async fn get(&self) -> Result<Option<String>, Fault> {
        let Some((program, arguments)) = self.command.split_first() else {
            return Ok(self.variable.as_deref().and_then(variable));
        };
        let mut last_run = self.last_run.lock().await;
        if let Some(run) = &*last_run
            && (run.key.is_ok() || run.ended.elapsed() < FAILURE_SHARED)
        {
            return run.key.clone().map(Some);
        }
        let key = run_command(program, arguments).await;
        *last_run = Some(CommandRun { key: key.clone(), ended: Instant::now() });
        key.map(Some)
    }

    /// Forgets a command's key that the server has rejected, as it may have expired. A fresh key is kept.
    pub async fn forget_if_old(&self) {
        self.last_run.lock().await.take_if(|run| run.ended.elapsed() > COMMAND_TIMEOUT);
    }

    /// What to do when the server wants a key, or a better one.
    pub fn advice(&self) -> String {
        match &self.variable {
            _ if !self.command.is_empty() => "check the key that its `key-command` prints".into(),
            Some(name) if self.is_given() => format!("check the key in {name}"),
            Some(name) => format!("set {name} to your key"),
            None => "no key was sent; give its `url` and `key-env` in a [servers.NAME] table of the settings"
                .into(),
        }
    }
}

/// The trimmed value of an environment variable. An empty value counts as unset.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    if value.is_empty() { None } else { Some(value) }
}

/// Runs a key's command. A fault repeats neither the arguments nor the output, since either may hold the key.
async fn run_command(program: &str, arguments: &[String]) -> Result<String, Fault> {
    let failed =
        |how: String| Err(Fault::new(FaultKind::Key, format!("its `key-command`, `{program}`, {how}")));
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = match tokio::time::timeout(COMMAND_TIMEOUT, command.output()).await {
        Ok(Ok(output)) if output.status.success() => output,
        Ok(Ok(output)) => return failed(format!("failed ({})", output.status)),
        Ok(Err(cause)) => return failed(format!("could not be started: {cause}")),
        Err(_) => return failed(format!("did not end within {} s", COMMAND_TIMEOUT.as_secs())),
    };
    // Password managers print the secret first and notes after it.
    match String::from_utf8_lossy(&output.stdout).trim_start().lines().next() {
        Some(key) => Ok(key.trim().into()),
        None => failed("printed nothing".into()),
    }
}
