;; Describes the operands and the context in the frame, and asks the host.

;; Whether an object has exactly a known type. The busiest callers spell this out.
(func $is (param $object i32) (param $known i32) (result i32)
  (i32.eq (i32.load (i32.add (local.get $object) (global.get $type)))
          (i32.load (i32.add (global.get $data) (local.get $known)))))

;; Stores the number of an int, and gives whether it fits.
(func $put_number (param $int i32) (param $value i32) (result i32) (local $bits i32)
  (local.set $bits (i32.load (i32.add (local.get $int) (global.get $tag))))
  (if (i32.lt_u (local.get $bits) (global.get $TWO_DIGITS)) (then
    (i64.store (local.get $value) (i64.extend_i32_s (i32.mul
      (i32.sub (i32.const 1) (i32.and (local.get $bits) (global.get $SIGN_BITS)))
      (i32.load (i32.add (local.get $int) (global.get $digit))))))
    (return (i32.const 1))))
  (i64.store (local.get $value)
    (call $as_i64 (local.get $int) (i32.add (global.get $data) (global.get $SCRATCH))))
  (i32.eqz (i32.load (i32.add (global.get $data) (global.get $SCRATCH)))))

;; Stores where the characters of a str are, and gives whether they are ASCII.
(func $put_text (param $str i32) (param $value i32) (result i32)
  (i32.store (i32.add (local.get $value) (global.get $ADDRESS))
    (i32.add (local.get $str) (global.get $characters)))
  (i32.store (i32.add (local.get $value) (global.get $LENGTH))
    (i32.load (i32.add (local.get $str) (global.get $size))))
  (i32.eq (global.get $COMPACT_ASCII)
    (i32.and (global.get $COMPACT_ASCII) (i32.load (i32.add (local.get $str) (global.get $state))))))

;; Stores the parts of a Decimal, and gives its kind. An infinity or a NaN has a str for an exponent.
(func $put_decimal (param $decimal i32) (param $value i32) (result i32) (local $part i32)
  (block $other
    (local.set $part (i32.load (i32.add (local.get $decimal) (global.get $_exp))))
    (br_if $other (i32.ne (i32.load (i32.add (local.get $part) (global.get $type)))
                          (i32.load (i32.add (global.get $data) (global.get $INT)))))
    (br_if $other (i32.eqz (call $put_number (local.get $part) (local.get $value))))
    (local.set $part (i32.load (i32.add (local.get $decimal) (global.get $_int))))
    (br_if $other (i32.ne (i32.load (i32.add (local.get $part) (global.get $type)))
                          (i32.load (i32.add (global.get $data) (global.get $STR)))))
    (br_if $other (i32.eqz (call $put_text (local.get $part) (local.get $value))))
    (local.set $part (i32.load (i32.add (local.get $decimal) (global.get $_sign))))
    (if (i32.eq (local.get $part) (i32.load (i32.add (global.get $data) (global.get $ZERO))))
      (then (return (global.get $POSITIVE))))
    (if (i32.eq (local.get $part) (i32.load (i32.add (global.get $data) (global.get $ONE))))
      (then (return (global.get $NEGATIVE)))))
  (global.get $OTHER))

;; Describes any object in a value of the frame. An instance of a subclass is $OTHER.
(func $put (param $object i32) (param $value i32) (local $class i32)
  (local.set $value (i32.add (global.get $data) (local.get $value)))
  (i32.store (i32.add (local.get $value) (global.get $KIND)) (block $kind (result i32)
    (local.set $class (i32.load (i32.add (local.get $object) (global.get $type))))
    (if (i32.eq (local.get $class) (i32.load (i32.add (global.get $data) (global.get $INT))))
      (then (br $kind (select (global.get $INTEGER) (global.get $OTHER)
        (call $put_number (local.get $object) (local.get $value))))))
    (if (i32.eq (local.get $class) (i32.load (i32.add (global.get $data) (global.get $DECIMAL))))
      (then (br $kind (call $put_decimal (local.get $object) (local.get $value)))))
    (if (i32.eq (local.get $class) (i32.load (i32.add (global.get $data) (global.get $STR))))
      (then (br $kind (select (global.get $TEXT) (global.get $OTHER)
        (call $put_text (local.get $object) (local.get $value))))))
    (select (global.get $ABSENT) (global.get $OTHER)
      (i32.eq (local.get $object) (i32.load (i32.add (global.get $data) (global.get $NONE))))))))

;; The same, unless the value describes that object already. Only an immortal one is remembered, since
;; the address of any other may be used again.
(func $put_setting (param $object i32) (param $value i32) (local $source i32)
  (local.set $source (i32.add (i32.add (global.get $data) (local.get $value)) (global.get $SOURCE)))
  (if (i32.eq (local.get $object) (i32.load (local.get $source))) (then (return)))
  (i32.store (local.get $source) (select (local.get $object) (global.get $DECLINED)
    (i32.ge_s (i32.load (local.get $object)) (global.get $IMMORTAL))))
  (call $put (local.get $object) (local.get $value)))

;; Describes a context, and gives whether it is an ordinary one. An attribute is read where CPython
;; keeps it, since looking up all of them would cost more than the arithmetic.
(func $put_context (param $context i32) (result i32) (local $ignored i32)
  (block $unusual
    (br_if $unusual (i32.eqz (call $is (local.get $context) (global.get $CONTEXT))))
    (br_if $unusual (i32.eqz (i32.load8_u (i32.add (local.get $context) (global.get $has_inline_values)))))
    (local.set $ignored (i32.load (i32.add (local.get $context) (global.get $_ignored_flags))))
    (br_if $unusual (i32.eqz (call $is (local.get $ignored) (global.get $LIST))))
    (br_if $unusual (i32.load (i32.add (local.get $ignored) (global.get $size))))
    (call $put_setting (i32.load (i32.add (local.get $context) (global.get $rounding))) (global.get $ROUNDING))
    (call $put_setting (i32.load (i32.add (local.get $context) (global.get $prec))) (global.get $PRECISION))
    (call $put_setting (i32.load (i32.add (local.get $context) (global.get $Emin))) (global.get $EMIN))
    (call $put_setting (i32.load (i32.add (local.get $context) (global.get $Emax))) (global.get $EMAX))
    (call $put_setting (i32.load (i32.add (local.get $context) (global.get $clamp))) (global.get $CLAMP))
    (return (i32.const 1)))
  (i32.const 0))

;; The current context, which its variable keeps alive. It is null until `getcontext` has made one.
(func $current_context (result i32) (local $context i32)
  (drop (call $get_variable (i32.load (i32.add (global.get $data) (global.get $VARIABLE)))
    (i32.const 0) (i32.add (global.get $data) (global.get $SCRATCH))))
  (local.set $context (i32.load (i32.add (global.get $data) (global.get $SCRATCH))))
  (if (local.get $context) (then (call $release (local.get $context))))
  (local.get $context))

;; Gives the signals of an operation, or $DECLINED. A missing operand is null.
(func $ask (param $operation i32) (param $left i32) (param $right i32) (result i32)
  (call $put (local.get $left) (global.get $LEFT))
  (call $put (local.get $right) (global.get $RIGHT))
  (call $host (local.get $operation) (i32.add (global.get $data) (global.get $LEFT)) (memory.size)))
