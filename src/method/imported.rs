//! Another tool's replies as trials of a method of one stage.

use std::path::Path;

use super::{Setup, library, verdict};
use crate::model::{Completion, Message, ModelSpec};
use crate::question::Order;
use crate::trial::{Digest, IMPORTED, Job, Outcome, Stage, StageState, Trial, Variant, Verdict};

/// The method of imported trials. Stored variants rest on its stage and prompt, so they never change.
const METHOD: &str = r#"summary = "another tool's results"

[[stage]]
name = "reply"
label = "solve"
prompt = "{{ question }}\n\n{{ options }}\n\n{{ format }}"
"#;

pub fn variant(model: ModelSpec, origin: Digest) -> Variant {
    let method = library::parse_method(IMPORTED, Path::new(IMPORTED), METHOD).expect("the method is valid");
    let variant = Setup { method, ..Setup::new(model) }.variant();
    // Without a shuffle, the options stay as that tool's model saw them.
    Variant { origin: Some(origin), order: Order::Original, ..variant }
}

/// Makes a trial of another tool's reply or error, and scores it with our reader.
pub fn trial(job: Job, messages: Vec<Message>, reply: Result<Completion, String>) -> Trial {
    let id = job.variant.method.last().name.into();
    let origin = job.variant.origin.unwrap_or_default();
    let key = job.call(id, messages.clone()).key().imported(job.id().0).imported(origin);
    let stage = |state| Stage::new(id, job.variant.solver.clone(), messages, state);
    let (stage, verdict) = match reply {
        Err(why) => (stage(StageState::Failed(why.clone())), Verdict::error(why)),
        Ok(completion) => (
            Stage { key: Some(key), completion, ..stage(StageState::Done { reused: true, seconds: 0.0 }) },
            Verdict { solution: Some(id), ..Verdict::bare(Outcome::NoAnswer) },
        ),
    };
    let trial = Trial { stages: vec![stage], verdict: Some(verdict), ..Trial::new(job) };
    Trial { verdict: verdict::reread(&trial).or(trial.verdict.clone()), ..trial }
}
