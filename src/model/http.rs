//! What every HTTP client of the program has in common.

/// Starts a client that trusts the system's roots and obeys the proxy variables. The client follows no redirect,
/// so that a key reaches only the host it was meant for.
pub fn builder() -> reqwest::ClientBuilder {
    // An error only says that an earlier call has installed the provider.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("sot/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
}

/// The trimmed value of a header, if it is text.
pub fn header<'a>(headers: &'a reqwest::header::HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}
