//! Reads which large parts of a guest's heap are free, from the records of wasi-libc's allocator.
//!
//! Every interpreter uses that allocator, dlmalloc. It keeps a few words at the start of a free
//! chunk, never reads the rest, and clears whatever `calloc` returns. The guest can damage or forge
//! these records, so each step is checked, and nothing is free if anything disagrees. A forgery
//! that passes harms only its own guest, which loses the contents of what it called free.

use std::ops::Range;

use super::BlockSet;
use super::pages::BLOCK;

// Offsets in `malloc_state`. The "victim" is the chunk that small requests are being cut from, and
// the "top" is the chunk at the end of the heap. Other large chunks are in trees, one for each bin.
const TREE_MAP: usize = 4;
const VICTIM_SIZE: usize = 8;
const TOP_SIZE: usize = 12;
const HEAP_START: usize = 16;
const VICTIM: usize = 20;
const TOP: usize = 24;
const MAGIC: usize = 36;
const TREE_BINS: usize = 304;
const STATE_BYTES: usize = 472;
/// `malloc_params` follows the state: the same magic number, and then these words.
const PARAMETERS: [u32; 4] = [65536, 65536, u32::MAX, u32::MAX];

// Offsets in a chunk. The first word is the size of the chunk before, if that is free.
const HEAD: usize = 4;
const NEXT_OF_ITS_SIZE: usize = 8;
const PREVIOUS_OF_ITS_SIZE: usize = 12;
const CHILDREN: [usize; 2] = [16, 20];
const PARENT: usize = 24;
const BIN: usize = 28;
const CHUNK_RECORD_BYTES: usize = 32;
// The flags in a chunk's head, whose other bits are its size.
const PREVIOUS_IN_USE: usize = 1;
const IN_USE: usize = 2;

/// Smaller chunks are left alone, which bounds the work after each cell to 8,192 chunks.
const SMALLEST_CHUNK: usize = 512 << 10;
/// The bins of chunks of that size and more.
const LARGE_BINS: Range<usize> = 22..32;

/// Where the allocator's state lies in the memories that begin from one image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Heap {
    state: usize,
}

impl Heap {
    /// Searches an image, since no module exports the address and old ones cannot be changed.
    pub(super) fn find(image: &[u8]) -> Option<Self> {
        let (words, parameters) = (image.as_chunks::<4>().0, PARAMETERS.map(u32::to_le_bytes));
        let places = words.array_windows().enumerate().filter(|(_, found)| **found == parameters);
        places
            .filter_map(|(index, _)| {
                Some(Self { state: (4 * index).checked_sub(4 + STATE_BYTES)? })
            })
            .find(|heap| heap.free_chunks(image).is_some())
    }

    /// The blocks from `first` on that lie wholly inside large free chunks.
    pub(super) fn free_blocks(self, memory: &[u8], first: u32) -> BlockSet {
        let inside = |chunk: Range<usize>| {
            let start = u32::try_from((chunk.start + CHUNK_RECORD_BYTES).div_ceil(BLOCK)).ok()?;
            Some(start.max(first)..u32::try_from(chunk.end / BLOCK).ok()?)
        };
        self.free_chunks(memory).into_iter().flatten().filter_map(inside).collect()
    }

    fn free_chunks(self, memory: &[u8]) -> Option<Vec<Range<usize>>> {
        let records = Records { memory, state: self.state };
        let magic = records.field(MAGIC)?;
        require(magic != 0 && magic == records.field(STATE_BYTES)?)?;
        let top = records.chunk(records.field(TOP)?)?;
        require(top.len() == records.field(TOP_SIZE)?)?;
        let mut chunks = vec![top];
        if records.field(VICTIM_SIZE)? >= SMALLEST_CHUNK {
            let victim = records.inner_chunk(records.field(VICTIM)?)?;
            require(victim.len() == records.field(VICTIM_SIZE)?)?;
            chunks.push(victim);
        }
        for bin in LARGE_BINS {
            records.add_tree(bin, &mut chunks)?;
        }
        chunks.retain(|chunk| chunk.len() >= SMALLEST_CHUNK);
        chunks.sort_unstable_by_key(|chunk| chunk.start);
        chunks.is_sorted_by(|one, next| one.end < next.start).then_some(chunks)
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

struct Records<'a> {
    memory: &'a [u8],
    state: usize,
}

impl Records<'_> {
    fn word(&self, address: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.memory.get(address..)?.first_chunk()?) as usize)
    }

    fn field(&self, offset: usize) -> Option<usize> {
        self.word(self.state + offset)
    }

    /// The free chunk at `start`. Free neighbours are always merged, so the one before is in use.
    fn chunk(&self, start: usize) -> Option<Range<usize>> {
        let head = self.word(start + HEAD)?;
        require(start >= self.field(HEAP_START)? && start % 16 == 8)?;
        require(head % 8 == PREVIOUS_IN_USE)?;
        let end = start + head - PREVIOUS_IN_USE;
        self.word(end + HEAD).map(|_| start..end)
    }

    /// A large free chunk other than the top. The chunk after it must agree.
    fn inner_chunk(&self, start: usize) -> Option<Range<usize>> {
        let chunk = self.chunk(start)?;
        require(chunk.len() >= SMALLEST_CHUNK && self.word(chunk.end)? == chunk.len())?;
        (self.word(chunk.end + HEAD)? & (IN_USE | PREVIOUS_IN_USE) == IN_USE).then_some(chunk)
    }

    /// Adds the chunks of one bin. Each node of its tree heads a ring of the chunks of its size.
    fn add_tree(&self, bin: usize, chunks: &mut Vec<Range<usize>>) -> Option<()> {
        let root = self.field(TREE_BINS + 4 * bin)?;
        require((root != 0) == (self.field(TREE_MAP)? >> bin & 1 == 1))?;
        let mut nodes = Vec::from_iter((root != 0).then_some(root));
        while let Some(node) = nodes.pop() {
            let mut member = node;
            loop {
                // More chunks than memory could hold means that the links go round.
                require(chunks.len() <= self.memory.len() / SMALLEST_CHUNK)?;
                chunks.push(self.inner_chunk(member)?);
                let next = self.word(member + NEXT_OF_ITS_SIZE)?;
                require(self.word(member + BIN)? == bin)?;
                require(self.word(next + PREVIOUS_OF_ITS_SIZE)? == member)?;
                member = next;
                if member == node {
                    break;
                }
            }
            for offset in CHILDREN {
                let child = self.word(node + offset)?;
                if child != 0 {
                    require(self.word(child + PARENT)? == node)?;
                    nodes.push(child);
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATE: usize = 1000;
    const MIB: usize = 1 << 20;
    /// A tree's root, its twin and its child, then the victim and the top.
    const CHUNKS: [usize; 5] = [MIB + 8, 3 * MIB + 8, 5 * MIB + 8, 7 * MIB + 8, 9 * MIB + 8];

    fn put(memory: &mut [u8], address: usize, value: usize) {
        memory[address..address + 4].copy_from_slice(&u32::try_from(value).unwrap().to_le_bytes());
    }

    /// Each word of a heap's records, with its address.
    fn records() -> Vec<(usize, usize)> {
        let [root, twin, child, victim, top] = CHUNKS;
        let fields = [
            (TREE_MAP, 1 << 24),
            (TREE_BINS + 4 * 24, root),
            (VICTIM_SIZE, MIB),
            (VICTIM, victim),
            (TOP_SIZE, MIB),
            (TOP, top),
            (HEAP_START, 2000),
            (MAGIC, 77),
            (STATE_BYTES, 77),
        ];
        let mut words = Vec::from(fields.map(|(offset, value)| (STATE + offset, value)));
        words.extend((STATE + STATE_BYTES + 4..).step_by(4).zip(PARAMETERS.map(|n| n as usize)));
        for start in CHUNKS {
            words.push((start + HEAD, MIB | PREVIOUS_IN_USE));
            words.extend([(start + MIB, MIB), (start + MIB + HEAD, 32 | IN_USE)]);
        }
        for (one, other) in [(root, twin), (twin, root), (child, child)] {
            words.extend([(one + NEXT_OF_ITS_SIZE, other), (one + PREVIOUS_OF_ITS_SIZE, other)]);
            words.extend([(one + BIN, 24), (one + CHILDREN[0], 0)]);
        }
        words.extend([(root + CHILDREN[1], child), (child + PARENT, root), (root + PARENT, 0)]);
        words
    }

    fn heap() -> (Heap, Vec<u8>) {
        let mut memory = vec![0; 11 * MIB];
        records().into_iter().for_each(|(address, value)| put(&mut memory, address, value));
        (Heap::find(&memory).unwrap(), memory)
    }

    #[test]
    fn the_blocks_inside_each_kind_of_free_chunk_are_found() {
        let (heap, memory) = heap();
        let found = Vec::from_iter(heap.free_blocks(&memory, 20).runs());
        assert_eq!(found, [20..32, 49..64, 81..96, 113..128, 145..160]);
        assert_eq!(Heap::find(&memory[..MIB]), None);
    }

    #[test]
    fn a_tree_that_leads_back_to_its_root_frees_nothing() {
        let ((heap, mut memory), [root, _, child, ..]) = (heap(), CHUNKS);
        put(&mut memory, child + CHILDREN[0], root);
        put(&mut memory, root + PARENT, child);
        assert!(heap.free_blocks(&memory, 0).is_empty());
    }

    #[test]
    fn damaged_records_never_free_what_is_in_use() {
        let ((heap, mut memory), records) = (heap(), records());
        let (truly_free, mut random) = (heap.free_blocks(&memory, 0), fastrand::Rng::with_seed(2));
        let mut refused = 0;
        for _ in 0..20_000 {
            let [(address, honest), (_, another)] =
                [(); 2].map(|()| records[random.usize(..records.len())]);
            let values = [0, another, honest ^ 1 << random.u8(..32), random.u32(..) as usize];
            put(&mut memory, address, values[random.usize(..values.len())]);
            let found = heap.free_blocks(&memory, 0);
            assert!(found.without(&truly_free).is_empty(), "the word at {address}");
            refused += u32::from(found.is_empty());
            put(&mut memory, address, honest);
        }
        assert!(refused > 10_000, "{refused}");
    }
}
