//! Stands in for brush's jobs, which are tasks. Ours are processes, in `shell_support::jobs`.

#[derive(Default)]
pub struct JobManager {
    pub jobs: Vec<Job>,
}

impl JobManager {
    pub fn new() -> Self {
        Self::default()
    }
}

pub struct Job {
    pub state: JobState,
}

impl Job {
    pub fn command_name(&self) -> &str {
        ""
    }
}

pub enum JobState {
    Running,
    Stopped,
}
