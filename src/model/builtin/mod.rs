//! The engine that runs a small model on this machine.
