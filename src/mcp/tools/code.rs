//! The tools that run code and wait for it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ran::{Ran, advise_session};
use crate::access::{Approval, Approver};
use crate::bundle::Task;
use crate::kernel::Job;
use crate::language::Language;
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::Refusal;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::sandbox::OutputMode;
use crate::session::{JobOptions, Limits, client_path, language_named, quoted};

/// codecalc's arguments that mean nothing here.
pub(super) const CODECALC_ONLY: &[&str] =
    &["compact", "no_net", "provider", "max_cpu", "dependencies"];

/// How code is to run, whichever tool runs it.
#[derive(Deserialize, JsonSchema)]
struct Conditions {
    session_id: Option<String>,
    #[serde(default)]
    stdin: String,
    /// Seconds
    timeout: Option<f64>,
    #[serde(default)]
    max_memory_mb: u64,
    #[serde(default)]
    max_output_kb: u64,
    #[serde(default)]
    #[schemars(skip)]
    dependencies: Value,
}

impl Conditions {
    fn job(
        &mut self,
        call: &ToolCall,
        language: &'static Language,
        task: Task,
        output_mode: OutputMode,
        approver: Option<Arc<dyn Approver>>,
    ) -> Result<Job> {
        let Self { timeout, max_memory_mb, max_output_kb, .. } = *self;
        let usual_kb = call.keeper.settings().limits.output_kb;
        let shortened = Some(call.host.text_kb(usual_kb)).filter(|kb| *kb < usual_kb);
        let max_output_kb = shortened.filter(|_| max_output_kb == 0).unwrap_or(max_output_kb);
        let options = JobOptions {
            stdin: std::mem::take(&mut self.stdin),
            timeout_seconds: timeout,
            max_memory_mb,
            max_output_kb,
            output_mode,
            console: None,
            access: call.keeper.settings().access.for_cell(approver),
        };
        Ok(call.keeper.jobs.create(language, task, options)?)
    }

    async fn run(self, call: &ToolCall, job: Job) -> Result<Ran> {
        let (caller, progress) = (call.caller().await?, job.progress.clone());
        let running = call.keeper.cells.execute(&caller, self.session_id.as_deref(), job);
        let mut result = advise_session(call.reporting(&progress, running).await?);
        if self.dependencies.as_array().is_some_and(|names| !names.is_empty()) {
            result.report.notices.push("`dependencies` was ignored: list_languages shows what is built in, and install_package adds more.".into());
        }
        Ok(Ran::of(result, call))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ExecuteCode {
    /// python3, node, ...
    language: String,
    code: String,
    #[serde(flatten)]
    conditions: Conditions,
}

impl ExecuteCode {
    pub(super) fn session_id(&self) -> Option<&str> {
        self.conditions.session_id.as_deref()
    }

    /// The job of a cell that outlasts its call, and so has no way to the user.
    pub(super) fn background_job(&mut self, call: &ToolCall) -> Result<Job> {
        let why = "a background run cannot ask; make this call with execute_code";
        self.job(call, OutputMode::Collected, Some(Arc::new(Approval::Unasked(why.into()))))
    }

    fn job(
        &mut self,
        call: &ToolCall,
        output_mode: OutputMode,
        approver: Option<Arc<dyn Approver>>,
    ) -> Result<Job> {
        let task = Task::Cell { code: std::mem::take(&mut self.code) };
        self.conditions.job(call, language_named(&self.language)?, task, output_mode, approver)
    }
}

impl Tool for ExecuteCode {
    const NAME: &str = "execute_code";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::RunsCode;
    const TOLERATED: &[&str] = CODECALC_ONLY;
    type Output = Ran;

    fn description(limits: &Limits) -> String {
        let Limits { timeout_seconds, max_timeout_seconds, max_output_kb, .. } = limits;
        format!(
            "Run Python code, run JavaScript, run a bash shell command, or execute TypeScript or SQL, as a notebook cell in a code interpreter: calculate, \
             analyze data (CSV, Excel), plot a chart or graph. Has pandas, numpy, scipy, scikit-learn and matplotlib. \
             In a session, variables and files (in /workspace) persist between calls, even after an error, timeout or restart. \
             The last expression comes back as `result`, figures as images. Read `notice` if there is one. Stops after `timeout` \
             ({timeout_seconds} s, up to {max_timeout_seconds}); for longer work use run_submit. Long output is cut \
             (max_output_kb, up to {max_output_kb}). verdict: OK, OLE (output cut), RTE (error), TLE (time), MLE (memory). \
             session_state rolled_back: variables are as before this cell."
        )
    }

    async fn call(mut self, call: &ToolCall) -> Result<Ran> {
        let job = self.job(call, OutputMode::Collected, call.approver())?;
        self.conditions.run(call, job).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ExecuteCodeStream(ExecuteCode);

#[derive(Serialize, JsonSchema)]
pub(super) struct Streamed {
    #[serde(flatten)]
    ran: Ran,
    streamed: bool,
}

impl Tool for ExecuteCodeStream {
    const NAME: &str = "execute_code_stream";
    const GROUP: Group = Group::Runs;
    const EFFECT: Effect = Effect::RunsCode;
    const TOLERATED: &[&str] = CODECALC_ONLY;
    type Output = Streamed;

    fn description(_: &Limits) -> String {
        "As execute_code, but also sends output as progress notifications. Use it only when a person watches a slow cell; \
         to go on meanwhile use run_submit."
            .into()
    }

    async fn call(mut self, call: &ToolCall) -> Result<Streamed> {
        let output_mode =
            if call.listener.is_listening() { OutputMode::Streamed } else { OutputMode::Collected };
        let job = self.0.job(call, output_mode, call.approver())?;
        Ok(Streamed { ran: self.0.conditions.run(call, job).await?, streamed: true })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionRun {
    entry_file: String,
    /// Default: by extension
    language: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RanFile {
    #[serde(flatten)]
    ran: Ran,
    entry_file: String,
}

impl Tool for SessionRun {
    const NAME: &str = "session_run";
    const GROUP: Group = Group::Runs;
    const EFFECT: Effect = Effect::RunsCode;
    const TOLERATED: &[&str] = CODECALC_ONLY;
    type Output = RanFile;

    fn description(_: &Limits) -> String {
        "Run a file (in the workspace, /tmp or a mount) as a script in a fresh interpreter. It shares the session's files, \
         but not its variables. Write the file with session_write_file first. To build on earlier cells use \
         execute_code, whose limits apply here."
            .into()
    }

    async fn call(mut self, call: &ToolCall) -> Result<RanFile> {
        let path = client_path(&self.entry_file)?;
        let language = match &self.language {
            Some(name) => language_named(name)?,
            None => Language::of_file(path.in_guest().as_str()).ok_or_else(|| {
                Refusal::invalid(
                    format!(
                        "The language of {} cannot be told from its extension.",
                        quoted(&self.entry_file)
                    ),
                    "Pass `language`.",
                )
            })?,
        };
        let job = self.conditions.job(
            call,
            language,
            Task::File { path: path.in_guest().clone(), args: self.args },
            OutputMode::Collected,
            call.approver(),
        )?;
        Ok(RanFile { ran: self.conditions.run(call, job).await?, entry_file: path.to_string() })
    }
}
