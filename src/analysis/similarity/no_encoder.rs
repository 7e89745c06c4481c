//! The `Encoder` of a build without the `builtin` feature, which can never be opened.

use anyhow::{Result, bail};

use super::BertScore;

pub struct Encoder {
    pub description: String,
    never: Embedded,
}

pub enum Embedded {}

impl Encoder {
    pub async fn open(_name: &str, _progress: &mut (dyn FnMut(String) + Send)) -> Result<Self> {
        bail!("this build has no encoder; install sot with its default features")
    }

    pub fn embed(&self, _text: &str) -> Result<Option<Embedded>> {
        match self.never {}
    }

    pub fn score(&self, _candidate: &str, _reference: Option<&Embedded>) -> Result<BertScore> {
        match self.never {}
    }
}
