//! How long a run will take, and what it has to download first.

use std::fmt;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};

use crate::model::ModelSpec;
use crate::model::builtin::{self, Missing};
use crate::workspace::store::Pace;

/// The seconds that a token is guessed to take before a model has replied: from a fast service to a laptop.
const GUESSED_SECONDS_A_TOKEN: [f64; 2] = [0.01, 0.2];

/// The bytes a second of the line on which a download's time is reckoned: 100 Mbit/s.
const ASSUMED_BYTES_A_SECOND: u64 = 12_500_000;

/// The least and the most seconds that some calls are expected to take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunTime {
    least: f64,
    most: f64,
    is_guess: bool,
}

impl RunTime {
    /// The time of `calls` to one model that write `tokens` in all. `pace` is that of the model's stored calls.
    /// A server may or may not be quicker when it is sent several calls `at_once`, and the range covers both.
    pub fn of_calls(calls: f64, tokens: f64, pace: Option<Pace>, at_once: usize) -> Self {
        let [least, most] = match pace {
            Some(pace) => [(tokens * pace.seconds_a_token).max(calls * pace.shortest_call); 2],
            None => GUESSED_SECONDS_A_TOKEN.map(|seconds| tokens * seconds),
        };
        Self { least: least / at_once.max(1) as f64, most, is_guess: pace.is_none() && calls > 0.0 }
    }

    pub fn plus(self, more: Self) -> Self {
        Self {
            least: self.least + more.least,
            most: self.most + more.most,
            is_guess: self.is_guess || more.is_guess,
        }
    }
}

impl fmt::Display for RunTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, most] = [self.least, self.most].map(|seconds| duration(seconds as u64));
        if least == most {
            write!(out, "about {most}")?;
        } else {
            write!(out, "{least} to {most}")?;
        }
        if self.is_guess { write!(out, ", a guess until the model has replied") } else { Ok(()) }
    }
}

fn duration(seconds: u64) -> String {
    HumanDuration(Duration::from_secs(seconds.max(1))).to_string()
}

/// A built-in model whose files are not all on this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Download {
    model: String,
    missing: Missing,
}

impl Download {
    pub fn of(spec: &ModelSpec) -> Option<Self> {
        let ModelSpec::Builtin { model } = spec else { return None };
        Some(Self { model: spec.short(), missing: builtin::missing(model)? })
    }
}

impl fmt::Display for Download {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.missing {
            Missing::Bytes(bytes) => {
                let time = duration(bytes / ASSUMED_BYTES_A_SECOND);
                write!(out, "{}, once: {}, about {time} at 100 Mbit/s", self.model, DecimalBytes(bytes))
            }
            Missing::UnknownSize => write!(out, "{}, once; only the hub knows its size", self.model),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_follows_the_stored_pace_and_is_called_a_guess_without_one() {
        let pace = Some(Pace { seconds_a_token: 0.1, shortest_call: 2.0 });
        assert_eq!(RunTime::of_calls(10.0, 6000.0, pace, 1).to_string(), "about 10 minutes");
        assert_eq!(RunTime::of_calls(10.0, 6000.0, pace, 5).to_string(), "2 minutes to 10 minutes");
        // Calls that write one token each still have their prompts read.
        assert_eq!(RunTime::of_calls(20.0, 20.0, pace, 1).to_string(), "about 40 seconds");
        assert!(RunTime::of_calls(10.0, 6000.0, None, 1).to_string().contains("to 20 minutes, a guess"));
    }
}
