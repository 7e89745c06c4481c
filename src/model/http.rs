//! What every HTTP client of the program has in common.

/// A client that trusts the system's roots and obeys the proxy variables. It follows no redirect,
/// so that a key reaches only the host it was meant for.
pub fn builder() -> reqwest::ClientBuilder {
    // An error only says that an earlier call has installed it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("sot/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
}
