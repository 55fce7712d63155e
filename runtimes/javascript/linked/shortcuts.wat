;; Short ways through functions that QuickJS calls all the time.
(module
  (import "guest" "memory" (memory 0))
  (import "original" "JS_FreeValueRT" (func $free (param i32 i64)))

  ;; Only a value whose tag, its upper half, is from -9 to -1 is counted. The count is just before
  ;; what it points to.
  (func (export "JS_FreeValueRT") (param $runtime i32) (param $value i64) (local $place i32) (local $count i32)
    (if (i64.ge_u (local.get $value) (i64.const 0xfffffff7_00000000)) (then
      (local.set $place (i32.sub (i32.wrap_i64 (local.get $value)) (i32.const 4)))
      (if (i32.gt_s (local.tee $count (i32.load (local.get $place))) (i32.const 1))
        (then (i32.store (local.get $place) (i32.sub (local.get $count) (i32.const 1))))
        (else (call $free (local.get $runtime) (local.get $value))))))))
