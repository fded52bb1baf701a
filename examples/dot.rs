// Scores documents against a query. The dot product is the hot loop: it adds floats in order, so it
// is not vectorized.
//
//   whyopt run examples/dot.rs
use std::hint::black_box;

const DIMENSIONS: usize = 1024;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

fn main() {
    let documents: Vec<Vec<f32>> = (0..32)
        .map(|d| (0..DIMENSIONS).map(|i| ((i * d) % 7) as f32).collect())
        .collect();
    let query: Vec<f32> = (0..DIMENSIONS).map(|i| (i % 5) as f32).collect();
    let mut best = 0.0f32;
    for _ in 0..25_000 {
        for document in &documents {
            best = best.max(dot(black_box(document), &query));
        }
    }
    println!("best score {best}");
}
