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

#[inline(never)]
fn doubled(a: &[u32], out: &mut Vec<u32>) {
    for &x in a {
        out.push(2 * x);
    }
}

#[inline(never)]
fn refilled(texts: &mut [String], from: &String) {
    for text in texts {
        text.clone_from(from);
    }
}

fn main() {
    doubled(black_box(&[1]), black_box(&mut Vec::new()));
    refilled(black_box(&mut []), black_box(&String::new()));
    let (numbers, floats): (&[u32], &[f32]) = black_box((&[0], &[1.0]));
    println!("{} {} {}", gather(numbers, numbers, black_box(1)), positive(floats), largest(floats));
}
