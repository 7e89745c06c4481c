//! Asking the hub for a file: redirects, the token, and what its headers and refusals mean.

use std::time::Duration;

use reqwest::header::{self, HeaderValue};
use reqwest::{Client, Method, Response, StatusCode, Url};

use super::{Hub, HubError, Repo, cache};
use crate::model::http;

const MAX_REDIRECTS: usize = 10;

/// A file on the hub's main branch.
pub struct Remote<'a> {
    pub what: String,
    pub file: &'a str,
    repo: Repo<'a>,
    url: Url,
    /// The endpoint as messages show it, without a password.
    endpoint: String,
    authorization: Option<HeaderValue>,
    client: Client,
}

/// What the hub says a file is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub commit: Option<String>,
    pub etag: Option<String>,
    pub size: Option<u64>,
}

/// A file that has begun to arrive.
pub struct Opened {
    pub identity: Identity,
    /// Where in the file the body starts: as asked, or zero from a server that knows no ranges.
    pub offset: u64,
    pub body: Response,
}

impl<'a> Remote<'a> {
    pub fn new(hub: &Hub, repo: Repo<'a>, file: &'a str, what: String) -> Result<Self, HubError> {
        let mut url = Url::parse(&hub.endpoint)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(HubError::BadEndpoint)?;
        let endpoint = format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        url.path_segments_mut()
            .map_err(|()| HubError::BadEndpoint)?
            .pop_if_empty()
            .extend(format!("{}/resolve/main/{file}", repo.url_path()).split('/'));
        let bearer = hub.token.as_ref().map(|token| HeaderValue::from_str(&format!("Bearer {token}")));
        let authorization =
            bearer.transpose().map_err(|_| HubError::BadToken { endpoint: endpoint.clone() })?;
        let client = http::builder()
            .connect_timeout(hub.patience.min(Duration::from_secs(15)))
            .read_timeout(hub.patience)
            .build()
            .map_err(|error| unreachable(&what, &url, error))?;
        Ok(Self { what, file, repo, url, endpoint, authorization, client })
    }

    /// Asks for the file from byte `from` on.
    pub async fn open(&self, from: u64) -> Result<Opened, HubError> {
        let mut opened = self.send(Method::GET, from).await?;
        let known = &mut opened.identity;
        // Some mirrors say what a file is only to HEAD, which is how the Python client asks.
        if (known.etag.is_none() || known.commit.is_none())
            && let Ok(Opened { identity: told, .. }) = self.send(Method::HEAD, 0).await
        {
            known.etag = told.etag.or(known.etag.take());
            known.commit = told.commit.or(known.commit.take());
        }
        Ok(opened)
    }

    /// The hub refuses a stale token even for a public file. If going without fails too, the token is blamed.
    async fn send(&self, method: Method, from: u64) -> Result<Opened, HubError> {
        match self.send_as(self.authorization.as_ref(), method.clone(), from).await {
            Err(
                refusal @ (HubError::RepoNotFound { .. }
                | HubError::Gated { .. }
                | HubError::TokenLacksPermission { .. }),
            ) if self.authorization.is_some() => self.send_as(None, method, from).await.or(Err(refusal)),
            opened => opened,
        }
    }

    async fn send_as(
        &self,
        authorization: Option<&HeaderValue>,
        method: Method,
        from: u64,
    ) -> Result<Opened, HubError> {
        let mut url = self.url.clone();
        let mut identity = Identity::default();
        let mut at_hub = true;
        for _ in 0..=MAX_REDIRECTS {
            at_hub &= url.origin() == self.url.origin();
            let mut request =
                self.client.request(method.clone(), url.clone()).header(header::ACCEPT_ENCODING, "identity");
            if let Some(authorization) = authorization.filter(|_| at_hub) {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            if from > 0 {
                request = request.header(header::RANGE, format!("bytes={from}-"));
            }
            let response = request.send().await.map_err(|error| match error.is_connect() {
                true => unreachable(&self.what, &url, error),
                false => self.interrupted(root_cause(error)),
            })?;
            // A storage host's etag can look like a checksum without being one.
            if at_hub {
                identity.learn(&response);
            }
            if !response.status().is_redirection() {
                return self.accept(response, identity, from, at_hub);
            }
            let next = text(&response, "location").and_then(|location| url.join(location).ok());
            url = next.ok_or_else(|| self.unexpected("the hub sent a redirect that leads nowhere"))?;
        }
        Err(self.unexpected("the hub redirects in a circle"))
    }

    fn accept(
        &self,
        body: Response,
        mut identity: Identity,
        from: u64,
        at_hub: bool,
    ) -> Result<Opened, HubError> {
        let starts_as_asked =
            || text(&body, "content-range").is_some_and(|range| range.starts_with(&format!("bytes {from}-")));
        let offset = match body.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if starts_as_asked() => from,
            _ => return Err(self.refusal(&body, at_hub)),
        };
        // A proxy's login page must not settle in the cache as the file.
        if identity.commit.is_none()
            && text(&body, "content-type").is_some_and(|t| t.starts_with("text/html"))
        {
            return Err(self.unexpected("a web page came instead of the file"));
        }
        identity.size = identity.size.or(body.content_length().map(|rest| offset.saturating_add(rest)));
        Ok(Opened { identity, offset, body })
    }

    fn refusal(&self, response: &Response, at_hub: bool) -> HubError {
        let (what, repo, endpoint) = (self.what.clone(), self.repo.id().to_owned(), self.endpoint.clone());
        let page = format!("{endpoint}/{}", self.repo.url_path());
        let status = response.status();
        let answered = format!("the server answered {status}");
        match (status.as_u16(), text(response, "x-error-code")) {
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

impl Identity {
    /// Keeps what earlier responses said. A redirect's own etag describes the redirect.
    fn learn(&mut self, response: &Response) {
        let own_etag = text(response, "etag").filter(|_| response.status().is_success());
        let etag = text(response, "x-linked-etag").or(own_etag);
        let etag = etag.map(|etag| etag.trim_start_matches("W/").trim_matches('"').to_owned());
        let commit = text(response, "x-repo-commit").filter(|commit| cache::is_commit(commit));
        self.etag = self.etag.take().or(etag);
        self.commit = self.commit.take().or(commit.map(str::to_owned));
        self.size = self.size.or(text(response, "x-linked-size").and_then(|size| size.parse().ok()));
    }
}

fn text<'a>(response: &'a Response, header: &str) -> Option<&'a str> {
    response.headers().get(header)?.to_str().ok()
}

/// From `RateLimit: "resolvers";r=0;t=12`, else `Retry-After`.
fn seconds_to_wait(response: &Response) -> Option<u64> {
    let fields = text(response, "ratelimit").unwrap_or_default().split([';', ',']);
    let reset = fields.map(str::trim).find_map(|field| field.strip_prefix("t="));
    reset.or(text(response, "retry-after"))?.parse().ok()
}

fn unreachable(what: &str, url: &Url, error: reqwest::Error) -> HubError {
    HubError::Unreachable {
        what: what.into(),
        host: url.origin().ascii_serialization(),
        cause: root_cause(error),
    }
}

pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
