//! Writing the results to a file.

use std::path::{Path, PathBuf};

use super::reports::judged_by;
use crate::analysis::{Scope, ScopedResults};
use crate::file;
use crate::trial::Results;
use crate::tui::dialogs::LineInput;
use crate::tui::{Lane, Session};
use crate::workspace::Workspace;

/// `judge` is the one whose counts are written, if the user has chosen one.
pub fn ask_for_path(session: &mut Session, scope: Scope, judge: Option<String>) {
    let results = session.selection.results.clone();
    if results.trials.is_empty() {
        return session.say("There are no results to export yet.");
    }
    let suggestion = format!("{}-results.html", session.selection.set.name.replace('/', "-"));
    let take = move |session: &mut Session, path: &str| {
        let (results, judge, path) = (results.clone(), judge.clone(), PathBuf::from(path));
        let scope = Scope { short_names: false, ..scope.clone() };
        let work = move |workspace: &Workspace| write(workspace, &judged_by(results, judge), &scope, &path);
        session.tasks.read_trials(&session.selection.set, Lane::Any, work, Session::say);
        Ok(())
    };
    session.screens.open(LineInput::new("enter writes a page (.html) or bundle (.sot)", &suggestion, take));
}

/// Writes a bundle or a page, as the path's extension says, and returns what to tell the user.
fn write(workspace: &Workspace, results: &Results, scope: &Scope, path: &Path) -> anyhow::Result<String> {
    anyhow::ensure!(!path.exists(), "{} exists, and is left as it is; choose another name", path.display());
    let mut said = vec![format!("Wrote {}", std::path::absolute(path)?.display())];
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sot")) {
        let sets = vec![ScopedResults::borrowed(results, scope)];
        said.extend(workspace.export_bundle(path, sets, None)?.left_out);
    } else {
        file::replace_with(path, |out| workspace.write_html_page(results, scope, out))?;
    }
    Ok(said.join(". "))
}
