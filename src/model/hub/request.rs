//! Asking the hub for a file: redirects, the token, and what its headers and refusals mean.

use std::time::Duration;

use reqwest::header::{self, HeaderValue};
use reqwest::{Client, Method, Response, StatusCode, Url};

use super::{Hub, HubError, Repo, cache};
use crate::model::http;

const MAX_REDIRECTS: usize = 10;

/// A file on the hub's main branch.
pub struct RemoteFile<'a> {
    /// `owner/name/file`, for messages.
    pub what: String,
    pub file: &'a str,
    repo: Repo<'a>,
    url: Url,
    /// The endpoint as messages show it, without a password.
    endpoint: String,
    authorization: Option<HeaderValue>,
    client: Client,
}

/// Which version of a file the hub has, as far as its headers say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileVersion {
    pub commit: Option<String>,
    pub etag: Option<String>,
    pub size: Option<u64>,
}

/// A file that has begun to arrive.
pub struct Transfer {
    pub version: FileVersion,
    /// Where in the file the body starts: as asked, or zero from a server that knows no ranges.
    pub offset: u64,
    pub body: Response,
}

impl<'a> RemoteFile<'a> {
    pub fn new(hub: &Hub, repo: Repo<'a>, file: &'a str, what: String) -> Result<Self, HubError> {
        let mut url = match Url::parse(&hub.endpoint) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return Err(HubError::BadEndpoint),
        };
        let endpoint = format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        url.path_segments_mut()
            .map_err(|()| HubError::BadEndpoint)?
            .pop_if_empty()
            .extend(format!("{}/resolve/main/{file}", repo.url_path()).split('/'));
        let authorization =
            match hub.token.as_ref().map(|token| HeaderValue::from_str(&format!("Bearer {token}"))) {
                Some(Ok(value)) => Some(value),
                Some(Err(_)) => return Err(HubError::BadToken { endpoint }),
                None => None,
            };
        let client = http::builder()
            .connect_timeout(hub.timeout.min(Duration::from_secs(15)))
            .read_timeout(hub.timeout)
            .build()
            .map_err(|error| cannot_reach(&what, &url, error))?;
        Ok(Self { what, file, repo, url, endpoint, authorization, client })
    }

    /// Asks for the file from byte `from` on.
    pub async fn open(&self, from: u64) -> Result<Transfer, HubError> {
        let mut transfer = self.send(Method::GET, from).await?;
        let known = &mut transfer.version;
        // Some mirrors say what a file is only to HEAD, which is how the Python client asks.
        if (known.etag.is_none() || known.commit.is_none())
            && let Ok(Transfer { version: told, .. }) = self.send(Method::HEAD, 0).await
        {
            known.etag = told.etag.or(known.etag.take());
            known.commit = told.commit.or(known.commit.take());
        }
        Ok(transfer)
    }

    /// Sends a request, and again without the token if that is refused: the hub refuses a stale token even for a
    /// public file. If both fail, the token is blamed.
    async fn send(&self, method: Method, from: u64) -> Result<Transfer, HubError> {
        use HubError::{Gated, RepoNotFound, TokenLacksPermission};
        let result = self.send_as(self.authorization.as_ref(), method.clone(), from).await;
        let is_refused =
            matches!(result, Err(RepoNotFound { .. } | Gated { .. } | TokenLacksPermission { .. }));
        if is_refused && self.authorization.is_some() {
            return self.send_as(None, method, from).await.or(result);
        }
        result
    }

    /// Sends a request and follows its redirects. `authorization` goes only to the hub itself.
    async fn send_as(
        &self,
        authorization: Option<&HeaderValue>,
        method: Method,
        from: u64,
    ) -> Result<Transfer, HubError> {
        let mut url = self.url.clone();
        let mut version = FileVersion::default();
        let mut at_hub = true;
        for _ in 0..=MAX_REDIRECTS {
            at_hub &= url.origin() == self.url.origin();
            let mut request =
                self.client.request(method.clone(), url.clone()).header(header::ACCEPT_ENCODING, "identity");
            if at_hub && let Some(authorization) = authorization {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            if from > 0 {
                request = request.header(header::RANGE, format!("bytes={from}-"));
            }
            let response = match request.send().await {
                Ok(response) => response,
                Err(error) if error.is_connect() => return Err(cannot_reach(&self.what, &url, error)),
                Err(error) => return Err(self.interrupted(root_cause(error))),
            };
            // A storage host's etag can look like a checksum without being one.
            if at_hub {
                version.learn(&response);
            }
            if !response.status().is_redirection() {
                return self.accept(response, version, from, at_hub);
            }
            let next = header_of(&response, "location").and_then(|location| url.join(location).ok());
            url = next.ok_or_else(|| self.unexpected("the hub sent a redirect that leads nowhere"))?;
        }
        Err(self.unexpected("the hub redirects in a circle"))
    }

    /// Takes the last response of a request as the file, or else as a refusal.
    fn accept(
        &self,
        body: Response,
        mut version: FileVersion,
        from: u64,
        at_hub: bool,
    ) -> Result<Transfer, HubError> {
        let range = header_of(&body, "content-range").unwrap_or_default();
        let offset = match body.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if range.starts_with(&format!("bytes {from}-")) => from,
            _ => return Err(self.refusal(&body, at_hub)),
        };
        // A proxy's login page must not settle in the cache as the file.
        let is_web_page = header_of(&body, "content-type").unwrap_or_default().starts_with("text/html");
        if is_web_page && version.commit.is_none() {
            return Err(self.unexpected("a web page came instead of the file"));
        }
        version.size = version.size.or(body.content_length().map(|rest| offset.saturating_add(rest)));
        Ok(Transfer { version, offset, body })
    }

    fn refusal(&self, response: &Response, at_hub: bool) -> HubError {
        let (what, repo, endpoint) = (self.what.clone(), self.repo.id().to_owned(), self.endpoint.clone());
        let page = format!("{endpoint}/{}", self.repo.url_path());
        let status = response.status();
        let answered = format!("the server answered {status}");
        match (status.as_u16(), header_of(response, "x-error-code")) {
            (429, _) => HubError::RateLimited { what, seconds: seconds_to_wait(response).unwrap_or(5) },
            (500.., _) => self.interrupted(answered),
            _ if !at_hub => self.unexpected(&answered),
            (code, Some("GatedRepo")) => {
                let cause = match (&self.authorization, code) {
                    (None, _) => "no token is set".into(),
                    (Some(_), 401) => "the hub did not accept your token".into(),
                    (Some(_), _) => format!(
                        "your token has not been given access, or its permissions leave out gated repositories{}",
                        self.hub_says(response)
                    ),
                };
                HubError::Gated { repo, cause, page, endpoint }
            }
            (403, _) if self.authorization.is_some() => {
                HubError::TokenLacksPermission { repo, hub_says: self.hub_says(response), page, endpoint }
            }
            (401 | 403, _) | (_, Some("RepoNotFound")) => HubError::RepoNotFound { repo, endpoint },
            (404, _) => HubError::NotFound { what, page },
            _ => self.unexpected(&answered),
        }
    }

    /// The hub's own reason for a refusal, in brackets and without the token. Empty if it gives none.
    fn hub_says(&self, response: &Response) -> String {
        let Some(message) = response.headers().get("x-error-message") else { return String::new() };
        let mut message = String::from_utf8_lossy(message.as_bytes()).into_owned();
        let bearer = self.authorization.as_ref().map(|value| String::from_utf8_lossy(value.as_bytes()));
        if let Some(token) = bearer.as_deref().and_then(|bearer| bearer.strip_prefix("Bearer ")) {
            message = message.replace(token, "[token]");
        }
        format!(" (the hub says: \"{}\")", message.trim())
    }

    pub fn interrupted(&self, cause: impl Into<String>) -> HubError {
        HubError::Interrupted { what: self.what.clone(), cause: cause.into() }
    }

    fn unexpected(&self, cause: &str) -> HubError {
        HubError::Unexpected { what: self.what.clone(), cause: cause.into() }
    }
}

impl FileVersion {
    /// Fills in from `response` what earlier responses have not said.
    fn learn(&mut self, response: &Response) {
        // A redirect's own etag describes the redirect.
        let own_etag = if response.status().is_success() { header_of(response, "etag") } else { None };
        if let Some(etag) = header_of(response, "x-linked-etag").or(own_etag) {
            self.etag.get_or_insert(etag.trim_start_matches("W/").trim_matches('"').into());
        }
        if let Some(commit) = header_of(response, "x-repo-commit")
            && cache::is_commit(commit)
        {
            self.commit.get_or_insert(commit.into());
        }
        self.size = self.size.or(header_of(response, "x-linked-size").and_then(|size| size.parse().ok()));
    }
}

fn header_of<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    http::header(response.headers(), name)
}

/// Reads the wait from `RateLimit: "resolvers";r=0;t=12`, else `Retry-After`.
fn seconds_to_wait(response: &Response) -> Option<u64> {
    let fields = header_of(response, "ratelimit").unwrap_or_default().split([';', ',']);
    let reset = fields.map(str::trim).find_map(|field| field.strip_prefix("t="));
    reset.or(header_of(response, "retry-after"))?.parse().ok()
}

fn cannot_reach(what: &str, url: &Url, error: reqwest::Error) -> HubError {
    HubError::Unreachable {
        what: what.into(),
        host: url.origin().ascii_serialization(),
        cause: root_cause(error),
    }
}

pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
