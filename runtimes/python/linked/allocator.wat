;; Pools of small blocks, in front of dlmalloc, for `PyObject_Malloc` and `PyMem_Malloc`.
;;
;; A pool is 16 KiB from dlmalloc, aligned to its size, and holds blocks of one size. It goes back
;; once it is empty. A pool is in one of three states:
;;
;;   current  Blocks of its size are taken from it. It counts one block more than it has given out.
;;   spare    It has free blocks, and is in its size's list.
;;   full     It is in no list, until one of its blocks is freed.
;;
;; A request uses pools only for the sizes that it has asked for often. So a small cell's objects lie
;; together on a few pages, and the image has no pool for every session to write to.
;;
;; Pools are above the hooks of `PyMem_SetAllocator`. While a hook is set, as by tracemalloc, no pool
;; is current and every new block comes through the hook. It never sees a block that it did not give.
;;
;; `(nop)` marks a condition that is rarely true: see src/sandbox/checks.rs.
(module
  (import "guest" "memory" (memory 0))
  (import "link" "data" (global $data i32))
  (import "pointer" "_PyMem_RawMalloc" (global $default_malloc i32))
  (import "original" "dlmalloc" (func $dlmalloc (param i32) (result i32)))
  (import "guest" "dlfree" (func $dlfree (param i32)))
  (import "guest" "aligned_alloc" (func $aligned_alloc (param i32 i32) (result i32)))
  (import "original" "PyMem_SetAllocator" (func $set_allocator (param i32 i32)))
  (import "guest" "table" (table 0 funcref))

  (global $POOL_BYTES i32 (i32.const 16384))
  (global $POOL_MASK i32 (i32.const -16384))
  ;; Where the last block must end. dlmalloc's header for the next pool takes the rest.
  (global $POOL_END i32 (i32.const 16368))
  (global $HEADER_BYTES i32 (i32.const 32))
  (global $LARGEST_BLOCK i32 (i32.const 512))
  ;; How much of a new pool is cut into blocks at a time. The rest stays unwritten.
  (global $CUT_BYTES i32 (i32.const 2048))
  ;; How many blocks of one size a request takes from dlmalloc before it uses pools for that size.
  (global $OFTEN i32 (i32.const 1000))
  ;; Free memory is a gap if an aligned pool may not fit in it. So many blocks may come from gaps
  ;; between one pool and the next, after which they are probably the same few, freed and taken again.
  (global $GAP_BYTES i32 (i32.const 32768))
  (global $MOST_IN_GAPS i32 (i32.const 2000))
  (global $LARGE_BYTES i32 (i32.const 0x100000))

  ;; `PyMemAllocatorEx`s in `_PyRuntime`: a context, then malloc, calloc, realloc and free.
  (global $MEM i32 (i32.const 26152944))
  (global $OBJECT i32 (i32.const 26152964))

  ;; A pool's header:  0 first free block   4 blocks in use   8 size of a block
  ;;                  12 next spare pool   16 previous one   20 offset of the part not yet cut
  ;;
  ;; The data:  0 for each size, in 16 bytes:  0 current pool   4 first spare pool   8 blocks asked for
  ;;          512 whether this request may use pools
  ;;        32768 a bit for each 16 KiB of memory, which is set for a pool

  ;; The entry for blocks of `bytes`, from 1 to LARGEST_BLOCK.
  (func $class (export "new:pool_class") (param $bytes i32) (result i32)
    (i32.add (global.get $data) (i32.and (i32.sub (local.get $bytes) (i32.const 1)) (i32.const -16))))

  (func $is_small (export "new:pool_fits") (param $bytes i32) (result i32)
    (i32.lt_u (i32.sub (local.get $bytes) (i32.const 1)) (global.get $LARGEST_BLOCK)))

  (func $is_pooled (export "new:pool_holds") (param $block i32) (result i32)
    (i32.and (i32.const 1)
      (i32.shr_u
        (i32.load offset=32768 (i32.add (global.get $data)
          (i32.shl (i32.shr_u (local.get $block) (i32.const 19)) (i32.const 2))))
        (i32.shr_u (local.get $block) (i32.const 14)))))

  (func $flip_bit (param $pool i32) (local $word i32)
    (local.set $word (i32.add (global.get $data)
      (i32.shl (i32.shr_u (local.get $pool) (i32.const 19)) (i32.const 2))))
    (i32.store offset=32768 (local.get $word)
      (i32.xor (i32.load offset=32768 (local.get $word))
        (i32.shl (i32.const 1) (i32.shr_u (local.get $pool) (i32.const 14))))))

  ;; Taking a block.

  (func $allocate (export "new:pool_allocate") (param $domain i32) (param $bytes i32) (result i32)
    (local $pool i32) (local $block i32)
    (block $slowly
      (br_if $slowly (i32.eqz (call $is_small (local.get $bytes))) (nop))
      (br_if $slowly (i32.eqz (local.tee $pool (i32.load (call $class (local.get $bytes))))) (nop))
      (br_if $slowly (i32.eqz (local.tee $block (i32.load (local.get $pool)))) (nop))
      (i32.store (local.get $pool) (i32.load (local.get $block)))
      (i32.store offset=4 (local.get $pool) (i32.add (i32.load offset=4 (local.get $pool)) (i32.const 1)))
      (return (local.get $block)))
    (call $allocate_slowly (local.get $domain) (local.get $bytes)))

  (func $allocate_slowly (export "new:pool_allocate_slowly") (param $domain i32) (param $bytes i32) (result i32)
    (local $class i32) (local $asked i32) (local $block i32)
    (if (i32.lt_s (local.get $bytes) (i32.const 0)) (then (return (i32.const 0))))
    (if (call $is_hooked) (then
      (return (call_indirect (param i32 i32) (result i32)
        (i32.load (local.get $domain)) (local.get $bytes) (i32.load offset=4 (local.get $domain))))))
    (if (i32.eqz (call $is_small (local.get $bytes))) (then (return (call $from_heap (local.get $bytes)))))
    (local.set $class (call $class (local.get $bytes)))
    (local.set $asked (i32.load offset=8 (local.get $class)))
    (block $no_pool
      (br_if $no_pool (i32.eqz (i32.load offset=512 (global.get $data))))
      (i32.store offset=8 (local.get $class) (i32.add (local.get $asked) (i32.const 1)))
      (br_if $no_pool (i32.lt_u (local.get $asked) (global.get $OFTEN)))
      (if (i32.eqz (call $refill (local.get $class))) (then
        (if (i32.lt_u (local.get $asked) (i32.add (global.get $OFTEN) (global.get $MOST_IN_GAPS))) (then
          (if (local.tee $block (call $from_a_gap (local.get $bytes))) (then (return (local.get $block))))))
        (br_if $no_pool (i32.eqz (call $add_pool (local.get $class))))))
      (i32.store offset=8 (local.get $class) (global.get $OFTEN))
      (return (call $allocate (local.get $domain) (local.get $bytes))))
    (if (local.tee $block (call $from_heap (local.get $bytes))) (then (return (local.get $block))))
    ;; The heap is full, but a pool may not be.
    (if (result i32) (call $refill (local.get $class))
      (then (call $allocate (local.get $domain) (local.get $bytes)))
      (else (i32.const 0))))

  ;; Aligning a pool leaves a gap before it. Unless its neighbours fill that, some later object would,
  ;; and outlast them, and cut the memory that they leave into pieces too small for a large array.
  (func $from_a_gap (param $bytes i32) (result i32) (local $block i32) (local $next i32)
    (if (i32.eqz (local.tee $block (call $from_heap (local.get $bytes)))) (then (return (i32.const 0))))
    ;; The word before each of dlmalloc's blocks has its size, and 2 if it is in use.
    (local.set $next (i32.sub (local.get $block) (i32.const 4)))
    (local.set $next
      (i32.load (i32.add (local.get $next) (i32.and (i32.load (local.get $next)) (i32.const -8)))))
    (if (i32.or (i32.and (local.get $next) (i32.const 2)) (i32.lt_u (local.get $next) (global.get $GAP_BYTES)))
      (then (return (local.get $block))))
    (call $dlfree (local.get $block))
    (i32.const 0))

  (func $is_hooked (export "new:pool_is_hooked") (result i32)
    (i32.or
      (i32.ne (i32.load offset=4 (global.get $MEM)) (global.get $default_malloc))
      (i32.ne (i32.load offset=4 (global.get $OBJECT)) (global.get $default_malloc))))

  ;; Tries to leave `class` with a current pool that has a free block, from the pools that exist.
  (func $refill (param $class i32) (result i32) (local $pool i32)
    (if (local.tee $pool (i32.load (local.get $class))) (then
      (if (call $cut (local.get $pool)) (then (return (i32.const 1))))
      (call $retire (local.get $class))))
    (if (local.tee $pool (i32.load offset=4 (local.get $class))) (then
      (call $unlist (local.get $pool))
      (i32.store offset=4 (local.get $pool) (i32.add (i32.load offset=4 (local.get $pool)) (i32.const 1)))
      (i32.store (local.get $class) (local.get $pool))))
    (i32.ne (local.get $pool) (i32.const 0)))

  ;; Tries to give `class`, which has no current pool, a new one.
  (func $add_pool (param $class i32) (result i32) (local $pool i32)
    (local.set $pool (call $aligned_alloc (global.get $POOL_BYTES) (global.get $POOL_END)))
    (if (i32.eqz (local.get $pool)) (then (return (i32.const 0))))
    (call $flip_bit (local.get $pool))
    (i32.store (local.get $pool) (i32.const 0))
    (i32.store offset=4 (local.get $pool) (i32.const 1))
    (i32.store offset=8 (local.get $pool)
      (i32.add (i32.sub (local.get $class) (global.get $data)) (i32.const 16)))
    (i32.store offset=20 (local.get $pool) (global.get $HEADER_BYTES))
    (i32.store (local.get $class) (local.get $pool))
    (call $cut (local.get $pool)))

  ;; Cuts more blocks for a pool that has none free. Gives whether there was room for any.
  (func $cut (param $pool i32) (result i32)
    (local $bytes i32) (local $offset i32) (local $last i32) (local $link i32)
    (local.set $bytes (i32.load offset=8 (local.get $pool)))
    (local.set $offset (i32.load offset=20 (local.get $pool)))
    (local.set $last (i32.add (local.get $offset) (global.get $CUT_BYTES)))
    (if (i32.gt_u (local.get $last) (global.get $POOL_END)) (then (local.set $last (global.get $POOL_END))))
    (local.set $last (i32.sub (local.get $last) (local.get $bytes)))
    (if (i32.gt_u (local.get $offset) (local.get $last)) (then (return (i32.const 0))))
    (local.set $link (local.get $pool))
    (loop $next
      (i32.store (local.get $link) (local.tee $link (i32.add (local.get $pool) (local.get $offset))))
      (local.set $offset (i32.add (local.get $offset) (local.get $bytes)))
      (br_if $next (i32.le_u (local.get $offset) (local.get $last))))
    (i32.store (local.get $link) (i32.const 0))
    (i32.store offset=20 (local.get $pool) (local.get $offset))
    (i32.const 1))

  ;; Giving a block back.

  (func $free (export "new:pool_free") (param $domain i32) (param $block i32)
    (local $pool i32) (local $next i32) (local $used i32)
    (if (i32.eqz (call $is_pooled (local.get $block))) (nop) (then
      (return (call $free_to_heap (local.get $domain) (local.get $block)))))
    (local.set $pool (i32.and (local.get $block) (global.get $POOL_MASK)))
    (i32.store (local.get $block) (local.tee $next (i32.load (local.get $pool))))
    (i32.store (local.get $pool) (local.get $block))
    (i32.store offset=4 (local.get $pool)
      (local.tee $used (i32.sub (i32.load offset=4 (local.get $pool)) (i32.const 1))))
    (block $changed
      (br_if $changed (i32.eqz (local.get $next)) (nop))
      (br_if $changed (i32.eqz (local.get $used)) (nop))
      (return))
    (call $change_state (local.get $pool) (local.get $next)))

  (func $free_to_heap (export "new:pool_free_to_heap") (param $domain i32) (param $block i32)
    (if (call $is_hooked)
      (then (call_indirect (param i32 i32)
        (i32.load (local.get $domain)) (local.get $block) (i32.load offset=16 (local.get $domain))))
      (else (call $dlfree (local.get $block)))))

  ;; For a pool that had no free block, or that now has none in use.
  (func $change_state (param $pool i32) (param $had_free i32)
    (if (i32.eq (local.get $pool) (i32.load (call $class (i32.load offset=8 (local.get $pool)))))
      (then (return)))
    (if (local.get $had_free) (then (call $unlist (local.get $pool))))
    (call $put_away (local.get $pool)))

  ;; Puts a pool that is neither current nor listed where it belongs.
  (func $put_away (param $pool i32) (local $class i32) (local $next i32)
    (if (i32.eqz (i32.load offset=4 (local.get $pool))) (then
      (call $flip_bit (local.get $pool))
      (return (call $dlfree (local.get $pool)))))
    (if (i32.eqz (i32.load (local.get $pool))) (then (return)))
    (local.set $class (call $class (i32.load offset=8 (local.get $pool))))
    (i32.store offset=12 (local.get $pool) (local.tee $next (i32.load offset=4 (local.get $class))))
    (i32.store offset=16 (local.get $pool) (i32.const 0))
    (if (local.get $next) (then (i32.store offset=16 (local.get $next) (local.get $pool))))
    (i32.store offset=4 (local.get $class) (local.get $pool)))

  (func $unlist (param $pool i32) (local $next i32) (local $previous i32)
    (local.set $next (i32.load offset=12 (local.get $pool)))
    (local.set $previous (i32.load offset=16 (local.get $pool)))
    (if (local.get $next) (then (i32.store offset=16 (local.get $next) (local.get $previous))))
    (if (local.get $previous)
      (then (i32.store offset=12 (local.get $previous) (local.get $next)))
      (else (i32.store offset=4 (call $class (i32.load offset=8 (local.get $pool))) (local.get $next)))))

  ;; Leaves `class` without a current pool.
  (func $retire (param $class i32) (local $pool i32)
    (if (local.tee $pool (i32.load (local.get $class))) (then
      (i32.store (local.get $class) (i32.const 0))
      (i32.store offset=4 (local.get $pool) (i32.sub (i32.load offset=4 (local.get $pool)) (i32.const 1)))
      (call $put_away (local.get $pool)))))

  (func $retire_all (local $bytes i32)
    (local.set $bytes (global.get $LARGEST_BLOCK))
    (loop $next
      (call $retire (call $class (local.get $bytes)))
      (br_if $next (local.tee $bytes (i32.sub (local.get $bytes) (i32.const 16))))))

  ;; The host calls this once the image is ready, and after each request.
  (func (export "host:reset_pools") (local $bytes i32)
    (call $retire_all)
    (local.set $bytes (global.get $LARGEST_BLOCK))
    (loop $next
      (i32.store offset=8 (call $class (local.get $bytes)) (i32.const 0))
      (br_if $next (local.tee $bytes (i32.sub (local.get $bytes) (i32.const 16)))))
    (i32.store offset=512 (global.get $data) (i32.const 1)))

  ;; A current pool may be empty, and lie in the middle of the room that a large block needs. And
  ;; once memory is full, pools would only scatter the driver's objects among the user's.
  (func $from_heap (export "dlmalloc") (param $bytes i32) (result i32) (local $block i32)
    (if (i32.ge_u (local.get $bytes) (global.get $LARGE_BYTES)) (nop) (then (call $retire_all)))
    (if (i32.eqz (local.tee $block (call $dlmalloc (local.get $bytes)))) (nop) (then
      (call $retire_all)
      (i32.store offset=512 (global.get $data) (i32.const 0))))
    (local.get $block))

  (func (export "PyMem_SetAllocator") (param $domain i32) (param $allocator i32)
    (call $retire_all)
    (call $set_allocator (local.get $domain) (local.get $allocator)))

  ;; The rest of the interface.

  (func $allocate_zeros (export "new:pool_allocate_zeros")
    (param $domain i32) (param $count i32) (param $each i32) (result i32)
    (local $bytes i64) (local $block i32) (local $offset i32)
    (local.set $bytes (i64.mul (i64.extend_i32_u (local.get $count)) (i64.extend_i32_u (local.get $each))))
    (if (i64.gt_u (local.get $bytes) (i64.const 0x7fffffff)) (then (return (i32.const 0))))
    (if (i32.or (call $is_hooked) (i32.eqz (call $is_small (i32.wrap_i64 (local.get $bytes))))) (then
      (return (call_indirect (param i32 i32 i32) (result i32) (i32.load (local.get $domain))
        (local.get $count) (local.get $each) (i32.load offset=8 (local.get $domain))))))
    (if (local.tee $block (call $allocate (local.get $domain) (i32.wrap_i64 (local.get $bytes)))) (then
      ;; Every block of dlmalloc's, too, has room for a whole number of words.
      (loop $next
        (i32.store (i32.add (local.get $block) (local.get $offset)) (i32.const 0))
        (local.set $offset (i32.add (local.get $offset) (i32.const 4)))
        (br_if $next (i32.lt_u (local.get $offset) (i32.wrap_i64 (local.get $bytes)))))))
    (local.get $block))

  (func $resize (export "new:pool_resize") (param $domain i32) (param $old i32) (param $bytes i32) (result i32)
    (local $held i32) (local $new i32)
    (if (i32.lt_s (local.get $bytes) (i32.const 0)) (then (return (i32.const 0))))
    (if (i32.eqz (local.get $old)) (then (return (call $allocate (local.get $domain) (local.get $bytes)))))
    (if (i32.eqz (call $is_pooled (local.get $old))) (then
      (return (call_indirect (param i32 i32 i32) (result i32) (i32.load (local.get $domain))
        (local.get $old) (local.get $bytes) (i32.load offset=12 (local.get $domain))))))
    (local.set $held (i32.load offset=8 (i32.and (local.get $old) (global.get $POOL_MASK))))
    ;; It stays where it is, unless it grows out of its block or leaves 64 bytes of it unused.
    (if (i32.lt_u (i32.sub (local.get $held) (local.get $bytes)) (i32.const 64))
      (then (return (local.get $old))))
    (if (i32.eqz (local.tee $new (call $allocate (local.get $domain) (local.get $bytes)))) (then
      ;; Shrinking never fails.
      (return (select (local.get $old) (i32.const 0) (i32.lt_u (local.get $bytes) (local.get $held))))))
    (memory.copy (local.get $new) (local.get $old)
      (select (local.get $bytes) (local.get $held) (i32.lt_u (local.get $bytes) (local.get $held))))
    (call $free (local.get $domain) (local.get $old))
    (local.get $new))

  (func (export "PyObject_Malloc") (param i32) (result i32) (call $allocate (global.get $OBJECT) (local.get 0)))
  (func (export "PyMem_Malloc") (param i32) (result i32) (call $allocate (global.get $MEM) (local.get 0)))
  (func (export "PyObject_Free") (param i32) (call $free (global.get $OBJECT) (local.get 0)))
  (func (export "PyMem_Free") (param i32) (call $free (global.get $MEM) (local.get 0)))
  (func (export "PyObject_Calloc") (param i32 i32) (result i32)
    (call $allocate_zeros (global.get $OBJECT) (local.get 0) (local.get 1)))
  (func (export "PyMem_Calloc") (param i32 i32) (result i32)
    (call $allocate_zeros (global.get $MEM) (local.get 0) (local.get 1)))
  (func (export "PyObject_Realloc") (param i32 i32) (result i32)
    (call $resize (global.get $OBJECT) (local.get 0) (local.get 1)))
  (func (export "PyMem_Realloc") (param i32 i32) (result i32)
    (call $resize (global.get $MEM) (local.get 0) (local.get 1))))
