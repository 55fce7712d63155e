//! One lent MCP server: starting it when it is needed, and keeping the list of its tools current.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::SetOnce;

use super::catalog::{Catalog, Listed, Tool};
use super::client::{Connection, Failure, Lifetime, Peer, Target};
use super::error::{Result, ToolError};
use super::help::clipped;
use super::output::result_of;
use super::policy::Policy;
use crate::access::AccessLimits;

/// For a start and a list together. `npx` may first have to download the server.
const START_TIME: Duration = Duration::from_secs(60);
/// How long a search waits for a server, and how long if earlier ones have used that up.
const SEARCH_TIME: Duration = Duration::from_secs(10);
const LATER_SEARCH_TIME: Duration = Duration::from_millis(500);
/// A server on HTTP may have no way to tell of a change, and may have forgotten our session.
/// Asking for the list finds out both, and unlike a call it can be repeated.
const REMOTE_LIST_AGE: Duration = Duration::from_secs(30);
const MOST_PAGES: usize = 1000;
const MOST_TOOLS: usize = 20_000;
const LONGEST_CAUSE: usize = 1000;

pub(super) struct Server {
    peer: Peer,
    policy: Policy,
    /// Outlasts a listing that failed, since a server's process may hold state.
    connection: Mutex<Option<Arc<Connection>>>,
    latest: Mutex<Option<Arc<Attempt>>>,
    has_checked_policy: AtomicBool,
}

/// One try at listing the tools, after a start if that is needed. It is a task of its own, so all
/// callers share it and it outlasts any of them.
struct Attempt {
    began: Instant,
    outcome: SetOnce<std::result::Result<Arc<Listing>, String>>,
}

pub(super) struct Listing {
    pub(super) catalog: Arc<Catalog>,
    connection: Arc<Connection>,
    /// The connection's count of changes when the list was asked for.
    changes: u64,
    expires: Option<Instant>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Listed>,
    next_cursor: Option<String>,
}

impl Listing {
    fn is_current(&self) -> bool {
        self.connection.is_alive()
            && self.connection.changes() == self.changes
            && self.expires.is_none_or(|expires| Instant::now() < expires)
    }
}

impl Server {
    pub(super) fn new(
        name: &str,
        target: Target,
        policy: Policy,
        limits: AccessLimits,
        lifetime: Lifetime,
    ) -> Self {
        Self {
            peer: Peer { name: name.into(), target, limit: limits.result_bytes, lifetime },
            policy,
            connection: Mutex::default(),
            latest: Mutex::default(),
            has_checked_policy: AtomicBool::new(false),
        }
    }

    pub(super) fn target(&self) -> &Target {
        &self.peer.target
    }

    /// Its tools as they are now. With `since`, a list that was asked for earlier will not do.
    pub(super) async fn listing(self: &Arc<Self>, since: Option<Instant>) -> Result<Arc<Listing>> {
        let asked = since.unwrap_or_else(Instant::now);
        let will_do = |listing: &Listing| since.is_none() && listing.is_current();
        loop {
            let attempt = self.attempt(|attempt, listing| {
                will_do(listing) || (attempt.began >= asked && listing.connection.is_alive())
            });
            match attempt.outcome.wait().await {
                Ok(listing) if attempt.began >= asked || will_do(listing) => {
                    return Ok(listing.clone());
                }
                // It was under way already, and may have missed a change.
                Ok(_) => {}
                Err(cause) => return Err(self.unavailable(cause)),
            }
        }
    }

    /// The attempt that is under way, or the last if its list will do, or else a new one.
    fn attempt(self: &Arc<Self>, will_do: impl Fn(&Attempt, &Listing) -> bool) -> Arc<Attempt> {
        let mut latest = self.latest.lock();
        let is_usable = |attempt: &&Arc<Attempt>| match attempt.outcome.get() {
            Some(outcome) => outcome.as_ref().is_ok_and(|listing| will_do(attempt, listing)),
            None => true,
        };
        if let Some(attempt) = latest.as_ref().filter(is_usable) {
            return attempt.clone();
        }
        let attempt = Arc::new(Attempt { began: Instant::now(), outcome: SetOnce::new() });
        let (server, shared) = (self.clone(), attempt.clone());
        tokio::spawn(async move { shared.outcome.set(server.bounded_refresh().await).is_ok() });
        latest.insert(attempt).clone()
    }

    /// How long a search should wait for its list.
    pub(super) fn patience(&self) -> Duration {
        let latest = self.latest.lock();
        let under_way = latest.as_ref().filter(|attempt| !attempt.outcome.initialized());
        let waited = under_way.map(|attempt| attempt.began.elapsed()).unwrap_or_default();
        SEARCH_TIME.saturating_sub(waited).max(LATER_SEARCH_TIME)
    }

    async fn bounded_refresh(&self) -> std::result::Result<Arc<Listing>, String> {
        let refresh = tokio::time::timeout(START_TIME, self.refresh());
        let cause = match self.peer.lifetime.closing.run_until_cancelled(refresh).await {
            Some(Ok(Ok(listing))) => return Ok(Arc::new(listing)),
            Some(Ok(Err(cause))) => self.peer.target.redacted(&cause),
            Some(Err(_)) => format!("it did not list its tools within {START_TIME:?}"),
            None => return Err("cellkeep is closing".into()),
        };
        let cause = clipped(&cause, LONGEST_CAUSE).into_owned();
        tracing::warn!("the server {} is unavailable: {cause}", self.peer.name);
        Err(cause)
    }

    async fn refresh(&self) -> std::result::Result<Listing, String> {
        let kept = self.connection.lock().clone().filter(|connection| connection.is_alive());
        if let Some(connection) = kept {
            match self.list(connection.clone()).await {
                Err(_) if self.peer.target.is_remote() || !connection.is_alive() => {}
                listed => return listed,
            }
        }
        // Calls that are under way keep the old connection until they end.
        *self.connection.lock() = None;
        let connection = Arc::new(Connection::open(&self.peer).await?);
        *self.connection.lock() = Some(connection.clone());
        self.list(connection).await
    }

    async fn list(&self, connection: Arc<Connection>) -> std::result::Result<Listing, String> {
        let changes = connection.changes();
        let listed = self.pages(&connection).await;
        let listed = listed.map_err(|cause| format!("its tools could not be listed: {cause}"))?;
        let names: Vec<&str> = listed.iter().map(|tool| &*tool.name).collect();
        self.policy.check(&names)?;
        if !self.has_checked_policy.swap(true, Ordering::Relaxed) {
            for name in self.policy.unmatched(&names) {
                let server = &self.peer.name;
                tracing::warn!("the server {server} has no tool {name:?}, which its entry names");
            }
        }
        let permissions: Vec<_> =
            names.iter().map(|name| self.policy.permission(name, &names)).collect();
        let catalog = Catalog::new(&self.peer.name, listed.into_iter().zip(permissions).collect());
        let expires = self.peer.target.is_remote().then(|| Instant::now() + REMOTE_LIST_AGE);
        Ok(Listing { catalog: Arc::new(catalog), connection, changes, expires })
    }

    async fn pages(&self, connection: &Connection) -> std::result::Result<Vec<Listed>, String> {
        let (mut tools, mut cursor, mut cursors, mut bytes) = (Vec::new(), None, HashSet::new(), 0);
        loop {
            let response = connection.list(cursor).await.map_err(|it| it.to_string())?;
            bytes += response.len();
            if bytes > self.peer.limit {
                return Err(Failure::TooLarge.to_string());
            }
            let page: Page = result_of(&response)?;
            tools.extend(page.tools);
            if tools.len() > MOST_TOOLS {
                return Err(format!("it has over {MOST_TOOLS}"));
            }
            // Some servers end with an empty cursor.
            let Some(next) = page.next_cursor.filter(|next| !next.is_empty()) else {
                return Ok(tools);
            };
            if !cursors.insert(next.clone()) || cursors.len() >= MOST_PAGES {
                return Err("the pages of its list do not end".into());
            }
            cursor = Some(next);
        }
    }

    /// Sends the call once, and gives the whole response. Dropping this cancels the call.
    pub(super) async fn call(
        &self,
        listing: &Listing,
        tool: &Tool,
        arguments: Box<RawValue>,
    ) -> Result<Vec<u8>> {
        let response = listing.connection.call(&tool.name, arguments, tool.has_header_arguments);
        response.await.map_err(|failure| match failure {
            Failure::NotSent(cause) => self.unavailable(&cause),
            Failure::Rejected(cause) => ToolError::Rejected { tool: tool.full_name(), cause },
            Failure::Unanswered(cause) => ToolError::Unanswered {
                tool: tool.full_name(),
                cause: self.peer.target.redacted(&cause),
            },
            Failure::TooLarge => {
                ToolError::TooLarge { tool: tool.full_name(), limit: self.peer.limit }
            }
        })
    }

    pub(super) fn failure(&self, tool: &Tool, cause: &str) -> ToolError {
        ToolError::Failed { tool: tool.full_name(), cause: self.peer.target.redacted(cause) }
    }

    fn unavailable(&self, cause: &str) -> ToolError {
        let (server, cause) = (self.peer.name.clone(), self.peer.target.redacted(cause));
        ToolError::Unavailable { server, cause }
    }
}
