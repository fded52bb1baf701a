// build rustc -Copt-level=3 --crate-type cdylib
#[no_mangle] pub fn pick(a: &mut [i32], b: &[i32]) { for (v, w) in a.iter_mut().zip(b) { if *v > 9 { *v = *w } } } // want whyopt/ConditionalAccess
