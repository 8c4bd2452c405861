//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::commands::Operation;
use crate::gates::Gates;

/// Pairs the elements of Terraform's nested blocks, to show what really changes.
#[derive(Debug, Parser)]
#[command(
    name = "setwise",
    version,
    after_help = "Start with:  terraform show -json tfplan | setwise explain\n\n\
    Exit codes: 0 success; 1 `check` or `lint` found something, or `explain` found what --fail-on or --detailed-exitcode asks about; 2 bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// How to write the result
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    pub(crate) format: Format,
    /// Print sensitive values
    #[arg(long, global = true, display_order = 101)]
    pub(crate) show_sensitive: bool,
    /// When to colour text; `auto` honours NO_COLOR
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN", display_order = 102)]
    pub color: Color,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

impl Color {
    /// Whether to colour, given whether the terminal and the environment ask for it.
    pub fn applies(self, wanted: bool) -> bool {
        self == Self::Always || (self == Self::Auto && wanted)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum PatchForm {
    /// RFC 7386
    #[default]
    MergePatch,
    /// RFC 6902
    JsonPatch,
    /// The changed paths
    UpdateMask,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Show what a plan really changes
    Explain(ExplainArgs),
    /// Print `moved` blocks for the destroys that look like renames
    Moved(MovedArgs),
    /// Print the rules that may end a perpetual diff, from a plan alone
    Suggest(SuggestArgs),
    /// Run Terraform or OpenTofu with rules applied to its providers
    Run(crate::run::RunArgs),
    /// Watch an apply, and write the rules that end its perpetual diffs
    Learn(crate::run::LearnArgs),
    /// Find the sets in a provider's schema that will give trouble
    Lint(crate::lint::LintArgs),
    #[command(flatten)]
    Value(ValueCommand),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub(crate) struct PlanArgs {
    /// The output of `terraform show -json`, a saved plan, or - for standard input. Several make one review
    #[arg(default_value = "-", value_name = "PLAN")]
    pub(crate) plans: Vec<PathBuf>,
    /// The output of `terraform providers schema -json`
    #[arg(long, value_name = "FILE")]
    pub(crate) schema: Option<PathBuf>,
    /// Only this resource or module; * matches any text. May be repeated
    #[arg(long = "address", value_name = "PATTERN")]
    pub(crate) addresses: Vec<String>,
    /// The program that reads a saved plan [default: terraform, or else tofu]
    #[arg(long, value_name = "PROGRAM", env = "SETWISE_BINARY")]
    pub(crate) binary: Option<PathBuf>,
    /// The initialized directory in which that program runs
    #[arg(long, value_name = "DIR")]
    pub(crate) chdir: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct MovedArgs {
    #[command(flatten)]
    pub(crate) plan: PlanArgs,
    /// Rules, in TOML or JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) rules: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct SuggestArgs {
    #[command(flatten)]
    pub(crate) plan: PlanArgs,
    /// The state that the plan was made from, which shows what the last apply stored
    #[arg(long, value_name = "FILE")]
    pub(crate) state: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct ExplainArgs {
    #[command(flatten)]
    pub(crate) plan: PlanArgs,
    /// Rules, in TOML or JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) rules: Option<PathBuf>,
    /// List the noise, all drift, and every resource or element of a repeated edit
    #[arg(long)]
    pub(crate) all: bool,
    /// Exit with 1 if the plan changes anything, or failed
    #[arg(long)]
    pub(crate) detailed_exitcode: bool,
    #[command(flatten)]
    pub(crate) gates: Gates,
    /// The most that Markdown may take; the default fits a GitHub comment
    #[arg(long, value_name = "BYTES", default_value_t = 60_000, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1_000..))]
    pub(crate) max_bytes: usize,
}

#[derive(Debug, Args)]
pub(crate) struct SchemaArgs {
    /// The output of `terraform providers schema -json`, or one bare block of it
    #[arg(long, value_name = "FILE")]
    pub(crate) schema: PathBuf,
    /// The resource type, or data.TYPE for a data source
    #[arg(long = "type", value_name = "RESOURCE_TYPE")]
    pub(crate) type_name: Option<String>,
    /// Rules, in TOML or JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) rules: Option<PathBuf>,
}

/// Each value is a JSON file, or - for standard input.
#[derive(Debug, Subcommand)]
pub(crate) enum ValueCommand {
    /// Show the changes and the noise between two values
    Diff {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The earlier value, as JSON
        before: PathBuf,
        /// The later value
        after: PathBuf,
        /// List the noise, and every element of a repeated edit
        #[arg(long)]
        all: bool,
    },
    /// Show SDKv2's text, codes and order for each set, or a state's collisions
    Hash {
        #[command(flatten)]
        schema: SchemaArgs,
        /// A value as JSON, a state file, or the output of `terraform show -json` for a state
        value: PathBuf,
        /// Hash the value as it is, without the zero-filling of reading state
        #[arg(long)]
        direct: bool,
        /// Give the codes of a 32-bit provider
        #[arg(long = "32-bit")]
        narrow: bool,
    },
    /// Leave out the null and zero attributes that mean nothing
    Prune {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The value, as JSON
        value: PathBuf,
    },
    /// Keep only the configured elements of what SDKv2 read
    DropPhantoms {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The configuration, as JSON
        config: PathBuf,
        /// What `d.Get` returned
        read: PathBuf,
    },
    /// Reconcile what an API returned with the prior state
    Refresh {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The prior state or the plan, as JSON
        prior: PathBuf,
        /// What the API returned
        remote: PathBuf,
    },
    /// Plan a value in which computed values follow their element
    Propose {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The prior state, as JSON
        prior: PathBuf,
        /// The configuration
        config: PathBuf,
    },
    /// Make the request that turns one value into another
    Patch {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The prior state, as JSON
        prior: PathBuf,
        /// The planned value
        planned: PathBuf,
        /// The form of the request
        #[arg(long = "as", value_enum, default_value_t, value_name = "FORM")]
        form: PatchForm,
    },
    /// Name what Terraform would call an inconsistent result
    Check {
        #[command(flatten)]
        schema: SchemaArgs,
        /// The planned value, as JSON
        planned: PathBuf,
        /// The value after apply
        applied: PathBuf,
    },
}

impl ValueCommand {
    pub(crate) fn parts(&self) -> (Operation, &SchemaArgs, Vec<&PathBuf>) {
        match self {
            Self::Diff { schema, before, after, .. } => (Operation::Diff, schema, vec![before, after]),
            Self::Hash { schema, value, direct, narrow } => {
                (Operation::Hash { direct: *direct, narrow: *narrow }, schema, vec![value])
            }
            Self::Prune { schema, value } => (Operation::Prune, schema, vec![value]),
            Self::DropPhantoms { schema, config, read } => {
                (Operation::DropPhantoms, schema, vec![config, read])
            }
            Self::Refresh { schema, prior, remote } => (Operation::Refresh, schema, vec![prior, remote]),
            Self::Propose { schema, prior, config } => (Operation::Propose, schema, vec![prior, config]),
            Self::Patch { schema, prior, planned, form } => {
                (Operation::Patch(*form), schema, vec![prior, planned])
            }
            Self::Check { schema, planned, applied } => (Operation::Check, schema, vec![planned, applied]),
        }
    }

    pub(crate) fn lists_all(&self) -> bool {
        matches!(self, Self::Diff { all: true, .. })
    }
}
