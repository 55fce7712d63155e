//! The root certificates that a server's must lead to.
//!
//! They are read once, here, since every cell builds its own clients.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use reqwest::{Certificate, ClientBuilder};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

/// These systems verify a certificate themselves. Others keep their roots in files.
const SYSTEM_VERIFIES: bool = cfg!(any(windows, target_vendor = "apple"));
/// The first that exists is the system's.
const SYSTEM_FILES: &[&str] = &[
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
const SYSTEM_FOLDERS: &[&str] = &["/etc/ssl/certs", "/etc/pki/tls/certs"];

static ROOTS: LazyLock<Roots> = LazyLock::new(Roots::read);

struct Roots {
    certificates: Vec<Certificate>,
    /// Whether a path that the operator named gave no certificate.
    has_useless_path: bool,
}

impl Roots {
    /// As in OpenSSL, one variable takes the place of the system's file and one of its folders.
    fn read() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let (file, folders) = (variable("SSL_CERT_FILE"), variable("SSL_CERT_DIR"));
        let mut found = Vec::new();
        if !SYSTEM_VERIFIES && file.is_none() {
            let first = SYSTEM_FILES.iter().map(Path::new).find(|path| path.is_file());
            found.extend(first.into_iter().flat_map(read_file));
        }
        if !SYSTEM_VERIFIES && folders.is_none() {
            found.extend(SYSTEM_FOLDERS.iter().map(Path::new).flat_map(read_file_or_folder));
        }
        let mut has_useless_path = false;
        let folders = folders.iter().flat_map(env::split_paths);
        for path in file.map(PathBuf::from).into_iter().chain(folders) {
            let certificates = read_file_or_folder(&path);
            if certificates.is_empty() && !path.as_os_str().is_empty() {
                tracing::warn!("no root certificate could be read from {}", path.display());
                has_useless_path = true;
            }
            found.extend(certificates);
        }
        found.sort_unstable_by(|one, other| one[..].cmp(other));
        found.dedup();
        let certificates = found.iter().filter_map(|der| Certificate::from_der(der).ok()).collect();
        Self { certificates, has_useless_path }
    }
}

fn read_file_or_folder(path: &Path) -> Vec<CertificateDer<'static>> {
    let Ok(entries) = path.read_dir() else { return read_file(path) };
    let files = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
    files.flat_map(|file| read_file(&file)).collect()
}

/// Leaves out what rustls cannot use, since one such certificate would fail the whole client.
fn read_file(path: &Path) -> Vec<CertificateDer<'static>> {
    let bytes = std::fs::read(path).unwrap_or_default();
    let pem = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let is_usable = |der: &CertificateDer<'_>| RootCertStore::empty().add(der.clone()).is_ok();
    CertificateDer::pem_slice_iter(pem).flatten().filter(is_usable).collect()
}

pub(super) fn trust(builder: ClientBuilder) -> ClientBuilder {
    let certificates = ROOTS.certificates.iter().cloned();
    if SYSTEM_VERIFIES {
        builder.tls_certs_merge(certificates)
    } else {
        builder.tls_certs_only(certificates)
    }
}

/// What to do about a certificate whose issuer is not known.
pub(super) fn remedy() -> &'static str {
    if !SYSTEM_VERIFIES && ROOTS.certificates.is_empty() {
        "cellkeep found no root certificates on this machine. The user can install the system's \
         ca-certificates package, or set SSL_CERT_FILE to a PEM file of them"
    } else if ROOTS.has_useless_path {
        "cellkeep's SSL_CERT_FILE or SSL_CERT_DIR names a path that has no certificate in PEM form"
    } else {
        "The user can trust its issuer by setting SSL_CERT_FILE in cellkeep's environment. Code \
         cannot turn the check off"
    }
}
