//! What the ports of uutils call in the place of Unix, threads and ICU. They reach it as
//! `uucore::support`.

pub mod files;
pub mod follow;
pub mod libc;
pub mod locale;
pub mod messages;
pub mod names;
pub mod signals;
pub mod threads;
pub mod units;
pub mod usage;
pub mod users;
