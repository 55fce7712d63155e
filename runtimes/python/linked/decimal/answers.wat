;; Sets the context's flags, and makes an object of the host's answer.

;; Where a context's flags or traps keep the value for a signal, or null. They have only nine entries.
(func $find (param $dict i32) (param $signal i32) (result i32)
  (local $keys i32) (local $entry i32) (local $end i32)
  (block $missing
    (br_if $missing (i32.ne (i32.load (i32.add (local.get $dict) (global.get $type)))
                            (i32.load (i32.add (global.get $data) (global.get $DICT)))))
    (local.set $keys (i32.load (i32.add (local.get $dict) (global.get $ma_keys))))
    ;; The other kinds have only strs for keys.
    (br_if $missing (i32.load8_u (i32.add (local.get $keys) (global.get $dk_kind))))
    (local.set $entry (i32.add (i32.add (local.get $keys) (global.get $dk_indices))
      (i32.shl (i32.const 1) (i32.load8_u (i32.add (local.get $keys) (global.get $dk_log2_index_bytes))))))
    (local.set $end (i32.add (local.get $entry)
      (i32.mul (global.get $ENTRY_BYTES) (i32.load (i32.add (local.get $keys) (global.get $dk_nentries))))))
    (loop $next
      (br_if $missing (i32.ge_u (local.get $entry) (local.get $end)))
      (if (i32.eq (local.get $signal) (i32.load (i32.add (local.get $entry) (global.get $me_key))))
        (then (return (i32.add (local.get $entry) (global.get $me_value)))))
      (local.set $entry (i32.add (local.get $entry) (global.get $ENTRY_BYTES)))
      (br $next)))
  (i32.const 0))

;; Sets the flag of a known signal unless that is trapped, and gives whether it is now set.
(func $flag (param $context i32) (param $signal i32) (result i32)
  (local $trap i32) (local $flag i32) (local $zero i32) (local $false i32) (local $one i32)
  (local.set $zero (i32.load (i32.add (global.get $data) (global.get $ZERO))))
  (local.set $false (i32.load (i32.add (global.get $data) (global.get $FALSE))))
  (local.set $one (i32.load (i32.add (global.get $data) (global.get $ONE))))
  (local.set $signal (i32.load (i32.add (global.get $data) (local.get $signal))))
  (local.set $trap (i32.load
    (call $find (i32.load (i32.add (local.get $context) (global.get $traps))) (local.get $signal))))
  (if (i32.and (i32.ne (local.get $trap) (local.get $zero)) (i32.ne (local.get $trap) (local.get $false)))
    (then (return (i32.const 0))))
  (local.set $flag
    (call $find (i32.load (i32.add (local.get $context) (global.get $flags))) (local.get $signal)))
  (if (i32.or (i32.eq (i32.load (local.get $flag)) (local.get $zero))
              (i32.eq (i32.load (local.get $flag)) (local.get $false)))
    (then (i32.store (local.get $flag) (local.get $one))))
  (i32.eq (i32.load (local.get $flag)) (local.get $one)))

(func $answer_as_str (result i32) (local $value i32)
  (local.set $value (i32.add (global.get $data) (global.get $ANSWER)))
  (call $new_str (i32.load (i32.add (local.get $value) (global.get $ADDRESS)))
                 (i32.load (i32.add (local.get $value) (global.get $LENGTH)))))

;; Gives a new reference, or null.
(func $answer_as_exponent (result i32) (local $number i64) (local $int i32)
  (local.set $number (i64.load (i32.add (global.get $data) (global.get $ANSWER))))
  (if (i64.ge_u (i64.sub (i64.const 0) (local.get $number)) (i64.extend_i32_u (global.get $SHARED_EXPONENTS)))
    (then (return (call $new_int (local.get $number)))))
  (local.set $int (i32.load (i32.sub (i32.add (global.get $data) (global.get $ZERO))
    (i32.mul (i32.const 4) (i32.wrap_i64 (local.get $number))))))
  (if (i32.lt_s (i32.load (local.get $int)) (global.get $IMMORTAL))
    (then (i32.store (local.get $int) (i32.add (i32.load (local.get $int)) (i32.const 1)))))
  (local.get $int))

(func $answer_as_decimal (param $sign i32) (result i32) (local $decimal i32) (local $exponent i32)
  (if (i32.eqz (local.tee $decimal (call $decimal_with_digits))) (then (return (i32.const 0))))
  (i32.store (i32.add (local.get $decimal) (global.get $_sign))
    (i32.load (i32.add (global.get $data) (local.get $sign))))
  (i32.store (i32.add (local.get $decimal) (global.get $_is_special))
    (i32.load (i32.add (global.get $data) (global.get $FALSE))))
  (i32.store (i32.add (local.get $decimal) (global.get $_exp)) (local.tee $exponent (call $answer_as_exponent)))
  (if (local.get $exponent) (then (return (local.get $decimal))))
  (call $release (local.get $decimal))
  (i32.const 0))

;; Gives a new object, or null with MemoryError set, or $DECLINED. So do the three functions after it.
;; The context may be null if the operation uses none.
(func $evaluate (param $operation i32) (param $left i32) (param $right i32) (param $context i32)
  (result i32) (local $signals i32) (local $value i32) (local $kind i32)
  (local.set $signals (call $ask (local.get $operation) (local.get $left) (local.get $right)))
  (if (i32.eq (local.get $signals) (global.get $DECLINED)) (then (return (global.get $DECLINED))))
  ;; In `_pydecimal`'s order, so that a trap leaves the same flags.
  (if (i32.and (local.get $signals) (global.get $IS_INEXACT)) (then
    (if (i32.eqz (call $flag (local.get $context) (global.get $INEXACT)))
      (then (return (global.get $DECLINED))))))
  (if (i32.and (local.get $signals) (global.get $IS_ROUNDED)) (then
    (if (i32.eqz (call $flag (local.get $context) (global.get $ROUNDED)))
      (then (return (global.get $DECLINED))))))
  (local.set $value (i32.add (global.get $data) (global.get $ANSWER)))
  (local.set $kind (i32.load (i32.add (local.get $value) (global.get $KIND))))
  (if (i32.eq (local.get $kind) (global.get $TEXT)) (then (return (call $answer_as_str))))
  (if (i32.eq (local.get $kind) (global.get $INTEGER))
    (then (return (call $new_int (i64.load (local.get $value))))))
  (if (i32.eq (local.get $kind) (global.get $FLOAT))
    (then (return (call $new_float (f64.load (local.get $value))))))
  (call $answer_as_decimal
    (select (global.get $ONE) (global.get $ZERO) (i32.eq (local.get $kind) (global.get $NEGATIVE)))))

(func $convert (param $operation i32) (param $object i32) (result i32)
  (call $evaluate (local.get $operation) (local.get $object) (i32.const 0) (i32.const 0)))

(func $arithmetic (param $operation i32) (param $left i32) (param $right i32) (result i32)
  (local $context i32)
  (if (i32.eqz (call $put_context (local.tee $context (call $current_context))))
    (then (return (global.get $DECLINED))))
  (call $evaluate (local.get $operation) (local.get $left) (local.get $right) (local.get $context)))

;; The operators of every class come here, and so it first looks for a Decimal.
(func $binary (param $operation i32) (param $left i32) (param $right i32) (result i32) (local $class i32)
  (local.set $class (i32.load (i32.add (global.get $data) (global.get $DECIMAL))))
  (if (i32.and (i32.ne (local.get $class) (i32.load (i32.add (local.get $left) (global.get $type))))
               (i32.ne (local.get $class) (i32.load (i32.add (local.get $right) (global.get $type)))))
    (then (return (global.get $DECLINED))))
  (call $arithmetic (local.get $operation) (local.get $left) (local.get $right)))
