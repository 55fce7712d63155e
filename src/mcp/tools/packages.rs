//! The tool that installs packages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{notice, period};
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::packages::{Release, Wanted};
use crate::sandbox::Captured;
use crate::session::{Limits, language_named};

/// Notices quote packages' own metadata, so they are bounded like any output.
const LONGEST_NOTICE: usize = 4096;

#[derive(Deserialize, JsonSchema)]
pub(super) struct InstallPackage {
    language: String,
    /// A name only
    package: String,
    /// Or a range: "<2". Default: the newest that runs
    version: Option<String>,
    session_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Installed {
    session_id: String,
    version: Option<String>,
    #[schemars(with = "Vec<()>")]
    installed: Vec<Release>,
    notice: Option<String>,
}

impl Tool for InstallPackage {
    const NAME: &str = "install_package";
    const GROUP: Group = Group::Packages;
    const EFFECT: Effect = Effect::MayDestroy { idempotent: true };
    const OPEN_WORLD: bool = true;
    type Output = Installed;

    fn description(limits: &Limits) -> String {
        format!(
            "Install a pure Python or JavaScript package and its dependencies into one session, if allowed. Use it \
             when an import fails; list_languages shows what is built in. No native code or URLs. Replaces other \
             versions, uses quota, may take {}.",
            period(limits.install_seconds)
        )
    }

    async fn call(self, call: &ToolCall) -> Result<Installed> {
        let (keeper, language) = (&call.keeper, language_named(&self.language)?);
        let wanted = Wanted { name: self.package, version: self.version, ..Wanted::default() };
        let install = keeper.packages.prepare(language, &[wanted], None)?;
        let (caller, progress) = (call.caller().await?, install.progress());
        let work = keeper.packages.install(&caller, self.session_id.as_deref(), install);
        let (session_id, done) = call.reporting(&progress, work).await?;
        Ok(Installed {
            session_id: session_id.to_string(),
            version: done.version,
            installed: done.added,
            notice: notice(done.notices.iter().map(ToString::to_string))
                .map(|text| Captured::of(&text, LONGEST_NOTICE).text),
        })
    }
}
