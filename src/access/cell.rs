//! One cell's use of what is lent: its calls in flight, and their count.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Access, Approver, Variables, tools, web};
use crate::services::door::STOP_CHECK;
use crate::services::{Answer, Call, Meter, Result, Service, ServiceError};

/// A wildcard lets code invent origins, and a reply must stay small.
const MOST_COUNTED_NAMES: usize = 100;
const OTHER_NAMES: &str = "others";

pub(super) type Serve = fn(&CellAccess, &mut Call<'_>) -> Result<Answer>;

/// Shared by the cell's interpreter and all its processes.
pub(crate) struct CellAccess {
    pub(super) access: Arc<Access>,
    pub(super) approver: Option<Arc<dyn Approver>>,
    pub(super) exchanges: web::Exchanges,
    in_flight: Semaphore,
    /// `None` once the cell has ended.
    counts: Mutex<Option<CallCounts>>,
}

/// What a cell sent out, whether or not it was answered. Part of a stored run's result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CallCounts {
    /// By `server.tool`.
    pub(crate) tool_calls: BTreeMap<String, u64>,
    /// By origin.
    pub(crate) requests: BTreeMap<String, u64>,
}

impl CallCounts {
    pub(crate) fn is_empty(&self) -> bool {
        self.tool_calls.is_empty() && self.requests.is_empty()
    }
}

impl Default for CellAccess {
    /// For code that is lent nothing, such as a package's build.
    fn default() -> Self {
        Self::new(Arc::default(), None)
    }
}

impl CellAccess {
    pub(super) fn new(access: Arc<Access>, approver: Option<Arc<dyn Approver>>) -> Self {
        Self {
            in_flight: Semaphore::new(access.limits.calls_in_flight.max(1)),
            access,
            approver,
            exchanges: web::Exchanges::default(),
            counts: Mutex::new(Some(CallCounts::default())),
        }
    }

    pub(crate) fn variables(&self) -> &Variables {
        &self.access.variables
    }

    pub(crate) fn reaches_out(&self) -> bool {
        self.access.reaches_out()
    }

    pub(crate) fn services(self: &Arc<Self>) -> Vec<Service> {
        let own: &[(&str, Serve)] = &[("access", describe)];
        let all = own.iter().chain(tools::SERVICES).chain(web::SERVICES);
        all.map(|&(name, serve)| {
            let cell = self.clone();
            Service::inline(name, move |call| serve(&cell, call))
        })
        .collect()
    }

    /// Ends the cell's open responses, and gives its counts. Nothing can be sent afterwards.
    pub(crate) fn finish(&self) -> CallCounts {
        let counts = self.counts.lock().take();
        self.exchanges.close_all();
        counts.unwrap_or_default()
    }

    /// Runs `work` on the calling thread, and drops it if the cell is to stop or the call is abandoned.
    /// `meter` is that of the call, from [`Call::meter`].
    pub(super) fn wait<T>(
        &self,
        meter: &Meter,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        meter.check_stop()?;
        let runtime =
            self.access.io.handle().map_err(|error| ServiceError::refused("EAGAIN", error))?;
        runtime.block_on(async {
            let mut work = std::pin::pin!(work);
            loop {
                match tokio::time::timeout(STOP_CHECK, &mut work).await {
                    Ok(done) => return done,
                    Err(_) => meter.check_stop()?,
                }
            }
        })
    }

    /// Waits until the cell has fewer than `calls_in_flight` calls under way.
    pub(super) async fn permit(&self) -> Result<SemaphorePermit<'_>> {
        self.in_flight.acquire().await.map_err(|_| ServiceError::Stopped)
    }

    /// Call this just before the call is sent, and send nothing if it fails.
    pub(super) fn count_tool_call(&self, server: &str, tool: &str) -> Result<()> {
        self.count(|counts| &mut counts.tool_calls, &format!("{server}.{tool}"))
    }

    /// As [`Self::count_tool_call`].
    pub(super) fn count_request(&self, origin: &str) -> Result<()> {
        self.count(|counts| &mut counts.requests, origin)
    }

    fn count(
        &self,
        kind: fn(&mut CallCounts) -> &mut BTreeMap<String, u64>,
        name: &str,
    ) -> Result<()> {
        let mut counts = self.counts.lock();
        let counts = kind(counts.as_mut().ok_or(ServiceError::Stopped)?);
        let has_room = counts.len() < MOST_COUNTED_NAMES || counts.contains_key(name);
        *counts.entry(if has_room { name } else { OTHER_NAMES }.into()).or_default() += 1;
        Ok(())
    }
}

fn describe(cell: &CellAccess, _: &mut Call<'_>) -> Result<Answer> {
    let Access { tools, web, .. } = &*cell.access;
    Answer::header(&json!({ "servers": tools.server_names(), "origins": web.origins() }))
}
