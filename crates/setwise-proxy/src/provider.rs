//! One provider's resource types, with the rules merged in as each is first used.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use setwise::Schema;
use setwise::lifecycle::{Lifecycle, named_types};

use crate::find::Program;
use crate::note::{Note, Result};
use crate::plugin::link::Answer;
use crate::report::Report;
use crate::wire::diagnostic::first_error;
use crate::wire::frame::unframe;
use crate::wire::message::Message;
use crate::wire::schema::ProviderSchema;
use crate::wire::{Malformed, Protocol};

pub(crate) struct Provider {
    pub(crate) program: Program,
    pub(crate) schema: ProviderSchema,
    pub(crate) report: Arc<Report>,
    /// The types that some rule is for.
    named: BTreeMap<String, OnceLock<Result<Lifecycle>>>,
}

impl Provider {
    /// `answer` is the provider's response to the schema request.
    pub(crate) fn new(
        program: Program,
        protocol: Protocol,
        answer: &Answer,
        report: Arc<Report>,
    ) -> Result<Self> {
        let fault = |cause: &str| Note::new(&program.address, format!("did not return its schema: {cause}"));
        if !answer.is_ok() {
            return Err(fault("the call failed"));
        }
        let malformed = |error: Malformed| fault(&error.to_string());
        let message = unframe(&answer.body).and_then(|bytes| Message::decode(&bytes)).map_err(malformed)?;
        if let Some(summary) = first_error(&message, 4).map_err(malformed)? {
            return Err(fault(&summary));
        }
        let schema = ProviderSchema::read(protocol, &message).map_err(malformed)?;
        let named = named_types(&report.file.rules, schema.resource_types());
        let named = named.into_iter().map(|name| (name.into(), OnceLock::new())).collect();
        Ok(Self { program, schema, report, named })
    }

    pub(crate) fn named_types(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }

    /// `None` for a type that no rule is for. Its first use warns of rules that can have no effect on it.
    pub(crate) fn lifecycle(&self, type_name: &str) -> Option<&Result<Lifecycle>> {
        Some(self.named.get(type_name)?.get_or_init(|| {
            self.compile(type_name).inspect(|lifecycle| {
                for warning in lifecycle.warnings() {
                    self.report
                        .warn(Note::new(&self.report.file.name, format!("{warning} (in {type_name})")));
                }
            })
        }))
    }

    /// Whether one configuration of the provider is the other, once that one's unknowns are known.
    pub(crate) fn could_become(&self, planned: &Bytes, known: &Bytes) -> bool {
        const MSGPACK: u32 = 1;
        let is_consistent = || {
            let schema = Schema::from_json(self.schema.configuration_json().ok()?).ok()?;
            let read = |config| schema.read_msgpack(&Message::decode(config).ok()?.bytes(MSGPACK)).ok();
            Some(setwise::check(&read(planned)?, &read(known)?).ok()?.is_consistent())
        };
        is_consistent().unwrap_or(false)
    }

    pub(crate) fn block_json(&self, type_name: &str) -> Result<String> {
        let block = self.schema.block_json(type_name);
        block.map_err(|error| Note::new(&self.program.address, format!("{type_name}: {error}")))
    }

    pub(crate) fn compile(&self, type_name: &str) -> Result<Lifecycle> {
        let file = &self.report.file;
        Lifecycle::new(self.block_json(type_name)?, type_name, &file.rules)
            .map_err(|error| Note::new(&file.name, format!("{error} (in {type_name})")))
    }
}
