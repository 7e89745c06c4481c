//! `sot [FILE]`: opens the explorer.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::choices::{self, Choices, Limits};
use super::experiment;
use super::selection::{ReadingFlags, SelectionFlags};
use crate::config::{Home, Settings};
use crate::method::Setup;
use crate::tui::{self, Launch};
use crate::workspace::{Bookmark, OpenSet, RECORDING, SetSource, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// A file of questions, a bundle, a data set's or a stored set's name, samples, recorded or own [default: the set that was open last]
    file: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, home: Home) -> Result<ExitCode> {
    if let Some(file) = args.file.as_ref().filter(|file| experiment::is_toml(file)) {
        bail!(
            "{0} is an experiment; run it with `sot run {0}`, and open one of its sets here",
            file.display()
        );
    }
    // The first frame scores a trial, and another core can get ready for that while the questions are read.
    std::thread::spawn(crate::answer::warm_up);
    let mut workspace = super::open(&home, (&args.limits).into())?;
    let library = args.choices.library(&home)?;
    let mut warnings = library.strays();
    warnings.extend(library.techniques().err().map(|error| error.to_string()));
    let bookmark = workspace.bookmark()?;
    // Naming a file starts afresh, with the same variant as `sot run` would have.
    let resumed = if args.file.is_none() { bookmark.as_ref() } else { None };
    if !args.choices.names_a_model(&workspace.settings)
        && let Some([narrator, solver]) = resumed.and_then(Bookmark::served_models)
    {
        workspace.settings.narrator = Some(narrator);
        workspace.settings.solver = Some(solver);
    }

    let imported = workspace.just_imported()?;
    let place = args.file.or(imported.clone().map(PathBuf::from));
    let last_set = bookmark.as_ref().map(|left| &left.source).filter(|source| !source.is_named(RECORDING));
    let has_place = place.is_some() || last_set.is_some();
    let mut set = match place {
        Some(place) => workspace.open_to_explore(&args.reading.source(place))?,
        None => reopen(&workspace, last_set, &mut warnings)?,
    };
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
    let flags_name_a_model = args.choices.names_a_model(&Settings::default());
    if flags_name_a_model {
        // The bookmark will bring these models back, whether or not they are run.
        workspace.keep_named_models()?;
    }
    // A broken prompt, or a model from the settings that cannot work, is best mended from inside.
    match workspace.check_models(&setup) {
        Ok(()) => {}
        Err(error) if flags_name_a_model => return Err(error.into()),
        Err(error) => warnings.push(error.to_string()),
    }
    warnings.extend(setup.check().err().map(|error| error.to_string()));
    warnings.extend(setup.library.encoding_warnings.iter().cloned());
    warnings.dedup();

    if let Some(share) = args.selection.held_out {
        workspace.hold_out(&set.name, share)?;
    }
    args.selection.check(&set.questions)?;
    let mut selection = args.selection.positions(&set.questions, setup.seed);
    ensure!(!selection.is_empty(), "no question matches; loosen --subject, --type or --id");
    let variants = choices::variants(&args.choices.multiply(&workspace.settings, &setup)?);
    let first_run = !args.choices.names_a_model(&workspace.settings);
    let has_default_variant =
        variants.len() == 1 && *variants[0] == Setup::new(setup.solver.clone()).variant();
    // A user who has asked for nothing in particular is shown the recording.
    if first_run && !has_place && has_default_variant && selection.len() == set.questions.len() {
        match workspace.open_recording(&set) {
            Ok(recording) => set = recording,
            Err(error) => warnings.push(format!("{:#}", anyhow::Error::from(error))),
        }
        selection = (0..set.questions.len()).collect();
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

/// Opens the set that was open `last`, or else the samples.
fn reopen(workspace: &Workspace, last: Option<&SetSource>, warnings: &mut Vec<String>) -> Result<OpenSet> {
    if let Some(source) = last {
        let error = match workspace.open_set(source) {
            Ok(set) => return Ok(set),
            Err(error) => anyhow::Error::from(error),
        };
        warnings.push(format!("these are the samples, since the last set cannot be opened: {error:#}"));
    }
    Ok(workspace.open_set(&SetSource::samples())?)
}
