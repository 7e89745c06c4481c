//! Calls that give no text by the model's own doing. Each is a result with a score of 0, and never an error.

use std::collections::BTreeSet;

use super::{Halt, Reply};
use crate::model::{Message, TooLong};
use crate::trial::Variant;

/// For an estimate, where the server does not count a prompt that it refuses.
const BYTES_PER_TOKEN: f64 = 4.0;

/// Says why a stage's reply has no text, and what the user can do.
pub fn halt(variant: &Variant, reply: &Reply) -> Halt {
    let stage = variant.method.call_label(reply.stage);
    let completion = &reply.completion;
    if completion.was_refused() {
        return Halt::NoRoom(format!(
            "the replies before {stage} made its prompt too long for the context window; lower --max-tokens, or \
             give the server a larger window and say so in its `window` setting"
        ));
    }
    if completion.has_looped() {
        return Halt::NoRoom(format!("{stage} was stopped for repeating itself before it wrote any text"));
    }
    if !reply.is_cut_off() && completion.has_thought() {
        return Halt::Blank(format!(
            "{stage} only thought, and wrote no text; if most replies do, try --thinking off or check the \
             server's reasoning parser"
        ));
    }
    if !reply.is_cut_off() {
        return Halt::Blank(format!("{stage} ended its reply without any text, beside any hidden thinking"));
    }
    let cap = variant.max_tokens_for(variant.model_for(reply.stage.name));
    let has_cap_left = !completion.usage.estimated
        && completion.usage.completion_tokens < cap
        && completion.adaptations.iter().any(|words| words.contains("lowered"));
    let limit = if has_cap_left {
        "all the room that the server gave it".into()
    } else {
        format!("its cap of {cap} tokens")
    };
    let step = if has_cap_left { "its window or limit" } else { "--max-tokens" };
    Halt::NoRoom(format!(
        "{stage} spent {limit} on thinking and wrote no text; raise {step}, or lower --thinking"
    ))
}

/// Whether a prompt would have fitted without the `earlier` replies in it. If not, the question alone is too long
/// for the server, which says nothing of the model.
pub fn replies_overflowed(sizes: TooLong, messages: &[Message], earlier: &[&str]) -> bool {
    let bytes: usize = messages.iter().map(|message| message.content.len()).sum();
    let mut written = 0;
    // One reply can fill placeholders of two names.
    for reply in BTreeSet::from_iter(earlier.iter().copied()) {
        for message in messages {
            written += message.content.matches(reply).count() * reply.len();
        }
    }
    if written == 0 {
        return false;
    }
    let written_share = written as f64 / bytes as f64;
    let Some(window) = sizes.window.map(f64::from) else { return written_share >= 0.5 };
    let tokens = sizes.prompt.map_or(bytes as f64 / BYTES_PER_TOKEN, f64::from);
    tokens * (1.0 - written_share) < window
}
