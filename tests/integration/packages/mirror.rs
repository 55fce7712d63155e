//! A package index and an npm registry on loopback, which hold only what a test puts there.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Home, Server, Session};

pub struct Mirror {
    pub url: String,
    pub home: Home,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    pages: BTreeMap<String, Vec<u8>>,
    requests: Vec<String>,
    /// Clients that asked for a stalled path, and have since gone away.
    hung_up: usize,
}

pub type Files<'a> = &'a [(&'a str, &'a str)];

impl Mirror {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || answer(&stream, &state));
            }
        });
        Self { url, home: Home::new(), state }
    }

    /// `cellkeep serve`, with clients that know of no other index or registry.
    pub fn command(&self, flags: &[&str]) -> Command {
        self.any_command(&[&["serve"], flags].concat())
    }

    /// The same for any of cellkeep's commands.
    pub fn any_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.command(arguments);
        for (name, _) in std::env::vars_os() {
            let lower = name.to_string_lossy().to_lowercase();
            if lower.starts_with("pip_")
                || lower.starts_with("npm_config_")
                || lower.ends_with("_proxy")
            {
                command.env_remove(name);
            }
        }
        command
            .env("PIP_CONFIG_FILE", if cfg!(windows) { "nul" } else { "/dev/null" })
            .env("PIP_INDEX_URL", format!("{}/simple", self.url))
            .env("PIP_NO_CACHE_DIR", "1")
            .env("npm_config_userconfig", self.home.path("npmrc"))
            .env("npm_config_registry", &self.url)
            .env("npm_config_cache", self.home.path("npm-cache"));
        command
    }

    pub fn session(&self, language: &str, flags: &[&str]) -> Session {
        Server::spawn(self.command(flags).arg("--allow-install")).session(language)
    }

    /// Whether any path that was asked for holds `words`.
    pub fn was_asked_for(&self, words: &str) -> bool {
        self.times_asked_for(words) > 0
    }

    pub fn times_asked_for(&self, words: &str) -> usize {
        self.state.lock().unwrap().requests.iter().filter(|path| path.contains(words)).count()
    }

    /// Whether a file of this name is anywhere in the servers' home.
    pub fn has_stored(&self, name: &str) -> bool {
        crate::support::files_below(&self.home.path("")).iter().any(|file| file.ends_with(name))
    }

    pub fn hung_up(&self) -> usize {
        self.state.lock().unwrap().hung_up
    }

    /// Publishes a pure wheel whose one module has its version as `VERSION`.
    pub fn wheel(&self, name: &str, version: &str, requires: &[&str]) {
        let module = (&*format!("{name}/__init__.py"), &*format!("VERSION = '{version}'"));
        self.wheel_of(name, version, "py3-none-any", requires, &[module]);
    }

    pub fn wheel_of(&self, name: &str, version: &str, tag: &str, requires: &[&str], files: Files) {
        let requires: String =
            requires.iter().map(|line| format!("Requires-Dist: {line}\n")).collect();
        let info = format!("{name}-{version}.dist-info");
        let own = [
            (
                &*format!("{info}/METADATA"),
                &*format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}"),
            ),
            (&*format!("{info}/WHEEL"), &*format!("Wheel-Version: 1.0\nTag: {tag}\n")),
        ];
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, text) in files.iter().chain(&own) {
            zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        self.link(name, &format!("{name}-{version}-{tag}.whl"), zip.finish().unwrap().into_inner());
    }

    /// Publishes any file on a Python project's page.
    pub fn link(&self, project: &str, file: &str, bytes: Vec<u8>) {
        let pages = &mut self.state.lock().unwrap().pages;
        pages.insert(format!("/files/{file}"), bytes);
        let page = pages.entry(format!("/simple/{project}/")).or_default();
        writeln!(page, "<a href=\"/files/{file}\">{file}</a>").unwrap();
    }

    /// Adds `attributes`, such as `data-yanked`, to the link of each file whose name begins so.
    pub fn mark(&self, project: &str, file: &str, attributes: &str) {
        let link = format!("href=\"/files/{file}");
        self.edit_page(project, &link, &format!("{attributes} {link}"));
    }

    pub fn edit_page(&self, project: &str, old: &str, new: &str) {
        let pages = &mut self.state.lock().unwrap().pages;
        let page = pages.get_mut(&format!("/simple/{project}/")).unwrap();
        *page = String::from_utf8_lossy(page).replace(old, new).into();
    }

    /// Serves a file that no page links to.
    pub fn serve(&self, path: &str, text: &str) {
        self.state.lock().unwrap().pages.insert(path.into(), text.into());
    }

    /// Publishes an npm package as its `latest`. It exports its version and its `dependencies`.
    pub fn npm(&self, name: &str, version: &str, mut manifest: Value, files: Files) {
        (manifest["name"], manifest["version"]) = (name.into(), version.into());
        let needs = manifest["dependencies"].as_object().into_iter().flatten();
        let needs: String = needs.map(|(name, _)| format!(", require('{name}')")).collect();
        let own = [
            ("package.json", &*manifest.to_string()),
            ("index.js", &*format!("module.exports = ['{name} {version}'{needs}]")),
        ];
        self.npm_tarball(name, version, tarball("package", &[&own, files].concat()), manifest);
    }

    /// Publishes a tarball that has been made already, with the date 1 June 2024.
    pub fn npm_tarball(&self, name: &str, version: &str, bytes: Vec<u8>, mut manifest: Value) {
        let file = format!("/files/{name}-{version}.tgz");
        manifest["dist"] = json!({"tarball": format!("{}{file}", self.url)});
        let pages = &mut self.state.lock().unwrap().pages;
        pages.insert(file, bytes);
        let page = pages.entry(format!("/{name}")).or_default();
        let mut listing = serde_json::from_slice(page).unwrap_or(json!({"name": name}));
        (listing["versions"][version], listing["dist-tags"]["latest"]) = (manifest, version.into());
        listing["time"][version] = "2024-06-01T00:00:00Z".into();
        *page = listing.to_string().into();
    }
}

/// Paths go in as they are, since the `tar` crate would refuse those that lead out.
pub fn tarball(top: &str, files: Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, text) in files {
        let (mut header, path) = (tar::Header::new_gnu(), format!("{top}/{path}"));
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        archive.append(&header, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// Never answers for a package called `stalled`, and forbids one called `forbidden`.
fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let head: Vec<String> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head.first()?.split(' ').nth(1)?.replace("%2f", "/");
    state.lock().unwrap().requests.push(path.clone());
    if path.contains("stalled") {
        let _ = stream.read(&mut [0]);
        state.lock().unwrap().hung_up += 1;
        return None;
    }
    // A client that uses the mirror as its proxy too asks for the whole URL.
    let path = path.trim_start_matches(&format!("http://{}", stream.local_addr().ok()?));
    let (status, body) = match state.lock().unwrap().pages.get(path) {
        Some(body) => ("200 OK", body.clone()),
        None if path.contains("forbidden") => ("403 Forbidden", Vec::new()),
        None => ("404 Not Found", Vec::new()),
    };
    let kind = if path.starts_with("/simple/") { "text/html" } else { "application/octet-stream" };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).ok()?;
    stream.write_all(&body).ok()
}
