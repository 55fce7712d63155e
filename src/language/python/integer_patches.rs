//! The [patches](super::patches) that give integers the range they have on 64-bit Linux.
//!
//! C's `long` has 32 bits here, and numpy uses it for its default integer, for indices and for
//! `int32`. These patches leave it one use, indices. An array of `long` is then always one that has
//! 64 bits natively, and can be kept from overflowing.

use wasm_encoder::{BlockType, MemArg, ValType};
use wasmtime::Result;

use super::patches::field;
use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;

// numpy's type numbers. Each unsigned type has the number after its signed one.
const INT: i32 = 5;
const LONG: i32 = 7;
const LONG_LONG: i32 = 9;

const UNSAFE_CASTING: i32 = 4;
const SAME_VALUE_CASTING: i32 = UNSAFE_CASTING | 64;

// Fields of any object, of an array, and of an array's descriptor.
const OBJECT_TYPE: MemArg = field(4, 2);
const DESCRIPTOR: MemArg = field(28, 2);
const TYPE_NUMBER: MemArg = field(16, 2);

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    widen_python_integers(module)?;
    widen_sums(module)?;
    separate_int32_from_indices(module)?;
    divert_index_arithmetic(module)?;
    widen_index_products(module)?;
    check_casts_to_indices(module)?;
    accept_wide_indices(module)?;
    check_wide_subscripts(module)?;
    measure_long_ranges(module)
}

/// Leaves 1 in place of the type number of `long` or `unsigned long`, and 0 in place of any other.
fn is_long() -> Vec<u8> {
    code!(.i32_const(LONG).i32_sub().i32_const(2).i32_lt_u())
}

/// Wherever numpy chooses a type for a Python `int`, it chooses `long long`.
fn widen_python_integers(module: &mut Rewrite<'_>) -> Result<()> {
    const INTP_DTYPE: MemArg = field(27_642_972, 2);
    const INT64_DTYPE: MemArg = field(INTP_DTYPE.offset - 8, 2);

    let descriptor = module.function("PyArray_DescrFromType")?;
    let widen = |module: &Rewrite<'_>, name| {
        Editor::open(module, name)?.replace(
            &code!(.i32_const(LONG).call(descriptor)),
            &code!(.i32_const(LONG_LONG).call(descriptor)),
        )
    };
    // The last makes the array that stands for a Python `int` while a ufunc picks its loop.
    for name in [
        "int_default_descriptor",
        "PyArray_ArangeObj",
        "_convert_from_any",
        "_multiarray_umath_exec",
    ] {
        widen(module, name)?.save(module);
    }
    widen(module, "discover_descriptor_from_pylong")?
        .replace(
            &code!(.i32_const(LONG).i32_const(LONG_LONG)),
            &code!(.i32_const(LONG_LONG).i32_const(LONG_LONG)),
        )?
        .save(module);
    Editor::open(module, "int_common_dtype")?
        .replace_each(2, &code!(.i32_load(INTP_DTYPE)), &code!(.i32_load(INT64_DTYPE)))?
        .save(module);
    Ok(())
}

/// Sums and products of anything under eight bytes accumulate in 64 bits.
fn widen_sums(module: &mut Rewrite<'_>) -> Result<()> {
    const ACCUMULATOR: u32 = 9;
    /// A table that gives `long` or `unsigned long` for each narrow type.
    const BY_SIGN: MemArg = field(22_081_920, 0);

    Editor::open(module, "reducelike_promote_and_resolve")?
        .replace(
            &code!(.i32_const(LONG).local_set(ACCUMULATOR)),
            &code!(.i32_const(LONG_LONG).local_set(ACCUMULATOR)),
        )?
        .replace(&code!(.i32_const(3).i32_le_u()), &code!(.i32_const(7).i32_le_u()))?
        .insert_after(
            &code!(.i32_load8_u(BY_SIGN)),
            &code!(.i32_const(LONG_LONG - LONG).i32_add()),
        )?
        .save(module);
    Ok(())
}

/// `int32` and `'i4'` mean C's `int`, as they do on 64-bit Linux. So do their unsigned forms.
fn separate_int32_from_indices(module: &mut Rewrite<'_>) -> Result<()> {
    /// The strings "int32" and "uint32".
    const NAMES: [i32; 2] = [18_129_768, 18_128_786];
    /// The tables of signed and unsigned types by size.
    const BY_SIZE: [MemArg; 2] = [field(22_071_592, 0), field(22_071_596, 0)];
    const SPARE: u32 = 1;

    let mut names = Editor::open(module, "set_typeinfo")?;
    let mut sizes = Editor::open(module, "PyArray_TypestrConvert")?;
    for ((name, table), unsigned) in NAMES.into_iter().zip(BY_SIZE).zip(0..) {
        let (long, int) = (LONG + unsigned, INT + unsigned);
        names = names.replace(
            &code!(.i32_const(name).i32_const(long)),
            &code!(.i32_const(name).i32_const(int)),
        )?;
        sizes = sizes.insert_after(
            &code!(.i32_load8_u(table)),
            &code!(.local_tee(SPARE).i32_const(int).local_get(SPARE).i32_const(long).i32_ne().select()),
        )?;
    }
    names.save(module);
    sizes.save(module);
    Ok(())
}

/// A ufunc that is given indices as an input passes the whole call to its attribute `intp`, if it
/// has one. The driver's `index_arithmetic.py` sets that on the ufuncs that could overflow.
fn divert_index_arithmetic(module: &mut Rewrite<'_>) -> Result<()> {
    const UFUNC: u32 = 0;
    const ARGUMENTS: u32 = 1;
    const COUNT: u32 = 2;
    const KEYWORDS: u32 = 3;
    const IS_OUTER: u32 = 4;
    // The function's own locals, which are put back to zero.
    const PLACE: u32 = 5;
    const OBJECT: u32 = 6;
    const KIND: u32 = 7;
    /// Where in its frame the function keeps the value of a lone scalar.
    const SCALAR: u64 = 304;
    const INPUTS: MemArg = field(8, 2);
    const ATTRIBUTES: MemArg = field(92, 2);
    const ARRAY: i32 = 26_443_132;
    const LONG_SCALAR: i32 = 26_435_440;
    const UNSIGNED_LONG_SCALAR: i32 = 26_436_500;
    /// The string "intp".
    const NAME: i32 = 17_257_590;

    let is_subtype = module.function("PyType_IsSubtype")?;
    let look_up = module.function("PyDict_GetItemString")?;
    let call = module.function("PyObject_Vectorcall")?;
    let holds_indices = [
        code!(
            .local_get(ARGUMENTS).local_get(PLACE).i32_const(4).i32_mul().i32_add().i32_load(field(0, 2))
            .local_tee(OBJECT).i32_load(OBJECT_TYPE).local_tee(KIND).i32_const(ARRAY).call(is_subtype)
            .if_(BlockType::Result(ValType::I32))
                .local_get(OBJECT).i32_load(DESCRIPTOR).i32_load(TYPE_NUMBER)
        ),
        is_long(),
        code!(
            .else_()
                .local_get(KIND).i32_const(LONG_SCALAR).i32_eq()
                .local_get(KIND).i32_const(UNSIGNED_LONG_SCALAR).i32_eq().i32_or()
            .end()
        ),
    ];
    let divert = [
        code!(
            .block(BlockType::Empty)
                .local_get(IS_OUTER).br_if(0)
                .local_get(COUNT).local_get(UFUNC).i32_load(INPUTS).i32_lt_u().br_if(0)
                .loop_(BlockType::Empty)
                    .local_get(PLACE).local_get(UFUNC).i32_load(INPUTS).i32_ge_u().br_if(1)
        ),
        holds_indices.concat(),
        code!(
                    .local_get(PLACE).i32_const(1).i32_add().local_set(PLACE)
                    .i32_eqz().br_if(0)
                .end()
                .local_get(UFUNC).i32_load(ATTRIBUTES).local_tee(OBJECT).i32_eqz().br_if(0)
                .local_get(OBJECT).i32_const(NAME).call(look_up).local_tee(OBJECT).i32_eqz().br_if(0)
                .local_get(OBJECT).local_get(ARGUMENTS).local_get(COUNT).local_get(KEYWORDS).call(call)
                .return_()
            .end()
            .i32_const(0).local_tee(PLACE).local_tee(OBJECT).local_set(KIND)
        ),
    ];
    Editor::open(module, "ufunc_generic_fastcall")?
        .prepend(&divert.concat())
        // The same function has a short cut for one Python `int`, which must not make it an index.
        .replace(
            &code!(.i32_store(field(SCALAR, 2)).i32_const(LONG)),
            &code!(.i64_extend_i32_s().i64_store(field(SCALAR, 3)).i32_const(LONG_LONG)),
        )?
        .save(module);
    Ok(())
}

/// `dot`, `inner`, `vdot`, `correlate` and `convolve` are not ufuncs, and choose their own type.
fn widen_index_products(module: &mut Rewrite<'_>) -> Result<()> {
    const FRAME: u32 = 3;
    const RESULT: u32 = 3;

    let descriptor = module.function("PyArray_DescrFromType")?;
    for (name, place) in [
        ("PyArray_MatrixProduct2", 28),
        ("array_vdot", 24),
        ("PyArray_Correlate", 8),
        ("PyArray_Correlate2", 12),
    ] {
        let chosen = field(place, 2);
        let number = code!(.local_get(FRAME).i32_load(chosen).i32_load(TYPE_NUMBER));
        // The descriptor that is dropped is a built-in one, which is never freed.
        let widen = [
            number.clone(),
            is_long(),
            code!(.if_(BlockType::Empty).local_get(FRAME)),
            number,
            code!(.i32_const(LONG_LONG - LONG).i32_add().call(descriptor).i32_store(chosen).end()),
        ];
        Editor::open(module, name)?
            .insert_after(&code!(.call_indirect(0, 0).i32_store(chosen)), &widen.concat())?
            .save(module);
    }
    // scipy's filters choose theirs here.
    let widen = [
        code!(.local_get(RESULT).local_get(RESULT)),
        is_long(),
        code!(.i32_const(LONG_LONG - LONG).i32_mul().i32_add().local_set(RESULT)),
    ];
    Editor::open(module, "PyArray_ObjectType")?
        .insert_after(&code!(.i32_load(TYPE_NUMBER).local_set(RESULT)), &widen.concat())?
        .save(module);
    Ok(())
}

/// Natively a cast from `int64` to an index loses nothing. Here it raises `ValueError` if it would.
fn check_casts_to_indices(module: &mut Rewrite<'_>) -> Result<()> {
    const TARGET: u32 = 0;
    const SOURCE: u32 = 1;
    const CASTING: u32 = 3;

    let holds = |array, number| code!(.local_get(array).i32_load(DESCRIPTOR).i32_load(TYPE_NUMBER).i32_const(number).i32_eq());
    let check = [
        holds(TARGET, LONG),
        holds(SOURCE, LONG_LONG),
        code!(
            .i32_and().local_get(CASTING).i32_const(UNSAFE_CASTING).i32_eq().i32_and()
            .if_(BlockType::Empty).i32_const(SAME_VALUE_CASTING).local_set(CASTING).end()
        ),
    ];
    Editor::open(module, "PyArray_AssignArray")?.prepend(&check.concat()).save(module);
    Ok(())
}

/// C code that asks for 32-bit integers, such as indices, accepts an int64 array whose values fit.
/// One that does not fit raises `ValueError`.
fn accept_wide_indices(module: &mut Rewrite<'_>) -> Result<()> {
    const ARRAY: u32 = 0;
    const FLAGS: u32 = 2;
    const WANTED: u32 = 5;
    const FORCE_CAST: i32 = 0x10;

    let can_cast = module.function("PyArray_CanCastArrayTo")?;
    let assign = module.function("PyArray_AssignArray")?;
    let wants = |number| code!(.local_get(WANTED).i32_load(TYPE_NUMBER).i32_const(number).i32_eq());
    let narrows = [
        code!(.local_get(ARRAY).i32_load(DESCRIPTOR).i32_load(TYPE_NUMBER)),
        code!(.i32_const(LONG_LONG).i32_eq()),
        wants(INT),
        wants(LONG),
        code!(.i32_or().i32_and()),
    ]
    .concat();
    let checked_assign = [
        code!(.i32_const(SAME_VALUE_CASTING).i32_const(UNSAFE_CASTING)),
        narrows.clone(),
        code!(.local_get(FLAGS).i32_const(FORCE_CAST).i32_and().i32_eqz().i32_and()),
        code!(.select().call(assign)),
    ];
    Editor::open(module, "PyArray_FromArray")?
        .insert_after(&code!(.call(can_cast)), &[narrows, code!(.i32_or())].concat())?
        .replace(&code!(.i32_const(UNSAFE_CASTING).call(assign)), &checked_assign.concat())?
        .save(module);
    Ok(())
}

/// `a[indices]` would keep only the low 32 bits of each index, and so could find an element where
/// it should raise `IndexError`. Narrowing them first, with the check above, also lets numpy use its
/// fast path.
fn check_wide_subscripts(module: &mut Rewrite<'_>) -> Result<()> {
    const INDEX_TYPE: u32 = 22;
    const INDICES: u32 = 23;
    /// The label of the function's clean-up, from within the two blocks that are added.
    const FAILED: u32 = 18;
    const INDEX_ERROR: MemArg = field(26_079_528, 2);
    /// The end of the string "tuple index out of range".
    const MESSAGE: i32 = 17_588_087 + 6;
    /// Marks an entry of the parsed subscript as an array of integers.
    const INTEGER_ARRAY: i64 = 73_014_444_031;

    let descriptor = module.function("PyArray_DescrFromType")?;
    let convert = module.function("PyArray_FromArray")?;
    let (release, raise) = (module.function("_Py_DecRef")?, module.function("PyErr_SetString")?);
    let record = code!(
        .local_get(3).local_get(7).i32_const(12).i32_mul().i32_add().local_tee(INDEX_TYPE)
        .i64_const(INTEGER_ARRAY)
    );
    let narrow = code!(
        .local_get(INDEX_TYPE).i32_const(LONG_LONG).i32_eq().if_(BlockType::Empty)
            .local_get(INDICES).i32_const(LONG).call(descriptor).i32_const(0).call(convert)
            .local_get(INDICES).call(release)
            .local_tee(INDICES).i32_eqz().if_(BlockType::Empty)
                .i32_const(0).i32_load(INDEX_ERROR).i32_const(MESSAGE).call(raise).br(FAILED)
            .end()
        .end()
    );
    Editor::open(module, "prepare_index_noarray")?
        .replace(&record, &[&narrow[..], &record].concat())?
        .save(module);
    Ok(())
}

/// `len` of a range goes up to 2⁶³ − 1, which `random.sample`, `choice` and `choices` rely on.
fn measure_long_ranges(module: &mut Rewrite<'_>) -> Result<()> {
    const RANGE: i32 = 26_120_336;
    const RANGE_LENGTH: MemArg = field(20, 2);
    const ARGUMENT: u32 = 1;
    // In the interpreter's loop.
    const LENGTH: u32 = 2;
    const TAGGED_ARGUMENT: u32 = 3;
    const FAILED: u32 = 247;

    let to_64_bits = module.function("PyLong_AsLongLong")?;
    let (new_reference, clear) =
        (module.function("PyNumber_Index")?, module.function("PyErr_Clear")?);
    // A longer one goes on to the usual code, and gets the usual error.
    let of_range = code!(
        .local_get(ARGUMENT).i32_load(OBJECT_TYPE).i32_const(RANGE).i32_eq().if_(BlockType::Empty)
            .local_get(ARGUMENT).i32_load(RANGE_LENGTH).call(to_64_bits).i64_const(0).i64_ge_s()
            .if_(BlockType::Empty)
                .local_get(ARGUMENT).i32_load(RANGE_LENGTH).call(new_reference).return_()
            .end()
            .call(clear)
        .end()
    );
    Editor::open(module, "builtin_len")?.prepend(&of_range).save(module);

    // A call of `len` that has run often is specialised, and would not reach the function above.
    let (len, size) = (module.function("builtin_len")?, module.function("PyObject_Size")?);
    let to_object = module.function("PyLong_FromSsize_t")?;
    let argument = code!(.local_get(TAGGED_ARGUMENT).i32_const(-2).i32_and());
    Editor::open(module, "_PyEval_EvalFrameDefault")?
        .replace(
            &[argument.clone(), code!(.call(size))].concat(),
            &[code!(.i32_const(0)), argument, code!(.call(len))].concat(),
        )?
        .replace(
            &code!(.local_get(LENGTH).i32_const(0).i32_lt_s().br_if(FAILED).local_get(LENGTH).call(to_object)),
            &code!(.local_get(LENGTH)),
        )?
        .save(module);
    Ok(())
}
