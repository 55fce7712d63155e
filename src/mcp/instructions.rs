//! What the model is told about the server as a whole.

use super::Group;
use crate::access::Access;
use crate::session::Settings;
use crate::workspace::Mount;

/// The most servers, and the most origins, that are named. Code can ask for the rest.
const MOST_NAMED: usize = 30;

pub(super) fn instructions(settings: &Settings, groups: &[Group]) -> String {
    let mut text = String::from(
        "cellkeep is a code notebook in a sandbox: Python (numpy, pandas, scipy, scikit-learn, matplotlib), JavaScript \
         and bash. In a session, variables and files last from call to call, and through timeouts \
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

/// What depends on how this server was started: what is lent, whether it remembers, and what is mounted.
pub(super) fn circumstances(settings: &Settings) -> String {
    let mut text = format!(" {}", reach(&settings.access));
    text += if settings.named_session.is_some() || settings.remember {
        " Just call execute_code, with no session_id: it remembers."
    } else {
        " Call session_start first and pass its session_id, or nothing is kept, unless the host marks each conversation or \
         you pass an ai_session_id. A reply says when nothing was kept."
    };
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

/// What code can reach beyond the sandbox. It names servers and never their tools, so that 500
/// tools cost the model no more than five.
pub(super) fn reach(access: &Access) -> String {
    let (servers, origins) = (access.tools.server_names(), access.web.origins());
    let mut text = match &origins[..] {
        [] => "Code has no network.".into(),
        _ => format!(
            "Code can make HTTP requests (requests, pandas, fetch, curl) to {}, and has no other network.",
            listed(&origins)
        ),
    };
    if !servers.is_empty() {
        text += &format!(
            " It can call the tools of these servers: {}. In Python: `from cellkeep import tools`, then \
             `tools.search('words')`, `help(tools.SERVER.TOOL)` and `tools.SERVER.TOOL(name=value)`. JavaScript imports \
             the same and awaits, and bash has the command `tools`. Keep large results in variables.",
            listed(&servers)
        );
    }
    text
}

fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
