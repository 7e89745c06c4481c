//! `sot [FILE]`: opens the explorer.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::choices::{Choices, Limits, check_models};
use super::selection::{Reading, Selection};
use crate::config::{Home, Settings};
use crate::run::Source;
use crate::tui::{self, Launch, Place, Services};

#[derive(clap::Args)]
pub struct Args {
    /// A file of questions, a data set's name, samples or own [default: the set that was open last]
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
    let mut settings = Settings::load(&home)?;
    let engine = super::engine(&home, &settings, &args.limits)?;
    let store = &engine.store;
    let folder = args.choices.folder(&home)?;
    let mut warnings = folder.strays();
    let place: Option<Place> = store.recall(Place::KEY)?;
    // Naming a file starts afresh, with the same variant as `sot run` would have.
    let resumed = place.as_ref().filter(|_| args.file.is_none());
    if let Some(models) =
        resumed.and_then(Place::served_models).filter(|_| !args.choices.names_a_model(&settings))
    {
        [settings.narrator, settings.solver] = models.map(Some);
    }
    let set = match (args.file, &place) {
        (Some(file), _) => args.reading.source(file).open(store)?,
        (None, Some(place)) => place.source.open(store).or_else(|error| {
            warnings.push(format!("these are the samples, since the last set cannot be opened: {error:#}"));
            Source::samples().open(store)
        })?,
        (None, None) => Source::samples().open(store)?,
    };
    tui::require_terminal()?;
    warnings.extend(set.warnings.iter().cloned());

    let setup = args
        .choices
        .setup(&settings, folder.read()?, |setup| resumed.iter().for_each(|place| place.restore(setup)))?;
    // A broken prompt, or a model from the settings that cannot work, is best mended from inside.
    match check_models(&setup, &engine.models) {
        Err(error) if args.choices.names_a_model(&Settings::default()) => return Err(error),
        checked => warnings.extend(checked.err().map(|error| error.to_string())),
    }
    warnings.extend(setup.check().err());
    args.selection.held_out.map_or(Ok(()), |share| store.hold_out(&set.name, share))?;
    let chosen = args.selection.apply(&set.questions, setup.seed)?;
    let chosen: HashSet<_> = chosen.iter().map(Arc::as_ptr).collect();
    let launch = Launch {
        variants: args
            .choices
            .multiply(&settings, &setup)?
            .iter()
            .map(|setup| Arc::new(setup.variant()))
            .collect(),
        samples: args.choices.samples,
        ablation: args.choices.ablation(),
        selection: (0..set.questions.len())
            .filter(|&index| chosen.contains(&Arc::as_ptr(&set.questions[index])))
            .collect(),
        first_run: !args.choices.names_a_model(&settings),
        setup,
        set,
        place,
        warnings,
    };
    tui::explore(launch, Services { home, settings, folder, engine }).map(ExitCode::from)
}
