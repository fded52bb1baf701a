#[inline(never)]
fn choose(out: &mut [u16], flags: &[u16], values: &[u16]) {
    for i in 0..out.len() {
        out[i] = if flags[i] > 1 { values[i] } else { out[i] ^ 1 }; // want whyopt/HotBoundsCheck; heat 90 on mov; says not vectorized; says zip
    }
}

fn main() {
    let (mut out, other) = (vec![0; 100], vec![1; 100]);
    choose(std::hint::black_box(&mut out), std::hint::black_box(&other), std::hint::black_box(&other));
}
