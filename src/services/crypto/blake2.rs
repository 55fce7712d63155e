//! BLAKE2b-512 and BLAKE2s-256, after RFC 7693. RustCrypto's cannot save their state.

use super::hashers::{CheckStop, Hasher};
use crate::services::Result;

/// The order in which each round takes the words of a block.
const SIGMA: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];
/// The columns, and then the diagonals, that a round mixes.
const LANES: [[usize; 4]; 8] = [
    [0, 4, 8, 12],
    [1, 5, 9, 13],
    [2, 6, 10, 14],
    [3, 7, 11, 15],
    [0, 5, 10, 15],
    [1, 6, 11, 12],
    [2, 7, 8, 13],
    [3, 4, 9, 14],
];
/// BLAKE2s takes the high half of each.
const IV: [u64; 8] = [
    0x6a09_e667_f3bc_c908,
    0xbb67_ae85_84ca_a73b,
    0x3c6e_f372_fe94_f82b,
    0xa54f_f53a_5f1d_36f1,
    0x510e_527f_ade6_82d1,
    0x9b05_688c_2b3e_6c1f,
    0x1f83_d9ab_fb41_bd6b,
    0x5be0_cd19_137e_2179,
];

macro_rules! blake2 {
    ($name:ident, $word:ty, rounds: $rounds:expr, rotations: $rotations:expr) => {
        #[derive(Clone)]
        pub(super) struct $name {
            chain: [$word; 8],
            /// The bytes that have been compressed.
            count: u128,
            /// The last block is compressed differently, so a full one waits here too.
            pending: Vec<u8>,
        }

        impl $name {
            const WORD: usize = size_of::<$word>();
            const BLOCK: usize = 16 * Self::WORD;

            /// Little-endian words, with zeros for what `bytes` lacks.
            fn words<const N: usize>(bytes: &[u8]) -> [$word; N] {
                let whole = bytes.as_chunks().0;
                std::array::from_fn(|at| whole.get(at).copied().map_or(0, <$word>::from_le_bytes))
            }

            fn iv() -> [$word; 8] {
                IV.map(|word| Self::words::<1>(&word.to_le_bytes()[8 - Self::WORD..])[0])
            }

            fn chain_bytes(&self) -> Vec<u8> {
                self.chain.map(<$word>::to_le_bytes).concat()
            }

            fn compress(&mut self, is_last: bool) {
                self.count = self.count.wrapping_add(self.pending.len() as u128);
                self.pending.resize(Self::BLOCK, 0);
                let message: [$word; 16] = Self::words(&self.pending);
                self.pending.clear();
                let mut v = [0; 16];
                v[..8].copy_from_slice(&self.chain);
                v[8..].copy_from_slice(&Self::iv());
                let [low, high] = Self::words(&self.count.to_le_bytes());
                v[12] ^= low;
                v[13] ^= high;
                if is_last {
                    v[14] = !v[14];
                }
                for order in SIGMA.iter().cycle().take($rounds) {
                    for (lane, [a, b, c, d]) in LANES.into_iter().enumerate() {
                        for (half, [first, second]) in $rotations.into_iter().enumerate() {
                            let word = message[order[2 * lane + half]];
                            v[a] = v[a].wrapping_add(v[b]).wrapping_add(word);
                            v[d] = (v[d] ^ v[a]).rotate_right(first);
                            v[c] = v[c].wrapping_add(v[d]);
                            v[b] = (v[b] ^ v[c]).rotate_right(second);
                        }
                    }
                }
                self.chain = std::array::from_fn(|at| self.chain[at] ^ v[at] ^ v[at + 8]);
            }
        }

        impl Default for $name {
            fn default() -> Self {
                let mut chain = Self::iv();
                // The parameters: no key, no tree, and a digest of eight words.
                chain[0] ^= 0x0101_0000 ^ <$word>::from(<$word>::BITS);
                Self { chain, count: 0, pending: Vec::new() }
            }
        }

        impl Hasher for $name {
            fn update(&mut self, mut data: &[u8]) {
                while !data.is_empty() {
                    if self.pending.len() == Self::BLOCK {
                        self.compress(false);
                    }
                    let fits = data.len().min(Self::BLOCK - self.pending.len());
                    self.pending.extend_from_slice(&data[..fits]);
                    data = &data[fits..];
                }
            }

            fn finish(mut self: Box<Self>, digest: &mut [u8], _: CheckStop<'_>) -> Result<()> {
                self.compress(true);
                digest.copy_from_slice(&self.chain_bytes());
                Ok(())
            }

            fn copy(&self) -> Box<dyn Hasher> {
                Box::new(self.clone())
            }

            fn save(&self) -> Vec<u8> {
                [&self.count.to_le_bytes()[..], &self.chain_bytes(), &self.pending].concat()
            }

            fn restore(&mut self, state: &[u8]) -> Option<()> {
                let (count, rest) = state.split_first_chunk()?;
                let (chain, pending) = rest.split_at_checked(8 * Self::WORD)?;
                let (chain, count) = (Self::words(chain), u128::from_le_bytes(*count));
                (pending.len() <= Self::BLOCK)
                    .then(|| *self = Self { chain, count, pending: pending.to_vec() })
            }
        }
    };
}

blake2!(Blake2b, u64, rounds: 12, rotations: [[32, 24], [16, 63]]);
blake2!(Blake2s, u32, rounds: 10, rotations: [[16, 12], [8, 7]]);
