#[inline(never)]
fn mix(low: u32, high: u32) -> u32 {
    let mut bits = 0u32;
    for k in low..=high { // want whyopt/Idiom/InclusiveRange; heat 40 on cmp; says `low..=high`
        bits = bits.wrapping_add(k ^ (k >> 3)); // heat 40 on xor
    }
    bits
}

fn main() {
    println!("{}", mix(std::hint::black_box(1), std::hint::black_box(1000)));
}
