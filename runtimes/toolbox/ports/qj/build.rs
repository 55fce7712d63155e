//! Names the families of mathematical functions that WASI's C library has.

fn main() {
    for family in ["libm_bessel", "libm_xsi", "libm_exp10"] {
        println!("cargo::rustc-cfg={family}");
    }
}
