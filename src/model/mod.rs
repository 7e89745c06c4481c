//! Models: the servers that hold them and the built-in engine.

mod address;
pub mod builtin;
mod exchange;
mod http;
pub mod hub;
mod models;
mod nearest;
mod paper;
mod price;
mod server;
mod spec;
mod stream;

pub use exchange::{
    Completion, ErrorKind, Finish, Message, ModelError, Progress, Request, Role, Status, Usage,
};
pub use models::{Models, Reach};
pub use nearest::nearest;
pub use price::Price;
pub use server::{Listed, ServerReport, ServerSettings, ServerState};
pub use spec::ModelSpec;
