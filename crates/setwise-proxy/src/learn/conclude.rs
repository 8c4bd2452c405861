//! Ends one call of Terraform under `setwise learn`: asks the state what is sensitive, and adds to the
//! rules file.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use setwise_learn::{Addition, Fate, Findings, amend};

use crate::context::{Context, Environment};
use crate::note::Note;
use crate::process::{Exit, Signals};
use crate::report::Report;
use crate::run::Terraform;

/// Where Terraform leaves a state that it could not store.
const UNSTORED_STATE: &str = "errored.tfstate";

const INTERRUPTED: &str = "the command was interrupted, so no rule was written";
const NO_DIFFERENCE: &str =
    "no resource differed straight after it was created or updated, so no rule was written";
const NOTHING_SEEN: &str = "nothing was applied, and no planned change only respells a value, so no rule was \
                            written; `learn` finds other rules by watching an apply";
const PLAN_IS_SAVED: &str = "no rule was written, since the saved plan could not be applied with new rules; \
                             apply it under `setwise learn`, or plan without -out";

/// The lines to tell the user. `context` is Terraform's, with nothing reattached.
pub(crate) async fn conclude(
    findings: Findings,
    earlier_state: Option<String>,
    report: &Report,
    terraform: &Terraform,
    context: &Context,
    signals: &mut Signals,
) -> Vec<String> {
    let (call, has_written) = (&terraform.invocation, findings.writes() > 0);
    if signals.has_seen_one {
        return vec![INTERRUPTED.into()];
    } else if findings.is_empty() {
        let line = if has_written { NO_DIFFERENCE } else { NOTHING_SEEN };
        return call.is_plan_or_apply().then(|| line.into()).into_iter().collect();
    } else if call.saves_plan() {
        return vec![PLAN_IS_SAVED.into()];
    }
    let mut states = Vec::new();
    if let Some(earlier) = earlier_state.filter(|_| has_written)
        && let Some(later) = pull_state(terraform, &context.environment, signals).await
    {
        states = vec![earlier, later];
        states.extend(fs::read_to_string(context.directory.join(UNSTORED_STATE)));
    }
    let (lesson, file) = (findings.lesson(&states), &report.file);
    match add_to_file(&file.path, &lesson.additions) {
        Ok(fates) => lesson.message(&file.name, &fates),
        Err(cause) => {
            report.warn(Note::new(&file.name, format!("is unchanged: {cause}")));
            let rules = amend("", &lesson.additions).map(|amended| amended.text).unwrap_or_default();
            let heading = format!("add these rules to {} yourself:", file.name);
            let lines = rules.lines().map(|line| format!("  {line}"));
            lesson.message(&file.name, &[]).into_iter().chain([heading]).chain(lines).collect()
        }
    }
}

/// It is empty if there is no state yet.
pub(crate) async fn pull_state(
    terraform: &Terraform,
    environment: &Environment,
    signals: &mut Signals,
) -> Option<String> {
    // It holds secrets, so the file has no name.
    let mut file = tempfile::tempfile().ok()?;
    let mut command = terraform.side_command(&terraform.invocation.state_pull()?, environment);
    command.stdout(file.try_clone().ok()?).stderr(Stdio::null());
    let mut state = String::new();
    let has_state = matches!(signals.run(command).await, Ok(Exit::Code(0)));
    (has_state && file.rewind().and_then(|()| file.read_to_string(&mut state)).is_ok()).then_some(state)
}

/// Replaces the file in one step. Calls that share it, as Terragrunt's may, take turns.
fn add_to_file(path: &Path, additions: &[Addition]) -> io::Result<Vec<Fate>> {
    if additions.is_empty() {
        return Ok(Vec::new());
    }
    let (path, permissions) = match path.metadata() {
        Ok(file) if !file.is_file() || path.starts_with("/dev") => {
            return Err(io::Error::other("it is not a plain file"));
        }
        Ok(file) if file.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Ok(file) => (path.canonicalize()?, Some(file.permissions())),
        Err(_) => (path.to_owned(), None),
    };
    let directory = path.parent().unwrap_or(&path);
    let lock = File::open(directory)?;
    lock.lock()?;
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    if text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
        return Err(io::Error::other("`learn` adds only to a file in TOML"));
    }
    let amended = amend(&text, additions).map_err(|error| io::Error::other(error.to_string()))?;
    if amended.text != text {
        let mut new =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(directory)?;
        permissions.into_iter().try_for_each(|permissions| new.as_file().set_permissions(permissions))?;
        new.write_all(amended.text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(&path)?;
    }
    Ok(amended.fates)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local() -> [Addition; 1] {
        let rule =
            setwise_rules::from_toml("[[rule]]\nresource = 't'\npath = 'a'\nlocal = true").unwrap().remove(0);
        [Addition { rule, comments: Vec::new(), question: None, pairs: Vec::new() }]
    }

    #[test]
    fn a_link_stays_a_link_and_its_file_keeps_its_mode() {
        let directory = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| directory.path().join(name));
        fs::write(&file, "# Mine.\n").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        assert_eq!(add_to_file(&link, &local()).unwrap(), [Fate::Added]);
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().starts_with("# Mine.\n\n[[rule]]"));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_file_in_json_is_left_as_it_is() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(file.path(), "{}").unwrap();
        assert!(add_to_file(file.path(), &local()).unwrap_err().to_string().contains("TOML"));
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "{}");
    }
}
