#[derive(Clone)]
pub struct User {
    name: String, // heat 90 beneath memcpy in 5Clone5clone
}

#[inline(never)]
fn length(user: User) -> usize {
    std::hint::black_box(&user.name).len()
}

fn main() {
    let user = std::hint::black_box(User { name: "ada".to_string() });
    let mut sum = 0;
    for _ in 0..1000 {
        sum += length(user.clone()); // want whyopt/Idiom/Clone; caller String::clone; says `user.clone()`; never header
    }
    println!("{sum}");
}
