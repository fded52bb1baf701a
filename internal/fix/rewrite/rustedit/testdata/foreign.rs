mod fixed {
    pub struct Vec(pub usize);

    impl Vec {
        pub fn new() -> Self {
            Vec(0)
        }

        pub fn push(&mut self, value: usize) {
            self.0 += value
        }
    }
}

use fixed::Vec;

fn total(n: usize) -> usize {
    let mut all = Vec::new();
    /*-reserve not plainly a Vec*/for i in 0..n {
        all.push(i);
    }
    all.0
}

fn main() {
    println!("{}", total(3));
}
