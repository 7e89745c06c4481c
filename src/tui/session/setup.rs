//! What the user has chosen to run, and the models that could be chosen.

use std::sync::Arc;

use crate::method::{Library, Setup};
use crate::model::ServerReport;
use crate::trial::Variant;
use crate::workspace::Bookmark;

#[derive(Default)]
pub struct Servers {
    pub reports: Vec<ServerReport>,
    /// The number of searches under way.
    pub searching: u32,
    pub was_judge_offered: bool,
}

pub struct SetupState {
    /// The user's own set-up. The trial on show has another while a variant from the results is viewed.
    pub own: Setup,
    /// The variant of `own`.
    pub variant: Arc<Variant>,
    /// The prompt folder as it is on disk. The library of `own` differs once a stored variant has been adopted.
    pub on_disk: Library,
    /// A variant whose file has changed. It stays on show while its trial runs.
    pub outdated: Option<Arc<Variant>>,
    /// The variants that the command line asked for.
    pub given_variants: Vec<Arc<Variant>>,
    /// How many samples a run of many questions takes of each.
    pub samples: u32,
    /// Nobody has chosen a model yet, so the first run asks for one.
    pub needs_model: bool,
    pub servers: Servers,
    pub saved_bookmark: Option<Bookmark>,
}

impl SetupState {
    pub fn new(own: Setup, given_variants: Vec<Arc<Variant>>, samples: u32, needs_model: bool) -> Self {
        Self {
            variant: Arc::new(own.variant()),
            on_disk: own.library.clone(),
            own,
            outdated: None,
            given_variants,
            samples,
            needs_model,
            servers: Servers::default(),
            saved_bookmark: None,
        }
    }

    pub fn replace(&mut self, setup: Setup) {
        self.variant = Arc::new(setup.variant());
        self.own = setup;
    }

    /// The user's own models and prompts, with the method and the techniques of a recorded variant.
    pub fn with_method_of(&self, variant: &Variant) -> Setup {
        let mut setup = self.own.clone();
        if setup.method.name != variant.method.name {
            setup.method = variant.method.clone();
        }
        if let Some(techniques) = &variant.techniques {
            setup.techniques = techniques.clone();
        }
        setup
    }
}
