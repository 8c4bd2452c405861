//! The watcher against fake providers, and the editor of rules files.

mod fake;
mod file;
mod watch;
