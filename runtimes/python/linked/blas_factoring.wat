;; Makes the LU and Cholesky factorisations use the routines that `blas.wat` wraps.
;; `src/language/python/kernels/wrappers.rs` fills in the blanks, and links this once for each type of number.
;;
;; OpenBLAS factors a block of columns, updates the rest with its innermost kernels, and goes on.
;; These take the same steps with half of the columns as the block, and update through `trsm`, `gemm`
;; and `syrk`. Narrow blocks are left to the original, which so chooses every pivot and finds every failure.
;;
;; Each takes a `blas_arg_t`, which `blas.wat` describes, and may take a range of columns, whose
;; block begins on the diagonal. It gives LAPACK's `info`, counted from the start of that range.
(module
  (type $routine (func (param i32 i32 i32 i32 i32 i32) (result i32)))
  (import "guest" "memory" (memory 0))
  (import "guest" "stack_pointer" (global $stack (mut i32)))
  (import "original" "{letter}getrf_single" (func $original_lu (type $routine)))
  (import "original" "{letter}potrf_L_single" (func $original_lower (type $routine)))
  (import "original" "{letter}potrf_U_single" (func $original_upper (type $routine)))
  (import "guest" "{letter}gemm_nn" (func $gemm (type $routine)))
  (import "guest" "{letter}trsm_LNLU" (func $trsm_for_lu (type $routine)))
  (import "guest" "{letter}trsm_R{adjoint}LN" (func $trsm_for_lower (type $routine)))
  (import "guest" "{letter}trsm_L{adjoint}UN" (func $trsm_for_upper (type $routine)))
  (import "guest" "{letter}{syrk}_LN" (func $syrk_for_lower (type $routine)))
  (import "guest" "{letter}{syrk}_U{adjoint}" (func $syrk_for_upper (type $routine)))
  (import "guest" "{letter}laswp_" (func $laswp (param i32 i32 i32 i32 i32 i32 i32)))

  (global $SIZE i32 (i32.const {size}))
  (global $PART_SIZE i32 (i32.const {part_size}))
  ;; A block with no more columns, or no more elements, is left to the original.
  (global $NARROW i32 (i32.const 8))
  (global $SMALL i32 (i32.const 1024))
  ;; With fewer rows of real or of complex numbers, code for x86-64 picks the same pivots as the original.
  (global $REAL_VECTOR_ROWS i32 (i32.const 13))
  (global $COMPLEX_VECTOR_ROWS i32 (i32.const 4))
  ;; Room on the stack for the arguments of one call at a time.
  (global $FRAME i32 (i32.const 96))

  (func (export "{letter}getrf_single") (type $routine)
    (call $lu (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5))
    (if (i32.eqz (local.get 2)) (then (call $spread_nan (local.get 0)))))

  (func $lu
    (param $call i32) (param $unused i32) (param $range i32) (param $sa i32) (param $sb i32) (param $thread i32)
    (result i32)
    (local $from i32) (local $middle i32) (local $to i32) (local $rows i32) (local $columns i32) (local $pivots i32)
    (local $half i32) (local $first i32) (local $second i32)
    (local.set $to (i32.load offset=28 (local.get $call)))
    (if (local.get $range)
      (then (local.set $from (i32.load (local.get $range))) (local.set $to (i32.load offset=4 (local.get $range)))))
    (local.set $rows (i32.sub (i32.load offset=24 (local.get $call)) (local.get $from)))
    (local.set $columns (i32.sub (local.get $to) (local.get $from)))
    (local.set $pivots (select (local.get $rows) (local.get $columns) (i32.lt_s (local.get $rows) (local.get $columns))))
    (if (i32.or (i32.le_s (local.get $pivots) (global.get $NARROW))
          (i32.le_u (i32.mul (local.get $rows) (local.get $columns)) (global.get $SMALL)))
      (then (return (call $original_lu
        (local.get $call) (local.get $unused) (local.get $range) (local.get $sa) (local.get $sb) (local.get $thread)))))
    (local.set $half (call $half (local.get $pivots)))
    (local.set $middle (i32.add (local.get $from) (local.get $half)))
    (global.set $stack (i32.sub (global.get $stack) (global.get $FRAME)))

    (local.set $first (call $lu (local.get $call) (i32.const 0) (call $range (local.get $from) (local.get $middle))
      (local.get $sa) (local.get $sb) (i32.const 0)))
    (call $swap_rows (local.get $call) (local.get $from) (local.get $middle) (local.get $middle) (local.get $to))
    (drop (call $trsm_for_lu
      (call $arguments (local.get $call)
        (call $element (local.get $call) (local.get $from) (local.get $from))
        (call $element (local.get $call) (local.get $from) (local.get $middle))
        (i32.const 0)
        (local.get $half) (i32.sub (local.get $to) (local.get $middle)) (i32.const 0))
      (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0)))
    (drop (call $gemm
      (call $arguments (local.get $call)
        (call $element (local.get $call) (local.get $middle) (local.get $from))
        (call $element (local.get $call) (local.get $from) (local.get $middle))
        (call $element (local.get $call) (local.get $middle) (local.get $middle))
        (i32.sub (local.get $rows) (local.get $half)) (i32.sub (local.get $to) (local.get $middle)) (local.get $half))
      (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0)))
    (local.set $second (call $lu (local.get $call) (i32.const 0) (call $range (local.get $middle) (local.get $to))
      (local.get $sa) (local.get $sb) (i32.const 0)))
    (call $swap_rows (local.get $call)
      (local.get $middle) (i32.add (local.get $from) (local.get $pivots)) (local.get $from) (local.get $middle))

    (global.set $stack (i32.add (global.get $stack) (global.get $FRAME)))
    (call $info (local.get $first) (local.get $second) (local.get $half)))

  ;; OpenBLAS does not divide by a pivot that is NaN, and goes on with numbers that mean nothing. Natively its
  ;; vector code often picks another pivot, and the NaN then reaches the whole solution. So that no number stands
  ;; where a NaN would natively, this fills in what the division gives in LAPACK's own code. A matrix that is too
  ;; small for that vector code is left as it is, since it has the native result.
  (func $spread_nan (param $call i32)
    (local $rows i32) (local $columns i32) (local $step i32) (local $pivot i32) (local $row i32) (local $column i32)
    (local.set $rows (i32.load offset=24 (local.get $call)))
    (local.set $columns (i32.load offset=28 (local.get $call)))
    (br_if 0 (i32.lt_s (local.get $rows)
      (select (global.get $REAL_VECTOR_ROWS) (global.get $COMPLEX_VECTOR_ROWS)
        (i32.eq (global.get $SIZE) (global.get $PART_SIZE)))))
    (block $found
      (loop $steps
        (if (i32.or (i32.ge_s (i32.add (local.get $step) (i32.const 1)) (local.get $rows))
              (i32.ge_s (local.get $step) (local.get $columns)))
          (then (return)))
        (local.set $pivot (call $element (local.get $call) (local.get $step) (local.get $step)))
        (br_if $found (i32.or (call $is_nan (local.get $pivot))
          (call $is_nan (i32.add (local.get $pivot) (i32.sub (global.get $SIZE) (global.get $PART_SIZE))))))
        (local.set $step (i32.add (local.get $step) (i32.const 1)))
        (br $steps)))
    (local.set $column (local.get $step))
    (loop $across
      (local.set $row (i32.add (local.get $step) (i32.const 1)))
      (loop $down
        (memory.copy (call $element (local.get $call) (local.get $row) (local.get $column))
          (local.get $pivot) (global.get $SIZE))
        (br_if $down (i32.lt_s (local.tee $row (i32.add (local.get $row) (i32.const 1))) (local.get $rows))))
      (br_if $across (i32.lt_s (local.tee $column (i32.add (local.get $column) (i32.const 1))) (local.get $columns)))))

  (func $is_nan (param $part i32) (result i32)
    (if (result i32) (i32.eq (global.get $PART_SIZE) (i32.const 4))
      (then (f32.ne (f32.load (local.get $part)) (f32.load (local.get $part))))
      (else (f64.ne (f64.load (local.get $part)) (f64.load (local.get $part))))))

  (func (export "{letter}potrf_L_single") (type $routine)
    (call $cholesky (i32.const 1) (local.get 0) (local.get 2) (local.get 3) (local.get 4)))

  (func (export "{letter}potrf_U_single") (type $routine)
    (call $cholesky (i32.const 0) (local.get 0) (local.get 2) (local.get 3) (local.get 4)))

  (func $cholesky (param $is_lower i32) (param $call i32) (param $range i32) (param $sa i32) (param $sb i32) (result i32)
    (local $from i32) (local $middle i32) (local $to i32) (local $size i32) (local $half i32) (local $rest i32)
    (local $done i32) (local $beside i32) (local $next i32) (local $first i32) (local $second i32)
    (local.set $to (i32.load offset=28 (local.get $call)))
    (if (local.get $range)
      (then (local.set $from (i32.load (local.get $range))) (local.set $to (i32.load offset=4 (local.get $range)))))
    (local.set $size (i32.sub (local.get $to) (local.get $from)))
    (if (i32.le_u (i32.mul (local.get $size) (local.get $size)) (global.get $SMALL))
      (then (return (if (result i32) (local.get $is_lower)
        (then (call $original_lower
          (local.get $call) (i32.const 0) (local.get $range) (local.get $sa) (local.get $sb) (i32.const 0)))
        (else (call $original_upper
          (local.get $call) (i32.const 0) (local.get $range) (local.get $sa) (local.get $sb) (i32.const 0)))))))
    (local.set $half (call $half (local.get $size)))
    (local.set $rest (i32.sub (local.get $size) (local.get $half)))
    (local.set $middle (i32.add (local.get $from) (local.get $half)))
    (local.set $done (call $element (local.get $call) (local.get $from) (local.get $from)))
    (local.set $next (call $element (local.get $call) (local.get $middle) (local.get $middle)))
    (global.set $stack (i32.sub (global.get $stack) (global.get $FRAME)))

    (block $failed
      (br_if $failed (local.tee $first (call $cholesky (local.get $is_lower) (local.get $call)
        (call $range (local.get $from) (local.get $middle)) (local.get $sa) (local.get $sb))))
      (if (local.get $is_lower)
        (then
          (local.set $beside (call $element (local.get $call) (local.get $middle) (local.get $from)))
          (drop (call $trsm_for_lower
            (call $arguments (local.get $call)
              (local.get $done) (local.get $beside) (i32.const 0) (local.get $rest) (local.get $half) (i32.const 0))
            (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0)))
          (drop (call $syrk_for_lower
            (call $arguments (local.get $call)
              (local.get $beside) (i32.const 0) (local.get $next) (i32.const 0) (local.get $rest) (local.get $half))
            (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0))))
        (else
          (local.set $beside (call $element (local.get $call) (local.get $from) (local.get $middle)))
          (drop (call $trsm_for_upper
            (call $arguments (local.get $call)
              (local.get $done) (local.get $beside) (i32.const 0) (local.get $half) (local.get $rest) (i32.const 0))
            (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0)))
          (drop (call $syrk_for_upper
            (call $arguments (local.get $call)
              (local.get $beside) (i32.const 0) (local.get $next) (i32.const 0) (local.get $rest) (local.get $half))
            (i32.const 0) (i32.const 0) (local.get $sa) (local.get $sb) (i32.const 0)))))
      (local.set $second (call $cholesky (local.get $is_lower) (local.get $call)
        (call $range (local.get $middle) (local.get $to)) (local.get $sa) (local.get $sb))))

    (global.set $stack (i32.add (global.get $stack) (global.get $FRAME)))
    (call $info (local.get $first) (local.get $second) (local.get $half)))

  ;; About half of a count that is over 8, as a multiple of 8.
  (func $half (param $count i32) (result i32)
    (i32.and (i32.add (i32.shr_u (local.get $count) (i32.const 1)) (i32.const 7)) (i32.const -8)))

  ;; The first failure in two blocks, of which the first has `$half` columns, or 0.
  (func $info (param $first i32) (param $second i32) (param $half i32) (result i32)
    (select (local.get $first)
      (select (i32.add (local.get $half) (local.get $second)) (i32.const 0) (local.get $second))
      (local.get $first)))

  (func $element (param $call i32) (param $row i32) (param $column i32) (result i32)
    (i32.add (i32.load (local.get $call))
      (i32.mul (global.get $SIZE)
        (i32.add (local.get $row) (i32.mul (local.get $column) (i32.load offset=36 (local.get $call)))))))

  ;; This and the next two fill their caller's frame.
  (func $range (param $from i32) (param $to i32) (result i32)
    (i32.store (global.get $stack) (local.get $from))
    (i32.store offset=4 (global.get $stack) (local.get $to))
    (global.get $stack))

  ;; A `blas_arg_t` for blocks of the matrix of `$call`. Its alpha is -1, which follows it, and its beta is 1.
  (func $arguments (param $call i32) (param $a i32) (param $b i32) (param $c i32)
    (param $m i32) (param $n i32) (param $k i32) (result i32)
    (local $new i32) (local $stride i32)
    (local.set $new (global.get $stack))
    (local.set $stride (i32.load offset=36 (local.get $call)))
    (i32.store (local.get $new) (local.get $a))
    (i32.store offset=4 (local.get $new) (local.get $b))
    (i32.store offset=8 (local.get $new) (local.get $c))
    (i32.store offset=16 (local.get $new) (i32.add (local.get $new) (i32.const 80)))
    (i32.store offset=20 (local.get $new) (i32.const 0))
    (i32.store offset=24 (local.get $new) (local.get $m))
    (i32.store offset=28 (local.get $new) (local.get $n))
    (i32.store offset=32 (local.get $new) (local.get $k))
    (i32.store offset=36 (local.get $new) (local.get $stride))
    (i32.store offset=40 (local.get $new) (local.get $stride))
    (i32.store offset=44 (local.get $new) (local.get $stride))
    (if (i32.eq (global.get $PART_SIZE) (i32.const 4))
      (then (f32.store offset=80 (local.get $new) (f32.const -1)) (f32.store offset=84 (local.get $new) (f32.const 0)))
      (else (f64.store offset=80 (local.get $new) (f64.const -1)) (f64.store offset=88 (local.get $new) (f64.const 0))))
    (local.get $new))

  ;; Repeats the swaps of a range of pivots in a range of columns. The pivots are in the field `c`.
  (func $swap_rows (param $call i32) (param $from_pivot i32) (param $to_pivot i32) (param $from i32) (param $to i32)
    (local $frame i32)
    (local.set $frame (global.get $stack))
    (i32.store (local.get $frame) (i32.sub (local.get $to) (local.get $from)))
    (i32.store offset=4 (local.get $frame) (i32.add (local.get $from_pivot) (i32.const 1)))
    (i32.store offset=8 (local.get $frame) (local.get $to_pivot))
    (i32.store offset=12 (local.get $frame) (i32.const 1))
    (call $laswp
      (local.get $frame)
      (call $element (local.get $call) (i32.const 0) (local.get $from))
      (i32.add (local.get $call) (i32.const 36))
      (i32.add (local.get $frame) (i32.const 4))
      (i32.add (local.get $frame) (i32.const 8))
      (i32.load offset=8 (local.get $call))
      (i32.add (local.get $frame) (i32.const 12)))))
