//! Stands in for brush's children. Ours have been waited for by the time that brush sees them.

pub enum ChildProcess {}

impl ChildProcess {
    pub async fn wait(&mut self) -> Result<ProcessWaitResult, crate::Error> {
        match *self {}
    }
}

pub enum ProcessWaitResult {
    Completed(std::process::Output),
    Stopped,
}
