//! The hosts that need a reply of their own, by the name that they give. All others get the usual.

/// What a host needs that the others do not.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Host {
    pub(super) name: &'static str,
    /// Given `structuredContent`, it shows the model that alone, and drops the images.
    pub(super) hides_images_behind_structure: bool,
    /// It cuts or refuses a reply with the usual 64 KiB of text.
    takes_short_text: bool,
}

/// Of each of a cell's outputs, and of a read.
const SHORT_TEXT_KB: u64 = 16;

const HOSTS: [Host; 3] = [
    // It cuts the middle out of a reply over 48,000 bytes.
    Host { name: "codex-mcp-client", hides_images_behind_structure: true, takes_short_text: true },
    // The same, over 40,000 characters.
    Host {
        name: "gemini-cli-mcp-client",
        hides_images_behind_structure: false,
        takes_short_text: true,
    },
    // It refuses a reply over 25,000 tokens, and 64 KiB of numbers is 31,000.
    Host { name: "claude-code", hides_images_behind_structure: false, takes_short_text: true },
];

impl Host {
    pub(super) fn named(name: &str) -> Option<Self> {
        HOSTS.into_iter().find(|host| host.name == name)
    }

    /// How much text a call gets that asks for no size, where other hosts get `usual_kb`.
    pub(super) fn text_kb(self, usual_kb: u64) -> u64 {
        if self.takes_short_text { usual_kb.min(SHORT_TEXT_KB) } else { usual_kb }
    }
}
