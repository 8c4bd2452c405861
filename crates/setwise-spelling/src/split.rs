//! `split`: a separated list in any order. Empty and repeated members count.

use std::borrow::Cow;

use setwise_model::{Result, Spelling};

use crate::chain::{Chain, invalid};

pub(crate) struct Split {
    separator: Box<str>,
    members: Chain,
}

impl Split {
    pub(crate) fn new(separator: &str, members: Chain) -> Result<Self> {
        if separator.is_empty() {
            return Err(invalid("`split` needs a separator, such as \",\""));
        }
        Ok(Self { separator: separator.into(), members })
    }
}

impl Spelling for Split {
    fn canonical(&self, text: &str) -> Option<String> {
        let members = text.split(&*self.separator).map(str::trim);
        let mut forms: Vec<Cow<'_, str>> =
            members.map(|member| self.members.canonical(member).map_or(member.into(), Cow::Owned)).collect();
        forms.sort_unstable();
        let joined = forms.join(&self.separator);
        // A form that holds the separator would read as two members.
        let reads_back = joined.split(&*self.separator).eq(forms.iter().map(|form| &**form));
        reads_back.then_some(joined)
    }
}
