;; Short ways through functions that CPython calls all the time, for their commonest arguments.
;; Each does what the original would have done, and leaves every other case to it.
;;
;; Addresses and fields are those of the pinned module. `(nop)` marks a condition that is rarely
;; true: see src/sandbox/checks.rs.
(module
  (import "guest" "memory" (memory 0))
  (import "original" "_Py_Dealloc" (func $dealloc (param i32)))
  (import "guest" "_PyFloat_ExactDealloc" (func $dealloc_float (param i32)))
  (import "guest" "_PyLong_ExactDealloc" (func $dealloc_int (param i32)))
  (import "guest" "unicode_dealloc" (func $dealloc_str (param i32)))
  (import "guest" "PyObject_Free" (func $free (param i32)))
  (import "original" "PyObject_RichCompare" (func $compare (param i32 i32 i32) (result i32)))
  (import "original" "PyObject_RichCompareBool" (func $compare_to_bool (param i32 i32 i32) (result i32)))
  (import "first" "long_richcompare" (func $compare_ints (param i32 i32 i32) (result i32)))
  (import "first" "float_richcompare" (func $compare_floats (param i32 i32 i32) (result i32)))
  (import "guest" "PyUnicode_RichCompare" (func $compare_strs (param i32 i32 i32) (result i32)))
  (import "original" "PyErr_CheckSignals" (func $check_signals (result i32)))

  (global $FLOAT i32 (i32.const 26099820))
  (global $INT i32 (i32.const 26106228))
  (global $STR i32 (i32.const 26134384))
  (global $TRUE i32 (i32.const 26067560))
  ;; Where these are kept: the function that tracemalloc has set to hear of each object, whether a
  ;; signal has arrived, and the state of the thread.
  (global $TRACER i32 (i32.const 26157740))
  (global $SIGNALLED i32 (i32.const 26153660))
  (global $THREAD i32 (i32.const 27561516))

  ;; These three types hold no other object, so freeing one needs no guard against recursion.
  (func (export "_Py_Dealloc") (param $object i32) (local $type i32)
    (local.set $type (i32.load offset=4 (local.get $object)))
    (block $other
      (br_if $other (i32.load (global.get $TRACER)) (nop))
      (if (i32.eq (local.get $type) (global.get $STR)) (then (return (call $dealloc_exact_str (local.get $object)))))
      (if (i32.eq (local.get $type) (global.get $INT)) (then (return (call $dealloc_int (local.get $object)))))
      (if (i32.eq (local.get $type) (global.get $FLOAT)) (then (return (call $dealloc_float (local.get $object))))))
    (call $dealloc (local.get $object)))

  ;; A string that is compact, ASCII, not interned and not static is one block and nothing more.
  (func $dealloc_exact_str (export "new:dealloc_exact_str") (param $str i32)
    (if (i32.ne (i32.and (i32.load offset=16 (local.get $str)) (i32.const 0xe3)) (i32.const 0x60)) (nop)
      (then (call $dealloc_str (local.get $str)))
      (else (call $free (local.get $str)))))

  ;; Comparing two of one of these types cannot recurse, and needs no reflected operation.
  (func (export "PyObject_RichCompare") (param $a i32) (param $b i32) (param $operation i32) (result i32)
    (local $type i32)
    (block $other
      (br_if $other (i32.eqz (local.get $a)) (nop))
      (br_if $other (i32.eqz (local.get $b)) (nop))
      (local.set $type (i32.load offset=4 (local.get $a)))
      (br_if $other (i32.ne (local.get $type) (i32.load offset=4 (local.get $b))))
      (if (i32.eq (local.get $type) (global.get $INT))
        (then (return (call $compare_ints (local.get $a) (local.get $b) (local.get $operation)))))
      (if (i32.eq (local.get $type) (global.get $STR))
        (then (return (call $compare_strs (local.get $a) (local.get $b) (local.get $operation)))))
      (if (i32.eq (local.get $type) (global.get $FLOAT))
        (then (return (call $compare_floats (local.get $a) (local.get $b) (local.get $operation))))))
    (call $compare (local.get $a) (local.get $b) (local.get $operation)))

  (func (export "PyObject_RichCompareBool") (param $a i32) (param $b i32) (param $operation i32) (result i32)
    (block $other
      (br_if $other (i32.eqz (local.get $a)) (nop))
      (br_if $other (i32.eqz (local.get $b)) (nop))
      (br_if $other (i32.ne (i32.load offset=4 (local.get $a)) (global.get $INT)))
      (br_if $other (i32.ne (i32.load offset=4 (local.get $b)) (global.get $INT)))
      (return (i32.eq (global.get $TRUE)
        (call $compare_ints (local.get $a) (local.get $b) (local.get $operation)))))
    (call $compare_to_bool (local.get $a) (local.get $b) (local.get $operation)))

  ;; The two bits of the thread's `eval_breaker` ask for a collection and for an exception.
  (func (export "PyErr_CheckSignals") (result i32)
    (if (result i32)
      (i32.or (i32.load (global.get $SIGNALLED))
        (i32.and (i32.load offset=12 (i32.load (global.get $THREAD))) (i32.const 24)))
      (nop)
      (then (call $check_signals))
      (else (i32.const 0))))

  ;; The C library's goes a byte at a time.
  (func (export "memcmp") (param $a i32) (param $b i32) (param $left i32) (result i32)
    (local $difference i32)
    (block $bytes
      (loop $words
        (br_if $bytes (i32.lt_u (local.get $left) (i32.const 8)))
        (br_if $bytes (i64.ne (i64.load align=1 (local.get $a)) (i64.load align=1 (local.get $b))))
        (local.set $a (i32.add (local.get $a) (i32.const 8)))
        (local.set $b (i32.add (local.get $b) (i32.const 8)))
        (local.set $left (i32.sub (local.get $left) (i32.const 8)))
        (br $words)))
    (block $done
      (loop $next
        (br_if $done (i32.eqz (local.get $left)))
        (br_if $done (local.tee $difference (i32.sub (i32.load8_u (local.get $a)) (i32.load8_u (local.get $b)))))
        (local.set $a (i32.add (local.get $a) (i32.const 1)))
        (local.set $b (i32.add (local.get $b) (i32.const 1)))
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (br $next)))
    (local.get $difference)))
