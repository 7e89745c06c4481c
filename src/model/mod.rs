//! Models: the servers that hold them and the built-in engine.

pub mod builtin;
mod exchange;
mod http;
pub mod hub;
mod spec;

pub use exchange::{
    Completion, ErrorKind, Finish, Message, ModelError, Progress, Request, Role, Status, Usage,
};
pub use spec::ModelSpec;
