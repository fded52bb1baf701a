use std::hint::black_box;

#[inline(never)]
fn walk(n: usize) -> usize {
    let mut sum = 0;
    for i in 0..n {
        let mut v = Vec::new();
        for k in 0..6 {
            v.push(i + k);
        }
        sum += black_box(&v).len();
    }
    sum
}

fn main() {
    println!("{}", walk(black_box(4_000_000)));
}
