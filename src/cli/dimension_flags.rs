//! The flag of each dimension of a variant, made from the table of dimensions.

use std::collections::HashMap;

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::method::{Flag, Setting, Setup};

/// The words that the command line gave, by the name of their dimension.
pub struct DimensionFlags(HashMap<&'static str, Vec<String>>);

impl DimensionFlags {
    /// The words given for one dimension. There are none if its flag is absent.
    pub fn words(&self, dimension: &str) -> &[String] {
        self.0.get(dimension).map(Vec::as_slice).unwrap_or_default()
    }

    /// Returns the set-up with the first value of each flag that is given.
    pub fn with_first_values(&self, mut setup: Setup) -> Result<Setup> {
        for (dimension, setting) in Setting::all() {
            if let Some(word) = self.words(dimension.name).first() {
                setup = setting.setups_for(&setup, word).context(format!("--{}", dimension.name))?.remove(0);
            }
        }
        Ok(setup)
    }

    /// Replaces each set-up by one for every combination of the values of the dimensions whose name `is_wanted`.
    pub fn multiply(&self, mut setups: Vec<Setup>, is_wanted: fn(&str) -> bool) -> Result<Vec<Setup>> {
        for (dimension, setting) in Setting::all() {
            let words = self.words(dimension.name);
            if words.is_empty() || !is_wanted(dimension.name) {
                continue;
            }
            for setup in std::mem::take(&mut setups) {
                for word in words {
                    setups.extend(setting.setups_for(&setup, word).context(format!("--{}", dimension.name))?);
                }
            }
        }
        Ok(setups)
    }
}

impl clap::Args for DimensionFlags {
    fn augment_args(command: Command) -> Command {
        command.args(Setting::all().map(|(dimension, setting)| {
            let arg = Arg::new(dimension.name).long(dimension.name).help(&setting.help);
            // To a setting an empty text means the default, but here it is more likely an unset shell variable.
            let word = NonEmptyStringValueParser::new();
            match setting.flag {
                Flag::Number(letter) => arg.value_name(letter).value_parser(word),
                Flag::List => {
                    arg.value_name("LIST").value_parser(word).value_delimiter(',').action(ArgAction::Append)
                }
                Flag::Set => arg.value_name("LIST"),
                Flag::Off(flag) => {
                    arg.long(flag).action(ArgAction::Set).num_args(0).default_missing_value("off")
                }
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DimensionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = HashMap::new();
        for (dimension, _) in Setting::all() {
            if let Some(words) = matches.get_many::<String>(dimension.name) {
                given.insert(dimension.name, words.cloned().collect());
            }
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
