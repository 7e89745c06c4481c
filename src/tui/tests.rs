//! The screen, driven by messages.
