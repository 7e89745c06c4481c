//! Where things are kept, and the user's settings.

mod home;
mod settings;

pub use home::Home;
pub use settings::Settings;
