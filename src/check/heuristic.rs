use super::part::Part;
use super::{Findings, Rule};
use crate::{Cost, Heuristic, Problem};

/// Checks a heuristic on the `max_states` states nearest to `start`: that it never estimates too
/// high, that it is consistent, and that `update` equals `estimate`. It checks the problem's
/// optional methods there too.
///
/// An estimate can be tested only where a goal can be reached within those states, so use a small
/// instance or a start near a goal: with none in reach, the check fails by [`Rule::NothingTested`].
/// No other failure is ever a false alarm.
///
/// ```
/// use spielbaum::check::{self, Rule};
/// use spielbaum::fifteen::{Board, Puzzle};
///
/// let goal: Board = "1 2 3/4 5 0".parse()?;
/// let counts_the_blank = |board: &Board| board.tiles().zip(goal.tiles()).filter(|(a, b)| a != b).count() as u32;
/// let findings = check::heuristic(Puzzle::new(goal), counts_the_blank, &"4 5 0/1 2 3".parse()?, 1000);
/// let failure = findings.failures().iter().find(|failure| failure.rule() == Rule::Overestimate);
/// assert!(failure.is_some_and(|failure| failure.detail().contains("the true cost is")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn heuristic<P: Problem>(
    problem: P,
    heuristic: impl Heuristic<P::State, P::Cost>,
    start: &P::State,
    max_states: usize,
) -> Findings<P::State, P::Action> {
    let mut part = Part::explore(&problem, &heuristic, start, max_states);
    let is_too_high =
        |&index: &usize| part.visits[index].estimate > part.visits[index].rest_limit();
    if let Some(index) = (0..part.visits.len()).find(is_too_high) {
        let estimate = part.visits[index].estimate;
        let cost = part.visits[index].rest.0;
        let truth = match part.true_cost(&problem, index, cost) {
            Some(truth) if truth <= cost.tie_limit() => format!("{truth:?}"),
            _ => format!("at most {cost:?}"),
        };
        part.note(Rule::Overestimate, index, None, || {
            format!("the estimate is {estimate:?}, but the true cost is {truth}")
        });
    }
    if part.findings.solved == 0
        && !part.is_whole
        && part.findings.failures().iter().all(|failure| failure.rule() != Rule::BadNumber)
    {
        let visited = part.findings.visited;
        part.note(Rule::NothingTested, 0, None, || format!("none is among the nearest {visited} states; start nearer a goal, or allow more states"));
    }
    part.check_hooks(&problem);
    part.findings
}
