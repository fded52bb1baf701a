struct Grid {
    cells: Vec<usize>,
    step: usize,
}

fn mark(grid: &mut Grid, last: usize) {
    let cells = &mut grid.cells;
    for i in 0..=last {
        cells[i] += grid.step;
    }
}

fn total(grid: &Grid, last: usize) -> usize {
    let mut sum = 0;
    (0..=last).for_each(|i| {
        sum += grid.cells[i];
    });
    sum
}

fn main() {
    let mut grid = Grid { cells: vec![1, 2], step: 3 };
    mark(&mut grid, 1);
    println!("{}", total(&grid, 1));
}
