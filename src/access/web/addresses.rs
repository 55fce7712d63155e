//! Which addresses an allowed name may lead to.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Host;

use super::origins::{Allowed, Origin};
use crate::services::{Result, ServiceError};

/// Behind a proxy there may be no name server that answers.
const LOOKUP_BESIDE_PROXY: Duration = Duration::from_secs(2);

/// Each is a network and the length of its prefix.
const SPECIAL_V4: &[([u8; 4], u32)] = &[
    ([0, 0, 0, 0], 8),        // This machine
    ([10, 0, 0, 0], 8),       // Private
    ([100, 64, 0, 0], 10),    // Carrier-grade NAT
    ([127, 0, 0, 0], 8),      // Loopback
    ([168, 63, 129, 16], 32), // Azure's services for a virtual machine
    ([169, 254, 0, 0], 16),   // Link-local
    ([172, 16, 0, 0], 12),    // Private
    ([192, 0, 0, 0], 24),     // Protocol assignments
    ([192, 0, 2, 0], 24),     // Documentation
    ([192, 88, 99, 0], 24),   // 6to4 relays
    ([192, 168, 0, 0], 16),   // Private
    ([198, 18, 0, 0], 15),    // Benchmarks
    ([198, 51, 100, 0], 24),  // Documentation
    ([203, 0, 113, 0], 24),   // Documentation
    ([224, 0, 0, 0], 3),      // Multicast, reserved and broadcast
];

pub(super) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|&(network, length)| {
            (address.to_bits() ^ u32::from_be_bytes(network)).leading_zeros() >= length
        }),
        IpAddr::V6(address) => match address.segments() {
            // NAT64, by which a network with only IPv6 reaches every IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Protocol assignments such as Teredo, documentation, and 6to4.
            [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// Whether the name means loopback by definition (RFC 6761).
pub(super) fn is_localhost(name: &str) -> bool {
    name.rsplit('.').next() == Some("localhost")
}

/// Asks the system's resolver.
pub(super) async fn look_up(name: &str) -> io::Result<Vec<IpAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect())
}

/// The addresses that an origin may be reached at. As a client's resolver it gives only these, so a
/// name server that changes its answer after the check changes nothing.
pub(super) struct Checked(Vec<SocketAddr>);

impl Checked {
    /// `origin` must be allowed.
    pub(super) async fn find(
        origin: &Origin,
        allowed: &Allowed,
        look_up: impl AsyncFnOnce(&str) -> io::Result<Vec<IpAddr>>,
    ) -> Result<Self> {
        let addresses = match &origin.host {
            Host::Ipv4(address) => vec![IpAddr::V4(*address)],
            Host::Ipv6(address) => vec![IpAddr::V6(*address)],
            // A bare wildcard covers no such name, so the operator wrote it.
            Host::Domain(name) if is_localhost(name) => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            Host::Domain(name) => {
                let found = look_up(name).await.map_err(|error| not_found(origin, error))?;
                permitted(origin, allowed, &found)?
            }
        };
        Ok(Self(addresses.into_iter().map(|ip| SocketAddr::new(ip, origin.port)).collect()))
    }
}

impl Resolve for Checked {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(self.0.clone().into_iter());
        Box::pin(std::future::ready(Ok(addresses)))
    }
}

/// A proxy looks the name up for itself. So this can refuse only what this machine knows to be private.
pub(super) async fn check_beside_proxy(
    origin: &Origin,
    allowed: &Allowed,
    look_up: impl AsyncFnOnce(&str) -> io::Result<Vec<IpAddr>>,
) -> Result<()> {
    let finding = Checked::find(origin, allowed, look_up);
    match tokio::time::timeout(LOOKUP_BESIDE_PROXY, finding).await {
        Ok(Err(error)) if error.code() != "ENOTFOUND" => Err(error),
        _ => Ok(()),
    }
}

fn permitted(origin: &Origin, allowed: &Allowed, found: &[IpAddr]) -> Result<Vec<IpAddr>> {
    let Some(first) = found.first() else { return Err(not_found(origin, "it has no address")) };
    let permitted: Vec<_> = (found.iter().map(IpAddr::to_canonical))
        .filter(|&address| is_public(address) || allowed.covers(&origin.with_address(address)))
        .collect();
    if permitted.is_empty() {
        // Only the log has the address, or code could map the operator's network by name.
        tracing::info!(
            "{origin} was refused, since {} is not allowed",
            origin.with_address(*first)
        );
        return Err(allowed.refusal(format_args!(
            "{} has a loopback, private or otherwise non-public address. The user can allow it by \
             also listing that address, as in --allow-net {}",
            origin.host,
            origin.spelled_with("ADDRESS"),
        )));
    }
    Ok(permitted)
}

fn not_found(origin: &Origin, cause: impl std::fmt::Display) -> ServiceError {
    ServiceError::refused("ENOTFOUND", format!("cannot find {}: {cause}", origin.host))
}

/// Nothing here opens a socket or asks a real resolver.
#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::super::origins::tests::origin;
    use super::*;

    const NOT_PUBLIC: &str = "0.0.0.0 0.1.2.3 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 \
        127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.168.1.1 \
        198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 \
        ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:7f00:1:: \
        3fff::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    const PUBLIC: &str = "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 \
        172.32.0.0 198.20.0.0 223.255.255.255 64:ff9b::1.1.1.1 2001:200::1 2606:4700::1";

    /// Gives the same addresses for any name, and records the names.
    struct Recorder {
        answer: Vec<IpAddr>,
        asked: RefCell<Vec<String>>,
    }

    impl Recorder {
        fn new(answer: &str) -> Self {
            let answer = answer.split_whitespace().map(|text| text.parse().unwrap()).collect();
            Self { answer, asked: RefCell::default() }
        }

        async fn look_up(&self, name: &str) -> io::Result<Vec<IpAddr>> {
            self.asked.borrow_mut().push(name.into());
            Ok(self.answer.clone())
        }

        async fn find(&self, allow: &[&str], url: &str) -> Result<Checked> {
            let allowed = Allowed::new(allow).unwrap();
            Checked::find(&origin(url), &allowed, async |name| self.look_up(name).await).await
        }
    }

    /// Where a client with this resolver would connect.
    async fn targets(checked: &Checked) -> Vec<String> {
        let found = checked.resolve("a.example".parse().unwrap()).await.unwrap();
        found.map(|address| address.to_string()).collect()
    }

    #[tokio::test]
    async fn a_name_may_lead_only_to_a_public_address() {
        for (addresses, code) in [(NOT_PUBLIC, Some("ERR_ORIGIN_REFUSED")), (PUBLIC, None)] {
            for address in addresses.split_whitespace() {
                for allow in ["a.example", "*.example", "*"] {
                    let found = Recorder::new(address).find(&[allow], "https://a.example").await;
                    assert_eq!(found.err().map(|error| error.code()), code, "{address}");
                }
            }
        }
    }

    #[tokio::test]
    async fn a_client_gets_the_checked_addresses_and_no_second_lookup() {
        let resolver = Recorder::new("10.0.0.5 1.1.1.1 ::1 2606:4700::1");
        let checked = resolver.find(&["a.example"], "https://A.example./").await.unwrap();
        for _ in 0..2 {
            assert_eq!(targets(&checked).await, ["1.1.1.1:443", "[2606:4700::1]:443"]);
        }
        assert_eq!(*resolver.asked.borrow(), ["a.example"]);
    }

    #[tokio::test]
    async fn a_listed_address_counts_for_its_own_scheme_and_port() {
        let (resolver, url) = (Recorder::new("10.0.0.6 ::ffff:10.0.0.5"), "https://a.example:8443");
        let checked = resolver.find(&[url, "10.0.0.5:8443"], url).await.unwrap();
        assert_eq!(targets(&checked).await, ["10.0.0.5:8443"]);
        for other in ["10.0.0.5", "http://10.0.0.5:8443", "10.0.0.7:8443", "*:8443"] {
            let error = resolver.find(&[url, other], url).await.err().unwrap().to_string();
            assert!(error.contains("--allow-net https://ADDRESS:8443"), "{error}");
            assert!(!error.contains("10.0.0.6"), "{error}");
        }
    }

    #[tokio::test]
    async fn localhost_is_loopback_whatever_a_resolver_says() {
        let resolver = Recorder::new("10.0.0.5");
        for url in ["http://localhost:81", "http://app.localhost:81"] {
            let checked = resolver.find(&[url], url).await.unwrap();
            assert_eq!(targets(&checked).await, ["127.0.0.1:81", "[::1]:81"]);
        }
        assert!(resolver.asked.borrow().is_empty());
    }

    #[tokio::test]
    async fn a_name_without_an_address_is_not_found() {
        let found = Recorder::new("").find(&["*"], "https://a.example").await;
        assert_eq!(found.err().unwrap().code(), "ENOTFOUND");
    }

    #[tokio::test]
    async fn a_proxy_is_given_any_name_that_is_not_known_to_be_private() {
        let (allowed, origin) = (Allowed::new(&["*"]).unwrap(), origin("https://a.example"));
        for (answer, passes) in [("1.1.1.1", true), ("", true), ("10.0.0.5", false)] {
            let resolver = Recorder::new(answer);
            let look_up = async |name: &str| resolver.look_up(name).await;
            assert_eq!(check_beside_proxy(&origin, &allowed, look_up).await.is_ok(), passes);
        }
    }
}
