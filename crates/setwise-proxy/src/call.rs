//! Runs Terraform once, with rules.
//!
//! It makes the checks that Terraform skips for a provider that it did not start, starts the providers
//! that the rules name, checks the rules against their schemas, runs Terraform, and ends every process.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use setwise::lifecycle::targets;
use tokio::net::UnixListener;
use tokio::task::JoinSet;

use crate::check::check_rules;
use crate::context::{Context, Environment};
use crate::find::configuration::Configuration;
use crate::find::{self, Package, type_of};
use crate::learn::{Watcher, conclude, pull_state};
use crate::naming::may_name;
use crate::note::{Note, Result};
use crate::plugin::process::Processes;
use crate::pool::Pool;
use crate::process::{Exit, Signals};
use crate::reattach::{self, Reattached};
use crate::report::Report;
use crate::run::{Outcome, Terraform, private_directory};
use crate::serve::Server;
use crate::{Finished, RulesFile};

/// The rules for one run of Terraform, and the watcher if it runs under `setwise learn`.
pub(crate) struct Job {
    pub(crate) rules: RulesFile,
    pub(crate) watcher: Option<Watcher>,
}

struct Call<'a> {
    terraform: &'a Terraform,
    /// The environment and directory that Terraform will have, unless a version manager's shim changes
    /// them.
    context: Context,
    report: Arc<Report>,
    processes: Arc<Processes>,
    servers: JoinSet<()>,
    /// Under `learn`, the state before an apply. Only it says that a value which the apply removes is sensitive.
    earlier_state: Option<String>,
}

pub(crate) async fn run(
    terraform: &Terraform,
    environment: Environment,
    job: Job,
    signals: &mut Signals,
    note_waiting: impl FnOnce(),
) -> (Result<(Exit, Outcome)>, Finished) {
    let report = Arc::new(Report::new(job));
    let mut learned = Vec::new();
    let done = async {
        // If it is not there, Terraform will say so.
        let directory = std::path::Path::new(".").join(terraform.invocation.directory());
        let directory = directory.canonicalize().unwrap_or(directory);
        // Credentials and state cross the sockets in clear.
        let sockets = private_directory()?;
        let mut call = Call {
            terraform,
            context: Context { environment, directory },
            report: Arc::clone(&report),
            processes: Arc::new(Processes::new(sockets.path())),
            servers: JoinSet::new(),
            earlier_state: None,
        };
        let done = call.run(signals).await;
        let (context, earlier_state) = (call.context.clone(), call.earlier_state.take());
        call.end(signals, note_waiting).await;
        if let Some(watcher) = report.watcher.as_ref().filter(|_| report.has_connected()) {
            let findings = watcher.learner.take_findings();
            learned = conclude(findings, earlier_state, &report, terraform, &context, signals).await;
        }
        report.take_refusal().map_or(done, Err)
    };
    let done = done.await;
    (done, Finished { warnings: report.take_warnings(), learned })
}

impl Call<'_> {
    async fn run(&mut self, signals: &mut Signals) -> Result<(Exit, Outcome)> {
        let mut environment = self.context.environment.clone();
        let mut reattached = Reattached::inherited(&environment)?;
        let mut packages = find::packages(&self.context, self.terraform.invocation.is_opentofu())?;
        let configuration = Configuration::read(&self.context);
        packages.retain(|package| self.report.watcher.is_some() || self.is_named(package, &configuration));
        let (theirs, packages): (Vec<_>, Vec<_>) =
            packages.into_iter().partition(|package| reattached.holds(package));
        for package in &theirs {
            let cause = format!("no rule is applied, since {} names it", reattach::VARIABLE);
            self.report.warn(Note::new(&package.address, cause));
        }
        if let Some(exit) = self.test_versions(&packages, &configuration, signals).await? {
            return Ok((exit, Outcome::Stopped));
        }
        if self.report.watcher.is_some() {
            self.earlier_state = pull_state(self.terraform, &environment, signals).await;
            if signals.has_seen_one {
                return Ok((Exit::Code(1), Outcome::Stopped));
            }
        }
        tokio::select! {
            signal = signals.next() => return Ok((Exit::Signal(signal.as_raw()), Outcome::Stopped)),
            listening = self.listen(packages, &configuration, &mut reattached) => listening?,
        }
        reattached.store(&mut environment);
        if !theirs.iter().any(|package| self.is_named(package, &configuration)) {
            environment.insert(reattach::HAS_RULES.into(), "true".into());
        }
        let exit =
            signals.run(self.terraform.command(&self.terraform.invocation.arguments, &environment)).await?;
        let was_missed = !self.servers.is_empty() && !self.report.has_connected();
        Ok((exit, if was_missed { Outcome::NotConnected } else { self.report.outcome() }))
    }

    fn is_named(&self, package: &Package, configuration: &Configuration) -> bool {
        let names = configuration.names_of(type_of(&package.address));
        targets(&self.report.file.rules)
            .any(|target| names.iter().any(|name| may_name(target.resource, name)))
    }

    /// Terraform does not check a reattached provider's version against the configuration's constraints.
    /// If a constraint may forbid a locked version, this runs Terraform without reattaching, to let it
    /// decide. Returns that run's exit if it failed.
    async fn test_versions(
        &self,
        packages: &[Package],
        configuration: &Configuration,
        signals: &mut Signals,
    ) -> Result<Option<Exit>> {
        let invocation = &self.terraform.invocation;
        if !invocation.tests_versions() || !packages.iter().any(|package| configuration.may_forbid(package)) {
            return Ok(None);
        }
        let mut command = self.terraform.side_command(&invocation.version_test(), &self.context.environment);
        command.stdout(Stdio::null());
        Ok(match signals.run(command).await? {
            Exit::Code(0) => signals.has_seen_one.then_some(Exit::Code(1)),
            failed => Some(failed),
        })
    }

    /// Listens in place of each provider that has a resource type with a rule.
    async fn listen(
        &mut self,
        packages: Vec<Package>,
        configuration: &Configuration,
        reattached: &mut Reattached,
    ) -> Result<()> {
        let mut started = Vec::new();
        for package in packages {
            match self.start(package.clone()).await {
                Ok(pool) => started.push((package, pool)),
                // Terraform opens an override only if it needs that provider, and then fails by itself.
                Err(_) if package.is_stale_override() => {}
                Err(_) if package.is_override() && !configuration.mentions(&package) => {
                    self.processes.forget_faults_of(&package.address);
                }
                Err(error) if !self.is_named(&package, configuration) => {
                    self.report.warn(Note { text: format!("is not watched: {}", error.text), ..error });
                }
                Err(error) => return Err(error),
            }
        }
        check_rules(&started.iter().map(|(_, pool)| &*pool.provider).collect::<Vec<_>>(), &self.report)?;
        started.retain(|(_, pool)| {
            self.report.watcher.is_some() || pool.provider.named_types().next().is_some()
        });
        for (number, (package, pool)) in started.into_iter().enumerate() {
            let socket = self.processes.sockets.join(number.to_string());
            let listener = UnixListener::bind(&socket).map_err(|error| Note::new(socket.display(), error))?;
            reattached.add(&package.address, pool.protocol, &socket);
            let server = Server::new(package, self.terraform.invocation.is_opentofu(), pool);
            self.servers.spawn(server.listen(listener));
        }
        Ok(())
    }

    async fn start(&self, package: Package) -> Result<Pool> {
        let verified = tokio::task::spawn_blocking(|| package.verify()).await;
        let program = verified.map_err(|error| Note::new("setwise", error))??;
        let launcher = self.processes.launcher(program, self.context.clone());
        Pool::start(launcher, self.terraform.invocation.walks(), Arc::clone(&self.report)).await
    }

    async fn end(mut self, signals: &mut Signals, note_waiting: impl FnOnce()) {
        let mut background = self.report.take_background();
        let mut note_waiting = Some(note_waiting);
        let mut patience = std::pin::pin!(tokio::time::sleep(Duration::from_secs(1)));
        while !signals.has_seen_one && !background.is_empty() {
            tokio::select! {
                _ = background.join_next() => {}
                _ = signals.next() => {}
                () = &mut patience, if note_waiting.is_some() => note_waiting.take().into_iter().for_each(|note| note()),
            }
        }
        background.shutdown().await;
        self.servers.shutdown().await;
        self.processes.ended().await.into_iter().for_each(|fault| self.report.warn(fault));
    }
}
