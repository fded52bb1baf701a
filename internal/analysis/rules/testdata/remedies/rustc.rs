// build rustc -Copt-level=s --crate-type cdylib
#[no_mangle] pub fn triple(a: &mut [u32]) { for v in a { *v = v.wrapping_mul(3) } } // want whyopt/BuiltForSize
