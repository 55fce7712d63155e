//! What the model is told about the server as a whole.

use super::Group;
use crate::session::Settings;

pub(super) fn instructions(settings: &Settings, groups: &[Group]) -> String {
    let mut text = String::from(
        "cellkeep is a code notebook in a sandbox: Python (numpy, pandas, scipy, scikit-learn, matplotlib) and JavaScript, \
         with no network and no processes. In a session, variables and files last from call to call, and through timeouts \
         and server restarts, so load data once and work in small cells. Files live in /workspace, the working folder.",
    );
    text += if settings.named_session.is_some() {
        " Just call execute_code: it uses this conversation's own session."
    } else {
        " Call session_start and pass its session_id. If the host marks each conversation, or you pass an ai_session_id, \
         session_id can be left out and execute_code simply remembers; a reply says so when nothing was kept."
    };
    if groups.contains(&Group::AiSessions) && settings.named_session.is_none() {
        text += " start_ai_session gives a conversation its own private set of sessions.";
    }
    text += " A refusal has `error` and `remedy`; read `notice` whenever a reply has one.";
    if !settings.mounts.is_empty() {
        let mounts: Vec<_> = settings
            .mounts
            .iter()
            .map(|mount| {
                format!("{} ({})", mount.at, if mount.writable { "writable" } else { "read-only" })
            })
            .collect();
        text += &format!(
            " The user's own folders are mounted at {}. Code can reach them; the file tools cannot.",
            mounts.join(", ")
        );
    }
    text
}
