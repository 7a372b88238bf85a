//! Where a webhook may be sent. An operator's URL must not lead into the network around the function.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::{Invalid, text};

/// Special-purpose ranges: private, shared, link-local, for documentation, multicast and reserved.
const SPECIAL: [&str; 18] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];
/// Every IPv6 address outside this range is special too, or wraps an IPv4 address.
const GLOBAL_UNICAST: &str = "2000::/3";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AllowedTargets {
    Public,
    /// This is used by `teahouse local`.
    AlsoLoopback,
}

impl AllowedTargets {
    /// Whether an address may be called. Host names are checked with this each time they resolve.
    pub fn allows(self, address: IpAddr) -> bool {
        let is_in =
            |range: &str| range.parse::<IpNet>().is_ok_and(|range| range.contains(&address));
        let is_public =
            (address.is_ipv4() || is_in(GLOBAL_UNICAST)) && !SPECIAL.into_iter().any(is_in);
        is_public || (self == Self::AlsoLoopback && address.is_loopback())
    }

    pub fn check_url(self, text: &str) -> Result<Url, Invalid> {
        let url = text::web_url("url", text)?;
        let address = match url.host() {
            Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
            Some(Host::Ipv6(address)) => Some(address.into()),
            Some(Host::Domain(name))
                if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") =>
            {
                Some([127, 0, 0, 1].into())
            }
            _ => None,
        };
        let cause = if address.is_some_and(|address| !self.allows(address)) {
            "must not be a private, link-local or loopback address"
        } else if url.scheme() != "https" && !address.is_some_and(|address| address.is_loopback()) {
            "must use https"
        } else if !url.username().is_empty() || url.password().is_some() {
            "must not hold a user name or a password"
        } else {
            return Ok(url);
        };
        Err(Invalid::new("target_not_allowed", format!("url: {cause}")))
    }
}
