//! The guard as a pure function. Nothing here connects anywhere.

use std::net::Ipv4Addr;

use crate::events::AllowedTargets;

#[test]
fn only_public_https_is_allowed_and_loopback_only_locally() {
    let allowed = |url: &str| {
        [AllowedTargets::Public, AllowedTargets::AlsoLoopback]
            .map(|allowed| allowed.check_url(url).is_ok())
    };
    for url in [
        "https://example.com/a?b",
        "https://example.com:8443",
        "https://172.32.0.1",
        "https://[2606:4700::1]",
        "https://localhost.example.com",
    ] {
        assert_eq!(allowed(url), [true, true], "{url}");
    }
    for url in [
        "http://127.0.0.1:9",
        "https://127.1",
        "https://2130706433",
        "https://0x7f.0.0.1",
        "http://[::1]",
        "http://LOCALHOST.",
        "https://a.localhost",
    ] {
        assert_eq!(allowed(url), [false, true], "{url}");
    }
    for host in [
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "0251.0376.0251.0376",
        "2852039166",
        "１０.0.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "255.255.255.255",
        "[::]",
        "[fe80::1]",
        "[fd00:ec2::254]",
        "[::ffff:10.0.0.1]",
        "[64:ff9b::a00:1]",
        "[2002:a00:1::]",
        "[ff02::1]",
        "user:password@example.com",
        "example.com@10.0.0.1",
    ] {
        assert_eq!(allowed(&format!("https://{host}/")), [false, false], "{host}");
    }
    for url in ["http://example.com", "http://172.32.0.1", "ftp://example.com", "example.com", ""] {
        assert_eq!(allowed(url), [false, false], "{url}");
    }
}

#[test]
fn no_address_that_the_standard_library_calls_special_is_allowed() {
    let mut dice = fastrand::Rng::with_seed(1);
    for address in std::iter::repeat_with(|| Ipv4Addr::from(dice.u32(..))).take(50_000) {
        let is_special = address.is_private()
            || address.is_loopback()
            || address.is_link_local()
            || address.is_multicast();
        assert!(!(is_special && AllowedTargets::Public.allows(address.into())), "{address}");
        assert!(!AllowedTargets::Public.allows(address.to_ipv6_mapped().into()), "{address}");
    }
}
