;; Offers numpy's default sort of one type of number to the host.
;; `src/language/python/kernels/wrappers.rs` fills in the blanks, and links this once for each type.
(module
  (import "kernels" "sort" (func $on_host (param i32 i32 i32 i32) (result i32)))
  (import "original" "{function}" (func $original (param i32 i32)))

  ;; With fewer numbers, calling the host costs what it gains.
  (global $FEWEST i32 (i32.const 64))

  (func (export "{function}") (param $numbers i32) (param $count i32)
    (if (i32.ge_s (local.get $count) (global.get $FEWEST))
      (then
        (br_if 1 (call $on_host (i32.const {letter}) (i32.const {size}) (local.get $numbers) (local.get $count)))))
    (call $original (local.get $numbers) (local.get $count))))
