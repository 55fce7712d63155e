//! Makes the module offer its large calls to the host.
//!
//! OpenBLAS's Fortran and C interfaces check their arguments, and then call a routine for the exact
//! case, such as `dtrsm_LNLU`. So does its own part of LAPACK. Those routines are what is wrapped.
//! There are some hundreds, so their wrappers are written here, and what they share is in
//! `runtimes/python/linked/blas.wat`.

use wasmtime::error::Context;
use wasmtime::{Result, format_err};

use super::options::{
    A_CONJUGATED, A_TRANSPOSED, B_CONJUGATED, B_TRANSPOSED, HERMITIAN, INVERSE, LOWER, MIRRORED,
    RIGHT, UNIT, UPPER,
};
use crate::bundle::link::link;
use crate::bundle::rewrite::Rewrite;
use crate::bundle::sources;
use crate::language::python::Python;

/// One of BLAS's types of number.
struct Type {
    letter: &'static str,
    /// The types of its parts in WebAssembly.
    parts: &'static [&'static str],
    size: usize,
}

/// In the order of [`NUMBER`](super::options::NUMBER).
const TYPES: [Type; 4] = [
    Type { letter: "s", parts: &["f32"], size: 4 },
    Type { letter: "d", parts: &["f64"], size: 8 },
    Type { letter: "c", parts: &["f32", "f32"], size: 8 },
    Type { letter: "z", parts: &["f64", "f64"], size: 16 },
];

/// The types that numpy's sort is wrapped for: the name in C, numpy's number, its letter and its size.
const SORTED: [(&str, u32, char, u32); 8] = [
    ("int", 5, 'i', 4),
    ("unsigned int", 6, 'u', 4),
    ("long", 7, 'i', 4),
    ("unsigned long", 8, 'u', 4),
    ("long long", 9, 'i', 8),
    ("unsigned long long", 10, 'u', 8),
    ("float", 11, 'f', 4),
    ("double", 12, 'f', 8),
];

/// One of OpenBLAS's routines.
struct Routine {
    /// Without the letter of its type.
    name: String,
    /// The function of `blas.wat` that offers its calls to the host.
    offer: &'static str,
    options: u32,
}

pub(in crate::language::python) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    for (number, ty) in (0..).zip(&TYPES) {
        let routines = routines(ty.is_complex());
        let (imports, wrappers): (String, String) =
            routines.iter().map(|routine| routine.wrapper(ty, number | routine.options)).unzip();
        let blanks = [
            ("letter", ty.letter),
            ("size", &ty.size.to_string()),
            ("part_size", &(ty.size / ty.parts.len()).to_string()),
            ("adjoint", if ty.is_complex() { "C" } else { "T" }),
            ("syrk", if ty.is_complex() { "herk" } else { "syrk" }),
            ("b_transposed", &B_TRANSPOSED.to_string()),
            ("wrappers", &(imports + &wrappers)),
        ];
        link_template(module, "blas.wat", &blanks)?;
        link_template(module, "blas_factoring.wat", &blanks)?;
    }
    for (name, number, letter, size) in SORTED {
        let family = if letter == 'f' { "floating_point" } else { "integral" };
        let tag = format!("npy::{family}_type<{name}, (NPY_TYPES){number}>");
        let blanks = [
            ("function", &*format!("int quicksort_<{tag}, {name}, false>({name}*, long)")),
            ("letter", &u32::from(letter).to_string()),
            ("size", &size.to_string()),
        ];
        link_template(module, "sort.wat", &blanks)?;
    }
    Ok(())
}

/// Links the file `name`, with a value in place of each `{blank}`.
fn link_template(module: &mut Rewrite<'_>, name: &str, blanks: &[(&str, &str)]) -> Result<()> {
    let file = sources::files(&Python, "linked/").find(|(path, _)| *path == name);
    let (_, template) = file.ok_or_else(|| format_err!("there is no {name} to link"))?;
    let mut text = str::from_utf8(template)?.to_owned();
    for (blank, value) in blanks {
        text = text.replace(&format!("{{{blank}}}"), value);
    }
    link(module, text.as_bytes()).with_context(|| format!("cannot link {name}"))
}

impl Type {
    fn is_complex(&self) -> bool {
        self.parts.len() == 2
    }
}

fn routines(is_complex: bool) -> Vec<Routine> {
    // The letters of a name say how each matrix is used. R is the conjugate, not transposed.
    let forms = |transposed, conjugated| {
        let all = [('N', 0), ('T', transposed), ('R', conjugated), ('C', transposed | conjugated)];
        all.into_iter().take(if is_complex { 4 } else { 2 })
    };
    let mut routines = Vec::new();
    let mut add = |name: String, offer, options| routines.push(Routine { name, offer, options });

    for (a, a_form) in forms(A_TRANSPOSED, A_CONJUGATED) {
        for (b, b_form) in forms(B_TRANSPOSED, B_CONJUGATED) {
            add(format!("gemm_{a}{b}").to_lowercase(), "gemm", a_form | b_form);
        }
    }
    for (a, form) in forms(B_TRANSPOSED, B_CONJUGATED) {
        // The vector is passed as a row, on the left, so the matrix is transposed once more.
        add(format!("gemv_{a}").to_lowercase(), "gemv", form ^ B_TRANSPOSED);
    }
    if is_complex {
        add("geru_k".into(), "ger", A_TRANSPOSED);
        add("gerc_k".into(), "ger", A_TRANSPOSED | B_CONJUGATED);
    } else {
        add("ger_k".into(), "ger", A_TRANSPOSED);
    }
    for (half, triangle) in [('U', UPPER), ('L', LOWER)] {
        add(format!("symv_{half}"), "symv", triangle);
        if is_complex {
            add(format!("hemv_{half}"), "symv", triangle | HERMITIAN);
        }
        for (rank, offer, mirrored) in [("k", "syrk", 0), ("2k", "syr2k", MIRRORED)] {
            let options = triangle | mirrored;
            add(format!("syr{rank}_{half}N"), offer, options | B_TRANSPOSED);
            add(format!("syr{rank}_{half}T"), offer, options | A_TRANSPOSED);
            if is_complex {
                let (offer, options) =
                    (if mirrored == 0 { "herk" } else { "her2k" }, options | HERMITIAN);
                add(format!("her{rank}_{half}N"), offer, options | B_TRANSPOSED | B_CONJUGATED);
                add(format!("her{rank}_{half}C"), offer, options | A_TRANSPOSED | A_CONJUGATED);
            }
        }
        for (a, form) in forms(A_TRANSPOSED, A_CONJUGATED) {
            for (side, right) in [('L', 0), ('R', RIGHT)] {
                for (diagonal, unit) in [('N', 0), ('U', UNIT)] {
                    let options = triangle | form | right | unit;
                    add(format!("trmm_{side}{a}{half}{diagonal}"), "triangular", options);
                    add(format!("trsm_{side}{a}{half}{diagonal}"), "triangular", options | INVERSE);
                }
            }
        }
    }
    routines
}

impl Routine {
    /// Gives the import of the original, and the function that replaces it. That passes the options
    /// and all its parameters to `offer`, with `alpha` as two `f64`, and calls the original if it fails.
    fn wrapper(&self, ty: &Type, options: u32) -> (String, String) {
        // How many integers come before `alpha`, and after it.
        let (before, alpha, after) = match self.offer {
            "gemv" | "ger" => (3, ty.parts, 7),
            "symv" => (2, ty.parts, 7),
            _ => (6, &[][..], 0),
        };
        let parameters = [&vec!["i32"; before], alpha, &vec!["i32"; after]].concat();
        let signature = format!("(param {}) (result i32)", parameters.join(" "));
        let (mut unchanged, mut widened) = (String::new(), String::new());
        for (index, parameter) in parameters.into_iter().enumerate() {
            let get = format!(" (local.get {index})");
            unchanged += &get;
            widened += &if parameter == "f32" { format!(" (f64.promote_f32{get})") } else { get };
            if parameter != "i32" && !ty.is_complex() {
                widened += " (f64.const 0)";
            }
        }
        let (name, offer) = (format!("{}{}", ty.letter, self.name), self.offer);
        let import = format!("(import \"original\" \"{name}\" (func ${name} {signature}))\n");
        let wrapper = format!(
            "(func (export \"{name}\") {signature}
               (if (result i32) (call ${offer} (i32.const {options}){widened})
                 (then (i32.const 0))
                 (else (call ${name}{unchanged}))))\n"
        );
        (import, wrapper)
    }
}
