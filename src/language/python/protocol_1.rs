//! Serves the drivers of protocol 1, which stored sessions keep. Nothing here may change.
//!
//! Such a driver names a service by the frame's verb. The first line of its answer is the service's
//! header itself, or else has `error` and `out_of_memory`.

use serde_json::json;

use super::channel::ServiceFrames;
use crate::bundle::Description;
use crate::sandbox::Guest;
use crate::services::door::Span;
use crate::services::{self, Answer, frames};

const SERVICES: [&str; 4] = ["read_parquet", "write_parquet", "decode_image", "encode_image"];

const PACKAGES: &str = "numpy pandas scipy sklearn statsmodels matplotlib seaborn sympy mpmath networkx PIL \
    openpyxl xlsxwriter xlrd pypdf reportlab lxml bs4 html5lib defusedxml xmltodict yaml \
    tomli_w jinja2 tabulate regex dateutil charset_normalizer patsy formulaic joblib \
    cloudpickle attrs more_itertools toolz tqdm fontTools packaging typing_extensions";

pub(super) const SERVICE_FRAMES: ServiceFrames = ServiceFrames { serve, encode };

pub(super) fn describe() -> Description {
    Description::new("3.15.0", "python315.zip", &PACKAGES.split(' ').collect::<Vec<_>>())
}

fn serve(guest: &mut Guest<'_>, frame: Span) -> wasmtime::Result<Option<services::Result<Answer>>> {
    let Some((verb, payload)) = frames::first_line(guest, frame)? else { return Ok(None) };
    SERVICES.contains(&&*verb).then(|| frames::call(guest, &verb, payload)).transpose()
}

fn encode(answer: services::Result<Answer>) -> [Vec<u8>; 2] {
    let Answer { header, body } = answer.unwrap_or_else(|error| {
        let line = json!({ "error": error.to_string(), "out_of_memory": error.is_out_of_memory() });
        Answer { header: line.to_string(), body: Vec::new() }
    });
    [(header + "\n").into(), body]
}
