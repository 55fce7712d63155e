//! Pictures, with their sizes.

use super::{Kind, Sample};

pub fn identify(sample: &Sample) -> Option<Kind> {
    Some(match &sample.bytes[..] {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => {
            Kind::new(png(sample)?, "image/png")
        }
        [0xff, 0xd8, 0xff, ..] => Kind::new(jpeg(sample), "image/jpeg"),
        [b'G', b'I', b'F', b'8', version @ (b'7' | b'9'), b'a', ..] => {
            let (version, width, height) =
                (char::from(*version), sample.little(6, 2)?, sample.little(8, 2)?);
            Kind::new(
                format!("GIF image data, version 8{version}a, {width} x {height}"),
                "image/gif",
            )
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            let more = webp(sample).unwrap_or_default();
            Kind::new(format!("RIFF (little-endian) data, Web/P image{more}"), "image/webp")
        }
        [b'B', b'M', ..] if matches!(sample.little(14, 4), Some(40 | 108 | 124)) => {
            let format = match sample.little(14, 4)? {
                40 => "3.x",
                108 => "95/NT4 and newer",
                _ => "98/2000 and newer",
            };
            let signed = |start| sample.little(start, 4).map(usize::cast_signed);
            let (width, height, depth) = (signed(18)?, signed(22)?, sample.little(28, 2)?);
            Kind::new(
                format!("PC bitmap, Windows {format} format, {width} x {height} x {depth}"),
                "image/bmp",
            )
        }
        [b'I', b'I', b'*', 0, ..] => Kind::new("TIFF image data, little-endian", "image/tiff"),
        [b'M', b'M', 0, b'*', ..] => Kind::new("TIFF image data, big-endian", "image/tiff"),
        _ => return None,
    })
}

fn png(sample: &Sample) -> Option<String> {
    let colours = match sample.big(25, 1)? {
        0 => " grayscale",
        2 => "/color RGB",
        3 => " colormap",
        4 => " gray+alpha",
        _ => "/color RGBA",
    };
    let order = if sample.big(28, 1)? == 0 { "non-interlaced" } else { "interlaced" };
    let (width, height, depth) = (sample.big(16, 4)?, sample.big(20, 4)?, sample.big(24, 1)?);
    Some(format!("PNG image data, {width} x {height}, {depth}-bit{colours}, {order}"))
}

fn jpeg(sample: &Sample) -> String {
    let (mut parts, mut start) = (vec!["JPEG image data".to_owned()], 2);
    while let (&[0xff, marker @ (..=0xd9 | 0xdb..), ..], Some(length)) =
        (sample.from(start), sample.big(start + 2, 2))
    {
        parts.extend(jpeg_segment(sample, marker, start + 4, length));
        start += 2 + length;
    }
    parts.join(", ")
}

fn jpeg_segment(sample: &Sample, marker: u8, start: usize, length: usize) -> Option<String> {
    let number = |offset, width| sample.big(start + offset, width);
    Some(match (marker, &*sample.string(start)) {
        (0xe0, "JFIF") if start == 6 => {
            let unit =
                ["aspect ratio", "resolution (DPI)", "resolution (DPCM)"].get(number(7, 1)?)?;
            let (version, density) = (
                format!("{}.{:02}", number(5, 1)?, number(6, 1)?),
                format!("{}x{}", number(8, 2)?, number(10, 2)?),
            );
            format!("JFIF standard {version}, {unit}, density {density}, segment length {length}")
        }
        (0xe1, "Exif") => {
            let order = if sample.from(start + 6).starts_with(b"II") { "little" } else { "big" };
            format!("Exif standard: [TIFF image data, {order}-endian]")
        }
        (0xfe, comment) => format!(
            "comment: \"{}\"",
            &comment[..comment.floor_char_boundary(length.saturating_sub(2))]
        ),
        (0xc0..=0xc2, _) => {
            let coding =
                ["baseline", "extended sequential", "progressive"][usize::from(marker - 0xc0)];
            let (precision, height, width, components) =
                (number(0, 1)?, number(1, 2)?, number(3, 2)?, number(5, 1)?);
            format!("{coding}, precision {precision}, {width}x{height}, components {components}")
        }
        _ => return None,
    })
}

fn webp(sample: &Sample) -> Option<String> {
    let (width, height) = (sample.little(26, 2)? & 0x3fff, sample.little(28, 2)? & 0x3fff);
    sample.from(12).starts_with(b"VP8 ").then(|| {
        format!(", VP8 encoding, {width}x{height}, Scaling: [none]x[none], YUV color, decoders should clamp")
    })
}
