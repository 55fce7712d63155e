//! What the model is told about the server as a whole.

use super::Group;
use crate::session::Settings;
use crate::workspace::Mount;

pub(super) fn instructions(settings: &Settings, groups: &[Group]) -> String {
    let mut text = String::from(
        "cellkeep is a code notebook in a sandbox: Python (numpy, pandas, scipy, scikit-learn, matplotlib), JavaScript \
         and bash, with no network. In a session, variables and files last from call to call, and through timeouts \
         and server restarts, so load data once and work in small cells. Files live in /workspace, the working folder.",
    );
    if groups.contains(&Group::State) && settings.limits.history_mb > 0 {
        text += " To pick up earlier work, or to hand it over as a Jupyter notebook, call session_history.";
    }
    if groups.contains(&Group::AiSessions) && settings.named_session.is_none() {
        text += " start_ai_session gives a conversation its own private set of sessions.";
    }
    text + " A refusal has `error` and `remedy`; read `notice` whenever a reply has one."
        + &circumstances(settings)
}

/// What depends on how this server was started: whether it remembers, and what is mounted.
pub(super) fn circumstances(settings: &Settings) -> String {
    let mut text = String::from(if settings.named_session.is_some() || settings.remember {
        " Just call execute_code, with no session_id: it remembers."
    } else {
        " Call session_start first and pass its session_id, or nothing is kept, unless the host marks each conversation or \
         you pass an ai_session_id. A reply says when nothing was kept."
    });
    if !settings.mounts.is_empty() {
        let describe = |mount: &Mount| {
            format!("{} ({})", mount.at, if mount.writable { "writable" } else { "read-only" })
        };
        let mounts: Vec<_> = settings.mounts.iter().map(describe).collect();
        text += &format!(
            " The user's own folders are mounted at {}, for code and the file tools.",
            mounts.join(", ")
        );
    }
    text
}
