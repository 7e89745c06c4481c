//! Which model, on which server.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModelSpec {
    /// `builtin:HUB_ID_OR_PATH`. Plain `builtin` is resolved when parsed, so a spec means one model for good.
    Builtin { model: String },
    /// `SERVER:MODEL`, on a preset or a server from the settings.
    Named { server: String, model: String },
    /// `MODEL@URL`, on any OpenAI-compatible server.
    Url { model: String, url: String },
}

impl ModelSpec {
    pub fn model(&self) -> &str {
        let (Self::Builtin { model } | Self::Named { model, .. } | Self::Url { model, .. }) = self;
        model
    }

    /// The server's name, or its URL if it has none.
    pub fn server(&self) -> &str {
        match self {
            Self::Builtin { .. } => "builtin",
            Self::Named { server, .. } => server,
            Self::Url { url, .. } => url,
        }
    }
}

impl std::fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Url { model, url } => write!(f, "{model}@{url}"),
            _ => write!(f, "{}:{}", self.server(), self.model()),
        }
    }
}
