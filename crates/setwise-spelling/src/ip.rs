//! `ip`: addresses and prefixes. Host bits count, since `10.0.0.1/24` also names an interface.

use std::net::IpAddr;

use setwise_model::Spelling;

pub(crate) struct Ip;

impl Spelling for Ip {
    fn canonical(&self, text: &str) -> Option<String> {
        let (address, length) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        // This parser refuses `010.0.0.1`, which some programs read as octal.
        let address: IpAddr = address.parse().ok()?;
        let most: u8 = if address.is_ipv4() { 32 } else { 128 };
        let length = match length {
            Some(digits) => digits.parse().ok().filter(|length: &u8| length.to_string() == digits)?,
            None => most,
        };
        (length <= most).then(|| format!("{address}/{length}"))
    }
}
