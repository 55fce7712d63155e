//! Origins, and the operator's list of those that code may reach.

use std::fmt;
use std::net::IpAddr;

use url::{Host, Url};

use super::addresses::{is_localhost, is_public};
use crate::access::SettingError;
use crate::services::{Result, ServiceError};

const NO_NETWORK: &str = "The network is not available in this sandbox. Put the data in the workspace, \
    or ask the user to mount its folder or to allow its origin with --allow-net.";
/// A refusal names no more origins than this.
const MOST_LISTED: usize = 30;
const LONGEST_NAME: usize = 253;
/// Takes the place of `*` while a setting is parsed as a URL.
const STAND_IN: &str = "any";

/// In one spelling: a name is lower-case ASCII with no final dot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Origin {
    pub(super) is_https: bool,
    pub(super) host: Host,
    pub(super) port: u16,
}

impl Origin {
    /// `None` unless the URL is http or https, and its host is an address or a well-formed name.
    pub(super) fn of(url: &Url) -> Option<Self> {
        let is_https = match url.scheme() {
            "https" => true,
            "http" => false,
            _ => return None,
        };
        let host = match url.host()? {
            Host::Domain(name) => {
                let name = name.strip_suffix('.').unwrap_or(name);
                Host::Domain(is_name(name).then(|| name.into())?)
            }
            address => address.to_owned(),
        };
        Some(Self { is_https, host, port: url.port_or_known_default().filter(|&port| port > 0)? })
    }

    pub(super) fn with_address(&self, address: IpAddr) -> Self {
        let host = match address {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        Self { host, ..*self }
    }

    /// The same scheme and port with another host, as text.
    pub(super) fn spelled_with(&self, host: impl fmt::Display) -> String {
        format!("{}://{host}{}", self.scheme(), self.port_suffix())
    }

    pub(super) fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }

    /// As in the header `Host`.
    pub(super) fn authority(&self) -> String {
        format!("{}{}", self.host, self.port_suffix())
    }

    fn port_suffix(&self) -> String {
        match (self.is_https, self.port) {
            (true, 443) | (false, 80) => String::new(),
            (_, port) => format!(":{port}"),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled_with(&self.host))
    }
}

fn is_name(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    name.len() <= LONGEST_NAME && name.split('.').all(is_label)
}

/// One entry of `allow`. The host of a wildcard's origin is only a stand-in.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Rule {
    Exact(Origin),
    /// The ending begins with a dot.
    Subdomains {
        ending: String,
        like: Origin,
    },
    AnyPublic {
        like: Origin,
    },
}

impl Rule {
    pub(super) fn parse(setting: &str) -> std::result::Result<Self, SettingError> {
        Self::try_parse(setting.trim()).ok_or_else(|| {
            // What comes before an @ may be a password.
            let shown = setting.rsplit_once('@').map(|(_, rest)| format!("...@{rest}"));
            SettingError(format!(
                "{:?} is not an origin. Write one host, with a scheme and a port if need be, and \
                 no path or user name: api.example.com, *.example.org, http://127.0.0.1:8080 or \
                 http://[::1]:8080",
                shown.as_deref().unwrap_or(setting)
            ))
        })
    }

    fn try_parse(setting: &str) -> Option<Self> {
        let (scheme, rest) = setting.split_once("://").unwrap_or(("https", setting));
        let authority = rest.strip_suffix('/').unwrap_or(rest);
        // A URL's parser would drop these, or take them for the start of another part.
        if authority.contains(|letter: char| letter.is_whitespace() || "/\\?#@".contains(letter))
            || !scheme.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            return None;
        }
        let origin =
            |authority: &str| Origin::of(&Url::parse(&format!("{scheme}://{authority}")).ok()?);
        let Some(after_star) = authority.strip_prefix('*') else {
            // A lone number is a valid IPv4 address, but whoever writes one means a port.
            let is_number = authority.bytes().all(|byte| byte.is_ascii_digit());
            return origin(authority).filter(|_| !is_number).map(Self::Exact);
        };
        let like = origin(&format!("{STAND_IN}{after_star}"))?;
        match like.host.to_string().strip_prefix(STAND_IN)? {
            "" if !after_star.starts_with('.') => Some(Self::AnyPublic { like }),
            ending if ending.starts_with('.') => {
                Some(Self::Subdomains { ending: ending.into(), like })
            }
            _ => None,
        }
    }

    fn covers(&self, origin: &Origin) -> bool {
        let is_like = |like: &Origin| (like.is_https, like.port) == (origin.is_https, origin.port);
        match (self, &origin.host) {
            (Self::Exact(exact), _) => exact == origin,
            (Self::Subdomains { ending, like }, Host::Domain(name)) => {
                is_like(like) && name.ends_with(ending)
            }
            (Self::Subdomains { .. }, _) => false,
            (Self::AnyPublic { like }, Host::Domain(name)) => is_like(like) && !is_localhost(name),
            (Self::AnyPublic { like }, &Host::Ipv4(ip)) => is_like(like) && is_public(ip.into()),
            (Self::AnyPublic { like }, &Host::Ipv6(ip)) => is_like(like) && is_public(ip.into()),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Exact(origin) => origin.to_string(),
            Self::Subdomains { ending, like } => like.spelled_with(format_args!("*{ending}")),
            Self::AnyPublic { like } => like.spelled_with('*'),
        }
    }
}

#[derive(Default)]
pub(super) struct Allowed(Vec<Rule>);

impl Allowed {
    pub(super) fn new(settings: &[impl AsRef<str>]) -> std::result::Result<Self, SettingError> {
        let mut rules = Vec::new();
        for setting in settings {
            let rule = Rule::parse(setting.as_ref())
                .map_err(|error| SettingError(format!("network.allow (--allow-net): {error}")))?;
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        Ok(Self(rules))
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.0.iter().map(Rule::name).collect()
    }

    pub(super) fn covers(&self, origin: &Origin) -> bool {
        self.0.iter().any(|rule| rule.covers(origin))
    }

    pub(super) fn require_any(&self) -> Result<()> {
        if self.0.is_empty() {
            return Err(ServiceError::refused("ERR_NO_NETWORK", NO_NETWORK));
        }
        Ok(())
    }

    pub(super) fn require(&self, origin: &Origin) -> Result<()> {
        if self.covers(origin) {
            return Ok(());
        }
        Err(self.refusal(format_args!(
            "{origin} is not an allowed origin. The user can allow it with --allow-net {origin}"
        )))
    }

    /// An error that gives `cause`, and then what is allowed.
    pub(super) fn refusal(&self, cause: impl fmt::Display) -> ServiceError {
        let mut names: Vec<_> = self.0.iter().take(MOST_LISTED).map(Rule::name).collect();
        if self.0.len() > MOST_LISTED {
            names.push(format!("and {} more", self.0.len() - MOST_LISTED));
        }
        let message = format!("{cause}. Code may reach: {}", names.join(", "));
        ServiceError::refused("ERR_ORIGIN_REFUSED", message)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::access::web) fn origin(url: &str) -> Origin {
        Origin::of(&Url::parse(url).unwrap()).unwrap()
    }

    #[test]
    fn a_setting_has_one_spelling() {
        for (setting, name) in [
            ("api.example.com", "https://api.example.com"),
            (" HTTPS://API.Example.com.:443/ ", "https://api.example.com"),
            ("example.com:80", "https://example.com:80"),
            ("bücher.example", "https://xn--bcher-kva.example"),
            ("*.Bücher.example.:8443", "https://*.xn--bcher-kva.example:8443"),
            ("http://0x7f.1:8080", "http://127.0.0.1:8080"),
            ("http://[0:0::1]:80", "http://[::1]"),
            ("*", "https://*"),
            ("http://*:8080", "http://*:8080"),
        ] {
            assert_eq!(Allowed::new(&[setting, name]).unwrap().names(), [name]);
        }
    }

    #[test]
    fn anything_else_is_an_error_that_shows_the_form() {
        let settings = "|a.com/v1|a.com?x|a.com#x|me:hunter2@a.com|ftp://a.com|a.com:0|a.com:70000|\
            a.com:*|a.com,b.com|a.com b.com|a..com|.a.com|*a.com|a.*.com|*.*.com|*.|**|*.1.2.3|::1|\
            8080|10.0.0.0/8|https://|https:a.com|a.com\\b|a\n.com|https:a.com/://b.com";
        for setting in settings.split('|') {
            let error = Rule::parse(setting).expect_err(setting).0;
            assert!(error.contains("*.example.org") && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_rule_covers_its_own_scheme_host_and_port() {
        for (setting, url, expected) in [
            ("a.example", "https://A.example.:443/x", true),
            ("a.example", "https://b.example@a.example", true),
            ("a.example", "https://a.example@b.example", false),
            ("a.example", "https://b.example\\@a.example", false),
            ("a.example", "http://a.example:443", false),
            ("a.example", "https://a.example:444", false),
            ("a.example", "https://b.a.example", false),
            ("*.a.example", "https://c.b.a.example", true),
            ("*.a.example", "https://a.example", false),
            ("*.a.example", "https://ba.example", false),
            ("*.a.example", "https://b.a.example.test", false),
            ("*.a.example", "http://b.a.example", false),
            ("http://127.0.0.1", "http://2130706433", true),
            ("http://127.0.0.1", "http://localhost", false),
            ("*", "https://a.example", true),
            ("*", "https://1.1.1.1", true),
            ("*", "http://a.example", false),
            ("*", "https://a.example:8443", false),
            ("*", "https://LOCALHOST.", false),
            ("*", "https://a.localhost", false),
            ("*", "https://0177.1", false),
            ("*", "https://[::ffff:10.0.0.1]", false),
        ] {
            let allowed = Allowed::new(&[setting]).unwrap();
            assert_eq!(allowed.covers(&origin(url)), expected, "{setting} and {url}");
        }
    }
}
