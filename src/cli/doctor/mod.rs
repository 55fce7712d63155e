//! `cellkeep doctor`.

mod checks;
mod environment;
mod hosts;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use self::checks::{Check, CheckStatus};
use super::config::Config;
use super::signals::Signals;
use super::{CommandError, print};

#[derive(clap::Args)]
pub(super) struct Doctor {
    /// Check this file of settings too, and have the hosts pass it to the server
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub(super) fn run(self, signals: &Signals) -> Result<ExitCode, CommandError> {
        let binary = std::env::current_exe()?;
        let config = self.config.map(std::path::absolute).transpose()?;
        let checks = checks::all(&binary, Config::load(config.as_deref()), signals);
        if let Some(status) = signals.status() {
            return Ok(status.into());
        }
        let hosts = hosts::all(&binary, config.as_deref())?;
        let failures = checks.iter().filter(|check| check.status == CheckStatus::Failed).count();
        let version = env!("CARGO_PKG_VERSION");
        if self.json {
            let report =
                json!({"ok": failures == 0, "version": version, "checks": checks, "hosts": hosts});
            print(&format!("{report:#}\n"))?;
        } else {
            let mut text = format!("cellkeep {version}\n\n");
            for Check { name, status, detail, remedy } in &checks {
                writeln!(text, "{:<8}{name:<16}{detail}", status.word())?;
                remedy
                    .iter()
                    .try_for_each(|remedy| writeln!(text, "{:<24}Remedy: {remedy}", ""))?;
            }
            for host in &hosts {
                write!(text, "\n{}. {}:\n\n{}\n", host.name, host.place, host.text)?;
            }
            print(&text)?;
        }
        match failures {
            0 => Ok(ExitCode::SUCCESS),
            _ => Err(format!("{failures} of {} checks failed", checks.len()).into()),
        }
    }
}
