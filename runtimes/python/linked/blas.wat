;; Offers the large calls of OpenBLAS's routines to the host.
;; `src/language/python/kernels/wrappers.rs` fills in the blanks, and links this once for each type of number.
;;
;; Each function that is named for a routine takes the host's options and then that routine's own
;; parameters. It gives whether the host has done the call.
(module
  (import "guest" "memory" (memory 0))
  ;; The options, m, n and k; alpha; the address and stride of a, and of b; beta; those of c.
  (import "kernels" "product"
    (func $host_product (param i32 i32 i32 i32 f64 f64 i32 i32 i32 i32 f64 f64 i32 i32) (result i32)))
  ;; The options, m and n; alpha; the address and stride of a, and of b.
  (import "kernels" "triangular" (func $host_triangular (param i32 i32 i32 f64 f64 i32 i32 i32 i32) (result i32)))
  ;; The options and the size; alpha; the address and stride of a, of x and of y.
  (import "kernels" "symmetric" (func $host_symmetric (param i32 i32 f64 f64 i32 i32 i32 i32 i32 i32) (result i32)))

  {wrappers}

  (global $SIZE i32 (i32.const {size}))
  (global $PART_SIZE i32 (i32.const {part_size}))
  ;; With fewer multiplications than these, calling the host costs what it gains.
  (global $FEWEST_FOR_MATRICES i32 (i32.const 4096))
  (global $FEWEST_FOR_A_VECTOR i32 (i32.const 2048))

  ;; A routine for two matrices takes a `blas_arg_t`, two ranges that limit it to a part, two
  ;; buffers and the number of a thread. The structure has these fields:
  ;;
  ;;   offset  0  4  8  16     20    24  28  32  36   40   44
  ;;   field   a  b  c  alpha  beta  m   n   k   lda  ldb  ldc
  ;;
  ;; `alpha` and `beta` are pointers. A null `alpha` is 0, and a null `beta` is 1.

  (func $gemm (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (call $product (local.get $options) (local.get $call) (i32.or (local.get $rows) (local.get $columns))
      (i32.load offset=24 (local.get $call)) (i32.const 4) (i32.const 1) (i32.const 1)))

  (func $syrk (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (call $product (local.get $options) (local.get $call) (i32.or (local.get $rows) (local.get $columns))
      (i32.load offset=28 (local.get $call)) (i32.const 0) (i32.const 1) (i32.const 1)))

  (func $syr2k (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (call $product (local.get $options) (local.get $call) (i32.or (local.get $rows) (local.get $columns))
      (i32.load offset=28 (local.get $call)) (i32.const 4) (i32.const 1) (i32.const 1)))

  (func $herk (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (call $product (local.get $options) (local.get $call) (i32.or (local.get $rows) (local.get $columns))
      (i32.load offset=28 (local.get $call)) (i32.const 0) (i32.const 0) (i32.const 0)))

  (func $her2k (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (call $product (local.get $options) (local.get $call) (i32.or (local.get $rows) (local.get $columns))
      (i32.load offset=28 (local.get $call)) (i32.const 4) (i32.const 1) (i32.const 0)))

  ;; `$second` is the offset of the second factor: 4 for `b`, or 0 if it is `a` again.
  (func $product (param $options i32) (param $call i32) (param $has_range i32) (param $m i32) (param $second i32)
    (param $alpha_may_be_complex i32) (param $beta_may_be_complex i32) (result i32)
    (local $n i32) (local $k i32) (local $alpha i32) (local $beta i32)
    (local.set $n (i32.load offset=28 (local.get $call)))
    (local.set $k (i32.load offset=32 (local.get $call)))
    (if (i32.or (local.get $has_range)
          (call $is_below (global.get $FEWEST_FOR_MATRICES) (local.get $m) (local.get $n) (local.get $k)))
      (then (return (i32.const 0))))
    (local.set $alpha (i32.load offset=16 (local.get $call)))
    (local.set $beta (i32.load offset=20 (local.get $call)))
    (call $host_product (local.get $options) (local.get $m) (local.get $n) (local.get $k)
      (call $real (local.get $alpha) (f64.const 0))
      (call $imaginary (select (local.get $alpha) (i32.const 0) (local.get $alpha_may_be_complex)))
      (i32.load (local.get $call))
      (i32.load offset=36 (local.get $call))
      (i32.load (i32.add (local.get $call) (local.get $second)))
      (i32.load offset=36 (i32.add (local.get $call) (local.get $second)))
      (call $real (local.get $beta) (f64.const 1))
      (call $imaginary (select (local.get $beta) (i32.const 0) (local.get $beta_may_be_complex)))
      (i32.load offset=8 (local.get $call))
      (i32.load offset=44 (local.get $call))))

  ;; For `trsm` and `trmm`, whose alpha is in the field `beta`.
  (func $triangular (param $options i32) (param $call i32) (param $rows i32) (param $columns i32) (param i32 i32 i32)
    (result i32)
    (local $m i32) (local $n i32) (local $alpha i32)
    (local.set $m (i32.load offset=24 (local.get $call)))
    (local.set $n (i32.load offset=28 (local.get $call)))
    ;; The triangle's size is m or n, and the lesser will do.
    (if (i32.or (i32.or (local.get $rows) (local.get $columns))
          (call $is_below (global.get $FEWEST_FOR_MATRICES) (local.get $m) (local.get $n)
            (select (local.get $m) (local.get $n) (i32.lt_s (local.get $m) (local.get $n)))))
      (then (return (i32.const 0))))
    (local.set $alpha (i32.load offset=20 (local.get $call)))
    (call $host_triangular (local.get $options) (local.get $m) (local.get $n)
      (call $real (local.get $alpha) (f64.const 1)) (call $imaginary (local.get $alpha))
      (i32.load (local.get $call)) (i32.load offset=36 (local.get $call))
      (i32.load offset=4 (local.get $call)) (i32.load offset=40 (local.get $call))))

  ;; y += alpha * a * x. To the host, each vector is a row whose stride is its increment.
  (func $gemv (param $options i32) (param $m i32) (param $n i32) (param i32) (param $real f64) (param $imaginary f64)
    (param $a i32) (param $lda i32) (param $x i32) (param $incx i32) (param $y i32) (param $incy i32) (param i32)
    (result i32)
    (local $is_transposed i32)
    (if (i32.lt_u (i32.mul (local.get $m) (local.get $n)) (global.get $FEWEST_FOR_A_VECTOR))
      (then (return (i32.const 0))))
    (local.set $is_transposed (i32.and (local.get $options) (i32.const {b_transposed})))
    (call $host_product (local.get $options)
      (i32.const 1)
      (select (local.get $m) (local.get $n) (local.get $is_transposed))
      (select (local.get $n) (local.get $m) (local.get $is_transposed))
      (local.get $real) (local.get $imaginary) (local.get $x) (local.get $incx) (local.get $a) (local.get $lda)
      (f64.const 1) (f64.const 0) (local.get $y) (local.get $incy)))

  ;; a += alpha * x * y, for a column x and a row y.
  (func $ger (param $options i32) (param $m i32) (param $n i32) (param i32) (param $real f64) (param $imaginary f64)
    (param $x i32) (param $incx i32) (param $y i32) (param $incy i32) (param $a i32) (param $lda i32) (param i32)
    (result i32)
    (if (i32.lt_u (i32.mul (local.get $m) (local.get $n)) (global.get $FEWEST_FOR_A_VECTOR))
      (then (return (i32.const 0))))
    (call $host_product (local.get $options) (local.get $m) (local.get $n) (i32.const 1)
      (local.get $real) (local.get $imaginary) (local.get $x) (local.get $incx) (local.get $y) (local.get $incy)
      (f64.const 1) (f64.const 0) (local.get $a) (local.get $lda)))

  ;; y += alpha * a * x, for `symv` and `hemv`. With fewer `$columns` than m, it is only a part of that.
  (func $symv (param $options i32) (param $m i32) (param $columns i32) (param $real f64) (param $imaginary f64)
    (param $a i32) (param $lda i32) (param $x i32) (param $incx i32) (param $y i32) (param $incy i32) (param i32)
    (result i32)
    (if (i32.or (i32.ne (local.get $columns) (local.get $m))
          (i32.lt_u (i32.mul (local.get $m) (local.get $m)) (global.get $FEWEST_FOR_A_VECTOR)))
      (then (return (i32.const 0))))
    (call $host_symmetric (local.get $options) (local.get $m) (local.get $real) (local.get $imaginary)
      (local.get $a) (local.get $lda) (local.get $x) (local.get $incx) (local.get $y) (local.get $incy)))

  ;; Whether m * n * k, which can overflow an integer, is below `$limit`.
  (func $is_below (param $limit i32) (param $m i32) (param $n i32) (param $k i32) (result i32)
    (f64.lt
      (f64.mul (f64.convert_i32_s (local.get $m))
        (f64.mul (f64.convert_i32_s (local.get $n)) (f64.convert_i32_s (local.get $k))))
      (f64.convert_i32_s (local.get $limit))))

  (func $real (param $number i32) (param $if_null f64) (result f64)
    (if (i32.eqz (local.get $number)) (then (return (local.get $if_null))))
    (if (result f64) (i32.eq (global.get $PART_SIZE) (i32.const 4))
      (then (f64.promote_f32 (f32.load (local.get $number))))
      (else (f64.load (local.get $number)))))

  (func $imaginary (param $number i32) (result f64)
    (if (result f64) (i32.or (i32.eqz (local.get $number)) (i32.eq (global.get $SIZE) (global.get $PART_SIZE)))
      (then (f64.const 0))
      (else (call $real (i32.add (local.get $number) (global.get $PART_SIZE)) (f64.const 0))))))
