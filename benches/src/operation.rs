//! Each operation of the library, in a form that a benchmark can loop over.

use std::hint::black_box;

use anyhow::Result;
use clap::ValueEnum;
use setwise::sdk::Hasher;

use crate::inputs::Loaded;

/// Something to do with an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Operation {
    /// Build the SDK's set and list it
    Set,
    /// `equivalent`
    Equivalent,
    /// `pair`
    Pair,
    /// `diff`
    Diff,
    /// `prune`
    Prune,
    /// `drop_phantoms`
    DropPhantoms,
    /// `refresh`
    Refresh,
    /// `propose`
    Propose,
    /// `patch`
    Patch,
    /// `check`
    Check,
    /// Write MessagePack and read it back
    Msgpack,
}

impl Operation {
    /// Its name on a command line.
    pub fn name(self) -> String {
        self.to_possible_value().map_or_else(String::new, |value| value.get_name().into())
    }

    /// Does the work, and drops the result.
    pub fn run(self, input: &Loaded) -> Result<()> {
        let Loaded { schema, before, after, config } = black_box(input);
        match self {
            Self::Set => {
                let elements = after.get("s")?;
                consume(Hasher::new(elements)?.set(elements)?.list().collect::<Vec<_>>());
            }
            Self::Equivalent => consume(setwise::equivalent(before, after)?),
            Self::Pair => consume(setwise::pair(before.get("s")?, after.get("s")?)?),
            Self::Diff => consume(setwise::diff(before, after)?),
            Self::Prune => consume(setwise::prune(after)?),
            Self::DropPhantoms => consume(setwise::drop_phantoms(config, before)?),
            Self::Refresh => consume(setwise::refresh(before, after)?),
            Self::Propose => consume(setwise::propose(before, config)?),
            Self::Patch => consume(setwise::patch(before, after)?),
            // The later value plays the plan, since only a plan may hold unknowns.
            Self::Check => consume(setwise::check(after, before)?),
            Self::Msgpack => consume(schema.read_msgpack(&after.to_msgpack()?)?),
        }
        Ok(())
    }
}

fn consume<T>(result: T) {
    black_box(result);
}
