//! The results' tasks.

use std::path::Path;
use std::sync::mpsc::Sender;

use crate::analysis::{Scope, ScopedResults, Table};
use crate::file;
use crate::trial::Results;
use crate::tui::message::Message;
use crate::workspace::Workspace;

pub fn export(
    workspace: &Workspace,
    results: &Results,
    scope: &Scope,
    path: &Path,
) -> anyhow::Result<String> {
    anyhow::ensure!(!path.exists(), "{} exists, and is left as it is; choose another name", path.display());
    let mut said = vec![format!("Wrote {}", path.display())];
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sot")) {
        true => said.extend(
            workspace.export_bundle(path, vec![ScopedResults::borrowed(results, scope)], None)?.left_out,
        ),
        false => file::replace_with(path, |out| workspace.write_html_page(results, scope, out))?,
    }
    Ok(said.join(". "))
}

/// A failure is told, and gives no tables.
pub async fn similarity(
    workspace: &Workspace,
    results: &Results,
    scope: &Scope,
    messages: Sender<Message>,
) -> Vec<Table> {
    let mut progress = |news| drop(messages.send(Message::Said(news)));
    let tables = workspace.similarity(results, scope, None, &mut progress).await;
    let _ = messages.send(
        tables
            .as_ref()
            .map_or_else(|error| Message::Failed(format!("{error:#}")), |_| Message::Said(String::new())),
    );
    tables.unwrap_or_default()
}
