//! The spellings that a rule gives by name, such as `compare = "duration"`.
//!
//! The table at the end defines each once: its variant of [`Name`], its word in a rules file, and what
//! implements it.

use std::sync::Arc;

use setwise_model::{Notation, Spelling};

use crate::duration::Duration;
use crate::float32::Float32;
use crate::ip::Ip;
use crate::letters::{IgnoreCase, Semicolon, Trim, Unquote};
use crate::number::Number;
use crate::quantity::Quantity;
use crate::time::Time;
use crate::{JSON, POLICY, YAML};

/// What implements a spelling.
pub(crate) enum Reader {
    /// Nothing: the text stays as it is.
    Bytes,
    Text(Arc<dyn Spelling>),
    /// A notation, so that a rule's path may go on into the text.
    Document(Notation),
}

fn text(spelling: impl Spelling + 'static) -> Reader {
    Reader::Text(Arc::new(spelling))
}

macro_rules! spellings {
    ($($variant:ident $word:literal => $reader:expr,)*) => {
        /// A spelling that needs no argument.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        impl Name {
            /// Each, with its word in a rules file.
            pub const ALL: &[(&str, Self)] = &[$(($word, Self::$variant)),*];

            /// Its word in a rules file.
            pub fn word(self) -> &'static str {
                Self::ALL[self as usize].0
            }

            pub(crate) fn reader(self) -> Reader {
                match self {
                    $(Self::$variant => $reader,)*
                }
            }
        }
    };
}

spellings! {
    Exact "exact" => Reader::Bytes,
    IgnoreCase "ignore-case" => text(IgnoreCase),
    Trim "trim" => text(Trim),
    Semicolon "semicolon" => text(Semicolon),
    Unquote "unquote" => text(Unquote),
    Json "json" => Reader::Document(JSON),
    Yaml "yaml" => Reader::Document(YAML),
    Policy "policy" => Reader::Document(POLICY),
    Duration "duration" => text(Duration { bare_seconds: false }),
    Seconds "seconds" => text(Duration { bare_seconds: true }),
    Time "time" => text(Time),
    Ip "ip" => text(Ip),
    Number "number" => text(Number),
    Float32 "float32" => text(Float32),
    Quantity "quantity" => text(Quantity),
}
