use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn packed(values: &[u32]) -> u32 {
    let mut sum = 0u32;
    for v in values {
        sum = sum.wrapping_add(*v);
    }
    sum
}

#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[inline(never)]
#[no_mangle]
pub fn ordered(a: &[f32]) -> f32 {
    let mut n = 0.0;
    for i in 0..black_box(9) {
        n += black_box(i) as f32;
    }
    n + dot(a, a) // refused
}

fn main() {
    black_box((packed(black_box(&[1])), ordered(black_box(&[1.0]))));
}
