;; The fast path of `decimal`: what touches Python's objects. This folder's files are joined into one
;; text, of which this is the start.
;;
;; A Decimal stays the object that `_pydecimal` defines. The text describes the operands and the
;; context in a frame, the host does the arithmetic, and the text makes an object of the answer.
;; Either may decline, and `_pydecimal`'s own method then runs.
;;
;; `src/language/python/decimal/frame.rs` describes the frame. `driver/compat/decimals.py` fills in
;; the known objects, checks the offsets of fields, and puts the functions of `elem` into the type.

(import "guest" "memory" (memory 0))
(import "guest" "table" (table 0 funcref))
(import "link" "data" (global $data i32))
(import "link" "table_base" (global $table i32))
(import "decimal" "calculate"
  (func $host (param $operation i32) (param $frame i32) (param $memory_pages i32) (result i32)))

(import "guest" "PyBool_FromLong" (func $new_bool (param i32) (result i32)))
(import "guest" "PyCMethod_New" (func $new_builtin (param i32 i32 i32 i32) (result i32)))
(import "guest" "PyContextVar_Get" (func $get_variable (param i32 i32 i32) (result i32)))
(import "guest" "PyFloat_FromDouble" (func $new_float (param f64) (result i32)))
(import "guest" "PyLong_AsLongLongAndOverflow" (func $as_i64 (param i32 i32) (result i64)))
(import "guest" "PyLong_FromLongLong" (func $new_int (param i64) (result i32)))
(import "guest" "PyObject_GC_Del" (func $free (param i32)))
(import "guest" "PyObject_GC_UnTrack" (func $untrack (param i32)))
(import "guest" "PySys_SetObject" (func $set_in_sys (param i32 i32) (result i32)))
(import "guest" "PyThreadState_Get" (func $thread (result i32)))
(import "guest" "Py_BuildValue" (func $build (param i32 i32) (result i32)))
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
(global $FALSE i32 (i32.const 104))    (global $ONE i32 (i32.const 108))
;; The ints 0, -1, -2 and so on, which most Decimals share as their exponents.
(global $ZERO i32 (i32.const 112))     (global $SHARED_EXPONENTS i32 (i32.const 100))
;; The values of the frame, which begins with the first.
(global $LEFT i32 (i32.const 512))     (global $RIGHT i32 (i32.const 536))
(global $ROUNDING i32 (i32.const 560)) (global $PRECISION i32 (i32.const 584))
(global $EMIN i32 (i32.const 608))     (global $EMAX i32 (i32.const 632))
(global $CLAMP i32 (i32.const 656))    (global $ANSWER i32 (i32.const 680))
;; The fields of a value, after its 64-bit number. The host does not read the last.
(global $KIND i32 (i32.const 8))       (global $ADDRESS i32 (i32.const 12))
(global $LENGTH i32 (i32.const 16))    (global $SOURCE i32 (i32.const 20))
;; A stack of spare Decimals for each number of digits: the bytes in use, and then the objects.
(global $STACKS i32 (i32.const 1024))  (global $STACK_COUNT i32 (i32.const 64))
(global $STACK_BYTES i32 (i32.const 16)) (global $FULL_STACK i32 (i32.const 12))

;; The fields of any object, of a str or a list, of an int, of a Decimal and of a Context. An
;; object begins with its count of references. Null has no type, since memory begins with zeros.
(global $type i32 (i32.const 4))       (global $size i32 (i32.const 8))
(global $state i32 (i32.const 16))     (global $characters i32 (i32.const 20))
(global $cached_hash i32 (i32.const 12))
(global $tag i32 (i32.const 8))        (global $digit i32 (i32.const 12))
(global $_exp i32 (i32.const 8))       (global $_int i32 (i32.const 12))
(global $_is_special i32 (i32.const 16)) (global $_sign i32 (i32.const 20))
(global $has_inline_values i32 (i32.const 11))
(global $Emax i32 (i32.const 12))      (global $Emin i32 (i32.const 16))
(global $_ignored_flags i32 (i32.const 20)) (global $clamp i32 (i32.const 28))
(global $flags i32 (i32.const 32))     (global $prec i32 (i32.const 36))
(global $rounding i32 (i32.const 40))  (global $traps i32 (i32.const 44))
;; The fields of a dict, of its keys, and of one of their entries.
(global $ma_keys i32 (i32.const 24))
(global $dk_log2_index_bytes i32 (i32.const 5)) (global $dk_kind i32 (i32.const 6))
(global $dk_nentries i32 (i32.const 16)) (global $dk_indices i32 (i32.const 20))
(global $me_key i32 (i32.const 4))     (global $me_value i32 (i32.const 8))
(global $ENTRY_BYTES i32 (i32.const 12))
;; The least count of references that an immortal object has.
(global $IMMORTAL i32 (i32.const 0x40000000))
;; Bits of a str's state. An int's tag is 8 for each digit, plus 1 less its sign.
(global $COMPACT_ASCII i32 (i32.const 0x60)) (global $INTERNED i32 (i32.const 3))
(global $TWO_DIGITS i32 (i32.const 16)) (global $SIGN_BITS i32 (i32.const 3))
(global $METH_FASTCALL i32 (i32.const 0x80))
(global $ARGUMENT_COUNT i32 (i32.const 0x7fffffff))
;; A hexadecimal digit for each of >=, >, !=, ==, <= and <. Its bits are greater, equal and less.
(global $TRUE_ORDERS i32 (i32.const 0x645231))
