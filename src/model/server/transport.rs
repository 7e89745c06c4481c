//! HTTP to one server. Its key is added here and nowhere else, and taken out of what comes back.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};

use super::fault::{Fault, Kind};
use super::key::Key;
use super::protocol::{self, Protocol};
use super::{ServerSettings, lock};
use crate::model::address::Address;
use crate::model::{http, secrets};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// llama-server and vLLM close an idle connection after five seconds.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(5);
const ERROR_BODY_LIMIT: usize = 64 << 10;
const LIST_LIMIT: usize = 32 << 20;
const QUOTE_CHARS: usize = 400;

pub struct Transport {
    pub key: Key,
    protocol: &'static dyn Protocol,
    key_header: Option<HeaderName>,
    headers: HeaderMap,
    address: Address,
    client: OnceCell<Client>,
    /// Everything sent that must never be shown.
    secrets: Mutex<Vec<String>>,
    answered: AtomicBool,
}

impl Transport {
    pub fn anonymous(address: &Address) -> Self {
        Self {
            key: Key::default(),
            protocol: protocol::DEFAULT,
            key_header: None,
            headers: HeaderMap::new(),
            address: address.clone(),
            client: OnceCell::new(),
            secrets: Mutex::default(),
            answered: AtomicBool::new(false),
        }
    }

    /// `hidden` are the secrets that requests and URLs will bring.
    pub fn new(
        address: &Address,
        settings: &ServerSettings,
        mut hidden: Vec<String>,
    ) -> Result<Self, String> {
        let name = |name: &String| {
            HeaderName::try_from(name).map_err(|_| format!("`{name}` cannot be a header's name"))
        };
        let mut headers = HeaderMap::new();
        for (header, value) in &settings.headers {
            let value =
                sensitive(value).ok_or_else(|| format!("the header `{header}` must be one line of text"))?;
            headers.insert(name(header)?, value);
        }
        hidden.extend(settings.headers.values().flat_map(|value| secrets::long_words(value)));
        Ok(Self {
            key: Key::new(settings)?,
            protocol: settings.protocol(),
            key_header: settings.key_header.as_ref().map(name).transpose()?,
            headers,
            secrets: Mutex::new(hidden),
            ..Self::anonymous(address)
        })
    }

    /// Whether the server has ever sent a response.
    pub fn has_answered(&self) -> bool {
        self.answered.load(Ordering::Relaxed)
    }

    /// Does the slow work of a first request, so that no time-out runs during it.
    pub async fn prepare(&self) -> Result<(), Fault> {
        self.client().await?;
        self.authorised_headers().await.map(|_| ())
    }

    /// Posts `body`, or without one gets `url`. Any status but success is a fault.
    pub async fn send(&self, url: Url, body: Option<&Value>) -> Result<Response, Fault> {
        let client = self.client().await?;
        let request = match body {
            Some(body) => client.post(url).json(body),
            None => client.get(url),
        };
        let mut response =
            request.headers(self.authorised_headers().await?).send().await.map_err(Fault::network)?;
        self.answered.store(true, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response);
        }
        if response.status() == StatusCode::UNAUTHORIZED {
            self.key.rejected().await;
        }
        // The status says enough if the body never comes.
        let (mut body, deadline) = (Vec::new(), Instant::now() + ERROR_BODY_TIMEOUT);
        let _ = timeout_at(deadline, read(&mut response, &mut body, ERROR_BODY_LIMIT)).await;
        Err(Fault::response(response.status().as_u16(), response.headers(), &body))
    }

    /// A short exchange of JSON, such as for a list of models.
    pub async fn ask(&self, url: Url, body: Option<&Value>, patience: Duration) -> Result<Value, Fault> {
        let exchange = async {
            let mut response = self.send(url, body).await?;
            let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
            let mut bytes = Vec::new();
            if !kind.is_some_and(|kind| kind.contains("event-stream")) {
                read(&mut response, &mut bytes, LIST_LIMIT).await?;
            }
            serde_json::from_slice(&bytes).map_err(|_| Fault::new(Kind::NoRoute, "its answer is not JSON"))
        };
        tokio::time::timeout(patience, exchange).await.unwrap_or_else(|_| Err(Fault::silent(patience)))
    }

    /// A server's words made fit to show: one short line, without secrets or control characters.
    pub fn quote(&self, words: &str) -> String {
        let hidden = secrets::mask(words, &lock(&self.secrets));
        let parts =
            hidden.split(|c: char| c.is_whitespace() || c.is_control()).filter(|part| !part.is_empty());
        let line = parts.collect::<Vec<_>>().join(" ");
        let mut short: String = line.chars().take(QUOTE_CHARS).collect();
        if short.len() < line.len() {
            short.push('…');
        }
        short.trim_end_matches('.').into()
    }

    async fn authorised_headers(&self) -> Result<HeaderMap, Fault> {
        let mut headers = self.headers.clone();
        let Some(key) = self.key.get().await.map_err(|cause| Fault::new(Kind::Key, cause))? else {
            return Ok(headers);
        };
        let malformed = || Fault::new(Kind::Key, "its key holds a character that cannot be sent");
        let (name, value) = self.protocol.key_header(&key);
        headers.insert(name, sensitive(&value).ok_or_else(malformed)?);
        if let Some(name) = &self.key_header {
            headers.insert(name, sensitive(&key).ok_or_else(malformed)?);
        }
        let mut secrets = lock(&self.secrets);
        if !secrets.contains(&key) {
            secrets.push(key);
        }
        Ok(headers)
    }

    /// Built on first use and off the runtime's threads, since reading the system's roots is slow.
    async fn client(&self) -> Result<&Client, Fault> {
        let (loopback, tls) = (self.address.is_loopback(), self.address.is_tls());
        let builder = move || {
            let builder = http::builder().connect_timeout(CONNECT_TIMEOUT).pool_idle_timeout(IDLE_TIMEOUT);
            // A proxy's loopback is not ours.
            if loopback { builder.no_proxy() } else { builder }
        };
        let rootless = move || builder().tls_certs_only([]).build();
        let build = move || match (tls, loopback) {
            (true, _) => builder().build(),
            (false, true) => rootless(),
            // Only a proxy could need roots here, so a machine without any can do without.
            (false, false) => builder().build().or_else(|_| rootless()),
        };
        let built = || async {
            let joined = tokio::task::spawn_blocking(build).await;
            joined.map_err(|cause| Fault::new(Kind::Passing, cause.to_string()))?.map_err(Fault::network)
        };
        self.client.get_or_try_init(built).await
    }
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// Reads to the end of the body, or until `bytes` passes `limit`.
async fn read(response: &mut Response, bytes: &mut Vec<u8>, limit: usize) -> Result<(), Fault> {
    while bytes.len() <= limit
        && let Some(chunk) = response.chunk().await.map_err(Fault::network)?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}
