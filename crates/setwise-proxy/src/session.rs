//! One run: start the named providers, check the rules, run the command, end every process.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use setwise::lifecycle::targets;
use tempfile::TempDir;
use tokio::net::UnixListener;
use tokio::task::JoinSet;

use crate::check::check_rules;
use crate::find::{self, Package, type_of};
use crate::invocation::Invocation;
use crate::naming::may_name;
use crate::note::{Note, Result};
use crate::plugin::child::Children;
use crate::process::{self, Signals};
use crate::provider::Provider;
use crate::reattach::{self, Reattached};
use crate::report::Report;
use crate::serve::{Fresh, Server};
use crate::{Finished, RulesFile};

/// A socket's path has room for about 100 bytes.
const LONGEST_TEMPORARY_DIRECTORY: usize = 64;

/// Each with its exit code.
enum Ending {
    Ran(u8),
    /// A signal came before the command had started.
    Interrupted(u8),
}

/// Runs the command with the rules applied to the providers that they name.
pub fn run(invocation: &Invocation, rules: RulesFile) -> Finished {
    let report = Arc::new(Report::new(rules));
    // One thread: it only passes bytes on, and children die with the thread that started them.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let code = runtime.map_err(|error| Note::new("setwise", error)).and_then(|runtime| {
        let code = runtime.block_on(session(invocation, &report));
        // An interrupted checksum is not waited for.
        runtime.shutdown_background();
        code
    });
    let summary =
        code.as_ref().is_ok_and(|ending| matches!(ending, Ending::Ran(_))).then(|| report.summary());
    let code = code.map(|(Ending::Ran(code) | Ending::Interrupted(code))| code);
    Finished { code, warnings: report.take_warnings(), summary }
}

async fn session(invocation: &Invocation, report: &Arc<Report>) -> Result<Ending> {
    let mut signals = Signals::catch().map_err(|error| Note::new("setwise", error))?;
    let sockets = private_directory()?;
    let children = Arc::new(Children::new(sockets.path(), invocation.directory()));
    let mut servers = JoinSet::new();
    let code = tokio::select! {
        code = signals.any() => Ok(Ending::Interrupted(code)),
        reattached = stand_in(invocation, sockets.path(), &children, report, &mut servers) => async {
            let mut command = tokio::process::Command::from(process::command(invocation));
            command.envs(reattached?.into_json().map(|json| (reattach::VARIABLE, json)));
            signals.run(invocation, command).await.map(Ending::Ran)
        }.await,
    };
    servers.shutdown().await;
    children.ended().await.into_iter().for_each(|fault| report.warn(fault));
    code
}

/// Credentials and state cross the sockets in clear.
fn private_directory() -> Result<TempDir> {
    let usual = std::env::temp_dir();
    let fits =
        usual.is_absolute() && usual.to_str().is_some_and(|path| path.len() <= LONGEST_TEMPORARY_DIRECTORY);
    let parent = if fits { usual } else { PathBuf::from("/tmp") };
    let made = tempfile::Builder::new()
        .prefix("setwise")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(&parent);
    made.map_err(|error| Note::new(parent.display(), error))
}

/// Listens in place of each provider that has a resource type with a rule.
async fn stand_in(
    invocation: &Invocation,
    sockets: &Path,
    children: &Arc<Children>,
    report: &Arc<Report>,
    servers: &mut JoinSet<()>,
) -> Result<Reattached> {
    let mut reattached = Reattached::inherited()?;
    let mut started = Vec::new();
    for package in find::packages(invocation)? {
        if !targets(&report.file.rules).any(|target| may_name(target.resource, type_of(&package.address))) {
            continue;
        }
        if reattached.holds(&package) {
            report.warn(Note::new(
                &package.address,
                format!("no rule is applied, since {} names it", reattach::VARIABLE),
            ));
        } else {
            started.push(start(package, children, report).await?);
        }
    }
    check_rules(&started.iter().map(|(provider, _)| provider).collect::<Vec<_>>(), report)?;
    started.retain(|(provider, _)| provider.named_types().next().is_some());
    for (number, (provider, first)) in started.into_iter().enumerate() {
        let socket = sockets.join(number.to_string());
        let listener = UnixListener::bind(&socket).map_err(|error| Note::new(socket.display(), error))?;
        reattached.add(&provider.program.address, first.child.protocol, &socket);
        servers
            .spawn(Server::new(provider, first, Arc::clone(children), Arc::clone(report)).listen(listener));
    }
    Ok(reattached)
}

async fn start(package: Package, children: &Children, report: &Arc<Report>) -> Result<(Provider, Fresh)> {
    let verified = tokio::task::spawn_blocking(|| package.verify()).await;
    let program = verified.map_err(|error| Note::new("setwise", error))??;
    let child = children.start(&program).await?;
    let answer = child.link.ask(child.protocol.schema_call()).await;
    let answer = answer.map_err(|_| Note::new(&program.address, "did not return its schema"))?;
    let provider = Provider::new(program, child.protocol, &answer, Arc::clone(report))?;
    Ok((provider, Fresh { child, schema: Some(answer) }))
}
