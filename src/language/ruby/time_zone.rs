//! Makes local time follow `TZ`.
//!
//! wasi-libc has no time zones: its `__secs_to_zone`, which `localtime` and `mktime` call, always
//! answers UTC. The rewrite makes it ask the host whenever `TZ` is set.

use jiff::tz::{self, TimeZone};
use jiff::{SignedDuration, Timestamp};
use wasm_encoder::{BlockType, MemArg};
use wasmtime::{Caller, Linker, Result};

use super::word;
use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;
use crate::language::libc::field;
use crate::sandbox::{Guest, Host};

/// A module cannot be given a new import, so this one of the `js` gem is taken over. The gem calls
/// it only with JavaScript values, and crashes before it has one. Part of the stored format.
const IMPORT: (&str, &str) = (
    "rb-js-abi-host",
    "js-value-equal: func(lhs: handle<js-abi-value>, rhs: handle<js-abi-value>) -> bool",
);
const IMPORT_IN_MODULE: &str = "__wasm_import_rb_js_abi_host_js_value_equal";

/// The import takes the address of `TZ`'s value and that of a record with these fields.
const SECONDS: u32 = 0;
const IS_LOCAL: u32 = 8;
const NAME_LENGTH: u32 = 12;
/// The host's answer.
const IS_SUMMER: u32 = 16;
const OFFSET: u32 = 20;
/// The address of a C string in one of the slots.
const ABBREVIATION: u32 = 24;
/// The C string "TZ".
const VARIABLE: u32 = 28;
/// Slots for abbreviations, used in turn: Ruby calls `mktime` before it reads that of `localtime`.
const SLOTS: u32 = 32;
const SLOT_COUNT: u32 = 8;
const SLOT_BYTES: u32 = 16;

const LONGEST_NAME: u32 = 256;

/// The zone that this request last asked about.
#[derive(Default)]
pub(super) struct Zones {
    last: Option<(Vec<u8>, TimeZone)>,
    next_slot: u32,
    pub(super) notice: Option<String>,
}

pub(super) fn connect(rewrite: &mut Rewrite<'_>) -> Result<()> {
    // The arguments of `__secs_to_zone`. Each but the first two is null or an address to write to.
    const TIME: u32 = 0;
    const LOCAL: u32 = 1;
    const SUMMER_OUT: u32 = 2;
    const OFFSET_OUT: u32 = 3;
    const OTHER_OFFSET_OUT: u32 = 4;
    const ABBREVIATION_OUT: u32 = 5;

    let record = i32::try_from(rewrite.reserve_memory(SLOTS + SLOT_COUNT * SLOT_BYTES))?;
    let at = |offset: u32| -> MemArg { word(offset.into()) };
    let (getenv, length) = (rewrite.function("getenv")?, rewrite.function("strlen")?);
    let import = rewrite.function(IMPORT_IN_MODULE)?;
    let name = code!(.i32_const(record + VARIABLE.cast_signed()).call(getenv));
    let give = |out, value: Vec<u8>| {
        let store = code!(.i32_store(word(0)).end());
        [code!(.local_get(out).if_(BlockType::Empty).local_get(out)), value, store].concat()
    };
    let answer = |offset| code!(.i32_const(record).i32_load(at(offset)));
    let ask_host = [
        code!(.i32_const(record).i32_const(i32::from_le_bytes(*b"TZ\0\0")).i32_store(at(VARIABLE))),
        name.clone(),
        code!(
            .if_(BlockType::Empty)
            .i32_const(record).local_get(TIME).i64_store(field(SECONDS.into(), 3))
            .i32_const(record).local_get(LOCAL).i32_store(at(IS_LOCAL))
            .i32_const(record)
        ),
        name.clone(),
        code!(.call(length).i32_store(at(NAME_LENGTH))),
        name,
        code!(.i32_const(record).call(import).drop()),
        give(SUMMER_OUT, answer(IS_SUMMER)),
        give(OFFSET_OUT, answer(OFFSET)),
        // Only `mktime` wants the other season's, and Ruby corrects what that gives.
        give(OTHER_OFFSET_OUT, answer(OFFSET)),
        give(ABBREVIATION_OUT, answer(ABBREVIATION)),
        code!(.return_().end()),
    ];
    Editor::open(rewrite, "__secs_to_zone")?.prepend(&ask_host.concat()).save(rewrite);
    Ok(())
}

pub(super) fn link(linker: &mut Linker<Host>) -> Result<()> {
    linker.func_wrap(
        IMPORT.0,
        IMPORT.1,
        |mut caller: Caller<'_, Host>, name: u32, record: u32| {
            answer(&mut Guest::of(&mut caller), name, record).map(|()| 0_u32)
        },
    )?;
    Ok(())
}

fn answer(guest: &mut Guest<'_>, name: u32, record: u32) -> Result<()> {
    let seconds = i64::from_le_bytes(read(guest, record, SECONDS)?);
    let is_local = read(guest, record, IS_LOCAL)? != [0; 4];
    let length = u32::from_le_bytes(read(guest, record, NAME_LENGTH)?).min(LONGEST_NAME);
    let name = guest.bytes(name, length)?.to_vec();
    let zones = guest.scratch::<Zones>()?;
    let (zone, slot) =
        (zones.named(name), record.saturating_add(SLOTS + zones.next_slot * SLOT_BYTES));
    zones.next_slot = (zones.next_slot + 1) % SLOT_COUNT;

    let mut time = within_range(seconds);
    if is_local {
        time = zone.to_timestamp(TimeZone::UTC.to_datetime(time))?;
    }
    let info = zone.to_offset_info(time);
    let mut fields = Vec::from(i32::from(info.dst().is_dst()).to_le_bytes());
    fields.extend(info.offset().seconds().to_le_bytes());
    fields.extend(slot.to_le_bytes());
    let abbreviation = info.abbreviation().bytes().take(SLOT_BYTES as usize - 1).chain([0]);
    guest.write(slot, &abbreviation.collect::<Vec<u8>>())?;
    guest.write(record.saturating_add(IS_SUMMER), &fields)
}

fn read<const N: usize>(guest: &mut Guest<'_>, record: u32, offset: u32) -> Result<[u8; N]> {
    Ok(<[u8; N]>::try_from(&*guest.bytes(record.saturating_add(offset), N.try_into()?)?)?)
}

/// A time that jiff can hold, with the same rules. The calendar repeats every 400 years.
fn within_range(seconds: i64) -> Timestamp {
    const CYCLE: i64 = 146_097 * 24 * 60 * 60;
    const FAR: i64 = 10 * CYCLE;
    let near = if seconds > FAR { FAR + seconds % CYCLE } else { seconds.max(-FAR) };
    Timestamp::UNIX_EPOCH + SignedDuration::from_secs(near)
}

impl Zones {
    fn named(&mut self, name: Vec<u8>) -> TimeZone {
        if let Some((_, zone)) = self.last.as_ref().filter(|(known, _)| *known == name) {
            return zone.clone();
        }
        let text = String::from_utf8_lossy(name.strip_prefix(b":").unwrap_or(&name)).into_owned();
        let zone = tz::db().get(&text).or_else(|_| TimeZone::posix(&text)).unwrap_or_else(|_| {
            if !text.is_empty() {
                self.notice = Some(format!(
                    "TZ={text:?} is not a known time zone, so local time is UTC. Use a name such as \"Europe/Paris\"."
                ));
            }
            TimeZone::UTC
        });
        self.last.insert((name, zone)).1.clone()
    }
}
