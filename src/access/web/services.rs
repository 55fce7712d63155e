//! The services for HTTP, as `docs/lending-services.md` defines them.
//!
//! A call holds a permit only while it waits for the network, so responses that are left unread
//! cannot stall a cell. A request's timeout starts when it has that permit.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::download::{Download, Head, Room};
use super::exchanges::{Stage, ended};
use super::failures::Peer;
use super::request::Request;
use super::upload::{Upload, counted};
use crate::access::cell::{CellAccess, Serve};
use crate::services::{Answer, Call, Result, ServiceError};

pub(in crate::access) const SERVICES: &[(&str, Serve)] = &[
    ("http_request", request),
    ("http_read", read),
    ("http_close", close),
    ("http_open", open),
    ("http_write", write),
    ("http_finish", finish),
    ("http_check", check),
];

#[derive(Deserialize)]
struct Opening {
    method: String,
    url: String,
    #[serde(default)]
    headers: Vec<(String, String)>,
    length: Option<u64>,
    connect_timeout: Option<f64>,
    timeout: Option<f64>,
}

#[derive(Deserialize)]
struct Continuing {
    id: String,
    timeout: Option<f64>,
    /// How much of the response's body the guest has had.
    offset: Option<u64>,
}

fn request(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let opening: Opening = call.header()?;
    let request = opening.check(cell, Some(call.body()?.len() as u64))?;
    let (body, room) = (counted(call.owned_body()?, call.meter()), Room::take(call)?);
    let (head, download) = cell.wait(call.meter(), async {
        let _permit = cell.permit().await?;
        let limit = Limit::start(opening.timeout, "ETIMEDOUT")?;
        let mut upload = opening.connect(cell, request, limit).await?;
        limit.on(&upload.peer.clone(), upload.write(body)).await?;
        receive(&mut upload, limit, room).await
    })?;
    first_answer(cell, call, head, download)
}

fn check(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    call.header::<Opening>()?.check(cell, Some(0))?;
    Answer::header(&())
}

fn open(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let opening: Opening = call.header()?;
    let (request, room) = (opening.check(cell, opening.length)?, Room::take(call)?);
    let upload = cell.wait(call.meter(), async {
        let _permit = cell.permit().await?;
        opening.connect(cell, request, Limit::start(opening.timeout, "ETIMEDOUT")?).await
    })?;
    let id = cell.exchanges.add(Stage::Sending(Box::new(upload.into()), room))?;
    Answer::header(&json!({ "id": id }))
}

fn write(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let Continuing { id, timeout, .. } = call.header()?;
    let exchange = cell.exchanges.get(&id)?;
    let Stage::Sending(upload, _) = &exchange.stage else { return Err(wrong_stage()) };
    let written = call.owned_body().and_then(|piece| {
        let piece = counted(piece, call.meter());
        let writing = async {
            let (mut upload, _permit) = (upload.lock().await, cell.permit().await?);
            Limit::start(timeout, "ETIMEDOUT")?.on(&upload.peer.clone(), upload.write(piece)).await
        };
        cell.wait(call.meter(), exchange.run(writing))
    });
    // A body that lacks a piece must never be completed.
    written.inspect_err(|_| cell.exchanges.close(&id))?;
    Answer::header(&())
}

fn finish(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let Continuing { id, timeout, .. } = call.header()?;
    let exchange = cell.exchanges.get(&id)?;
    let Stage::Sending(upload, room) = &exchange.stage else { return Err(wrong_stage()) };
    let finishing = async {
        let (mut upload, _permit) = (upload.lock().await, cell.permit().await?);
        receive(&mut upload, Limit::start(timeout, "ETIMEDOUT")?, room.clone()).await
    };
    let received = cell.wait(call.meter(), exchange.run(finishing));
    if !received.as_ref().is_err_and(|error| error.code() == "ETIMEDOUT") {
        cell.exchanges.close(&id);
    }
    let (head, download) = received?;
    first_answer(cell, call, head, download)
}

fn read(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let Continuing { id, timeout, offset } = call.header()?;
    let exchange = cell.exchanges.get(&id)?;
    let Stage::Receiving(download) = &exchange.stage else { return Err(wrong_stage()) };
    let limit = Limit::start(timeout, "ETIMEDOUT")?;
    download.widen(call)?;
    loop {
        // Only the guest knows whether it collected the last answer or cancelled it.
        if offset.is_some_and(|offset| offset != download.given()) {
            cell.exchanges.close(&id);
            return Err(ended("a read was cancelled, and a piece of the body was lost with it"));
        }
        download.require_no_failure()?;
        let piece = download.take(call)?;
        if piece.is_last {
            cell.exchanges.close(&id);
        }
        if piece.is_last || !piece.bytes.is_empty() {
            let header = Answer::header(&json!({ "done": piece.is_last }))?;
            return Ok(Answer { body: piece.bytes, ..header });
        }
        // The body arrives with or without a permit, so this timeout does not wait for one.
        let waiting = async {
            let _permit = tokio::select! {
                permit = cell.permit() => permit?,
                () = download.news() => return Ok(()),
            };
            download.news().await;
            Ok(())
        };
        cell.wait(call.meter(), exchange.run(limit.on(&download.peer, waiting)))?;
    }
}

fn close(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let Continuing { id, .. } = call.header()?;
    cell.exchanges.close(&id);
    Answer::header(&())
}

impl Opening {
    fn check(&self, cell: &CellAccess, length: Option<u64>) -> Result<Request> {
        Request::new(&cell.access.web, &self.method, &self.url, &self.headers, length)
    }

    async fn connect(&self, cell: &CellAccess, request: Request, whole: Limit) -> Result<Upload> {
        let own = Limit::start(self.connect_timeout, "ERR_CONNECT_TIMEOUT")?;
        let limit = if own.time <= whole.time { own } else { whole };
        let peer = request.peer.clone();
        let connecting = async {
            let client = cell.exchanges.routes.client(&cell.access.web, &peer).await?;
            cell.count_request(&peer.origin.to_string())?;
            Upload::connect(&client, request).await
        };
        limit.on(&peer, connecting).await
    }
}

async fn receive(upload: &mut Upload, limit: Limit, room: Room) -> Result<(Head, Download)> {
    let peer = upload.peer.clone();
    let (response, watch) = limit.on(&peer, upload.finish()).await?;
    let head = Head::of(&response, &watch, &peer)?;
    Ok((head, Download::start(response, watch, peer, room).await))
}

fn first_answer(
    cell: &CellAccess,
    call: &mut Call<'_>,
    mut head: Head,
    download: Download,
) -> Result<Answer> {
    let piece = download.take(call)?;
    if !piece.is_last {
        head.id = Some(cell.exchanges.add(Stage::Receiving(download))?);
    }
    Ok(Answer { body: piece.bytes, ..Answer::header(&head)? })
}

fn wrong_stage() -> ServiceError {
    ServiceError::invalid("only a request can be written or finished, and only a response read")
}

/// A timeout that is running.
#[derive(Clone, Copy)]
struct Limit {
    started: Instant,
    time: Duration,
    code: &'static str,
}

impl Limit {
    fn start(seconds: Option<f64>, code: &'static str) -> Result<Self> {
        if seconds.is_some_and(f64::is_sign_negative) {
            return Err(ServiceError::invalid("a timeout cannot be negative"));
        }
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(Self { started: Instant::now(), time: time.unwrap_or(Duration::MAX), code })
    }

    async fn on<T>(self, peer: &Peer, work: impl Future<Output = Result<T>>) -> Result<T> {
        let left = self.time.saturating_sub(self.started.elapsed());
        let done = tokio::time::timeout(left, work).await;
        done.unwrap_or_else(|_| Err(peer.timed_out(self.code, self.time)))
    }
}
