//! The core utilities: uutils, and small commands of our own where uutils only calls Unix.

mod floats;
mod launch;
mod options;
mod system;
mod time;

use std::ffi::OsString;
use std::io::{Write, stdout};

use uucore::display::Quotable;
use uucore::error::{UResult, USimpleError, get_exit_code, strip_errno};
use uucore::show_error;

macro_rules! uutils {
    ($command:expr, $arguments:expr, $($name:literal $package:ident)*) => {
        match $command {
            $($name => Some($package::uumain($arguments.into_iter())),)*
            _ => None,
        }
    };
}

fn main() {
    let command = posix::begin();
    let mut arguments: Vec<_> = uucore::args_os().collect();
    if let Err(error) = prepare(&command, &mut arguments) {
        std::process::exit(status_of(Err(error)));
    }
    let status = uutils! { command.as_str(), arguments,
        "[" uu_test
        "b2sum" uu_b2sum
        "base32" uu_base32
        "base64" uu_base64
        "basename" uu_basename
        "basenc" uu_basenc
        "cat" uu_cat
        "chmod" uu_chmod
        "chown" uu_chown
        "cksum" uu_cksum
        "comm" uu_comm
        "cp" uu_cp
        "csplit" uu_csplit
        "cut" uu_cut
        "date" uu_date
        "dd" uu_dd
        "dirname" uu_dirname
        "du" uu_du
        "echo" uu_echo
        "env" uu_env
        "expand" uu_expand
        "expr" uu_expr
        "factor" uu_factor
        "false" uu_false
        "fold" uu_fold
        "head" uu_head
        "install" uu_install
        "join" uu_join
        "link" uu_link
        "ln" uu_ln
        "ls" uu_ls
        "md5sum" uu_md5sum
        "mkdir" uu_mkdir
        "mktemp" uu_mktemp
        "mv" uu_mv
        "nl" uu_nl
        "nproc" uu_nproc
        "numfmt" uu_numfmt
        "od" uu_od
        "paste" uu_paste
        "printenv" uu_printenv
        "printf" uu_printf
        "pwd" uu_pwd
        "readlink" uu_readlink
        "realpath" uu_realpath
        "rm" uu_rm
        "rmdir" uu_rmdir
        "seq" uu_seq
        "sha1sum" uu_sha1sum
        "sha224sum" uu_sha224sum
        "sha256sum" uu_sha256sum
        "sha384sum" uu_sha384sum
        "sha512sum" uu_sha512sum
        "shuf" uu_shuf
        "sleep" uu_sleep
        "sort" uu_sort
        "split" uu_split
        "stat" uu_stat
        "sum" uu_sum
        "tac" uu_tac
        "tail" uu_tail
        "tee" uu_tee
        "test" uu_test
        "touch" uu_touch
        "tr" uu_tr
        "true" uu_true
        "truncate" uu_truncate
        "tsort" uu_tsort
        "tty" uu_tty
        "unexpand" uu_unexpand
        "uniq" uu_uniq
        "unlink" uu_unlink
        "wc" uu_wc
        "yes" uu_yes
    };
    let mut status = status.unwrap_or_else(|| status_of(run_own(&command)));
    if let Err(error) = stdout().flush()
        && status == 0
    {
        show_error!("write error: {}", strip_errno(&error));
        status = 1;
    }
    std::process::exit(status)
}

/// Rewrites or refuses what uutils would take otherwise than GNU does.
fn prepare(command: &str, arguments: &mut [OsString]) -> UResult<()> {
    match command {
        "date" => time::settle_date(arguments),
        "du" | "ls" | "stat" | "touch" => time::settle_zone(
            arguments.iter().any(|argument| time::shows_zone(&argument.to_string_lossy())),
        ),
        "printf" => floats::settle(arguments),
        "fold" | "mktemp" | "od" => match arguments.iter().find(|name| name.to_str().is_none()) {
            Some(name) => {
                Err(USimpleError::new(1, format!("{}: the name is not UTF-8", name.quote())))
            }
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

fn run_own(command: &str) -> UResult<()> {
    match command {
        "arch" => system::arch(),
        "hostname" => system::hostname(),
        "id" => system::id(),
        "nice" => launch::nice(),
        "nohup" => launch::nohup(),
        "stdbuf" => launch::stdbuf(),
        "sync" => system::sync(),
        "timeout" => launch::timeout(),
        "uname" => system::uname(),
        "which" => system::which(),
        "whoami" => system::whoami(),
        _ => Err(USimpleError::new(127, "command not found")),
    }
}

fn status_of(outcome: UResult<()>) -> i32 {
    let Err(error) = outcome else { return get_exit_code() };
    let message = error.to_string();
    if !message.is_empty() {
        show_error!("{message}");
    }
    if error.usage() {
        eprintln!("Try '{} --help' for more information.", uucore::util_name());
    }
    error.code()
}
