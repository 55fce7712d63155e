//! What a process does with the signals that it is sent. They have Linux's numbers.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub(crate) struct Signal(u8);

impl Signal {
    pub(crate) const ABORT: Self = Self(6);
    pub(crate) const KILL: Self = Self(9);
    pub(super) const PIPE: Self = Self(13);
    const LAST: u8 = 64;

    /// `SIGSTOP`, `SIGTSTP`, `SIGTTIN` and `SIGTTOU`.
    pub(crate) fn suspends(self) -> bool {
        (19..=22).contains(&self.0)
    }

    /// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
    fn is_harmless(self) -> bool {
        matches!(self.0, 17 | 18 | 23 | 28)
    }
}

impl TryFrom<u8> for Signal {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        let signal = (1..=Self::LAST).contains(&number).then_some(Self(number));
        signal.ok_or_else(|| format!("there is no signal {number}"))
    }
}

impl From<Signal> for u8 {
    fn from(signal: Signal) -> Self {
        signal.0
    }
}

/// The signals that do not end a process.
#[derive(Clone, Deserialize)]
pub(crate) struct Handling {
    #[serde(default)]
    catch: Vec<Signal>,
    #[serde(default)]
    ignore: Vec<Signal>,
    /// Whether a caught signal interrupts the guest, which otherwise has to ask for it.
    #[serde(default)]
    pub(super) interrupt: bool,
}

impl Default for Handling {
    /// The interpreters all ignore `SIGPIPE`.
    fn default() -> Self {
        Self { catch: Vec::new(), ignore: vec![Signal::PIPE], interrupt: false }
    }
}

pub(super) enum Effect {
    Nothing,
    Caught,
    Fatal,
}

impl Handling {
    /// Drops repeats, so that what is kept is small.
    pub(super) fn tidied(mut self) -> Self {
        for signals in [&mut self.catch, &mut self.ignore] {
            signals.sort_unstable_by_key(|signal| signal.0);
            signals.dedup();
            signals.shrink_to_fit();
        }
        self
    }

    pub(super) fn catches_any(&self) -> bool {
        !self.catch.is_empty()
    }

    pub(super) fn effect(&self, signal: Signal) -> Effect {
        match signal {
            Signal::KILL => Effect::Fatal,
            _ if self.catch.contains(&signal) => Effect::Caught,
            _ if self.ignore.contains(&signal) || signal.is_harmless() => Effect::Nothing,
            _ => Effect::Fatal,
        }
    }
}
