//! HTTP to one server. The server's key is added here and nowhere else, and taken out of what comes back.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::fault::{Fault, FaultKind};
use super::key::ApiKey;
use super::protocol::Protocol;
use super::{ServerSettings, lock};
use crate::model::address::Address;
use crate::model::{SettingsError, http, secrets};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// llama-server and vLLM close an idle connection after five seconds.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(5);
const ERROR_BODY_LIMIT: usize = 64 << 10;
const LIST_LIMIT: usize = 32 << 20;
const QUOTE_CHARS: usize = 400;

pub struct Transport {
    pub key: ApiKey,
    protocol: &'static dyn Protocol,
    /// A header that carries the bare key, beside the protocol's own.
    key_header: Option<HeaderName>,
    headers: HeaderMap,
    address: Address,
    client: OnceCell<Client>,
    /// Everything sent that must never be shown.
    secrets: Mutex<Vec<String>>,
    has_answered: AtomicBool,
}

impl Transport {
    pub fn anonymous(address: &Address) -> Self {
        Self {
            key: ApiKey::default(),
            protocol: Default::default(),
            key_header: None,
            headers: HeaderMap::new(),
            address: address.clone(),
            client: OnceCell::new(),
            secrets: Mutex::default(),
            has_answered: AtomicBool::new(false),
        }
    }

    /// Sets up HTTP with the key and headers in `settings`. Requests and URLs will bring the further `secrets`.
    pub fn new(
        address: &Address,
        settings: &ServerSettings,
        mut secrets: Vec<String>,
    ) -> Result<Self, SettingsError> {
        let mut headers = HeaderMap::new();
        for (name, text) in &settings.headers {
            let Some(value) = sensitive_value(text) else {
                return Err(format!("the header `{name}` must be one line of text").into());
            };
            headers.insert(header_name(name)?, value);
            secrets.extend(secrets::long_words(text));
        }
        Ok(Self {
            key: ApiKey::new(settings)?,
            protocol: settings.protocol(),
            key_header: settings.key_header.as_deref().map(header_name).transpose()?,
            headers,
            secrets: Mutex::new(secrets),
            ..Self::anonymous(address)
        })
    }

    /// Whether the server has ever sent a response.
    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    /// Does the slow work of a first request, so that no time-out runs during it.
    pub async fn prepare(&self) -> Result<(), Fault> {
        self.client().await?;
        self.authorised_headers().await?;
        Ok(())
    }

    /// Posts `body` to `url`, or gets `url` if there is no body. Any status but success is a fault.
    pub async fn send(&self, url: Url, body: Option<&Value>) -> Result<Response, Fault> {
        let client = self.client().await?;
        let request = match body {
            Some(body) => client.post(url).json(body),
            None => client.get(url),
        };
        let mut response = request.headers(self.authorised_headers().await?).send().await?;
        self.has_answered.store(true, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response);
        }
        if response.status() == StatusCode::UNAUTHORIZED {
            self.key.forget_if_old().await;
        }
        // The status says enough if the body never comes.
        let mut body = Vec::new();
        let _ = timeout(ERROR_BODY_TIMEOUT, read_body(&mut response, &mut body, ERROR_BODY_LIMIT)).await;
        Err(Fault::from_response(response.status().as_u16(), response.headers(), &body))
    }

    /// Makes a short exchange of JSON, such as for a list of models, within `time`.
    pub async fn ask(&self, url: Url, body: Option<&Value>, time: Duration) -> Result<Value, Fault> {
        let exchange = async {
            let mut response = self.send(url, body).await?;
            let content_type = http::header(response.headers(), "content-type").unwrap_or_default();
            let mut bytes = Vec::new();
            if !content_type.contains("event-stream") {
                read_body(&mut response, &mut bytes, LIST_LIMIT).await?;
            }
            serde_json::from_slice(&bytes)
                .map_err(|_| Fault::new(FaultKind::NoRoute, "its answer is not JSON"))
        };
        timeout(time, exchange).await.map_err(|_| Fault::timed_out(time))?
    }

    /// Makes a server's text fit to show: one short line, without secrets or control characters.
    pub fn quote(&self, text: &str) -> String {
        let printable = secrets::mask(text, &lock(&self.secrets)).replace(char::is_control, " ");
        let line = printable.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut short: String = line.chars().take(QUOTE_CHARS).collect();
        if short.len() < line.len() {
            short.push('…');
        }
        short.trim_end_matches('.').into()
    }

    async fn authorised_headers(&self) -> Result<HeaderMap, Fault> {
        let mut headers = self.headers.clone();
        let Some(key) = self.key.get().await? else { return Ok(headers) };
        let malformed = || Fault::new(FaultKind::Key, "its key holds a character that cannot be sent");
        let (name, value) = self.protocol.key_header(&key);
        headers.insert(name, sensitive_value(&value).ok_or_else(malformed)?);
        if let Some(name) = &self.key_header {
            headers.insert(name, sensitive_value(&key).ok_or_else(malformed)?);
        }
        let mut secrets = lock(&self.secrets);
        if !secrets.contains(&key) {
            secrets.push(key);
        }
        Ok(headers)
    }

    /// Builds the client on first use, off the runtime's threads, since reading the system's roots is slow.
    async fn client(&self) -> Result<&Client, Fault> {
        let build = || async {
            let address = self.address.clone();
            match tokio::task::spawn_blocking(move || build_client(&address)).await {
                Ok(client) => Ok(client?),
                Err(cause) => Err(Fault::new(FaultKind::Transient, cause.to_string())),
            }
        };
        self.client.get_or_try_init(build).await
    }
}

fn build_client(address: &Address) -> reqwest::Result<Client> {
    let builder = || {
        let builder = http::builder().connect_timeout(CONNECT_TIMEOUT).pool_idle_timeout(IDLE_TIMEOUT);
        // A proxy's loopback is not this machine's.
        if address.is_loopback() { builder.no_proxy() } else { builder }
    };
    if address.is_tls() {
        return builder().build();
    }
    // Only a proxy could need root certificates here, so a machine that has none can do without.
    if !address.is_loopback()
        && let Ok(client) = builder().build()
    {
        return Ok(client);
    }
    builder().tls_certs_only([]).build()
}

fn header_name(name: &str) -> Result<HeaderName, SettingsError> {
    HeaderName::try_from(name).map_err(|_| format!("`{name}` cannot be a header's name").into())
}

fn sensitive_value(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// Reads to the end of the body, or until `bytes` passes `limit`.
async fn read_body(response: &mut Response, bytes: &mut Vec<u8>, limit: usize) -> reqwest::Result<()> {
    while bytes.len() <= limit
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}
