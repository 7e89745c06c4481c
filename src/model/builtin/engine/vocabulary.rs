//! Text to tokens, tokens to text, and which tokens a JSON schema allows.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{JsonCompileOptions, Matcher, ParserFactory};
use serde_json::Value;
use tokenizers::Tokenizer;

use super::config::Config;
use super::files::read_text;
use crate::model::builtin::safetensors::damaged;

/// A noncharacter, which marks where a prompt is tokenised in two parts.
const SEAM: char = '\u{FDD0}';

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// The bytes of each token. A control token's begin with `TokTrie::SPECIAL_TOKEN_MARKER`.
    bytes: Vec<Vec<u8>>,
    controls: Vec<String>,
    ends: Vec<u32>,
    /// Built on first use, since few calls ask for a schema.
    grammars: OnceLock<Result<ParserFactory, String>>,
}

impl Vocabulary {
    pub fn load(path: &Path, config: &Config, end_token: Option<&str>) -> Result<Self> {
        let text = read_text(path)?;
        let mut tokenizer =
            Tokenizer::from_bytes(&text).map_err(|e| anyhow!(e)).with_context(|| damaged(path))?;
        // A prompt that is too long is refused, never shortened in silence.
        tokenizer.with_padding(None).with_truncation(None).map_err(|error| anyhow!(error))?;
        let mut bytes = llguidance::token_bytes_from_tokenizer_json(&serde_json::from_str(&text)?)
            .context("its tokenizer is of a kind that the built-in engine lacks (choose another model)")?;
        bytes.resize(config.vocabulary, Vec::new());

        let named =
            end_token.into_iter().chain(["<|endoftext|>"]).filter_map(|name| tokenizer.token_to_id(name));
        let mut ends: Vec<_> = named.chain(config.end_tokens.iter().copied()).collect();
        ends.retain(|&id| (id as usize) < bytes.len());
        ensure!(!ends.is_empty(), "it names no token that ends a reply; choose another model");
        let added = tokenizer.get_added_tokens_decoder().into_values();
        let controls = added.filter(|token| token.special).map(|token| token.content).collect();
        Ok(Self { tokenizer, bytes, controls, ends, grammars: OnceLock::new() })
    }

    /// Marks a message so that `encode` reads the likes of `<|im_end|>` in it as plain text.
    pub fn escape(&self, text: &str) -> String {
        self.controls.iter().fold(text.to_owned(), |text, control| {
            let mut rest = control.chars();
            match rest.next() {
                Some(first) => text.replace(control, &format!("{first}{SEAM}{}", rest.as_str())),
                None => text,
            }
        })
    }

    /// Adds no tokens of its own: the chat template has placed them.
    pub fn encode(&self, prompt: &str) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        for part in prompt.split(SEAM) {
            tokens.extend(self.tokenizer.encode_fast(part, false).map_err(|error| anyhow!(error))?.get_ids());
        }
        Ok(tokens)
    }

    pub fn ends_reply(&self, token: u32) -> bool {
        self.ends.contains(&token)
    }

    /// Empty for a control token. It may begin or end inside a character.
    pub fn bytes(&self, token: u32) -> &[u8] {
        let bytes = self.bytes.get(token as usize);
        bytes.filter(|bytes| bytes.first() != Some(&TokTrie::SPECIAL_TOKEN_MARKER)).map_or(&[], Vec::as_slice)
    }

    /// Follows a reply token by token, and says which may come next.
    pub fn matcher(&self, schema: &Value) -> Result<Matcher> {
        let grammars = self.grammars.get_or_init(|| self.grammars().map_err(|error| error.to_string()));
        let grammars = grammars.as_ref().map_err(|error| anyhow!("{error}"))?;
        ensure!(schema.is_object(), "it is not an object");
        // One fixed layout: given a choice of white space, a small model writes nothing else.
        let layout = JsonCompileOptions {
            item_separator: ", ".into(),
            key_separator: ": ".into(),
            whitespace_flexible: false,
            ..JsonCompileOptions::default()
        };
        let mut schema = schema.clone();
        layout.apply_to(&mut schema);
        Ok(Matcher::new(Ok(grammars.create_parser(TopLevelGrammar::from_json_schema(schema))?)))
    }

    fn grammars(&self) -> Result<ParserFactory> {
        let info = TokRxInfo::new(self.bytes.len() as u32, *self.ends.first().context("no end token")?);
        let tokens: TokEnv = Arc::new(ApproximateTokEnv::new(TokTrie::from(&info, &self.bytes)));
        let mut grammars = ParserFactory::new_simple(&tokens)?;
        grammars.quiet();
        Ok(grammars)
    }
}
