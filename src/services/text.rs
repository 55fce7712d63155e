//! Text: its encodings, and its width in a terminal.

use encoding_rs::Encoding;
use serde::Deserialize;
use unicode_width::UnicodeWidthStr;

use super::{Answer, Call, Result, Service, ServiceError};

pub(super) fn services() -> Vec<Service> {
    vec![
        Service::inline("decode_text", decode),
        Service::inline("encoding_name", |call| {
            let encoding = Encoding::for_label_no_replacement(call.body()?);
            Answer::header(&encoding.map(|encoding| encoding.name().to_lowercase()))
        }),
        Service::inline("text_width", |call| Answer::header(&call.text(usize::MAX)?.width())),
    ]
}

#[derive(Deserialize)]
struct Decoding {
    encoding: String,
    /// Whether malformed bytes are an error. Otherwise they become replacement characters.
    fatal: bool,
}

fn decode(call: &mut Call<'_>) -> Result<Answer> {
    let Decoding { encoding: label, fatal } = call.header()?;
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| ServiceError::refused("ERR_ENCODING_NOT_SUPPORTED", "unknown encoding"))?;
    // No byte becomes more than three.
    let length = call.body()?.len() as u64;
    call.take(3 * length)?;
    let (text, is_malformed) = encoding.decode_without_bom_handling(call.body()?);
    if is_malformed && fatal {
        let message = format!("The encoded data was not valid for encoding {label}");
        return Err(ServiceError::refused("ERR_ENCODING_INVALID_ENCODED_DATA", message));
    }
    Ok(Answer::body(text.into_owned()))
}

/// Refuses a text of more than `limit` bytes.
pub(crate) fn check_length(length: usize, limit: usize) -> Result<()> {
    if length > limit {
        let message = format!("a text of {length} bytes is too long here: the limit is {limit}");
        return Err(ServiceError::refused("ERR_OUT_OF_RANGE", message));
    }
    Ok(())
}

/// WTF-8 as UTF-8: each lone surrogate becomes one replacement character, which is as long.
pub(crate) fn well_formed(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut bytes = error.into_bytes();
        for at in 0..bytes.len() {
            if let Some(surrogate @ [0xED, 0xA0..=0xBF, _]) = bytes.get_mut(at..at + 3) {
                surrogate.copy_from_slice("\u{FFFD}".as_bytes());
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
