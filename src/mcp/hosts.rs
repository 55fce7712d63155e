//! The hosts that need a reply of their own, by the name that they give. All others get the usual.

/// What a host needs that the others do not.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Host {
    pub(super) name: &'static str,
    /// Given `structuredContent`, it shows the model that alone, and drops the images.
    pub(super) hides_images_behind_structure: bool,
    /// The most that it takes of each output of a cell, for a call that asks for no other size.
    pub(super) output_kb: Option<u64>,
}

const HOSTS: [Host; 2] = [
    Host { name: "codex-mcp-client", hides_images_behind_structure: true, output_kb: None },
    // It refuses a result over 25,000 tokens, and 64 KiB of numbers is 31,000.
    Host { name: "claude-code", hides_images_behind_structure: false, output_kb: Some(16) },
];

impl Host {
    pub(super) fn named(name: &str) -> Option<Self> {
        HOSTS.into_iter().find(|host| host.name == name)
    }
}
