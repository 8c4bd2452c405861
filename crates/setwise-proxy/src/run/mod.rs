//! The entry points of `setwise run`: [`run`] for the command that the user typed, and [`stand_in`] for
//! each call of `tofu` or `terraform` that the command makes.

mod program;
mod session;
mod summary;

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub(crate) use self::program::Terraform;
pub(crate) use self::session::private_directory;
use self::session::{Session, Settings};
pub(crate) use self::summary::{Outcome, RuleStatus};
use self::summary::{Record, summary};
use crate::call::{self, Job};
use crate::invocation::Invocation;
use crate::learn::Watcher;
use crate::note::Note;
use crate::process::{Exit, Signals, not_started, witness};
use crate::{Host, RulesFile};

/// The options of `run` and `learn`.
#[derive(Debug)]
pub struct Options {
    /// The rules file for every call, in place of each call's own.
    pub rules: Option<PathBuf>,
    /// Under `learn`, for how long a resource that differs is read again. Every provider is then proxied.
    pub learning: Option<Duration>,
}

/// How a run ended.
#[derive(Debug)]
pub struct Ended {
    /// As the command did.
    pub exit: Exit,
    /// The closing lines for the user: what became of each rule, and which calls of Terraform were
    /// intercepted.
    pub summary: Vec<String>,
}

/// Runs a command, so that each call of Terraform in it gets its rules. If the command is itself such
/// a call, and one like `init`, this process becomes that call and does not return.
pub fn run<H: Host>(
    options: Options,
    name: &OsStr,
    arguments: &[OsString],
    host: &H,
) -> Result<Ended, H::Error> {
    let enclosing = Session::find(None);
    let mut settings = Settings::new(options, enclosing.as_ref())?;
    let invocation = Invocation::new(name.into(), arguments.to_vec());
    let direct = Terraform::recognize(&invocation).transpose()?;
    direct.iter().try_for_each(|terraform| hand_over_unless_needed(terraform, enclosing.as_ref()))?;
    // A file that was named is checked before anything starts.
    let named = settings.rules.as_ref().map(|path| read(&settings, path.as_ref(), host)).transpose()?;
    let directory = private_directory()?;
    named.iter().try_for_each(|file| settings.keep_if_read_once(file, directory.path()))?;
    if settings.learning.is_some() {
        settings.first_rules.get_or_insert_with(|| directory.path().into());
    }
    let session = Session::create(directory.path(), settings)?;
    let exit = block_on(async {
        let mut signals = Signals::catch()?;
        let exit = match &direct {
            Some(terraform) => run_call(terraform, &session, &mut signals, host).await?,
            None => {
                let mut command = Command::new(name);
                command.args(arguments).envs(session.variables());
                signals.run(command).await?
            }
        };
        tokio::select! {
            () = session.calls_ended() => {}
            _ = signals.next() => {}
        }
        Ok::<_, H::Error>(exit)
    });
    let records = session.records();
    enclosing.iter().for_each(|outer| records.iter().for_each(|record| outer.keep(record)));
    Ok(Ended { exit: exit?, summary: summary(&records, session.settings.root()) })
}

/// Does the work of a stand-in, if that is what this process was started as.
pub fn stand_in<H: Host>(host: &H) -> Option<Result<Exit, H::Error>> {
    let mut words = std::env::args_os();
    let invocation = Invocation::new(words.next()?, words.collect());
    if invocation.name == witness::NAME {
        witness::echo();
        return Some(Ok(Exit::Code(0)));
    }
    program::NAMES.iter().any(|name| invocation.file_name() == *name).then(|| {
        let session = Session::find(Path::new(&invocation.name).parent()).ok_or_else(|| {
            Note::new(invocation.name.display(), "is a link to setwise, and no `setwise run` is around it")
        })?;
        let terraform = Terraform::behind_stand_in(&invocation)?;
        if session.has_met(&terraform) {
            let mut command = terraform.command(&invocation.arguments, &terraform.whole_environment());
            return Err(not_started(&invocation.name, &command.exec()).into());
        }
        hand_over_unless_needed(&terraform, Some(&session))?;
        block_on(async { run_call(&terraform, &session, &mut Signals::catch()?, host).await })
    })
}

/// One thread: it only passes bytes on, and children die with the thread that started them.
fn block_on<T, E: From<Note>>(work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Note::new("setwise", error))?;
    let done = runtime.block_on(work);
    // An interrupted checksum is not waited for.
    runtime.shutdown_background();
    done
}

/// Runs one call with its rules, and keeps a record of it in the session.
async fn run_call<H: Host>(
    terraform: &Terraform,
    session: &Session,
    signals: &mut Signals,
    host: &H,
) -> Result<Exit, H::Error> {
    let settings = &session.settings;
    let _under_way = session.call_under_way();
    let (invocation, environment) = (&terraform.invocation, session.environment_for(terraform));
    let Some(rules) = settings.rules_for(invocation) else {
        session.keep(&Record::new(invocation, Outcome::NoRulesFile));
        return Ok(signals.run(terraform.command(&invocation.arguments, &environment)).await?);
    };
    let mut record = Record::new(invocation, Outcome::Stopped);
    session.keep(&record);
    let mut rules = read(settings, &rules, host)?;
    // A saved plan must not meet the rules that another call has learned since it was made.
    if let Some(first) = settings.first_version(&rules)?.filter(|_| invocation.saves_or_applies_plan()) {
        rules.rules = host.read_rules(&first, &rules.name)?;
    }
    let job = Job { watcher: settings.learning.map(|wait| Watcher::new(&rules, wait)).transpose()?, rules };
    let note_waiting = || settings.learning.into_iter().for_each(|wait| host.note_waiting(wait));
    let (done, finished) = call::run(terraform, environment, job, signals, note_waiting).await;
    host.conclude(finished);
    let exit;
    (exit, record.outcome) = done?;
    session.keep(&record);
    Ok(exit)
}

/// If no rule can apply to the call, this `exec`s the real program, so that nothing differs from running
/// it directly.
fn hand_over_unless_needed(terraform: &Terraform, session: Option<&Session>) -> Result<(), Note> {
    let call = &terraform.invocation;
    if call.has_resources() {
        return Ok(());
    }
    session.inspect(|session| session.keep(&Record::new(call, Outcome::NoResources)));
    Err(not_started(&call.name, &terraform.command(&call.arguments, &terraform.environment()).exec()))
}

fn read<H: Host>(settings: &Settings, path: &Path, host: &H) -> Result<RulesFile, H::Error> {
    let name = summary::shorten(path, settings.root());
    let is_new = settings.learning.is_some() && path.symlink_metadata().is_err();
    let source = settings.kept_rules.as_ref().map_or(path, Path::new);
    let rules = if is_new { setwise::Rules::new() } else { host.read_rules(source, &name)? };
    Ok(RulesFile { name, path: path.into(), rules })
}
