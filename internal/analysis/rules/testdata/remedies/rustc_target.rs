// build rustc -Copt-level=3 --crate-type cdylib
#[no_mangle] pub fn keep(a: &mut [f64], b: &[f64]) { for (v, w) in a.iter_mut().zip(b) { if *w > 9.0 { *v = *w } } } // want whyopt/ConditionalAccess
