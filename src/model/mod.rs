//! Models: the servers that hold them and the built-in engine.

mod address;
mod bodies;
pub mod builtin;
mod client;
mod endpoint;
mod exchange;
mod http;
pub mod hub;
mod meter;
mod models;
mod nearest;
mod paper;
mod price;
mod repeats;
pub mod secrets;
mod server;
mod spec;
mod stream;
mod thinking;

pub use bodies::{Bodies, Fields, ServerFields};
pub use client::{Client, Reach};
pub use endpoint::{Endpoint, OtherModel};
pub use exchange::{
    BRIEF, Completion, ErrorKind, Finish, Message, ModelError, NO_PREFILL, Progress, Request, Role, Status,
    TooLong, Usage,
};
pub use meter::{Basis, Charge, Meter};
pub use models::Models;
pub use nearest::nearest;
pub use price::Price;
pub use server::{Listed, ServerReport, ServerSettings, ServerState};
pub use spec::ModelSpec;
pub use stream::MARKERS;
pub use thinking::Thinking;
