//! The tool that tells what can run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::Access;
use crate::language::{Language, Support};
use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::instructions::reach;
use crate::mcp::schema::AI_SESSION_ID;
use crate::mcp::tool::{Effect, Group, Tool};
use crate::session::Limits;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListLanguages {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Languages {
    result: Vec<Described>,
}

#[derive(Serialize, JsonSchema)]
struct Described {
    name: &'static str,
    aliases: &'static [&'static str],
    version: Option<&'static str>,
    stateful: bool,
    available: bool,
    #[serde(flatten)]
    details: Option<Details>,
}

#[derive(Serialize, JsonSchema)]
struct Details {
    packages: &'static [&'static str],
    differences: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for ListLanguages {
    const NAME: &str = "list_languages";
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    const IN_CONVERSATION: bool = false;
    /// The model is told to pass its id on every call.
    const TOLERATED: &[&str] = &[AI_SESSION_ID];
    type Output = Languages;

    fn description(_: &Limits) -> String {
        "List the languages that execute_code can run, their built-in packages, and how each differs from native. Use it when \
         unsure that an import or feature exists."
            .into()
    }

    async fn call(self, call: &ToolCall) -> Result<Languages> {
        let access = &call.keeper.settings().access;
        let describe = |language: &Language| {
            let (available, support) =
                (call.keeper.jobs.can_run(language), language.support.as_ref());
            let notice = (!available).then(|| {
                format!("It runs once the operator has run `cellkeep setup {}`.", language.name)
            });
            let details = support.map(|support| Details {
                packages: support.packages,
                differences: differences(language, support, access),
                notice,
            });
            Described {
                name: language.name,
                aliases: language.aliases,
                version: support.map(|support| support.version),
                stateful: available && language.is_stateful(),
                available,
                details,
            }
        };
        Ok(Languages { result: Language::all().iter().map(describe).collect() })
    }
}

/// What is lent is told once, with the default language, and the others refer to it.
fn differences(language: &Language, support: &Support, access: &Access) -> Vec<String> {
    let default = Language::default().name;
    let reach = if access.reaches_out() && language.name != default {
        format!("Code reaches only what the operator lends, which is listed under {default}.")
    } else {
        reach(access)
    };
    support.differences.iter().map(|&sentence| sentence.into()).chain([reach]).collect()
}
