//! What is kept of a provider's standard error. Its log, which may hold values, is only passed on.

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::log::Log;

/// As many as Terraform shows.
const CRASH_LINES: usize = 100;
const OPENING_LINES: usize = 10;
const PIPE_SIZE: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Transcript {
    /// Why a provider that never got ready may have failed.
    pub(super) opening: Vec<String>,
    /// The Go runtime's report of a crash.
    pub(super) crash: Vec<String>,
}

impl Transcript {
    /// Reads to the end, since a full pipe would stop the provider.
    pub(super) async fn drain(&mut self, stream: impl AsyncRead + Unpin, log: &Log) {
        let (mut stream, mut line) = (BufReader::with_capacity(PIPE_SIZE, stream), Vec::new());
        while stream.read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
            log.line(&line);
            self.note(&line);
            line.clear();
        }
    }

    fn note(&mut self, line: &[u8]) {
        if is_log(line) {
            return;
        }
        let crashed =
            !self.crash.is_empty() || line.starts_with(b"panic: ") || line.starts_with(b"fatal error: ");
        let (lines, limit) =
            if crashed { (&mut self.crash, CRASH_LINES) } else { (&mut self.opening, OPENING_LINES) };
        if lines.len() < limit {
            lines.push(String::from_utf8_lossy(line).trim_end().replace('\t', "    "));
        }
    }
}

/// Providers log in JSON, or with a level in brackets.
fn is_log(line: &[u8]) -> bool {
    let has_level =
        |text: &str| ["[TRACE]", "[DEBUG]", "[INFO]", "[WARN]"].iter().any(|level| text.contains(level));
    line.starts_with(b"{") || has_level(&String::from_utf8_lossy(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_crash_is_kept_without_the_log_around_it() {
        let stream = "{\"token\": \"SECRET\"}\nno config\n2026/01/01 [DEBUG] SECRET\npanic: boom\n{\"a\": \"SECRET\"}\n\tmain.go:1";
        let mut transcript = Transcript::default();
        let context = crate::context::Context { environment: [].into(), directory: "/".into() };
        transcript.drain(stream.as_bytes(), &Log::new(&context, "a")).await;
        assert_eq!(transcript.opening, ["no config"]);
        assert_eq!(transcript.crash, ["panic: boom", "    main.go:1"]);
    }
}
