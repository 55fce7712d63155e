//! The functions of a program that embeds cellkeep, which code calls as tools.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::{RawValue, to_raw_value};
use tokio_util::task::AbortOnDropHandle;

use super::catalog::{Catalog, Listed, Tool};
use super::error::ToolError;
use super::names;
use super::output::{Kind, Output, Text};
use super::policy::Permission;
use super::shape::Shape;
use crate::access::{AccessLimits, SettingError};
use crate::sandbox::catch_panic;

/// From the arguments to the result, each as JSON.
type Run = dyn Fn(&str) -> Result<String, String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Function {
    /// As in `shop.price`.
    name: String,
    description: String,
    shape: Shape,
    /// A panic is caught and told to the guest. What it leaves behind is the function's own affair.
    run: Arc<AssertUnwindSafe<Box<Run>>>,
}

/// The functions whose names begin alike, which code knows as one server.
pub(super) struct Functions {
    pub(super) catalog: Arc<Catalog>,
    by_name: BTreeMap<String, Function>,
    limit: usize,
}

impl Function {
    pub(crate) fn new<A: DeserializeOwned, R: Serialize, E: Display>(
        name: &str,
        description: &str,
        function: impl Fn(A) -> Result<R, E> + Send + Sync + 'static,
    ) -> Self {
        let shape = Shape::of::<A>();
        let known = shape.clone();
        let run: Box<Run> = Box::new(move |arguments| {
            let arguments =
                read(arguments, &known).map_err(|cause| format!("wrong arguments: {cause}"))?;
            let result = function(arguments).map_err(|error| format!("{error:#}"))?;
            serde_json::to_string(&result).map_err(|it| format!("its result is not JSON: {it}"))
        });
        let run = Arc::new(AssertUnwindSafe(run));
        Self { name: name.into(), description: description.into(), shape, run }
    }
}

fn read<A: DeserializeOwned>(arguments: &str, shape: &Shape) -> Result<A, String> {
    // serde skips a field that it does not know, so a mistyped option would be ignored.
    if let Some(fields) = shape.field_names() {
        let given: BTreeMap<String, IgnoredAny> =
            serde_json::from_str(arguments).map_err(|error| error.to_string())?;
        if let Some(name) = given.keys().find(|name| !fields.contains(&name.as_str())) {
            let known = names::nearest(name, fields.into_iter()).unwrap_or_else(|| "none".into());
            return Err(format!("there is no {name:.100}. It takes {known}"));
        }
    }
    let arguments = if matches!(shape, Shape::Unit) { "null" } else { arguments };
    serde_json::from_str(arguments).map_err(|error| error.to_string())
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Functions {
    pub(super) fn group(
        functions: &[Function],
        limits: AccessLimits,
    ) -> Result<BTreeMap<String, Self>, SettingError> {
        let mut groups = BTreeMap::<&str, BTreeMap<String, Function>>::new();
        for function in functions {
            let wrong = |cause: &str| {
                SettingError(format!("the function {:?} is wrong: {cause}", function.name))
            };
            let (group, name) = function
                .name
                .split_once('.')
                .ok_or_else(|| wrong("its name needs two parts, as in shop.price"))?;
            names::check(group).and(names::check(name)).map_err(|cause| wrong(&cause))?;
            if !function.shape.takes_object() {
                return Err(wrong("its argument must be a struct with named fields, a map or ()"));
            }
            if groups.entry(group).or_default().insert(name.into(), function.clone()).is_some() {
                return Err(wrong("another has the same name"));
            }
        }
        let groups = groups.into_iter();
        Ok(groups.map(|(name, all)| (name.into(), Self::new(name, all, limits))).collect())
    }

    fn new(group: &str, by_name: BTreeMap<String, Function>, limits: AccessLimits) -> Self {
        let listed = by_name.iter().map(|(name, function)| {
            let listed = Listed {
                name: name.clone(),
                description: Some(Text(function.description.clone())),
                input_schema: to_raw_value(&function.shape.input_schema()).ok(),
                output_schema: None,
            };
            (listed, Permission::Allowed)
        });
        let catalog = Arc::new(Catalog::new(group, listed.collect()));
        Self { catalog, by_name, limit: limits.result_bytes }
    }

    /// Runs the function on a pooled thread. If this is dropped, one that has begun runs on.
    pub(super) async fn call(
        &self,
        tool: &Tool,
        arguments: Box<RawValue>,
    ) -> Result<Output, ToolError> {
        let failed = |cause| ToolError::Failed { tool: tool.full_name(), cause };
        let function = self.by_name.get(&tool.name).ok_or_else(|| failed("it is gone".into()))?;
        let run = function.run.clone();
        let running = tokio::task::spawn_blocking(move || catch_panic(|| run.0(arguments.get())));
        let json = AbortOnDropHandle::new(running)
            .await
            .map_err(|error| failed(error.to_string()))?
            .map_err(|panic| failed(format!("it panicked: {panic}")))?
            .map_err(failed)?;
        if json.len() > self.limit {
            return Err(ToolError::TooLarge { tool: tool.full_name(), limit: self.limit });
        }
        Ok(match serde_json::from_str(&json) {
            Ok(text) => Output { kind: Kind::Text, body: text },
            Err(_) => Output { kind: Kind::Structured, body: json },
        })
    }
}
