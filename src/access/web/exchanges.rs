//! One cell's requests and responses that are still open.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::download::{Download, Room};
use super::routes::Routes;
use super::upload::Upload;
use crate::services::{Result, ServiceError};

/// Each holds a descriptor. Code often leaves a response unread, so one more closes the one that is
/// least likely to be wanted, and does not fail.
const MOST_CONNECTED: usize = 128;

#[derive(Default)]
pub(in crate::access) struct Exchanges {
    pub(super) routes: Routes,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    entries: HashMap<String, Entry>,
    /// Counts uses, to tell which was the latest.
    clock: u64,
    has_overflowed: bool,
    has_ended: bool,
}

struct Entry {
    exchange: Arc<Exchange>,
    /// Whether the guest has come back for it.
    is_wanted: bool,
    used: u64,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.exchange.closed.cancel();
    }
}

pub(super) struct Exchange {
    pub(super) stage: Stage,
    closed: CancellationToken,
}

pub(super) enum Stage {
    Sending(Box<tokio::sync::Mutex<Upload>>, Room),
    Receiving(Download),
}

impl Exchange {
    /// Gives up on `work` if the exchange is closed meanwhile.
    pub(super) async fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.closed.run_until_cancelled(work).await.unwrap_or_else(|| Err(ended("it was closed")))
    }

    fn is_connected(&self) -> bool {
        match &self.stage {
            Stage::Sending(..) => true,
            Stage::Receiving(download) => download.is_connected(),
        }
    }
}

impl Exchanges {
    /// Gives the id. It is random, so that one from an earlier cell can name nothing in this one.
    pub(super) fn add(&self, stage: Stage) -> Result<String> {
        let mut id = [0; 12];
        getrandom::fill(&mut id).map_err(|error| ServiceError::refused("ERR_HTTP", error))?;
        let id = hex::encode(id);
        let mut table = self.table.lock();
        if table.has_ended {
            return Err(ServiceError::Stopped);
        }
        table.make_room();
        table.clock += 1;
        let is_wanted = matches!(stage, Stage::Sending(..));
        let exchange = Arc::new(Exchange { stage, closed: CancellationToken::new() });
        let entry = Entry { exchange, is_wanted, used: table.clock };
        table.entries.insert(id.clone(), entry);
        Ok(id)
    }

    pub(super) fn get(&self, id: &str) -> Result<Arc<Exchange>> {
        let table = &mut *self.table.lock();
        table.clock += 1;
        match table.entries.get_mut(id) {
            Some(entry) => {
                (entry.is_wanted, entry.used) = (true, table.clock);
                Ok(entry.exchange.clone())
            }
            None if table.has_overflowed => Err(ended(&format!(
                "a cell keeps only {MOST_CONNECTED} unfinished ones open, so read or close each \
                 before making more"
            ))),
            None => Err(ended("it was closed, or the cell that made it has ended")),
        }
    }

    pub(super) fn close(&self, id: &str) {
        self.table.lock().entries.remove(id);
    }

    /// Closes every connection of the cell, idle ones too.
    pub(in crate::access) fn close_all(&self) {
        *self.table.lock() = Table { has_ended: true, ..Table::default() };
        self.routes.clear();
    }
}

impl Table {
    fn make_room(&mut self) {
        let connected = || self.entries.iter().filter(|(_, entry)| entry.exchange.is_connected());
        if connected().count() < MOST_CONNECTED {
            return;
        }
        let least_wanted = connected().min_by_key(|(_, entry)| (entry.is_wanted, entry.used));
        if let Some(id) = least_wanted.map(|(id, _)| id.clone()) {
            self.entries.remove(&id);
            self.has_overflowed = true;
        }
    }
}

pub(super) fn ended(cause: &str) -> ServiceError {
    let message = format!(
        "this request or response is no longer open: {cause}. Make the request again, and read its \
         response in the same cell"
    );
    ServiceError::refused("ERR_RESPONSE_ENDED", message)
}
