//! `sot [FILE]`: opens the explorer.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::choices::{self, Choices, Limits};
use super::selection::{Reading, Selection};
use crate::config::{Home, Settings};
use crate::method::Setup;
use crate::tui::{self, Bookmark, Launch};
use crate::workspace::{RECORDING, SetSource};

#[derive(clap::Args)]
pub struct Args {
    /// A file of questions, a bundle, a data set's or a stored set's name, samples, recorded or own [default: the set that was open last]
    file: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, home: Home) -> Result<ExitCode> {
    // The first frame scores a trial, and another core can get ready for that while the questions are read.
    std::thread::spawn(crate::answer::warm_up);
    let mut workspace = super::open(&home, (&args.limits).into())?;
    let library = args.choices.library(&home)?;
    let mut warnings = library.strays();
    warnings.extend(library.techniques().err().map(|error| error.to_string()));
    let bookmark: Option<Bookmark> = workspace.bookmark()?;
    // Naming a file starts afresh, with the same variant as `sot run` would have.
    let resumed = bookmark.as_ref().filter(|_| args.file.is_none());
    if let Some([narrator, solver]) =
        resumed.and_then(Bookmark::served_models).filter(|_| !args.choices.names_a_model(&workspace.settings))
    {
        workspace.settings.narrator = Some(narrator);
        workspace.settings.solver = Some(solver);
    }
    let imported = workspace.just_imported()?;
    let named = args.file.or(imported.as_ref().map(PathBuf::from)).map(|file| args.reading.source(file));
    let last = bookmark.as_ref().map(|left| &left.source).filter(|source| !source.is_named(RECORDING));
    let mut set = match (&named, last) {
        (Some(source), _) => workspace.open_to_explore(source)?,
        (None, Some(source)) => workspace.open_set(source).or_else(|error| {
            let error = anyhow::Error::from(error);
            warnings.push(format!("these are the samples, since the last set cannot be opened: {error:#}"));
            workspace.open_set(&SetSource::samples())
        })?,
        (None, None) => workspace.open_set(&SetSource::samples())?,
    };
    let has_no_place = named.is_none() && last.is_none();
    tui::require_terminal()?;
    if imported.is_some() {
        workspace.set_just_imported(None)?;
    }
    warnings.extend(set.warnings.iter().cloned());

    let setup = args.choices.setup(&workspace, library, |setup| {
        if let Some(left) = resumed {
            warnings.extend(left.restore(setup));
        }
    })?;
    if args.choices.names_a_model(&Settings::default()) {
        // The bookmark will bring them back, whether or not they are run.
        workspace.keep_named_models()?;
    }
    // A broken prompt, or a model from the settings that cannot work, is best mended from inside.
    match workspace.check_models(&setup) {
        Err(error) if args.choices.names_a_model(&Settings::default()) => return Err(error.into()),
        checked => warnings.extend(checked.err().map(|error| error.to_string())),
    }
    warnings.extend(setup.check().err().map(|error| error.to_string()));
    warnings.extend(setup.library.encoding_warnings.iter().cloned());
    warnings.dedup();
    args.selection.held_out.map_or(Ok(()), |share| workspace.hold_out(&set.name, share))?;
    let chosen = args.selection.apply(&set.questions, setup.seed)?;
    let chosen: HashSet<_> = chosen.iter().map(Arc::as_ptr).collect();
    let variants = choices::variants(&args.choices.multiply(&workspace.settings, &setup)?);
    let first_run = !args.choices.names_a_model(&workspace.settings);
    let selection: Vec<usize> = (0..set.questions.len())
        .filter(|&index| chosen.contains(&Arc::as_ptr(&set.questions[index])))
        .collect();
    let asks_for_nothing = first_run
        && selection.len() == set.questions.len()
        && matches!(&variants[..], [only] if **only == Setup::new(setup.solver.clone()).variant());
    if has_no_place && asks_for_nothing {
        match workspace.open_to_explore(&SetSource::named(RECORDING)) {
            Ok(recording) => set = recording,
            Err(error) => warnings.push(format!("{:#}", anyhow::Error::from(error))),
        }
    }
    let launch = Launch {
        variants,
        samples: args.choices.samples,
        pick: args.selection.pick(),
        ablation: args.choices.ablation(),
        selection,
        ahead: workspace.settings.ahead,
        first_run,
        setup,
        set,
        bookmark,
        warnings,
    };
    tui::explore(launch, workspace).map(ExitCode::from)
}
