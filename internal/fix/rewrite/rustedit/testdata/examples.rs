/// The low byte.
/*+always-inline*/pub fn low(x: u32) -> u8 {
    x as u8
}

#[inline(never)]
/*+remove-noinline*/fn double(x: u32) -> u32 {
    x * 2
}

fn add(out: &mut [u8], more: &[u8]) {
    /*+reslice*/for i in 0..out.len() {
        out[i] += more[i];
    }
}

fn blend(row: &mut [u8], overlay: &[u8], mask: &[u8]) {
    /*+reslice*/for i in 0..row.len() {
        row[i] = if mask[i] != 0 { overlay[i] } else { row[i] + 1 };
    }
}

fn hidden(row: &[u8], n: usize) -> u8 {
    let n = n / 2;
    let mut last = 0;
    /*-reslice does not count*/for i in 0..n {
        last = row[i];
    }
    last
}

fn grey(rgba: &[u8], out: &mut Vec<u8>, n: usize) -> Vec<usize> {
    /*+reserve*/for i in 0..n {
        let (r, g) = (rgba[4 * i], rgba[4 * i + 1]);
        out.push(r / 2 + g / 2);
    }
    let mut sizes = Vec::new();
    /*+reserve*/for i in 0..n {
        sizes.push(i + sizes.len());
    }
    sizes
}

fn sums(values: &[f32], weights: &[f32]) -> (f32, f32) {
    let mut plain = 0.0;
    /*+reassociate*/for &value in values {
        plain += value * value;
    }
    let mut weighted = 0.0;
    /*+reassociate*/for i in 0..values.len() {
        weighted += values[i] * weights[i];
    }
    (plain, weighted)
}

fn score(first: u32, last: u32) -> u32 {
    let mut total = 0u32;
    /*+for-each*/for n in first..=last {
        total = total.wrapping_add(n >> 2);
    }
    /*-for-each jump or a macro*/for n in first..=last {
        if n == 9 {
            return 0;
        }
    }
    total
}

fn longest(words: &[String]) -> usize {
    let total = /*+lint-fix*/words.iter().cloned().count();
    /*-lint-fix no certain fix*/total + 1
}

fn boxed(out: &mut Vec<Box<dyn std::fmt::Debug>>, n: usize) {
    /*+reserve*/for i in 0..n {
        out.push(Box::new(i));
    }
}

fn widened(bytes: &[u8]) -> Vec<u32> {
    let mut out = Vec::new();
    /*+reserve*/for i in 0..bytes.len() {
        out.push(bytes[i].into());
    }
    out
}

fn parsed(words: &[&str], out: &mut Vec<u32>) {
    /*+reserve*/for i in 0..words.len() {
        out.push(words[i].parse().unwrap());
    }
}

fn wrapped(out: &mut Vec<usize>, n: usize) {
    /*+reserve*/for i in 0..n {
        out.push(
            i * 3,
        );
    }
    /*+reserve*/for i in 0..n {
        out.push(if i > 1 { 2 } else { 3 } * i);
    }
}

fn locked(shared: &std::sync::Arc<std::sync::Mutex<u8>>, out: &mut Vec<u8>, n: usize) {
    /*+reserve*/for _ in 0..n {
        let own = shared.clone();
        out.push(*own.lock().unwrap() + 1);
    }
}

fn late(out: &mut Vec<usize>, n: usize) {
    let mut square;
    /*+reserve*/for i in 0..n {
        square = i * i;
        out.push(square + 1);
    }
}

fn limited(n: usize) -> Option<Vec<usize>> {
    let mut out = Vec::new();
    if n > 1000 {
        return None;
    }
    /*+reserve*/for i in 0..n {
        out.push(i + out.len());
    }
    Some(out)
}

fn sources(n: usize) -> usize {
    let mut all: Vec<Box<dyn Iterator<Item = usize>>> = Vec::new();
    /*+reserve*/for i in 0..n {
        all.push(Box::new(all.len()..i));
    }
    all.len()
}

fn moved(out: &mut Vec<usize>, n: usize) -> String {
    let mut text = String::new();
    /*+reserve*/for i in 0..n {
        text = text + "a";
        out.push(i + text.len());
    }
    /*-for-each may move*/for _ in 1..=n {
        text = text + "b";
    }
    text
}

fn fill(mut rest: &mut [u8], last: u8) {
    /*-for-each may move*/for value in 1..=last {
        rest[0] = value;
        rest = &mut rest[1..];
    }
}

fn rounds(state: &mut (u32, u32), seed: u32, last: u32) -> u32 {
    let mut hash = seed;
    /*+for-each*/for n in 1..=last {
        let mut next = state.0;
        next = next ^ n;
        state.0 = state.1 ^ next;
        hash = hash ^ next;
    }
    hash
}

macro_rules! STOP_IF {
    ($test:expr) => {
        if $test {
            return;
        }
    };
}

fn until(seen: &mut u32, last: u32) {
    /*-for-each jump or a macro*/for n in 1..=last {
        STOP_IF!(n == 2);
        *seen += n;
    }
}

fn optional(values: &[f32]) -> f32 {
    let mut sum = 0.0;
    #[cfg(any())]
    /*-reassociate no plain statement*/for value in values {
        sum += value;
    }
    sum
}

fn visit(each: &mut dyn FnMut(Vec<u8>)) {
    each(vec![1, 2, 3])
}

fn lent(row: &[u8], n: usize) -> u8 {
    let mut sum = 0;
    visit(&mut |mut row| {
        /*-reslice indexes no slice*/for i in 0..n {
            row.push(1);
            sum += row[i];
        }
    });
    sum + row[0]
}

struct Grid {
    cells: Vec<usize>,
    step: usize,
}

fn mark(grid: &mut Grid, last: usize) {
    let cells = &mut grid.cells;
    /*+for-each*/for i in 0..=last {
        cells[i] += grid.step;
    }
}

fn linked(links: &[Option<usize>], weights: &[u8]) -> usize {
    let mut heavy = 0;
    /*+reslice*/for i in 0..links.len() {
        if matches!(links[i], Some(i) if weights[i] > 1) {
            heavy += 1;
        }
    }
    heavy
}

fn last_of(cells: &mut [u8], spare: &mut u8, last: usize) {
    let mut chosen = spare;
    /*-for-each may move*/for i in 0..=last {
        chosen = &mut cells[i];
    }
    *chosen = 1;
}

fn inferred(values: &[f32]) -> f32 {
    let mut plain = 0.0;
    /*+reassociate*/for value in values {
        plain += value;
    }
    let mut sizes = 0.0;
    /*+reassociate*/for value in values.iter() {
        sizes += value.abs();
    }
    let mut weighted: f32 = 0.0;
    /*+reassociate*/for i in 0..values.len() {
        weighted += values[i.saturating_sub(1)].abs() * i.pow(2) as f32;
    }
    plain + sizes + weighted
}

fn last_words(text: &[u8], n: usize) {
    /*+reslice*/for i in 0..n {
        if text[i] == 0 {
            std::process::exit(0);
        }
    }
}

fn rebuilt(n: usize) -> usize {
    let mut pair = Box::new((String::new(), 1));
    /*-for-each may move*/for _ in 0..=n {
        let text = (*pair).0;
        (*pair).0 = text + "a";
    }
    pair.0.len()
}

fn main() {
    println!("{}", rebuilt(2));
    let (mut seen, mut state) = (0, (1, 2));
    until(&mut seen, 3);
    println!("{seen} {:?} {} {}", limited(usize::MAX), rounds(&mut state, 1, 3), optional(&[1.0]));
    println!("{}", longest(&["a".to_string()]));
    let (mut row, mut out) = ([1, 2, 3], Vec::new());
    add(&mut row, &[1, 1, 1]);
    blend(&mut row, &[9], &[1, 0, 0]);
    let values: Vec<f32> = (0..21).map(|i| i as f32).collect();
    println!("{:?} {:?} {:?}", row, grey(&[2; 8], &mut out, 2), sums(&values, &values));
    println!("{out:?} {} {}", score(u32::MAX - 3, u32::MAX), low(double(hidden(&row, 4) as u32)));
    println!("{}", lent(&[1], 5));
    println!("{} {}", linked(&[Some(1), None], &[0, 5]), inferred(&[1.0; 19]));
    last_words(&[1, 0], 9);
}
