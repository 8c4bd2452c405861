//! `setwise moved`.

use setwise::review::RenameKind;

use crate::args::MovedArgs;
use crate::explain::{Files, warnings};
use crate::{Failure, Outcome, OutputStyle};

/// Runs `setwise moved`. Standard output is usually appended to a file, so any blocks that were left out
/// are reported on standard error.
pub(crate) fn from_files(args: &MovedArgs, style: OutputStyle) -> Result<Outcome, Failure> {
    let files = Files::read(&args.plan, args.rules.as_ref())?;
    let review = files.request(&args.plan)?.with(|request| request.show_sensitive(style.reveal).explain())?;
    let mut warnings = warnings(&review);
    let hidden = review.moves.iter().filter(|block| block.hides_a_key);
    warnings.extend(hidden.map(|block| {
        format!(
            "the block from {} to {} is left out, since a key is a secret; --show-sensitive prints it",
            block.from, block.to
        )
    }));
    if review.renames.iter().any(|rename| rename.kind == RenameKind::Shift) {
        warnings.push(
            "a count list shifted, which no moved block can mend; `setwise explain` says what can".into(),
        );
    } else if review.moves.is_empty() {
        warnings.push("no destroy in the plan looks like a rename".into());
    }
    let output = setwise_render::moved(&review, setwise_render::OutputStyle::from(style).format);
    Ok(Outcome { output, warnings, ..Outcome::default() })
}
