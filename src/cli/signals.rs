//! The signals that ask the process to end.

use std::io;

use tokio_util::sync::CancellationToken;

/// Gives a token that is cancelled on the first such signal.
#[cfg(unix)]
pub(super) fn listen() -> io::Result<CancellationToken> {
    use tokio::signal::unix::{SignalKind, signal};

    // Once handled, a file-size limit fails the write as a full disk does, and ends nothing.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move { signals.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(stop)
}

/// Gives a token that is cancelled on Ctrl-C.
#[cfg(windows)]
pub(super) fn listen() -> io::Result<CancellationToken> {
    let (mut signals, stop) = (tokio::signal::windows::ctrl_c()?, CancellationToken::new());
    let theirs = stop.clone();
    tokio::spawn(async move { signals.recv().await.inspect(|()| theirs.cancel()) });
    Ok(stop)
}
