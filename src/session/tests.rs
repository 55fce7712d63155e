//! What needs an injected clock, or a runtime small enough to store as a fixture.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::clock::WallClock;
use super::{
    Caller, CellResult, Identity, JobOptions, Keeper, Marker, RestoreTarget, Settings, WordedError,
    WordedResult,
};
use crate::bundle::Task;
use crate::kernel::{CellReport, Job};
use crate::language::tally::TALLY;
use crate::store::Keep;
use crate::workspace::copy_tree;

struct Bench {
    keeper: Arc<Keeper>,
    now: Arc<Mutex<Timestamp>>,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        Self::over(tempfile::tempdir().unwrap(), false)
    }

    fn over(folder: tempfile::TempDir, portable: bool) -> Self {
        let now = Arc::new(Mutex::new("2026-01-01T00:00:00Z".parse().unwrap()));
        let (clock, path) = (now.clone(), folder.path());
        let mut settings = Settings {
            portable,
            clock: WallClock::new(move || *clock.lock()),
            ..Settings::new(path.join("state"), path.join("runtimes"))
        };
        (settings.limits.idle_seconds, settings.limits.free_disk_mb) = (86_400, 0);
        Self { keeper: Keeper::open(settings).unwrap(), now, folder }
    }

    fn pass(&self, seconds: i64) {
        *self.now.lock() += SignedDuration::from_secs(seconds);
        self.keeper.housekeeping.tick();
    }

    async fn caller(&self, identity: &Identity) -> Caller {
        let conversations = &self.keeper.conversations;
        let caller = conversations.identify(identity, CancellationToken::new()).await.unwrap();
        // A real caller lasts for one call. A test keeps its own, which must not hold back the rest.
        caller.let_later_calls_pass();
        caller
    }

    fn job(&self, code: &str) -> Job {
        self.keeper
            .jobs
            .create(&TALLY, Task::Cell { code: code.into() }, JobOptions::default())
            .unwrap()
    }

    /// Runs a cell, and waits for its checkpoint.
    async fn run(&self, caller: &Caller, session: Option<&str>, code: &str) -> CellReport {
        let result = self.keeper.cells.execute(caller, session, self.job(code)).await.unwrap();
        self.keeper.snapshots.list(caller, session).await.unwrap();
        result.report
    }

    async fn status(&self) -> (&'static str, bool) {
        let status = self.keeper.conversations.status(&chat()).await.unwrap();
        (status.state.name(), status.usage.memory_bytes > 0)
    }
}

fn in_words(result: super::Result<CellResult>) -> WordedResult {
    result.map_err(|error| WordedError(error.to_string().into()))
}

fn chat() -> Identity {
    Identity { ai_session_id: None, marker: Some(Marker::new("threadId", "one")) }
}

#[tokio::test]
async fn a_lapsed_lease_frees_memory_and_loses_nothing() {
    let bench = Bench::new();
    let before = bench.run(&bench.caller(&chat()).await, None, "add 5").await.result;
    bench.pass(1799);
    assert_eq!(bench.status().await, ("active", true));
    // That look did not renew it.
    bench.pass(1);
    assert_eq!(bench.status().await, ("idle", false));
    bench.pass(1_000_000);
    assert_eq!(bench.run(&bench.caller(&chat()).await, None, "add 0").await.result, before);
    assert_eq!(bench.status().await, ("active", true));
}

#[tokio::test]
async fn heartbeats_calls_and_running_cells_renew_the_lease() {
    let bench = Bench::new();
    let caller = bench.caller(&chat()).await;
    bench.pass(1000);
    assert_eq!(
        bench.keeper.conversations.heartbeat(&chat()).await.unwrap().expires_at.to_string(),
        "2026-01-01T00:46:40Z"
    );
    bench.pass(1000);
    bench.caller(&chat()).await;
    bench.pass(1799);
    assert_eq!(bench.status().await.0, "active");
    let run = bench
        .keeper
        .runs
        .submit(&caller, None, bench.job("spin 0"), in_words)
        .await
        .unwrap()
        .id
        .to_string();
    bench.pass(5000);
    assert_eq!(bench.status().await.0, "active");

    bench.keeper.run_monitor.cancel(&caller, &run).await.unwrap();
    bench.pass(3599);
    assert!(bench.keeper.run_monitor.inspect(&caller, &run, Duration::ZERO).await.is_ok());
    bench.pass(1);
    assert!(bench.keeper.run_monitor.inspect(&caller, &run, Duration::ZERO).await.is_err());
}

#[tokio::test]
async fn a_retry_counts_for_five_minutes_from_the_first_start() {
    let bench = Bench::new();
    let start = async || {
        bench
            .keeper
            .conversations
            .start(None, Some("key"), Some("flow"))
            .await
            .map(|started| (started.lease.conversation.id, started.reused))
            .unwrap()
    };
    let (first, _) = start().await;
    bench.pass(299);
    bench.keeper.housekeeping.sweep().unwrap();
    assert_eq!(start().await, (first.clone(), true));
    bench.pass(1);
    let (second, reused) = start().await;
    assert!(second != first && !reused);
    assert_eq!(start().await, (second, true));
    bench.pass(301);
    bench.keeper.housekeeping.sweep().unwrap();
    assert_eq!(bench.folder.path().join("state/retries").read_dir().unwrap().count(), 0);
}

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

/// Every release must pass this on the fixture as it is. It was written by the test below.
#[tokio::test]
async fn a_state_folder_of_format_1_resumes() {
    for portable in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(
            std::fs::File::open(format!("{FIXTURE}.tar.gz")).unwrap(),
        ))
        .unpack(folder.path())
        .unwrap();
        let bench = Bench::over(folder, portable);
        let (keeper, caller) = (&bench.keeper, bench.caller(&chat()).await);

        let resumed = bench.run(&caller, None, "write 0").await;
        assert_eq!((resumed.result.unwrap().text, resumed.lost_cells), (LAST_TALLY.into(), 1));
        let file = keeper.files.read(&caller, None, "tally.txt", 0, 99).await.unwrap();
        let (file, bytes) = (file.artifact.unwrap(), file.bytes);
        // The archive does not keep times, so after the lost cell the open file counts as changed.
        assert_eq!(bytes, b"++");
        assert_eq!(
            keeper
                .files
                .read_by_token(&file.token.to_string(), "tally.txt", 99)
                .await
                .unwrap()
                .bytes,
            bytes
        );

        let (_, snapshots) = keeper.snapshots.list(&caller, None).await.unwrap();
        assert_eq!(snapshots[0].label.as_deref(), Some("early"));
        let (restored, _) = keeper
            .snapshots
            .restore(
                &caller,
                None,
                &snapshots[0].snapshot_id.to_string(),
                RestoreTarget::NewSession,
            )
            .await
            .unwrap();
        let early = restored.record.id.to_string();
        assert_eq!(
            bench.run(&caller, Some(&early), "write 0").await.result.unwrap().text,
            EARLY_TALLY
        );
        assert_eq!(
            keeper.files.read(&caller, Some(&early), "tally.txt", 0, 99).await.unwrap().bytes,
            b"++"
        );
        assert_eq!(keeper.sessions.list(&caller, String::new(), 9).await.unwrap().items.len(), 2);
        assert!(keeper.conversations.start(None, Some("key"), Some("flow")).await.unwrap().reused);
        let ended = Identity { marker: Some(Marker::new("threadId", "ended")), ..chat() };
        assert_eq!(keeper.conversations.status(&ended).await.unwrap().state.name(), "ended");
    }
}

const EARLY_TALLY: &str = "7 2042";
const LAST_TALLY: &str = "18 1345541";

#[tokio::test]
#[ignore = "writes the fixture, which must never change once its format is released"]
async fn write_the_fixture() {
    let bench = Bench::new();
    let (keeper, caller) = (&bench.keeper, bench.caller(&chat()).await);
    bench.run(&caller, None, "write 0").await;
    assert_eq!(bench.run(&caller, None, "add 7").await.result.unwrap().text, EARLY_TALLY);
    keeper.snapshots.save(&caller, None, Some("early".into())).await.unwrap();
    // Blocks, a whole page over one of them, and patches.
    for code in ["fill 20", "page 9", "write 0"] {
        bench.run(&caller, None, code).await;
    }
    assert_eq!(bench.run(&caller, None, "add 11").await.result.unwrap().text, LAST_TALLY);
    keeper.conversations.start(None, Some("key"), Some("flow")).await.unwrap();
    let ended = Identity { marker: Some(Marker::new("threadId", "ended")), ..chat() };
    bench.caller(&ended).await;
    keeper.conversations.end(&ended, Keep::default()).await.unwrap();
    // Copied in the middle of a cell, as a kill would leave it.
    keeper.runs.submit(&caller, None, bench.job("spin 0"), in_words).await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    let copy = tempfile::tempdir().unwrap();
    copy_tree(&bench.folder.path().join("state"), copy.path()).unwrap();
    keeper.close().await;
    let file = std::fs::File::create_new(format!("{FIXTURE}.tar.gz")).unwrap();
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(file, flate2::Compression::best()));
    archive.sparse(false);
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(Path::new("state"), copy.path()).unwrap();
    archive.into_inner().unwrap().finish().unwrap();
}
