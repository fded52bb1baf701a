use std::hint::black_box;

#[inline(never)]
fn gather(a: &[u32], b: &[u32], n: usize) -> u32 {
    let mut sum = 0u32;
    for i in 0..n {
        sum = sum.wrapping_mul(a[i]).wrapping_add(b[a[i] as usize]);
    }
    sum
}

#[inline(never)]
fn positive(a: &[f32]) -> f32 {
    let mut sum = 0.0;
    for &x in a {
        if x > 0.0 {
            sum += x;
        }
    }
    sum
}

#[inline(never)]
fn largest(a: &[f32]) -> f32 {
    let mut m = 0.0;
    for &x in a {
        if x > m {
            m = x;
        }
    }
    m
}

fn main() {
    let (numbers, floats): (&[u32], &[f32]) = black_box((&[0], &[1.0]));
    println!("{} {} {}", gather(numbers, numbers, black_box(1)), positive(floats), largest(floats));
}
