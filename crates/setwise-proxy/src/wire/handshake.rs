//! The line with which a provider says where it listens.

use std::path::PathBuf;

use super::{Malformed, Protocol};

/// Reads `1|5|unix|SOCKET|grpc|`.
pub fn read_handshake(line: &str) -> Result<(Protocol, PathBuf), Malformed> {
    let parts: Vec<&str> = line.trim().split('|').collect();
    match parts[..] {
        ["1", "5", "unix", socket, "grpc", ..] => Ok((Protocol::Five, socket.into())),
        ["1", "6", "unix", socket, "grpc", ..] => Ok((Protocol::Six, socket.into())),
        ["1", "5" | "6", _, _, ..] => Err(Malformed("does not serve gRPC on a Unix socket")),
        ["1", _, _, _, ..] => Err(Malformed("speaks neither protocol 5 nor 6")),
        [""] => Err(Malformed("ended before it was ready")),
        _ => Err(Malformed("did not answer as a provider does")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_grpc_on_a_unix_socket_is_accepted() {
        assert_eq!(read_handshake("1|6|unix|/s|grpc|\n"), Ok((Protocol::Six, "/s".into())));
        assert_eq!(read_handshake("1|5|unix|/s|grpc"), Ok((Protocol::Five, "/s".into())));
        for line in ["1|5|tcp|127.0.0.1:1|grpc|", "1|4|unix|/s|netrpc|", "2|5|unix|/s|grpc|", "usage", ""] {
            assert!(read_handshake(line).is_err(), "{line}");
        }
    }
}
