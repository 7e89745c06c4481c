//! What a call reports while it runs.

use std::time::Instant;

pub type OnProgress<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

#[derive(Clone, Debug, PartialEq)]
pub enum Progress<'a> {
    Reply(&'a str),
    Reasoning(&'a str),
    /// Forget the text so far: the stream starts again, or what looked like a reply was reasoning.
    Restart,
    /// Why no text is arriving. A status holds until the next text or status.
    Status(Status),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "builtin"), allow(dead_code, reason = "only the engine downloads and reads"))]
pub enum Status {
    /// The request is on its way, or the server has yet to write.
    Waiting,
    Downloading {
        what: String,
        done: u64,
        total: Option<u64>,
    },
    /// The model is being loaded; the text says what is going on.
    Loading(String),
    ReadingPrompt {
        done: u32,
        total: u32,
    },
    Retrying {
        at: Instant,
        attempt: u32,
        cause: String,
    },
}
