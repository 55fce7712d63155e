//! The names of users and groups, which are the same.

use std::io::{ErrorKind, Result};

const KNOWN: [(u32, &str); 2] = [(0, "root"), (posix::USER_ID, posix::USER_NAME)];

pub use uid2usr as gid2grp;

pub fn uid2usr(id: u32) -> Result<String> {
    let found = KNOWN.iter().find(|(known, _)| *known == id);
    found.map(|(_, name)| name.to_string()).ok_or(ErrorKind::NotFound.into())
}

pub fn id_of(name: &str) -> Option<u32> {
    KNOWN.iter().find(|(_, known)| *known == name).map(|(id, _)| *id)
}
