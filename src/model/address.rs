//! A server's base URL, in one spelling. The URL's query may hold a secret, which is sent and never shown.

use std::net::IpAddr;

use reqwest::Url;

use super::{SettingsError, secrets};

#[derive(Clone, PartialEq, Eq)]
pub struct Address(Url);

impl Address {
    /// Parses a base URL. The error never quotes `text`, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        let scheme = "the URL must begin with http:// or https://";
        let mut url =
            Url::parse(text.trim()).map_err(|cause| format!("{scheme} and name a host ({cause})"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(scheme.into());
        }
        if !url.username().is_empty() || url.password().is_some() {
            let message = "the URL holds credentials, which would be stored and shown with every result; take \
                           them out, and give the server `key-env` or `key-command` in the settings";
            return Err(message.into());
        }
        url.set_fragment(None);
        Ok(Self(url).without("/chat/completions"))
    }

    /// Reads the value of a variable such as `OLLAMA_HOST`, which may give no more than a host.
    pub fn parse_host(text: &str, default: &Self) -> Result<Self, SettingsError> {
        if text.contains("://") {
            return Self::parse(text);
        }
        let host = if text.starts_with(':') { "localhost" } else { "" };
        let mut url = Self::parse(&format!("{}://{host}{text}", default.0.scheme()))?.0;
        if url.port().is_none() && !text.ends_with(":80") {
            // Only a URL without a host refuses a port.
            let _ = url.set_port(default.0.port());
        }
        // The variable also tells the server where to listen, and Windows cannot connect to "everywhere".
        if ip_of(&url).is_some_and(|ip| ip.is_unspecified()) {
            let _ = url.set_host(Some("localhost"));
        }
        Ok(Self(url))
    }

    /// The same address without `suffix` at the end of its path.
    pub fn without(&self, suffix: &str) -> Self {
        let path = self.0.path().trim_end_matches('/');
        let mut url = self.0.clone();
        url.set_path(path.strip_suffix(suffix).unwrap_or(path));
        Self(url)
    }

    /// Appends `route`, which begins with a slash, to the path.
    pub fn route(&self, route: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{route}", self.0.path().trim_end_matches('/')));
        url
    }

    /// Resolves `path` from the root of this host. Returns `None` if that would lead to another host.
    pub fn at_root(&self, path: &str) -> Option<Url> {
        self.0.join(path).ok().filter(|url| url.origin() == self.0.origin())
    }

    /// The same address with only those query parameters that can be no secret.
    pub fn public(&self) -> Self {
        let Some(query) = self.0.query() else { return self.clone() };
        let kept: Vec<&str> = query.split('&').filter(|part| secrets::is_public_parameter(part)).collect();
        let (mut url, query) = (self.0.clone(), kept.join("&"));
        url.set_query(if kept.is_empty() { None } else { Some(&query) });
        Self(url)
    }

    pub fn with_secrets(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    /// Whether the addresses differ only in secrets, a last `/v1` or the spelling of `localhost`.
    pub fn is_same_server(&self, other: &Self) -> bool {
        self.canonical() == other.canonical()
    }

    fn canonical(&self) -> Url {
        let Self(mut url) = self.public().without("/v1");
        if matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "0.0.0.0")) {
            // Only a URL that can have no host refuses one.
            let _ = url.set_host(Some("localhost"));
        }
        url
    }

    pub fn is_loopback(&self) -> bool {
        self.0.host_str() == Some("localhost")
            || ip_of(&self.0).is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
    }

    pub fn is_tls(&self) -> bool {
        self.0.scheme() == "https"
    }
}

fn ip_of(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let public = self.public();
        f.write_str(public.with_secrets())?;
        match public.0.query() {
            _ if public == *self => Ok(()),
            Some(_) => f.write_str("&[hidden]"),
            None => f.write_str("?[hidden]"),
        }
    }
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_variable_takes_the_rest_from_the_default() {
        let default = Address::parse("http://localhost:11434").unwrap();
        for (value, expected) in [
            ("gpu-box", "http://gpu-box:11434"),
            ("0.0.0.0", "http://localhost:11434"),
            (":9000", "http://localhost:9000"),
            ("[::1]:9000", "http://[::1]:9000"),
            ("https://example.org/", "https://example.org"),
        ] {
            assert_eq!(Address::parse_host(value, &default).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn routes_stay_on_the_host_and_keep_its_query() {
        let address = Address::parse("https://example.org/v1/?api-version=2").unwrap();
        assert_eq!(address.route("/models").as_str(), "https://example.org/v1/models?api-version=2");
        assert_eq!(address.at_root("/api/models").unwrap().as_str(), "https://example.org/api/models");
        assert_eq!(address.at_root("//example.com/models"), None);
    }

    #[test]
    fn loopback_is_known_by_name_or_number() {
        let loopback = |text| Address::parse(text).unwrap().is_loopback();
        assert!(loopback("http://localhost:1") && loopback("http://127.0.0.2") && loopback("http://[::1]"));
        assert!(!loopback("http://localhost.example.org") && !loopback("http://192.0.2.1"));
    }
}
