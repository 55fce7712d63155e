//! The users and groups, as `uucore::entries` offers them. Root has a name, and owns nothing.

use std::io::{Error, ErrorKind, Result};

use posix::{USER_ID, USER_NAME};

/// A user, and the group of the same name.
pub struct Passwd {
    pub name: String,
    pub uid: u32,
    pub gid: u32,
}

pub type Group = Passwd;

pub trait Locate<K>: Sized {
    fn locate(key: K) -> Result<Self>;
}

impl Locate<u32> for Passwd {
    fn locate(id: u32) -> Result<Self> {
        let name = match id {
            0 => "root",
            USER_ID => USER_NAME,
            _ => return Err(Error::new(ErrorKind::NotFound, format!("No such id: {id}"))),
        };
        Ok(Self { name: name.into(), uid: id, gid: id })
    }
}

impl Locate<&str> for Passwd {
    fn locate(name: &str) -> Result<Self> {
        let missing = || Error::new(ErrorKind::NotFound, format!("Not found: {name}"));
        Self::locate(match name {
            "root" => 0,
            USER_NAME => USER_ID,
            _ => name.parse().map_err(|_| missing())?,
        })
    }
}

pub fn uid2usr(id: u32) -> Result<String> {
    Ok(Passwd::locate(id)?.name)
}

pub fn usr2uid(name: &str) -> Result<u32> {
    Ok(Passwd::locate(name)?.uid)
}

pub use {uid2usr as gid2grp, usr2uid as grp2gid, usr2uid as usr2gid};
