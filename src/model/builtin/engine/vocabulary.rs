//! Text to tokens, tokens to text, and which tokens a JSON schema allows.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{JsonCompileOptions, Matcher, ParserFactory};
use serde_json::Value;
use tokenizers::Tokenizer;

use super::config::LlamaConfig;
use super::files::read_text;
use crate::model::builtin::safetensors::damaged;

/// A noncharacter, which marks where a prompt is tokenised in two parts.
const SEAM: char = '\u{FDD0}';

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// The bytes of each token. A control token's begin with `TokTrie::SPECIAL_TOKEN_MARKER`.
    bytes: Vec<Vec<u8>>,
    control_tokens: Vec<String>,
    end_tokens: Vec<u32>,
    /// Built on first use, since few calls ask for a schema.
    grammars: OnceLock<Result<ParserFactory>>,
}

impl Vocabulary {
    pub fn load(path: &Path, config: &LlamaConfig, end_token: Option<&str>) -> Result<Self> {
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
        let mut end_tokens: Vec<_> = named.chain(config.end_tokens.iter().copied()).collect();
        end_tokens.retain(|&id| (id as usize) < bytes.len());
        ensure!(!end_tokens.is_empty(), "it names no token that ends a reply; choose another model");
        let mut control_tokens = Vec::new();
        for (id, token) in tokenizer.get_added_tokens_decoder() {
            if token.special {
                control_tokens.push(token.content);
            } else if let Some(bytes) = bytes.get_mut(id as usize) {
                // `<think>` and its like are text, though llguidance takes them for control tokens.
                *bytes = token.content.into_bytes();
            }
        }
        Ok(Self { tokenizer, bytes, control_tokens, end_tokens, grammars: OnceLock::new() })
    }

    /// Marks a message so that `encode` reads the likes of `<|im_end|>` in it as plain text.
    pub fn escape(&self, text: &str) -> String {
        let mut escaped = text.to_owned();
        for token in self.control_tokens.iter().filter(|token| !token.is_empty()) {
            let (first, rest) = token.split_at(token.ceil_char_boundary(1));
            escaped = escaped.replace(token, &format!("{first}{SEAM}{rest}"));
        }
        escaped
    }

    /// Tokenises `prompt`. No control tokens are added, since the chat template has placed them.
    pub fn encode(&self, prompt: &str) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        for part in prompt.split(SEAM) {
            tokens.extend(self.tokenizer.encode_fast(part, false).map_err(|error| anyhow!(error))?.get_ids());
        }
        Ok(tokens)
    }

    pub fn ends_reply(&self, token: u32) -> bool {
        self.end_tokens.contains(&token)
    }

    /// The bytes of `token`, which may begin or end inside a character. A control token has none.
    pub fn bytes(&self, token: u32) -> &[u8] {
        match self.bytes.get(token as usize) {
            Some(bytes) if bytes.first() != Some(&TokTrie::SPECIAL_TOKEN_MARKER) => bytes,
            _ => &[],
        }
    }

    /// Makes a matcher that follows a reply token by token, and says which tokens `schema` allows next.
    pub fn matcher(&self, schema: &Value) -> Result<Matcher> {
        let grammars = self.grammars.get_or_init(|| self.build_grammars());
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

    fn build_grammars(&self) -> Result<ParserFactory> {
        let info = TokRxInfo::new(self.bytes.len() as u32, *self.end_tokens.first().context("no end token")?);
        let tokens: TokEnv = Arc::new(ApproximateTokEnv::new(TokTrie::from(&info, &self.bytes)));
        let mut grammars = ParserFactory::new_simple(&tokens)?;
        grammars.quiet();
        Ok(grammars)
    }
}
