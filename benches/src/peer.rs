//! The Go program in `benches/go`, as a child process that speaks JSON lines.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use setwise::{Schema, Value};

/// A running peer. Dropping it ends the process.
pub struct Peer {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Peer {
    /// Starts the built peer with these arguments.
    pub fn start(program: &Path, arguments: &[&str]) -> Result<Self> {
        let mut process = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run the Go peer {}", program.display()))?;
        let output = BufReader::new(process.stdout.take().context("the peer has no output")?);
        Ok(Self { process, output })
    }

    /// Its next line, which must exist.
    pub fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.output.read_line(&mut line)? > 0, "the peer stopped early");
        Ok(line)
    }

    /// Sends one request and waits for its answer.
    pub fn ask<Answer: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<Answer> {
        let mut message = serde_json::to_vec(request)?;
        message.push(b'\n');
        self.process.stdin.as_mut().context("the peer takes no input")?.write_all(&message)?;
        Ok(serde_json::from_str(&self.line()?)?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// MessagePack, in the base64 that Go's JSON gives bytes.
#[derive(Debug, Deserialize, Serialize)]
pub struct Wire(String);

impl Wire {
    /// The value as a provider would send it.
    pub fn of(value: &Value) -> Result<Self> {
        Ok(Self(BASE64_STANDARD.encode(value.to_msgpack()?)))
    }

    /// The value that the bytes hold.
    pub fn read(&self, schema: &Schema) -> Result<Value> {
        Ok(schema.read_msgpack(&BASE64_STANDARD.decode(&self.0)?)?)
    }
}
