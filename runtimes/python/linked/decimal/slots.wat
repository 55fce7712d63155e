;; What CPython and the driver call.

(elem (global.get $table)
  $calculate $dealloc $construct $compare $hash $str $negative $positive $absolute $bool $int $float)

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
      (then (call $put_setting (local.get $mode) (global.get $ROUNDING))))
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
  (call $init_host))
