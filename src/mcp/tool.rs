//! What a tool is. Its schemas, its checks and its page in the docs all come from one definition.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Result;
use super::call::ToolCall;
use super::refusal::Refusal;
use super::reply::Reply;
use super::schema;
use crate::session::Limits;

/// Tools that `serve --tools` turns on together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Group {
    /// Run code, start and stop sessions, and use their files.
    Core,
    /// Inspect, fork and snapshot sessions, and read their history.
    State,
    /// Stream output, run scripts, and run in the background.
    Runs,
    /// Keep conversations apart by an explicit id.
    AiSessions,
    /// Install packages.
    Packages,
}

impl Group {
    pub(super) fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }
}

/// What a call does to stored state, from which the annotation hints follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    Adds {
        idempotent: bool,
    },
    MayDestroy {
        idempotent: bool,
    },
    /// It may destroy, and it reaches whatever the operator lends to code.
    RunsCode,
}

/// A tool's arguments, with everything else that defines it.
pub(super) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const GROUP: Group;
    const EFFECT: Effect;
    /// Whether it takes `ai_session_id`.
    const IN_CONVERSATION: bool = true;
    /// Whether it reaches beyond this machine.
    const OPEN_WORLD: bool = false;
    /// Arguments that are accepted but left out of the schema.
    const TOLERATED: &'static [&'static str] = &[];

    type Output: Serialize + JsonSchema;

    /// What it does, when to use it and when not, what it changes, its limits and its siblings.
    fn description(limits: &Limits) -> String;

    fn call(self, call: &ToolCall) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A tool without its type.
pub(super) struct Definition {
    pub(super) listed: rmcp::model::Tool,
    pub(super) group: Group,
    effect: Effect,
    pub(super) tolerated: &'static [&'static str],
    pub(super) run: for<'a> fn(JsonObject, &'a ToolCall) -> BoxFuture<'a, Result<Reply>>,
}

impl Definition {
    pub(super) fn takes(&self, argument: &str) -> bool {
        self.listed.input_schema.get("properties").is_some_and(|all| all.get(argument).is_some())
    }

    /// Tells hosts that code reaches other servers, so that they can ask before it runs.
    pub(super) fn note_lending(&mut self) {
        if let (Effect::RunsCode, Some(hints)) = (self.effect, &mut self.listed.annotations) {
            hints.open_world_hint = Some(true);
        }
    }

    pub(super) fn of<T: Tool>(limits: &Limits) -> Self {
        let (destructive, idempotent) = match T::EFFECT {
            Effect::Reads => (false, true),
            Effect::Adds { idempotent } => (false, idempotent),
            Effect::MayDestroy { idempotent } => (true, idempotent),
            Effect::RunsCode => (true, false),
        };
        let hints = ToolAnnotations::new()
            .read_only(T::EFFECT == Effect::Reads)
            .destructive(destructive)
            .idempotent(idempotent)
            .open_world(T::OPEN_WORLD);
        let mut listed =
            rmcp::model::Tool::new(T::NAME, T::description(limits), schema::input::<T>())
                .annotate(hints);
        listed.output_schema = Some(Arc::new(schema::output::<T::Output>()));
        Self { listed, group: T::GROUP, effect: T::EFFECT, tolerated: T::TOLERATED, run: run::<T> }
    }
}

fn run<T: Tool>(arguments: JsonObject, call: &ToolCall) -> BoxFuture<'_, Result<Reply>> {
    async move {
        let tool: T = serde_json::from_value(arguments.into()).map_err(|error| {
            Refusal::invalid(
                format!("The arguments of {} are wrong: {error}.", T::NAME),
                "Follow the tool's input schema.",
            )
        })?;
        Reply::of(&tool.call(call).await?)
    }
    .boxed()
}
