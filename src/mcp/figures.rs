//! Fits a reply's images into the size that hosts take, and describes them in its fields.

use serde_json::{Value, json};

use super::call::ToolCall;
use super::reply::Reply;
use super::resources;
use crate::session::Picture;

/// Room for the fields that are added here, and for each image's block.
const BYTES_FOR_NOTICE: usize = 1200;
const BYTES_FOR_EACH: usize = 400;
/// A picture with fewer bytes than this is too coarse to show anything.
const SMALLEST_USEFUL: usize = 4000;

/// Gives the images to send after `reply`.
pub(super) async fn fit(
    reply: &mut Reply,
    pictures: Vec<Picture>,
    call: &ToolCall,
) -> Vec<Picture> {
    if pictures.is_empty() {
        return pictures;
    }
    let limits = &call.keeper.settings().limits;
    let taken = reply.message_bytes() + BYTES_FOR_NOTICE + BYTES_FOR_EACH * pictures.len();
    let wanted = limits.image_reply_bytes();
    // If the text leaves too little room, the reply will be over the wanted size anyway, so the
    // images get a quarter of that size.
    let room = Some(wanted.saturating_sub(taken))
        .filter(|room| *room >= SMALLEST_USEFUL * pictures.len())
        .unwrap_or(wanted / 4)
        .min(limits.reply_bytes().saturating_sub(taken));
    let count = pictures.len();
    // Base64 takes four bytes for three.
    let fitted = call.keeper.pictures.fit(pictures, room / 4 * 3, call.cancel.clone()).await;

    let limit = format!("{} KiB (the limit `image_reply_kb`)", limits.image_reply_kb);
    if fitted.shrunk > 0 {
        reply.add_notice(&format!(
            "{} of {count} images were made smaller or sent as JPEG, to keep the reply under {limit}. Files keep their full size.",
            fitted.shrunk
        ));
    }
    if let Some(why) = fitted.failure {
        reply.add_notice(&format!(
            "{} of {count} images were left out, since they did not fit in {limit} and could not be made smaller: {why}",
            count - fitted.pictures.len()
        ));
    }
    if !fitted.pictures.is_empty() {
        reply.add("figures", fitted.pictures.iter().map(describe).collect::<Value>());
    }
    fitted.pictures
}

fn describe(picture: &Picture) -> Value {
    let mut fields = match picture.size {
        Some((width, height)) => json!({"width": width, "height": height}),
        None => json!({}),
    };
    if let Some(kept) = &picture.kept {
        fields["resource"] = resources::figure_uri(kept).into();
    }
    fields
}
