;; Makes and frees Decimals. Most live for one expression, and allocating one with its str of digits
;; would cost more than the arithmetic. So a few dead ones are kept, each with its str, to be used again.

;; A Decimal that has the answer's digits and no other field yet, or null. The collector is not told of
;; it, since it will hold only a str and ints.
(func $decimal_with_digits (result i32)
  (local $length i32) (local $stack i32) (local $used i32) (local $decimal i32) (local $str i32)
  (local.set $length (i32.load (i32.add (i32.add (global.get $data) (global.get $ANSWER)) (global.get $LENGTH))))
  (block $no_spare
    (br_if $no_spare (i32.ge_u (local.get $length) (global.get $STACK_COUNT)))
    (local.set $stack (i32.add (i32.add (global.get $data) (global.get $STACKS))
      (i32.mul (local.get $length) (global.get $STACK_BYTES))))
    (br_if $no_spare (i32.eqz (local.tee $used (i32.load (local.get $stack)))))
    (i32.store (local.get $stack) (i32.sub (local.get $used) (i32.const 4)))
    (local.set $decimal (i32.load (i32.add (local.get $stack) (local.get $used))))
    (i32.store (local.get $decimal) (i32.const 1))
    (local.set $str (i32.load (i32.add (local.get $decimal) (global.get $_int))))
    (i32.store (i32.add (local.get $str) (global.get $cached_hash)) (i32.const -1))
    (memory.copy (i32.add (local.get $str) (global.get $characters))
      (i32.load (i32.add (i32.add (global.get $data) (global.get $ANSWER)) (global.get $ADDRESS)))
      (local.get $length))
    (return (local.get $decimal)))
  (if (i32.eqz (local.tee $str (call $answer_as_str))) (then (return (i32.const 0))))
  (if (local.tee $decimal (call $new_object (i32.load (i32.add (global.get $data) (global.get $DECIMAL)))))
    (then (i32.store (i32.add (local.get $decimal) (global.get $_int)) (local.get $str)))
    (else (call $release (local.get $str))))
  (local.get $decimal))

;; Releases a field of an object that is dead.
(func $release_field (param $object i32) (param $field i32) (local $part i32)
  (if (local.tee $part (i32.load (i32.add (local.get $object) (local.get $field)))) (then
    (if (i32.lt_s (i32.load (local.get $part)) (global.get $IMMORTAL))
      (then (call $release (local.get $part)))))))

;; The type's `tp_dealloc`. CPython also calls it for an instance of a subclass, as the last step.
(func $dealloc (param $self i32)
  (local $class i32) (local $str i32) (local $length i32) (local $stack i32) (local $used i32)
  (call $untrack (local.get $self))
  (call $release_field (local.get $self) (global.get $_exp))
  (call $release_field (local.get $self) (global.get $_sign))
  (call $release_field (local.get $self) (global.get $_is_special))
  (local.set $class (i32.load (i32.add (local.get $self) (global.get $type))))
  (local.set $str (i32.load (i32.add (local.get $self) (global.get $_int))))
  (block $unfit
    (br_if $unfit (i32.ne (local.get $class) (i32.load (i32.add (global.get $data) (global.get $DECIMAL)))))
    (br_if $unfit (i32.ne (i32.load (i32.add (local.get $str) (global.get $type)))
                          (i32.load (i32.add (global.get $data) (global.get $STR)))))
    ;; Its characters will change, so nothing else may know of it.
    (br_if $unfit (i32.ne (i32.load (local.get $str)) (i32.const 1)))
    (br_if $unfit (i32.ne (global.get $COMPACT_ASCII) (i32.and
      (i32.or (global.get $COMPACT_ASCII) (global.get $INTERNED))
      (i32.load (i32.add (local.get $str) (global.get $state))))))
    (local.set $length (i32.load (i32.add (local.get $str) (global.get $size))))
    (br_if $unfit (i32.ge_u (local.get $length) (global.get $STACK_COUNT)))
    (local.set $stack (i32.add (i32.add (global.get $data) (global.get $STACKS))
      (i32.mul (local.get $length) (global.get $STACK_BYTES))))
    (br_if $unfit (i32.eq (local.tee $used (i32.load (local.get $stack))) (global.get $FULL_STACK)))
    (i32.store (local.get $stack) (local.tee $used (i32.add (local.get $used) (i32.const 4))))
    (i32.store (i32.add (local.get $stack) (local.get $used)) (local.get $self))
    (return))
  (call $release_field (local.get $self) (global.get $_int))
  (call $free (local.get $self))
  (call $release (local.get $class)))
