//! What an archive says of a member, and how that is listed.

use std::io::{self, Read, Write};

use tar::{Entry, EntryType, Header};

use super::names::quoted;
use super::options::{Layout, Options};
use crate::files::mode_letters;
use crate::time::{self, Seconds};

pub const BLOCK_BYTES: u64 = 512;
const NAME_BYTES: usize = 100;

#[derive(Clone)]
pub struct Owner {
    pub name: String,
    pub id: u64,
}

#[derive(Clone)]
pub struct Member {
    pub name: Vec<u8>,
    pub link: Vec<u8>,
    pub kind: EntryType,
    pub mode: u32,
    pub size: u64,
    pub modified: Seconds,
    pub user: Owner,
    pub group: Owner,
    /// Whether its content is a map of holes and pieces, which the crate does not decode.
    pub is_pax_sparse: bool,
}

impl Member {
    pub fn read(entry: &mut Entry<impl Read>) -> io::Result<Self> {
        let header = entry.header();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let owner = |name: Option<&[u8]>, id: io::Result<u64>| Owner {
            name: text(name.unwrap_or_default()),
            id: id.unwrap_or(0),
        };
        let mut member = Self {
            name: entry.path_bytes().into(),
            link: entry.link_name_bytes().unwrap_or_default().into(),
            kind: header.entry_type(),
            mode: header.mode()? & 0o7777,
            size: entry.size(),
            modified: header.mtime().unwrap_or(0).cast_signed(),
            user: owner(header.username_bytes(), header.uid()),
            group: owner(header.groupname_bytes(), header.gid()),
            is_pax_sparse: false,
        };
        for record in entry.pax_extensions()?.into_iter().flatten().flatten() {
            let value = text(record.value_bytes());
            match record.key_bytes() {
                b"uname" => member.user.name = value,
                b"gname" => member.group.name = value,
                b"mtime" => {
                    member.modified =
                        value.parse().map_or(member.modified, |time: f64| time as Seconds)
                }
                b"GNU.sparse.name" => member.name = record.value_bytes().into(),
                b"GNU.sparse.realsize" | b"GNU.sparse.size" => {
                    (member.size, member.is_pax_sparse) = (value.parse().unwrap_or(0), true);
                }
                _ => {}
            }
        }
        // The oldest archives mark a folder only by its slash.
        if member.kind.is_file() && member.name.ends_with(b"/") {
            member.kind = EntryType::Directory;
        }
        Ok(member)
    }

    /// Writes the header. The crate's own way refuses names such as `./a` and `/a`, or changes them.
    pub fn write(&self, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
        let mut header =
            if layout == Layout::Gnu { Header::new_gnu() } else { Header::new_ustar() };
        let mut name = &self.name[..];
        if let (Layout::Ustar, Some(ustar), NAME_BYTES..) =
            (layout, header.as_ustar_mut(), name.len() - 1)
        {
            let slash = name[..(name.len() - 1).min(ustar.prefix.len() + 1)]
                .iter()
                .rposition(|byte| *byte == b'/');
            if let Some(slash) = slash {
                fill(&mut ustar.prefix, &name[..slash]);
                name = &name[slash + 1..];
            }
        }
        let texts = [
            (name, EntryType::GNULongName, "path"),
            (&self.link, EntryType::GNULongLink, "linkpath"),
        ];
        let mut records = Vec::new();
        for (text, kind, key) in texts.into_iter().filter(|(text, ..)| text.len() > NAME_BYTES) {
            match layout {
                Layout::Gnu => self.write_extension(kind, &[text, b"\0"].concat(), layout, out)?,
                Layout::Pax => records.extend(pax_record(key, text)),
                Layout::Ustar => {
                    return Err(io::Error::other(format!(
                        "{}: file name is too long",
                        quoted(text)
                    )));
                }
            }
        }
        if !records.is_empty() {
            self.write_extension(EntryType::XHeader, &records, layout, out)?;
        }
        fill(&mut header.as_old_mut().name, name);
        fill(&mut header.as_old_mut().linkname, &self.link);
        header.set_entry_type(self.kind);
        header.set_mode(self.mode);
        header.set_size(self.size);
        header.set_mtime(self.modified.max(0).cast_unsigned());
        header.set_uid(self.user.id);
        header.set_gid(self.group.id);
        header.set_username(&self.user.name)?;
        header.set_groupname(&self.group.name)?;
        header.set_cksum();
        // With six digits, as GNU tar writes it, a reproducible archive has the same hash here.
        let checksum = format!("{:06o}\0 ", header.cksum()?);
        fill(&mut header.as_old_mut().cksum, checksum.as_bytes());
        out.write_all(header.as_bytes())
    }

    fn write_extension(
        &self,
        kind: EntryType,
        content: &[u8],
        layout: Layout,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let size = content.len() as u64;
        let root = |owner: &Owner| Owner {
            name: if owner.name.is_empty() { "" } else { "root" }.into(),
            id: 0,
        };
        let (name, link, user, group) =
            ("././@LongLink".into(), Vec::new(), root(&self.user), root(&self.group));
        Self {
            name,
            link,
            kind,
            mode: 0o644,
            size,
            modified: 0,
            user,
            group,
            is_pax_sparse: false,
        }
        .write(layout, out)?;
        out.write_all(content)?;
        pad(size, BLOCK_BYTES, out)
    }
}

/// Writes the zeros that bring `length` to a multiple of `unit`.
pub fn pad(length: u64, unit: u64, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&vec![0; (length.next_multiple_of(unit) - length) as usize])
}

fn fill(field: &mut [u8], text: &[u8]) {
    field.iter_mut().zip(text).for_each(|(place, byte)| *place = *byte);
}

/// A record begins with its own length, the digits included.
fn pax_record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = key.len() + value.len() + " =\n".len();
    let length = rest + (rest + rest.to_string().len()).to_string().len();
    [format!("{length} {key}=").as_bytes(), value, b"\n"].concat()
}

pub struct Lister {
    /// That of the owners and the size together. It grows to fit the widest so far.
    width: usize,
}

impl Lister {
    pub fn new() -> Self {
        Self { width: 19 }
    }

    pub fn long_line(&mut self, member: &Member, options: &Options) -> String {
        let shown = |owner: &Owner| match options.numeric_owner || owner.name.is_empty() {
            true => owner.id.to_string(),
            false => owner.name.clone(),
        };
        let (owners, size) =
            (format!("{}/{}", shown(&member.user), shown(&member.group)), member.size.to_string());
        self.width = self.width.max(owners.len() + 1 + size.len());
        let width = self.width - owners.len() - 1;
        let (letter, link) = match member.kind {
            EntryType::Directory => ('d', String::new()),
            EntryType::Symlink => ('l', format!(" -> {}", quoted(&member.link))),
            EntryType::Link => ('h', format!(" link to {}", quoted(&member.link))),
            EntryType::Char => ('c', String::new()),
            EntryType::Block => ('b', String::new()),
            EntryType::Fifo => ('p', String::new()),
            _ => ('-', String::new()),
        };
        let date = if options.full_time { time::to_the_second } else { time::to_the_minute };
        let (mode, date, name) =
            (mode_letters(member.mode), date(member.modified), quoted(&member.name));
        format!("{letter}{mode} {owners} {size:>width$} {date} {name}{link}")
    }
}
