//! A signal, by Linux's number.

use shell_support::signals;

use crate::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Signal(pub i32);

impl Signal {
    pub fn iterator() -> impl Iterator<Item = Self> {
        (1..32).map(Self)
    }

    pub const fn as_str(self) -> &'static str {
        signals::NAMES[self.0 as usize - 1]
    }

    #[expect(clippy::should_implement_trait, reason = "brush calls it without the trait")]
    pub fn from_str(name: &str) -> Result<Self, Error> {
        let number = signals::parse(name).filter(|number| *number > 0);
        Ok(Self(number.ok_or_else(|| ErrorKind::InvalidSignal(name.into()))?))
    }
}

impl TryFrom<i32> for Signal {
    type Error = Error;

    fn try_from(number: i32) -> Result<Self, Error> {
        Self::from_str(&number.to_string())
    }
}

pub(crate) fn lead_new_process_group() -> Result<(), Error> {
    Ok(())
}

pub(crate) fn mask_sigttou() -> Result<(), Error> {
    Ok(())
}
