//! One try at one URL: its request, the redirects that follow, and the last response.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use posix::host::{ServiceError, call_service};
use serde_json::json;

use super::failure::{Failure, Result, status};
use super::headers::{self, Hop};
use super::options::Options;
use super::sink::Sink;
use crate::http::{Body, Head, Jar, Request, Response, Timeouts, Url, decompress};

/// What all the transfers of a command share.
pub struct Client<'a> {
    pub options: &'a Options,
    /// `None` unless the user asked for cookies to be kept.
    pub jar: Option<Jar>,
    pub head_sink: Option<Sink>,
}

pub struct Job<'a> {
    pub url: Url,
    pub upload: Option<&'a Body>,
    pub sink: Sink,
    pub resumes_at: u64,
}

/// What happened, whether or not the transfer failed.
#[derive(Default)]
pub struct Report {
    /// The last that was asked for.
    pub url: Option<Url>,
    pub method: String,
    pub referer: Option<String>,
    pub head: Option<Head>,
    /// Where the last response leads, if that was not followed.
    pub next_url: Option<String>,
    pub redirects: u64,
    pub head_bytes: u64,
    pub sent_bytes: u64,
    pub received_bytes: u64,
    pub redirect_time: Duration,
    pub head_time: Duration,
    pub total_time: Duration,
}

impl Client<'_> {
    pub fn transfer(&mut self, job: &mut Job<'_>) -> (Report, Result<()>) {
        let (began, mut report) = (Instant::now(), Report::default());
        let result = self.follow(job, began, &mut report).and_then(|mut response| {
            let saved = self.save(job, &mut response, began);
            report.received_bytes = response.body.received;
            report.head = Some(response.head);
            saved
        });
        report.total_time = began.elapsed();
        (report, result)
    }

    /// Gives the first response that is not a redirect to follow.
    fn follow(
        &mut self,
        job: &mut Job<'_>,
        began: Instant,
        report: &mut Report,
    ) -> Result<Response> {
        let options = self.options;
        let deadline = options.most_time.and_then(|time| began.checked_add(time));
        let timeouts =
            Timeouts { connect: options.connect_time, idle: options.idle_time, deadline };
        let (mut url, mut body) = (job.url.clone(), job.upload.or(options.body.as_ref()));
        report.referer.clone_from(&options.referer);
        loop {
            report.url = Some(url.clone());
            self.check_scheme(&url)?;
            let is_post = body.is_some() && job.upload.is_none();
            let method = options.method.as_deref().unwrap_or(match body {
                None if options.head_only => "HEAD",
                None => "GET",
                Some(_) if is_post => "POST",
                Some(_) => "PUT",
            });
            let hop = Hop {
                url: &url,
                is_trusted: options.trusts_redirects || url.origin == job.url.origin,
                referer: report.referer.as_deref(),
                resumes_at: job.resumes_at,
                cookies: self.jar.as_ref().map(|jar| jar.for_url(&url)).unwrap_or_default(),
                is_post,
                length: body.and_then(Body::length),
            };
            let request =
                Request { method, url: &url, headers: headers::for_hop(options, hop), body };
            (report.method, report.sent_bytes) = (method.into(), 0);
            if options.verbose {
                show_request(&request);
            }
            let response = request
                .send(timeouts, &mut report.sent_bytes)
                .map_err(|error| Failure::of_request(error, &url, began, options.changes_trust))?;
            report.head_time = began.elapsed();
            report.head_bytes += self.take_head(&response.head, &url, &mut job.sink)?;

            let status = response.head.status;
            let location = response.head.get("location").filter(|it| !it.is_empty());
            let Some(location) = location.filter(|_| (300..400).contains(&status)) else {
                return Ok(response);
            };
            let (path, query) = location.split_at(location.find('?').unwrap_or(location.len()));
            let next = Url::parse(&format!("{path}{}", query.replace(' ', "+")), Some(&url));
            report.next_url = Some(next.as_ref().map_or(location, |next| next.href.clone()));
            if !options.follows {
                if let (Some(next), "GET") = (&next, method) {
                    self.refuse_dead_end(next)?;
                }
                return Ok(response);
            }
            report.head = Some(response.head);
            if options.most_redirects == Some(report.redirects) {
                let words = format!("Maximum ({}) redirects followed", report.redirects);
                return Err(Failure::new(status::TOO_MANY_REDIRECTS, words));
            }
            let becomes_get = match status {
                301..=303 if is_post => !options.keeps_post.contains(&status),
                _ => status == 303,
            };
            body = body.filter(|_| !becomes_get);
            if options.updates_referer {
                report.referer = Some(url.to_send());
            }
            url = next.ok_or_else(Failure::bad_url)?;
            report.redirects += 1;
            (report.next_url, report.redirect_time) = (None, began.elapsed());
        }
    }

    /// When only a document is wanted and it has moved out of reach, the redirect's own body would
    /// pass for it.
    fn refuse_dead_end(&self, next: &Url) -> Result<()> {
        let Options { includes_head, verbose, head_file, write_out, .. } = self.options;
        if *includes_head || *verbose || head_file.is_some() || write_out.is_some() {
            return Ok(());
        }
        match call_service::<()>("http_check", &json!({ "method": "GET", "url": next.href }), &[]) {
            Err(ServiceError { code, message }) if code == "ERR_ORIGIN_REFUSED" => {
                let words = format!("The answer is only a redirect (-i shows it), and {message}");
                Err(Failure::refusal(status::NO_CONNECTION, words))
            }
            _ => Ok(()),
        }
    }

    fn check_scheme(&self, url: &Url) -> Result<()> {
        let scheme = url.scheme();
        let words = format!("Protocol \"{scheme}\" not supported or disabled in libcurl");
        if !matches!(scheme, "http" | "https") {
            return Err(Failure::refusal(status::UNSUPPORTED_PROTOCOL, words));
        } else if self.options.barred_schemes.contains(&scheme) {
            return Err(Failure::new(status::UNSUPPORTED_PROTOCOL, words));
        }
        Ok(())
    }

    /// Shows a response's head wherever it is wanted, keeps its cookies, and gives its size.
    fn take_head(&mut self, head: &Head, url: &Url, sink: &mut Sink) -> Result<u64> {
        let bytes = head.to_bytes();
        if self.options.verbose {
            show_lines('<', &String::from_utf8_lossy(&bytes));
        }
        if let Some(jar) = &mut self.jar {
            head.all("set-cookie").for_each(|cookie| jar.receive(&cookie, url));
        }
        if let Some(disposition) = head.get("content-disposition") {
            sink.take_name(&disposition);
        }
        let included = Some(sink).filter(|_| self.options.includes_head);
        for sink in self.head_sink.iter_mut().chain(included) {
            sink.put(&bytes)?;
        }
        Ok(bytes.len() as u64)
    }

    fn save(&self, job: &mut Job<'_>, response: &mut Response, began: Instant) -> Result<()> {
        let (options, Response { head, body, .. }) = (self.options, response);
        let code = head.status;
        let error =
            Failure::new(status::HTTP_ERROR, format!("The requested URL returned error: {code}"));
        let is_whole_already = job.resumes_at > 0
            && (code == 416 || code == 200 && head.length() == Some(job.resumes_at));
        let unwanted = if is_whole_already {
            Some(Ok(()))
        } else if options.fails && code >= 400 {
            body.received = 0;
            return Err(error);
        } else if job.resumes_at > 0
            && !options.head_only
            && range_start(head) != Some(job.resumes_at)
        {
            let words = "HTTP server doesn't seem to support byte ranges. Cannot resume.";
            Some(Err(Failure::new(status::RANGE_ERROR, words)))
        } else if options.largest_file.is_some_and(|most| head.length() > Some(most)) {
            Some(Err(too_large()))
        } else {
            options.head_only.then_some(Ok(())).filter(|_| !options.fails_with_body || code < 400)
        };
        if let Some(result) = unwanted {
            body.received = 0;
            return result;
        }
        let encodings: Vec<_> =
            head.all("content-encoding").filter(|_| options.compressed).collect();
        let encoding = encodings.join(", ").to_ascii_lowercase();
        let mut out =
            Limited { sink: &mut job.sink, room: options.largest_file.unwrap_or(u64::MAX) };
        if let Err(problem) = decompress(&encoding, body, &mut out) {
            let cut = body.failure.take();
            let cut = cut.map(|cause| Failure::of_body(cause, body.received, head.length(), began));
            return Err(job.sink.failure.take().or(cut).unwrap_or_else(|| {
                let words = format!("Error while processing content unencoding: {problem}");
                let is_refusal = problem.kind() == io::ErrorKind::Unsupported;
                Failure { is_refusal, ..Failure::new(status::BAD_ENCODING, words) }
            }));
        }
        if options.fails_with_body && code >= 400 {
            return Err(error);
        }
        // An empty body makes a file too, but "not modified" leaves one as it is.
        if code == 304 { Ok(()) } else { job.sink.open() }
    }
}

fn too_large() -> Failure {
    Failure::new(status::FILE_TOO_LARGE, "Maximum file size exceeded")
}

/// Holds a body of unknown length to `--max-filesize`.
struct Limited<'a> {
    sink: &'a mut Sink,
    room: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(room) = self.room.checked_sub(bytes.len() as u64) else {
            self.sink.failure = Some(too_large());
            return Err(io::ErrorKind::FileTooLarge.into());
        };
        self.room = room;
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn range_start(head: &Head) -> Option<u64> {
    let range = head.get("content-range")?;
    range
        .trim_start_matches(|letter: char| !letter.is_ascii_digit())
        .split('-')
        .next()?
        .parse()
        .ok()
}

fn show_request(Request { method, url, headers, .. }: &Request<'_>) {
    let mut head =
        format!("{method} {}{} HTTP/1.1\r\nHost: {}\r\n", url.pathname, url.search, url.host);
    head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    show_lines('>', &(head + "\r\n"));
}

fn show_lines(mark: char, text: &str) {
    let lines: String = text.split_inclusive('\n').map(|line| format!("{mark} {line}")).collect();
    crate::console::warn(&lines);
}
