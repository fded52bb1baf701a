/// The low byte.
#[inline]
pub fn low(x: u32) -> u8 {
    x as u8
}

fn double(x: u32) -> u32 {
    x * 2
}

fn add(out: &mut [u8], more: &[u8]) {
    assert!(out.len() <= more.len());
    for i in 0..out.len() {
        out[i] += more[i];
    }
}

fn blend(row: &mut [u8], overlay: &[u8], mask: &[u8]) {
    if row.len() <= mask.len() && row.len() <= overlay.len() {
        for i in 0..row.len() {
            let overlay_i = overlay[i];
            let row_i = row[i];
            row[i] = if mask[i] != 0 { overlay_i } else { row_i + 1 };
        }
    } else {
        for i in 0..row.len() {
            row[i] = if mask[i] != 0 { overlay[i] } else { row[i] + 1 };
        }
    }
}

fn hidden(row: &[u8], n: usize) -> u8 {
    let n = n / 2;
    let mut last = 0;
    for i in 0..n {
        last = row[i];
    }
    last
}

fn grey(rgba: &[u8], out: &mut Vec<u8>, n: usize) -> Vec<usize> {
    out.extend((0..n).map(|i| {
        let (r, g) = (rgba[4 * i], rgba[4 * i + 1]);
        r / 2 + g / 2
    }));
    let mut sizes = Vec::with_capacity(n);
    for i in 0..n {
        sizes.push(i + sizes.len());
    }
    sizes
}

fn sums(values: &[f32], weights: &[f32]) -> (f32, f32) {
    let mut plain = 0.0;
    let mut plain_lanes = [0.0; 8];
    for chunk in values.chunks_exact(8) {
        for lane in 0..8 {
            let &value = &chunk[lane];
            plain_lanes[lane] += value * value;
        }
    }
    for lane in plain_lanes {
        plain += lane;
    }
    for &value in values.chunks_exact(8).remainder() {
        plain += value * value;
    }
    let mut weighted = 0.0;
    let mut weighted_lanes = [0.0; 8];
    for chunk in 0..values.len() / 8 {
        for lane in 0..8 {
            let i = chunk * 8 + lane;
            weighted_lanes[lane] += values[i] * weights[i];
        }
    }
    for lane in weighted_lanes {
        weighted += lane;
    }
    for i in values.len() / 8 * 8..values.len() {
        weighted += values[i] * weights[i];
    }
    (plain, weighted)
}

fn score(first: u32, last: u32) -> u32 {
    let mut total = 0u32;
    (first..=last).for_each(|n| {
        total = total.wrapping_add(n >> 2);
    });
    for n in first..=last {
        if n == 9 {
            return 0;
        }
    }
    total
}

fn longest(words: &[String]) -> usize {
    let total = words.iter().count();
    total + 1
}

fn main() {
    println!("{}", longest(&["a".to_string()]));
    let (mut row, mut out) = ([1, 2, 3], Vec::new());
    add(&mut row, &[1, 1, 1]);
    blend(&mut row, &[9], &[1, 0, 0]);
    let values: Vec<f32> = (0..21).map(|i| i as f32).collect();
    println!("{:?} {:?} {:?}", row, grey(&[2; 8], &mut out, 2), sums(&values, &values));
    println!("{out:?} {} {}", score(u32::MAX - 3, u32::MAX), low(double(hidden(&row, 4) as u32)));
}
