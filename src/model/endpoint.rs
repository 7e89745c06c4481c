//! Whether the model behind a name is still the one whose replies are stored.

use super::address::Address;
use super::{ModelSpec, secrets};

/// In the `same` setting, stands for every name that a server reports.
const ANY_MODEL: &str = "*";

/// Where the settings send a model's calls.
pub struct Endpoint {
    pub(super) spec: ModelSpec,
    /// The name of the server's table or preset. `MODEL@URL` has a name if a table has that URL.
    pub(super) server_name: Option<String>,
    pub(super) address: Address,
    /// Groups of URLs that are one server: each `url` with its `fallback-url`.
    pub(super) same_servers: Vec<Vec<String>>,
    /// The URLs and reported names that the user calls one model.
    pub(super) same: Vec<String>,
}

/// A call would pool two models' replies. The message says how to keep them apart or call them the same.
#[derive(Debug)]
pub struct OtherModel(pub String);

impl Endpoint {
    /// The URL to store with a call. `None` for `MODEL@URL`, whose URL cannot change.
    pub fn url(&self) -> Option<String> {
        let ModelSpec::Named { .. } = self.spec else { return None };
        Some(self.address.public().to_string())
    }

    /// Fails if the server is at none of the `stored` URLs that this model's stored calls went to.
    pub fn check_url(&self, stored: &[String]) -> Result<(), OtherModel> {
        let (Some(url), Some(before)) = (self.url(), stored.first()) else { return Ok(()) };
        if stored.iter().flat_map(|old| Address::parse(old)).any(|old| self.is_at(&old)) {
            return Ok(());
        }
        let change = format!("{} is now at {url}, but its stored replies came from {before}", self.spec);
        Err(self.other_model(&change, before, &url))
    }

    /// Fails if the model now `reported` is none of those that this model's `stored` replies reported.
    pub fn check_reported(&self, reported: &str, stored: &[String]) -> Result<(), OtherModel> {
        let Some(before) = stored.first() else { return Ok(()) };
        let is_listed =
            |name: &str| self.same.iter().any(|same| same == ANY_MODEL || is_same_name(same, name));
        if stored.iter().any(|old| is_same_name(old, reported) || (is_listed(old) && is_listed(reported))) {
            return Ok(());
        }
        let change = format!(
            "{} now reports the model {reported}, but its stored replies are from {before}",
            self.spec
        );
        Err(self.other_model(&change, before, reported))
    }

    fn is_at(&self, old: &Address) -> bool {
        let mut groups = self.same_servers.iter().chain([&self.same]);
        old.is_same_server(&self.address)
            || groups.any(|urls| has_server(urls, old) && has_server(urls, &self.address))
    }

    fn other_model(&self, change: &str, old: &str, new: &str) -> OtherModel {
        let mut same: Vec<String> = self.same.iter().map(|same| secrets::without_in_urls(same)).collect();
        for name in [old, new] {
            if !same.iter().any(|listed| listed == name) {
                same.push(name.into());
            }
        }
        let same = format!("`same = {}`", toml::Value::from(same));
        let model = self.spec.model();
        let steps = match &self.server_name {
            Some(name) => format!(
                "To keep them apart, give the server another name in the settings, such as [servers.{name}-2], \
                 and choose {name}-2:{model}. If they are the same model, put {same} under [servers.{name}]"
            ),
            None => format!(
                "Add [servers.NAME] with `url = {}` to the settings. To keep them apart, then choose \
                 NAME:{model}. If they are the same model, put {same} in that table",
                toml::Value::from(self.address.to_string())
            ),
        };
        OtherModel(format!("{change}, and one score must not hold two models. {steps}"))
    }
}

fn has_server(urls: &[String], server: &Address) -> bool {
    urls.iter().flat_map(|url| Address::parse(url)).any(|address| address.is_same_server(server))
}

/// Whether two reported names are one model's. A bundle puts six hex digits in place of a file's folder, so
/// then only the file's name can be compared.
fn is_same_name(stored: &str, reported: &str) -> bool {
    if let Some((folder, file)) = stored.split_once('/')
        && folder.len() == 6
        && folder.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        return stored == reported
            || reported.rsplit(['/', '\\']).find(|part| !part.is_empty()) == Some(file);
    }
    stored.eq_ignore_ascii_case(reported)
}
