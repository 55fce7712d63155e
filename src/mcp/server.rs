//! Answers MCP requests, over any transport.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    CustomRequest, CustomResult, ErrorCode, Implementation, JsonObject, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::call::{ToolCall, is_stateless};
use super::consent::{self, Asker, ParkedCalls, RunningCall, ask_during};
use super::refusal::Refusal;
use super::reply::Reply;
use super::schema::{AI_SESSION_ID, SESSION_ID};
use super::tool::Definition;
use super::{Group, arguments, figures, instructions, resources, tools};
use crate::session::{Identity, Keeper, Marker, QueueEntry, SessionError, quoted};

/// A request's place in the order of arrival, put on it by a transport that has such an order.
#[derive(Clone)]
pub(super) struct Arrival(pub(super) Arc<Mutex<Option<QueueEntry>>>);

#[derive(Clone)]
pub(crate) struct Server {
    pub(super) keeper: Arc<Keeper>,
    tools: Arc<[Definition]>,
    groups: Arc<[Group]>,
    /// The keys in `_meta` that mark a conversation, in order of precedence.
    markers: Arc<[String]>,
    parked: Arc<ParkedCalls>,
}

impl Server {
    pub(crate) fn new(keeper: Arc<Keeper>, groups: &[Group], markers: &[String]) -> Self {
        let mut tools = tools::all(&keeper.settings().limits);
        if keeper.settings().access.reaches_out() {
            tools.iter_mut().for_each(Definition::note_lending);
        }
        // Some hosts never show the model the instructions, so the first tool says the same.
        if let Some(first) = tools.first_mut().and_then(|tool| tool.listed.description.as_mut()) {
            first.to_mut().push_str(&instructions::circumstances(keeper.settings()));
        }
        let parked =
            ParkedCalls::new(Duration::from_secs(keeper.settings().limits.run_keep_seconds));
        Self { tools: tools.into(), keeper, groups: groups.into(), markers: markers.into(), parked }
    }

    fn marker(&self, meta: &JsonObject) -> Option<Marker> {
        self.markers.iter().find_map(|key| match meta.get(key)? {
            Value::Null => None,
            // An empty marker would put every conversation that sends one together.
            Value::String(text) => (!text.is_empty()).then(|| Marker::new(key, text)),
            other => Some(Marker::new(key, &other.to_string())),
        })
    }

    fn digest(&self, request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> u64 {
        let markers: Vec<_> = self.markers.iter().map(|key| context.meta.get(key)).collect();
        self.parked.digest(request, &markers)
    }

    /// Carries out a call of the tool at index `tool`. It borrows nothing, so it can outlast its request.
    async fn answer(
        self,
        tool: usize,
        request: CallToolRequestParams,
        mut call: ToolCall,
    ) -> CallToolResult {
        let running = self.run(&self.tools[tool], request.arguments.unwrap_or_default(), &mut call);
        let mut reply =
            catching_panics(running).await.unwrap_or_else(|refusal| Reply::refusal(&refusal));
        if let Some(notice) = call.asker.as_ref().and_then(|asker| asker.notice()) {
            reply.add_notice(&notice);
        }
        let images = std::mem::take(call.images.get_mut());
        let images = figures::fit(&mut reply, images, &call).await;
        reply.into_result(images, call.host)
    }

    async fn run(
        &self,
        tool: &Definition,
        mut arguments: JsonObject,
        call: &mut ToolCall,
    ) -> Result<Reply, Refusal> {
        if !self.groups.contains(&tool.group) {
            let (name, group) = (&tool.listed.name, tool.group.name());
            return Err(Refusal::invalid(
                format!("{name} is turned off on this server."),
                format!("Ask the operator to add \"{group}\" to `serve --tools`."),
            ));
        }
        arguments::check(tool, &mut arguments)?;
        call.identity.ai_session_id =
            arguments.remove(AI_SESSION_ID).and_then(|id| id.as_str().map(String::from));
        let names_no_session = !arguments.contains_key(SESSION_ID);
        let mut reply = (tool.run)(arguments, call).await?;
        if names_no_session
            && tool.takes(SESSION_ID)
            && self.keeper.conversations.is_unbound(&call.identity)
            && let Some(id) = self.keeper.sessions.remembered()
        {
            reply.add(SESSION_ID, id.to_string().into());
        }
        let limits = &self.keeper.settings().limits;
        if reply.message_bytes() >= limits.reply_bytes() {
            return Err(Refusal::exhausted(
                format!(
                    "The call was carried out, but its reply would be over {} MiB (the limit `reply_mb`).",
                    limits.reply_mb
                ),
                "Ask for less at a time, as with a smaller page_size.",
            ));
        }
        Ok(reply)
    }
}

/// rmcp starts requests in no set order. This polls each for the first time in the order in which
/// they arrived, which is when it joins its session's queue.
async fn in_order<T>(context: &RequestContext<RoleServer>, work: impl Future<Output = T>) -> T {
    let entry = context.extensions.get::<Arrival>().and_then(|arrival| arrival.0.lock().take());
    let mut work = std::pin::pin!(work);
    if let Some(entry) = entry {
        entry.wait_until_first().await;
        if let Poll::Ready(done) =
            std::future::poll_fn(|waker| Poll::Ready(work.as_mut().poll(waker))).await
        {
            return done;
        }
    }
    work.await
}

/// rmcp would leave a request whose handler panics unanswered.
async fn catching_panics<T>(work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|_| Err(SessionError::Panicked.into()))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(instructions::instructions(self.keeper.settings(), &self.groups))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = self.tools.iter().filter(|tool| self.groups.contains(&tool.group));
        Ok(ListToolsResult::with_all_items(offered.map(|tool| tool.listed.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().position(|tool| tool.listed.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("There is no tool {}; tools/list gives them all.", quoted(&request.name)),
                None,
            ));
        };
        if consent::is_retry(&request) {
            let resumed = self.parked.resume(&request, self.digest(&request, &context), &context);
            return Ok(in_order(&context, resumed).await);
        }
        let mut call = ToolCall::new(self.keeper.clone(), self.marker(&context.meta), &context);
        if self.keeper.settings().access.tools.server_names().is_empty() {
            return Ok(in_order(&context, self.clone().answer(tool, request, call)).await.into());
        }
        let (asker, questions) = Asker::new();
        call.asker = Some(asker);
        if !is_stateless(&context) {
            let work = self.clone().answer(tool, request, call);
            return Ok(in_order(&context, ask_during(work, questions, &context)).await.into());
        }
        // rmcp cancels a request's own token once that is answered, even with a question.
        call.cancel = CancellationToken::new();
        let (listener, cancel) = (call.listener.clone(), call.cancel.clone());
        let digest = self.digest(&request, &context);
        let work = self.clone().answer(tool, request, call).boxed();
        let running = RunningCall::new(digest, work, questions, listener, cancel);
        Ok(in_order(&context, self.parked.start(running, &context)).await)
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let identity = Identity { ai_session_id: None, marker: self.marker(&context.meta) };
        let listing =
            resources::list(&self.keeper, &identity, request.and_then(|request| request.cursor));
        in_order(&context, catching_panics(listing))
            .await
            .map_err(|refusal| resources::error(&refusal, None))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read =
            in_order(&context, catching_panics(resources::read(&self.keeper, &request.uri))).await;
        read.map(Into::into).map_err(|refusal| resources::error(&refusal, Some(&request.uri)))
    }

    // Some hosts send these three whatever the capabilities say, and show an error as a fault.
    // There are no prompts, no completions, and no log messages for a level to filter.
    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default())
    }

    async fn complete(
        &self,
        _: CompleteRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        Ok(CompleteResult::default())
    }

    #[expect(deprecated, reason = "only the newest revision has dropped it")]
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    /// rmcp also sends here a known request whose parameters it could not read.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            "tools/call" => ErrorData::invalid_params(
                "tools/call takes `name`, a string, and `arguments`, an object.",
                None,
            ),
            "resources/read" => {
                ErrorData::invalid_params("resources/read takes `uri`, a string.", None)
            }
            other => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("There is no method {}.", quoted(other)),
                None,
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use rmcp::ServiceExt;
    use serde_json::json;
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    use super::*;
    use crate::session::Settings;

    #[tokio::test]
    async fn a_handlers_panic_is_answered_and_the_server_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let keeper = Keeper::open(Settings::new(
            folder.path().join("state"),
            folder.path().join("runtimes"),
        ))
        .unwrap();
        let mut tools = tools::all(&keeper.settings().limits);
        let broken = tools.iter_mut().find(|tool| tool.listed.name == "session_list").unwrap();
        broken.run = |_, _| async { panic!("a fault in a handler") }.boxed();
        let server = Server { tools: tools.into(), ..Server::new(keeper, &[Group::Core], &[]) };
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        tokio::spawn(async { server.serve(theirs).await.unwrap().waiting().await });

        let mut pipe = BufReader::new(ours);
        let mut request = async |method: &str, params: Value| {
            let request = json!({"jsonrpc": "2.0", "id": params.to_string(), "method": method, "params": params});
            pipe.write_all(format!("{request}\n").as_bytes()).await.unwrap();
            let mut answer = String::new();
            pipe.read_line(&mut answer).await.unwrap();
            serde_json::from_str::<Value>(&answer).unwrap()["result"]["structuredContent"].take()
        };
        request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}})).await;
        assert_eq!(
            request("tools/call", json!({"name": "session_list"})).await["code"],
            "internal"
        );
        assert_eq!(request("tools/call", json!({"name": "session_start"})).await["ok"], true);
    }
}
