//! A server's key: where it comes from. It has no `Debug`, so that it cannot be printed by accident.

use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::process::Command;

use super::ServerSettings;

/// Long enough to unlock a password manager.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// The calls that were waiting for a failed command share its failure, and do not each run it.
const FAILURE_SHARED: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Key {
    variable: Option<String>,
    command: Option<Vec<String>>,
    printed: tokio::sync::Mutex<Option<(Result<String, String>, Instant)>>,
}

impl Key {
    pub fn new(settings: &ServerSettings) -> Result<Self, String> {
        let words = |line: &String| {
            // Windows has backslashes in its paths, not as escapes.
            let line = if cfg!(windows) { line.replace('\\', "\\\\") } else { line.clone() };
            let words = shlex::split(&line).filter(|words| !words.is_empty());
            words.ok_or("`key-command` is empty or has an unclosed quote")
        };
        let command = settings.key_command.as_ref().map(words).transpose()?;
        Ok(Self { variable: settings.key_env.clone(), command, printed: Default::default() })
    }

    pub fn is_given(&self) -> bool {
        self.command.is_some() || self.variable.as_deref().and_then(variable).is_some()
    }

    pub async fn get(&self) -> Result<Option<String>, String> {
        let Some(command) = &self.command else { return Ok(self.variable.as_deref().and_then(variable)) };
        let mut printed = self.printed.lock().await;
        let known = printed.as_ref().filter(|(result, at)| result.is_ok() || at.elapsed() < FAILURE_SHARED);
        let result = match known {
            Some((result, _)) => result.clone(),
            None => printed.insert((run(command).await, Instant::now())).0.clone(),
        };
        result.map(Some)
    }

    /// Has the command run again next time, as what it printed may have expired.
    pub async fn rejected(&self) {
        self.printed.lock().await.take_if(|(_, at)| at.elapsed() > COMMAND_TIMEOUT);
    }

    /// What to do when the server wants a key, or a better one.
    pub fn advice(&self) -> String {
        match (&self.command, &self.variable) {
            (Some(_), _) => "check the key that its `key-command` prints".into(),
            (None, Some(name)) if self.is_given() => format!("check the key in {name}"),
            (None, Some(name)) => format!("set {name} to your key"),
            (None, None) => {
                "no key was sent; give its `url` and `key-env` in a [servers.NAME] table of the settings"
                    .into()
            }
        }
    }
}

/// The trimmed value of a variable. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// An error repeats neither the arguments nor the output, since either may hold the key.
async fn run(words: &[String]) -> Result<String, String> {
    let (program, arguments) = words.split_first().ok_or("its `key-command` is empty")?;
    let failed = |how: String| format!("its `key-command`, `{program}`, {how}");
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(COMMAND_TIMEOUT, command.output())
        .await
        .map_err(|_| failed(format!("did not end within {} s", COMMAND_TIMEOUT.as_secs())))?
        .map_err(|cause| failed(format!("could not be started: {cause}")))?;
    if !output.status.success() {
        return Err(failed(format!("failed ({})", output.status)));
    }
    // Password managers print the secret first and notes after it.
    let text = String::from_utf8_lossy(&output.stdout);
    let key = text.lines().map(str::trim).find(|line| !line.is_empty());
    key.map(Into::into).ok_or_else(|| failed("printed nothing".into()))
}
