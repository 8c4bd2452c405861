//! Writes a provider's log where, when and as Terraform would: by `TF_LOG`, `TF_LOG_PROVIDER` and
//! `TF_LOG_PATH`. Without them nothing is written, since a log may hold secrets.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Timelike};
use serde_json::{Map, Value};

use crate::context::Context;

/// From the most talkative.
const LEVELS: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF"];
const TRACE: usize = 0;
const DEBUG: usize = 1;
const WARN: usize = 3;
const ERROR: usize = 4;
const OFF: usize = 5;

#[derive(Clone)]
pub(super) struct Log {
    /// The lowest level that is written.
    threshold: usize,
    is_json: bool,
    module: String,
    /// The file of `TF_LOG_PATH`. Without one, the log goes to standard error.
    file: Option<Arc<File>>,
}

struct Entry {
    level: usize,
    message: String,
    fields: Map<String, Value>,
}

fn level_named(name: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.eq_ignore_ascii_case(name))
}

impl Log {
    pub(super) fn new(context: &Context, program: &str) -> Self {
        let first_of = |names: [&str; 2]| names.into_iter().find_map(|name| context.variable(name));
        let threshold = first_of(["TF_LOG_PROVIDER", "TF_LOG"])
            .map_or(OFF, |name| level_named(&name.to_string_lossy()).unwrap_or(TRACE));
        // Terraform opens it before it heeds `-chdir`.
        let path = context.variable("TF_LOG_PATH").filter(|_| threshold < OFF);
        Self {
            threshold,
            is_json: first_of(["TF_LOG", "TF_LOG_CORE"])
                .is_some_and(|name| name.eq_ignore_ascii_case("json")),
            module: format!("provider.{program}"),
            file: path
                .and_then(|path| File::options().create(true).append(true).open(path).ok())
                .map(Arc::new),
        }
    }

    /// A line of the provider's standard error.
    pub(super) fn line(&self, line: &[u8]) {
        if self.threshold < OFF {
            self.write(Entry::read(String::from_utf8_lossy(line).trim_end()));
        }
    }

    /// What the provider printed instead of logging it.
    pub(super) fn printed(&self, bytes: &[u8]) {
        if !bytes.trim_ascii().is_empty() {
            let output = ("output".into(), String::from_utf8_lossy(bytes.trim_ascii()).into());
            self.write(Entry {
                level: WARN,
                message: "unexpected data".into(),
                fields: Map::from_iter([output]),
            });
        }
    }

    fn write(&self, entry: Entry) {
        if entry.level >= self.threshold {
            // In one write, so that Terraform's own lines do not cut it.
            let text = self.format(entry, SystemTime::now());
            _ = match self.file.as_deref() {
                Some(mut file) => file.write_all(text.as_bytes()),
                None => io::stderr().write_all(text.as_bytes()),
            };
        }
    }

    fn format(&self, Entry { level, message, mut fields }: Entry, time: SystemTime) -> String {
        let time = DateTime::from_timestamp_nanos(
            time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64,
        );
        let (date, (hour, minute, second)) = (time.date_naive(), (time.hour(), time.minute(), time.second()));
        let second = format!("{date}T{hour:02}:{minute:02}:{second:02}");
        if self.is_json {
            let own = [
                ("@level", LEVELS[level].to_lowercase()),
                ("@message", message),
                ("@module", self.module.clone()),
                ("@timestamp", format!("{second}.{:06}Z", time.timestamp_subsec_micros())),
            ];
            for (name, value) in own {
                // The provider's own value is kept, since its module name is more exact than ours.
                fields.entry(name).or_insert(value.into());
            }
            return format!("{}\n", Value::Object(fields));
        }
        let (millisecond, level) = (time.timestamp_subsec_millis(), format!("[{}]", LEVELS[level]));
        let mut text = format!("{second}.{millisecond:03}Z {level:7} {}: {message}", self.module);
        text += if fields.is_empty() { "" } else { ":" };
        for (name, value) in &fields {
            _ = match value.as_str() {
                Some(lines) if lines.contains('\n') => {
                    write!(text, "\n  {name}=\n  | {}\n ", lines.trim_end().replace('\n', "\n  | "))
                }
                Some(word) if !word.is_empty() && word.bytes().all(|byte| (b'#'..=b'~').contains(&byte)) => {
                    write!(text, " {name}={word}")
                }
                _ => write!(text, " {name}={value}"),
            };
        }
        text + "\n"
    }
}

impl Entry {
    /// A provider logs in JSON, or with a level in brackets at the start. All else counts as debugging.
    fn read(line: &str) -> Self {
        if let Ok(mut fields) = serde_json::from_str::<Map<String, Value>>(line)
            && let Some(level) = fields.remove("@level").and_then(|name| level_named(name.as_str()?))
        {
            let message = fields.remove("@message").and_then(|text| text.as_str().map(str::to_owned));
            let time = fields.remove("@timestamp");
            fields.extend(time.map(|time| ("timestamp".into(), time)));
            return Self { level, message: message.unwrap_or_default(), fields };
        }
        let named = line.strip_prefix('[').and_then(|rest| level_named(rest.split_once(']')?.0));
        let level = named.filter(|&level| level < OFF).unwrap_or(if line.starts_with("panic: ") {
            ERROR
        } else {
            DEBUG
        });
        Self { level, message: line.into(), fields: Map::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(variables: &[(&str, &str)]) -> Log {
        let environment = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Log::new(&Context { environment, directory: "/".into() }, "terraform-provider-a")
    }

    #[test]
    fn the_level_is_chosen_as_terraform_chooses_it() {
        let cases: [(&[_], _); 6] = [
            (&[], OFF),
            (&[("TF_LOG", ""), ("TF_LOG_CORE", "trace")], OFF),
            (&[("TF_LOG", "warn")], WARN),
            (&[("TF_LOG", "1")], TRACE),
            (&[("TF_LOG", "trace"), ("TF_LOG_PROVIDER", "off")], OFF),
            (&[("TF_LOG_PROVIDER", "DEBUG")], DEBUG),
        ];
        for (variables, threshold) in cases {
            assert_eq!(log(variables).threshold, threshold, "{variables:?}");
        }
    }

    #[test]
    fn lines_read_as_in_terraforms_own_log() {
        let json = r#"{"@level":"info","@message":"Reading","@timestamp":"t","id":"a b"}"#;
        let cases = [
            (
                "trace",
                json,
                r#"1970-01-01T00:00:00.000Z [INFO]  provider.terraform-provider-a: Reading: id="a b" timestamp=t"#,
            ),
            (
                "trace",
                "[WARN] old",
                "1970-01-01T00:00:00.000Z [WARN]  provider.terraform-provider-a: [WARN] old",
            ),
            (
                "json",
                "plain",
                r#"{"@level":"debug","@message":"plain","@module":"provider.terraform-provider-a","@timestamp":"1970-01-01T00:00:00.000000Z"}"#,
            ),
        ];
        for (setting, line, expected) in cases {
            assert_eq!(
                log(&[("TF_LOG", setting)]).format(Entry::read(line), UNIX_EPOCH),
                format!("{expected}\n")
            );
        }
    }
}
