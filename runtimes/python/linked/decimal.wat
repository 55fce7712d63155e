;; The fast path of `decimal`: what touches Python's objects.
;;
;; A Decimal stays the object that `_pydecimal` defines. This text describes the operands and the
;; context in a frame, the host does the arithmetic, and this text makes an object of the answer.
;; Either may decline, and `_pydecimal`'s own method then runs.
;;
;; `src/language/python/decimal/frame.rs` describes the frame. `driver/compat/decimals.py` fills in
;; the known objects, checks the offsets of fields, and puts the functions of `elem` into the type.
(module
  (import "guest" "memory" (memory 0))
  (import "guest" "table" (table 0 funcref))
  (import "link" "data" (global $data i32))
  (import "link" "table_base" (global $table i32))
  (import "decimal" "calculate" (func $host (param $operation i32) (param $frame i32) (result i32)))

  (import "guest" "PyBool_FromLong" (func $new_bool (param i32) (result i32)))
  (import "guest" "PyCMethod_New" (func $new_builtin (param i32 i32 i32 i32) (result i32)))
  (import "guest" "PyContextVar_Get" (func $get_variable (param i32 i32 i32) (result i32)))
  (import "guest" "PyDict_SetItem" (func $set_item (param i32 i32 i32) (result i32)))
  (import "guest" "PyFloat_FromDouble" (func $new_float (param f64) (result i32)))
  (import "guest" "PyLong_AsLongLongAndOverflow" (func $as_i64 (param i32 i32) (result i64)))
  (import "guest" "PyLong_FromLongLong" (func $new_int (param i64) (result i32)))
  (import "guest" "PySys_SetObject" (func $set_in_sys (param i32 i32) (result i32)))
  (import "guest" "PyThreadState_Get" (func $thread (result i32)))
  (import "guest" "Py_BuildValue" (func $build (param i32 i32) (result i32)))
  (import "guest" "_PyDict_GetItem_KnownHash" (func $get_item (param i32 i32 i32) (result i32)))
  (import "guest" "_PyObject_GC_New" (func $new_object (param i32) (result i32)))
  (import "guest" "_PyObject_MakeTpCall" (func $slow_call (param i32 i32 i32 i32 i32) (result i32)))
  (import "guest" "_PyUnicode_FromASCII" (func $new_str (param i32 i32) (result i32)))
  (import "guest" "_Py_DecRef" (func $release (param i32)))
  (import "original" "PyInit__host" (func $init_host (result i32)))

  ;; CPython's slots for a class that is written in Python, which call its special methods.
  (import "original" "slot_nb_add" (func $slow_add (param i32 i32) (result i32)))
  (import "original" "slot_nb_subtract" (func $slow_subtract (param i32 i32) (result i32)))
  (import "original" "slot_nb_multiply" (func $slow_multiply (param i32 i32) (result i32)))
  (import "original" "slot_nb_true_divide" (func $slow_divide (param i32 i32) (result i32)))
  (import "guest" "slot_nb_negative" (func $slow_negative (param i32) (result i32)))
  (import "guest" "slot_nb_positive" (func $slow_positive (param i32) (result i32)))
  (import "guest" "slot_nb_absolute" (func $slow_absolute (param i32) (result i32)))
  (import "guest" "slot_nb_bool" (func $slow_bool (param i32) (result i32)))
  (import "guest" "slot_nb_int" (func $slow_int (param i32) (result i32)))
  (import "guest" "slot_nb_float" (func $slow_float (param i32) (result i32)))
  (import "guest" "slot_tp_hash" (func $slow_hash (param i32) (result i32)))
  (import "guest" "slot_tp_str" (func $slow_str (param i32) (result i32)))
  (import "guest" "slot_tp_richcompare" (func $slow_compare (param i32 i32 i32) (result i32)))

  ;; The host's operations, its kinds of value, and its signals.
  (global $ADD i32 (i32.const 0))        (global $SUBTRACT i32 (i32.const 1))
  (global $MULTIPLY i32 (i32.const 2))   (global $DIVIDE i32 (i32.const 3))
  (global $NEGATE i32 (i32.const 4))     (global $PLUS i32 (i32.const 5))
  (global $ABSOLUTE i32 (i32.const 6))   (global $CREATE i32 (i32.const 9))
  (global $COMPARE i32 (i32.const 10))   (global $HASH i32 (i32.const 11))
  (global $TO_BOOL i32 (i32.const 12))   (global $TO_INT i32 (i32.const 13))
  (global $TO_FLOAT i32 (i32.const 14))  (global $TO_STR i32 (i32.const 15))
  (global $OTHER i32 (i32.const 0))      (global $ABSENT i32 (i32.const 1))
  (global $POSITIVE i32 (i32.const 2))   (global $NEGATIVE i32 (i32.const 3))
  (global $INTEGER i32 (i32.const 4))    (global $TEXT i32 (i32.const 5))
  (global $FLOAT i32 (i32.const 6))
  (global $IS_INEXACT i32 (i32.const 1)) (global $IS_ROUNDED i32 (i32.const 2))
  ;; Neither a set of signals nor the address of an object.
  (global $DECLINED i32 (i32.const -1))

  ;; Offsets in our data: two names, a PyMethodDef, and room for a call's arguments or results.
  (data (global.get $data) "_cellkeep_decimal\00Nii\00")
  (global $FORMAT i32 (i32.const 18))    (global $METHOD i32 (i32.const 32))
  (global $SCRATCH i32 (i32.const 48))
  ;; The known objects. The driver keeps them alive, and None, False, 0 and 1 are immortal.
  (global $DECIMAL i32 (i32.const 64))   (global $CONTEXT i32 (i32.const 68))
  (global $VARIABLE i32 (i32.const 72))  (global $INEXACT i32 (i32.const 76))
  (global $ROUNDED i32 (i32.const 80))   (global $INT i32 (i32.const 84))
  (global $STR i32 (i32.const 88))       (global $LIST i32 (i32.const 92))
  (global $DICT i32 (i32.const 96))      (global $NONE i32 (i32.const 100))
  (global $FALSE i32 (i32.const 104))    (global $ZERO i32 (i32.const 108))
  (global $ONE i32 (i32.const 112))
  ;; The values of the frame, which begins with the first.
  (global $LEFT i32 (i32.const 128))     (global $RIGHT i32 (i32.const 152))
  (global $ROUNDING i32 (i32.const 176)) (global $PRECISION i32 (i32.const 200))
  (global $EMIN i32 (i32.const 224))     (global $EMAX i32 (i32.const 248))
  (global $CLAMP i32 (i32.const 272))    (global $ANSWER i32 (i32.const 296))
  ;; The fields of a value, after its 64-bit number.
  (global $KIND i32 (i32.const 8))       (global $ADDRESS i32 (i32.const 12))
  (global $LENGTH i32 (i32.const 16))

  ;; The fields of any object, of a str or a list, of an int, of a Decimal and of a Context.
  (global $type i32 (i32.const 4))       (global $size i32 (i32.const 8))
  (global $state i32 (i32.const 16))     (global $characters i32 (i32.const 20))
  (global $tag i32 (i32.const 8))        (global $digit i32 (i32.const 12))
  (global $_exp i32 (i32.const 8))       (global $_int i32 (i32.const 12))
  (global $_is_special i32 (i32.const 16)) (global $_sign i32 (i32.const 20))
  (global $has_inline_values i32 (i32.const 11))
  (global $Emax i32 (i32.const 12))      (global $Emin i32 (i32.const 16))
  (global $_ignored_flags i32 (i32.const 20)) (global $clamp i32 (i32.const 28))
  (global $flags i32 (i32.const 32))     (global $prec i32 (i32.const 36))
  (global $rounding i32 (i32.const 40))  (global $traps i32 (i32.const 44))
  ;; Bits of a str's state. An int's tag is 8 for each digit, plus 1 less its sign.
  (global $COMPACT_ASCII i32 (i32.const 0x60))
  (global $TWO_DIGITS i32 (i32.const 16)) (global $SIGN_BITS i32 (i32.const 3))
  (global $METH_FASTCALL i32 (i32.const 0x80))
  (global $ARGUMENT_COUNT i32 (i32.const 0x7fffffff))
  ;; A hexadecimal digit for each of >=, >, !=, ==, <= and <. Its bits are greater, equal and less.
  (global $TRUE_ORDERS i32 (i32.const 0x645231))

  (elem (global.get $table)
    $calculate $construct $compare $hash $str $negative $positive $absolute $bool $int $float)

  ;; ---- From objects to the frame

  ;; Whether an object, which may be null, has exactly a known type.
  (func $is (param $object i32) (param $known i32) (result i32)
    (if (i32.eqz (local.get $object)) (then (return (i32.const 0))))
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
      (br_if $other (i32.eqz (call $is (local.get $part) (global.get $INT))))
      (br_if $other (i32.eqz (call $put_number (local.get $part) (local.get $value))))
      (local.set $part (i32.load (i32.add (local.get $decimal) (global.get $_int))))
      (br_if $other (i32.eqz (call $is (local.get $part) (global.get $STR))))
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
      (if (i32.eqz (local.get $object)) (then (br $kind (global.get $OTHER))))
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

  ;; Describes a context, and gives whether it is an ordinary one. An attribute is read where CPython
  ;; keeps it, since looking up all of them would cost more than the arithmetic.
  (func $put_context (param $context i32) (result i32) (local $ignored i32)
    (block $unusual
      (br_if $unusual (i32.eqz (call $is (local.get $context) (global.get $CONTEXT))))
      (br_if $unusual (i32.eqz (i32.load8_u (i32.add (local.get $context) (global.get $has_inline_values)))))
      (local.set $ignored (i32.load (i32.add (local.get $context) (global.get $_ignored_flags))))
      (br_if $unusual (i32.eqz (call $is (local.get $ignored) (global.get $LIST))))
      (br_if $unusual (i32.load (i32.add (local.get $ignored) (global.get $size))))
      (call $put (i32.load (i32.add (local.get $context) (global.get $rounding))) (global.get $ROUNDING))
      (call $put (i32.load (i32.add (local.get $context) (global.get $prec))) (global.get $PRECISION))
      (call $put (i32.load (i32.add (local.get $context) (global.get $Emin))) (global.get $EMIN))
      (call $put (i32.load (i32.add (local.get $context) (global.get $Emax))) (global.get $EMAX))
      (call $put (i32.load (i32.add (local.get $context) (global.get $clamp))) (global.get $CLAMP))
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
    (call $host (local.get $operation) (i32.add (global.get $data) (global.get $LEFT))))

  ;; ---- From the frame to objects

  ;; Whether a signal's item in a context's flags or traps is 0 or False (0), 1 (1), or neither (2).
  (func $setting (param $dict i32) (param $signal i32) (result i32) (local $item i32)
    (if (i32.eqz (call $is (local.get $dict) (global.get $DICT))) (then (return (i32.const 2))))
    ;; The hash of a class is its address, rotated.
    (local.set $item
      (call $get_item (local.get $dict) (local.get $signal) (i32.rotr (local.get $signal) (i32.const 4))))
    (if (i32.eq (local.get $item) (i32.load (i32.add (global.get $data) (global.get $ONE))))
      (then (return (i32.const 1))))
    (select (i32.const 0) (i32.const 2) (i32.or
      (i32.eq (local.get $item) (i32.load (i32.add (global.get $data) (global.get $ZERO))))
      (i32.eq (local.get $item) (i32.load (i32.add (global.get $data) (global.get $FALSE)))))))

  ;; Sets the flag of a known signal unless that is trapped, and gives whether it is now set.
  (func $flag (param $context i32) (param $signal i32) (result i32) (local $dict i32) (local $was i32)
    (local.set $signal (i32.load (i32.add (global.get $data) (local.get $signal))))
    (if (call $setting (i32.load (i32.add (local.get $context) (global.get $traps))) (local.get $signal))
      (then (return (i32.const 0))))
    (local.set $dict (i32.load (i32.add (local.get $context) (global.get $flags))))
    (if (local.tee $was (call $setting (local.get $dict) (local.get $signal)))
      (then (return (i32.eq (local.get $was) (i32.const 1)))))
    ;; The key is there, so this allocates nothing and cannot fail.
    (i32.eqz (call $set_item (local.get $dict) (local.get $signal)
      (i32.load (i32.add (global.get $data) (global.get $ONE))))))

  (func $answer_as_str (result i32) (local $value i32)
    (local.set $value (i32.add (global.get $data) (global.get $ANSWER)))
    (call $new_str (i32.load (i32.add (local.get $value) (global.get $ADDRESS)))
                   (i32.load (i32.add (local.get $value) (global.get $LENGTH)))))

  ;; The collector is not told of it, since it holds only a str and ints.
  (func $answer_as_decimal (param $sign i32) (result i32) (local $decimal i32) (local $part i32)
    (local.set $decimal (call $new_object (i32.load (i32.add (global.get $data) (global.get $DECIMAL)))))
    (if (i32.eqz (local.get $decimal)) (then (return (i32.const 0))))
    (i32.store (i32.add (local.get $decimal) (global.get $_sign))
      (i32.load (i32.add (global.get $data) (local.get $sign))))
    (i32.store (i32.add (local.get $decimal) (global.get $_is_special))
      (i32.load (i32.add (global.get $data) (global.get $FALSE))))
    (local.set $part (call $new_int (i64.load (i32.add (global.get $data) (global.get $ANSWER)))))
    (i32.store (i32.add (local.get $decimal) (global.get $_exp)) (local.get $part))
    (if (local.get $part) (then (local.set $part (call $answer_as_str))))
    (i32.store (i32.add (local.get $decimal) (global.get $_int)) (local.get $part))
    (if (local.get $part) (then (return (local.get $decimal))))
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

  ;; ---- What CPython calls

  ;; These four replace CPython's own functions. Those choose between `__add__` and `__radd__` by
  ;; looking for themselves in both types, so Decimal cannot have other functions in these slots.
  (func (export "slot_nb_add") (param $left i32) (param $right i32) (result i32) (local $answer i32)
    (local.set $answer (call $binary (global.get $ADD) (local.get $left) (local.get $right)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_add (local.get $left) (local.get $right)))

  (func (export "slot_nb_subtract") (param $left i32) (param $right i32) (result i32) (local $answer i32)
    (local.set $answer (call $binary (global.get $SUBTRACT) (local.get $left) (local.get $right)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_subtract (local.get $left) (local.get $right)))

  (func (export "slot_nb_multiply") (param $left i32) (param $right i32) (result i32) (local $answer i32)
    (local.set $answer (call $binary (global.get $MULTIPLY) (local.get $left) (local.get $right)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_multiply (local.get $left) (local.get $right)))

  (func (export "slot_nb_true_divide") (param $left i32) (param $right i32) (result i32) (local $answer i32)
    (local.set $answer (call $binary (global.get $DIVIDE) (local.get $left) (local.get $right)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_divide (local.get $left) (local.get $right)))

  (func $negative (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $arithmetic (global.get $NEGATE) (local.get $self) (i32.const 0)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_negative (local.get $self)))

  (func $positive (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $arithmetic (global.get $PLUS) (local.get $self) (i32.const 0)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_positive (local.get $self)))

  (func $absolute (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $arithmetic (global.get $ABSOLUTE) (local.get $self) (i32.const 0)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_absolute (local.get $self)))

  (func $int (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $convert (global.get $TO_INT) (local.get $self)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_int (local.get $self)))

  (func $float (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $convert (global.get $TO_FLOAT) (local.get $self)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_float (local.get $self)))

  (func $str (param $self i32) (result i32) (local $answer i32)
    (local.set $answer (call $convert (global.get $TO_STR) (local.get $self)))
    (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))
    (call $slow_str (local.get $self)))

  (func $bool (param $self i32) (result i32)
    (if (call $ask (global.get $TO_BOOL) (local.get $self) (i32.const 0))
      (then (return (call $slow_bool (local.get $self)))))
    (i32.load (i32.add (global.get $data) (global.get $ANSWER))))

  (func $hash (param $self i32) (result i32)
    (if (call $ask (global.get $HASH) (local.get $self) (i32.const 0))
      (then (return (call $slow_hash (local.get $self)))))
    (i32.load (i32.add (global.get $data) (global.get $ANSWER))))

  ;; The host's answer is -1, 0 or 1.
  (func $compare (param $self i32) (param $other i32) (param $operator i32) (result i32)
    (if (call $ask (global.get $COMPARE) (local.get $self) (local.get $other))
      (then (return (call $slow_compare (local.get $self) (local.get $other) (local.get $operator)))))
    (call $new_bool (i32.and (i32.const 1) (i32.shr_u (global.get $TRUE_ORDERS) (i32.add
      (i32.mul (local.get $operator) (i32.const 4))
      (i32.add (i32.const 1) (i32.load (i32.add (global.get $data) (global.get $ANSWER)))))))))

  ;; `Decimal(value)`. A subclass does not inherit this slot.
  (func $construct (param $class i32) (param $arguments i32) (param $count i32) (param $keywords i32)
    (result i32) (local $answer i32)
    (local.set $count (i32.and (local.get $count) (global.get $ARGUMENT_COUNT)))
    (if (i32.and (i32.eq (local.get $count) (i32.const 1)) (i32.eqz (local.get $keywords))) (then
      (local.set $answer (call $convert (global.get $CREATE) (i32.load (local.get $arguments))))
      (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer))))))
    (call $slow_call
      (call $thread) (local.get $class) (local.get $arguments) (local.get $count) (local.get $keywords)))

  ;; `calculate(operation, left, right, context, rounding)`, for the driver's methods. Either of the
  ;; last two may be None. It returns None if it declines.
  (func $calculate (param i32) (param $arguments i32) (param $count i32) (result i32)
    (local $none i32) (local $context i32) (local $mode i32) (local $answer i32)
    (local.set $none (i32.load (i32.add (global.get $data) (global.get $NONE))))
    (block $declined
      (br_if $declined (i32.ne (local.get $count) (i32.const 5)))
      (br_if $declined (i32.eqz (call $is (i32.load (local.get $arguments)) (global.get $INT))))
      (if (i32.eq (local.tee $context (i32.load offset=12 (local.get $arguments))) (local.get $none))
        (then (local.set $context (call $current_context))))
      (br_if $declined (i32.eqz (call $put_context (local.get $context))))
      (if (i32.ne (local.tee $mode (i32.load offset=16 (local.get $arguments))) (local.get $none))
        (then (call $put (local.get $mode) (global.get $ROUNDING))))
      (local.set $answer (call $evaluate
        (i32.load (i32.add (i32.load (local.get $arguments)) (global.get $digit)))
        (i32.load offset=4 (local.get $arguments)) (i32.load offset=8 (local.get $arguments))
        (local.get $context)))
      (if (i32.ne (local.get $answer) (global.get $DECLINED)) (then (return (local.get $answer)))))
    (local.get $none))

  ;; When the driver imports `_host`, this leaves it a tuple in `sys._cellkeep_decimal`: `calculate`,
  ;; the address of the known objects, and the pointer to the second function of `elem`.
  (func (export "PyInit__host") (result i32) (local $definition i32) (local $items i32) (local $tuple i32)
    (local.set $definition (i32.add (global.get $data) (global.get $METHOD)))
    (i32.store (local.get $definition) (global.get $data))
    (i32.store offset=4 (local.get $definition) (global.get $table))
    (i32.store offset=8 (local.get $definition) (global.get $METH_FASTCALL))
    (local.set $items (i32.add (global.get $data) (global.get $SCRATCH)))
    (i32.store (local.get $items)
      (call $new_builtin (local.get $definition) (i32.const 0) (i32.const 0) (i32.const 0)))
    (i32.store offset=4 (local.get $items) (i32.add (global.get $data) (global.get $DECIMAL)))
    (i32.store offset=8 (local.get $items) (i32.add (global.get $table) (i32.const 1)))
    (local.set $tuple (call $build (i32.add (global.get $data) (global.get $FORMAT)) (local.get $items)))
    (if (i32.eqz (local.get $tuple)) (then (return (i32.const 0))))
    (drop (call $set_in_sys (global.get $data) (local.get $tuple)))
    (call $release (local.get $tuple))
    (call $init_host)))
