//! A `Problem` of your own: the cheapest way through a maze in which water (`~`) is slow.

use spielbaum::{Error, LeastCost, Limits, Problem};

const MAP: [&str; 7] = [
    "#####################",
    "#S    #     ~~~~    #",
    "# ### # ### ~~~~ ## #",
    "#   #   #   ~~~~  # #",
    "### ##### #####~# # #",
    "#       ~~~       #G#",
    "#####################",
];

/// A row and a column.
type Spot = (usize, usize);

struct Maze {
    squares: Vec<Vec<char>>,
    goal: Spot,
}

impl Problem for Maze {
    type State = Spot;
    /// The neighbouring spot to step on.
    type Action = Spot;
    type Cost = usize;

    fn actions(&self, &(row, column): &Spot) -> impl IntoIterator<Item = Spot> {
        let neighbours =
            [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)];
        neighbours.into_iter().filter(|&(row, column)| self.squares[row][column] != '#')
    }

    fn apply(&self, _: &Spot, &(row, column): &Spot) -> (Spot, usize) {
        ((row, column), if self.squares[row][column] == '~' { 5 } else { 1 })
    }

    fn is_goal(&self, spot: &Spot) -> bool {
        *spot == self.goal
    }
}

fn main() -> Result<(), Error> {
    let maze = Maze { squares: MAP.map(|row| row.chars().collect()).to_vec(), goal: (5, 19) };
    // Never too high: no way is cheaper than a straight one on dry ground.
    let distance = |spot: &Spot| spot.0.abs_diff(maze.goal.0) + spot.1.abs_diff(maze.goal.1);
    let report = LeastCost::new(&maze, distance).solve(&(1, 1), &Limits::none())?;

    let mut picture = maze.squares.clone();
    for &(row, column) in report.solution().map_or(&[][..], |solution| solution.states()) {
        picture[row][column] = '*';
    }
    let mut text: String = picture.join(&'\n').into_iter().collect();
    text += &format!("\n{report} ({})\n", report.stats());
    // Unlike `print!`, this does not panic when the reader has gone.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
    Ok(())
}
