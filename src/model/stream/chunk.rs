//! One JSON object of a stream, in OpenAI's form or Ollama's. Every field is optional, and text is
//! borrowed, since a run reads a million of these.
//! Rare parts are boxed, as moving them showed in profiles.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Counts;

#[derive(Deserialize)]
pub struct Chunk<'a> {
    #[serde(borrow)]
    model: Option<Text<'a>>,
    object: Option<Text<'a>>,
    choices: Option<First<Choice<'a>>>,
    usage: Option<Box<Counts>>,
    error: Option<IgnoredAny>,
    x_groq: Option<Box<Groq>>,
    // Ollama's.
    message: Option<Box<Message<'a>>>,
    done: Option<bool>,
    done_reason: Option<Text<'a>>,
    prompt_eval_count: Option<u32>,
    eval_count: Option<u32>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    /// In place of `delta` from a server that does not stream.
    message: Option<Box<Delta<'a>>>,
    finish_reason: Option<Text<'a>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    refusal: Option<Text<'a>>,
    reasoning: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
}

/// Ollama's text, or old vLLM's error.
#[derive(Deserialize)]
#[serde(untagged)]
enum Message<'a> {
    Delta(#[serde(borrow)] Delta<'a>),
    Error(Text<'a>),
}

#[derive(Deserialize)]
struct Groq {
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

impl Chunk<'_> {
    pub fn content(&self) -> &str {
        let Some(delta) = self.delta() else { return "" };
        let content = delta.content.as_ref().map(|content| &*content.text).filter(|text| !text.is_empty());
        content.or(text(&delta.refusal)).unwrap_or_default()
    }

    /// Some servers repeat it under two names.
    pub fn reasoning(&self) -> &str {
        let Some(delta) = self.delta() else { return "" };
        text(&delta.reasoning)
            .or(text(&delta.reasoning_content))
            .or(text(&delta.thinking))
            .or(delta.content.as_ref().and_then(|content| content.thinking.as_deref()))
            .unwrap_or_default()
    }

    pub fn model(&self) -> Option<&str> {
        text(&self.model)
    }

    pub fn finish_reason(&self) -> Option<&str> {
        self.choice().and_then(|choice| text(&choice.finish_reason)).or(text(&self.done_reason))
    }

    pub fn is_last(&self) -> bool {
        self.done == Some(true)
    }

    pub fn is_only_content(&self) -> bool {
        self.reasoning().is_empty()
            && self.counts().is_none()
            && self.finish_reason().is_none()
            && !self.is_last()
    }

    pub fn counts(&self) -> Option<Counts> {
        let ollama = Counts::of_tokens(self.prompt_eval_count, self.eval_count);
        let groq = self.x_groq.as_ref().and_then(|groq| groq.usage.as_ref());
        [self.usage.as_deref(), groq, Some(&ollama)]
            .into_iter()
            .flatten()
            .find(|counts| counts.says_something())
            .copied()
    }

    /// The part of `json`, which this chunk was read from, that reports a failure.
    pub fn error(&self, json: &str) -> Option<Value> {
        let bare = self.choices.is_none()
            && matches!(self.message.as_deref(), Some(Message::Error(text)) if !text.0.is_empty());
        let pointer = if self.error.is_some() || bare || text(&self.object) == Some("error") {
            ""
        } else if self.choice().is_some_and(|choice| choice.error.is_some()) {
            "/choices/0"
        } else if self.x_groq.as_ref().is_some_and(|groq| groq.error.is_some()) {
            "/x_groq"
        } else {
            return None;
        };
        Some(serde_json::from_str::<Value>(json).ok()?.pointer_mut(pointer)?.take())
    }

    fn choice(&self) -> Option<&Choice<'_>> {
        self.choices.as_ref()?.0.as_ref()
    }

    fn delta(&self) -> Option<&Delta<'_>> {
        match (self.choice(), self.message.as_deref()) {
            (Some(choice), _) => choice.delta.as_ref().or(choice.message.as_deref()),
            (None, Some(Message::Delta(delta))) => Some(delta),
            _ => None,
        }
    }
}

/// serde borrows a `Cow` only where it is a field's whole type, not inside an `Option`.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn text<'a>(field: &'a Option<Text<'_>>) -> Option<&'a str> {
    field.as_ref().map(|text| &*text.0).filter(|text| !text.is_empty())
}

/// A text, or from Mistral a list of parts of which some are thinking.
struct Content<'a> {
    text: Cow<'a, str>,
    thinking: Option<Box<str>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Part {
            text: Option<String>,
            thinking: Option<Value>,
        }

        struct Forms;

        impl<'de> Visitor<'de> for Forms {
            type Value = Content<'de>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a text or a list of parts")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Content<'de>, E> {
                Ok(Content { text: text.into(), thinking: None })
            }

            fn visit_str<E>(self, text: &str) -> Result<Content<'de>, E> {
                Ok(Content { text: text.to_owned().into(), thinking: None })
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Content<'de>, A::Error> {
                let (mut text, mut thinking) = (String::new(), String::new());
                while let Some(part) = parts.next_element::<Part>()? {
                    text.extend(part.text);
                    match part.thinking {
                        Some(Value::Array(inner)) => {
                            thinking.extend(inner.iter().filter_map(|part| part["text"].as_str()))
                        }
                        Some(Value::String(words)) => thinking += &words,
                        _ => {}
                    }
                }
                Ok(Content { text: text.into(), thinking: Some(thinking.into()) })
            }
        }

        deserializer.deserialize_any(Forms)
    }
}

/// The first item of an array, read without a `Vec`.
struct First<T>(Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for First<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = First<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an array")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<First<T>, A::Error> {
                let first = items.next_element()?;
                while first.is_some() && items.next_element::<IgnoredAny>()?.is_some() {}
                Ok(First(first))
            }
        }

        deserializer.deserialize_seq(Items(PhantomData))
    }
}
