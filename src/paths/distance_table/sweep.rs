//! Dijkstra's algorithm with no queue: the table itself is swept once for each distance.

use super::table::DistanceTable;
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress, require};
use crate::model::{Cost, Problem};
use crate::paths::best_first::Dijkstra;
use crate::util::stack::with_stack_room;

const UNREACHED: u8 = u8::INFINITY;

/// So many entries are tested at once, since most blocks have none at a given distance.
const BLOCK: usize = 64;

impl<P: Problem<Cost = u8>, S: Fn(usize) -> P::State> Sweep<'_, P, S> {
    /// The algorithm: for each distance in turn, expand every state that has it.
    fn run(&mut self) -> Result<(), Halt> {
        for depth in 0..UNREACHED {
            self.progress.so_far.depth = depth;
            if !self.has_distance[usize::from(depth)] {
                continue;
            }
            self.listener.improved(&mut self.progress, self.meter);
            for first in (0..self.distances.len()).step_by(BLOCK) {
                self.meter.step()?;
                let mut found = places_in_block(&self.distances[first..], depth);
                while found != 0 {
                    self.expand(first + found.trailing_zeros() as usize, depth, first + BLOCK)?;
                    found &= found - 1;
                    while let Some(index) = self.passed.pop() {
                        self.expand(index, depth, first + BLOCK)?;
                    }
                }
            }
        }
        self.require_no_state_too_far()?;
        self.progress.so_far.depth = UNREACHED;
        Ok(())
    }

    /// Lowers the distances of a state's children. The sweep has come as far as `swept`.
    #[inline(always)]
    fn expand(&mut self, index: usize, depth: u8, swept: usize) -> Result<(), Halt> {
        if self.meter.expand()? {
            self.listener.poll(&mut self.progress, self.meter);
        }
        let problem = self.problem;
        let state = (self.state_at)(index);
        if problem.state_index(&state) != Some(index) {
            return Err(self.meter.fail(not_inverse(index)));
        }
        let distances = self.distances.as_mut_slice();
        if self.has_only_unit_steps && depth + 1 < UNREACHED {
            self.has_distance[usize::from(depth) + 1] = true;
            if let Some(count) = take_unit_steps(problem, &state, depth + 1, distances, self.meter)
            {
                self.meter.count_children(count);
                return self.meter.step();
            }
            // Unless a limit has broken it off. Taking a step twice does no harm.
            self.has_only_unit_steps = !self.meter.is_quiet();
        }
        for action in problem.actions(&state) {
            self.meter.generate()?;
            let (child, step) = problem.apply(&state, &action);
            if step == u8::INFINITY {
                continue;
            }
            let child = problem.state_index(&child);
            let Some((child, known)) = child.and_then(|at| Some((at, distances.get_mut(at)?)))
            else {
                return Err(self.meter.fail(bad_index(child, distances.len())));
            };
            let distance = depth.saturating_add(step);
            if distance < *known {
                *known = distance;
                self.has_distance[usize::from(distance)] = true;
                if step == 0 && child < swept {
                    self.meter.memory.push(&mut self.passed, child)?;
                }
            } else if distance == UNREACHED && *known == UNREACHED {
                if self.too_far.is_empty() {
                    self.too_far = self.meter.filled(distances.len().div_ceil(64), |_| 0)?;
                }
                self.too_far[child / 64] |= 1 << (child % 64);
            }
        }
        // Code that sees a cancel may list too few actions.
        self.meter.step()
    }

    fn require_no_state_too_far(&mut self) -> Result<(), Halt> {
        for (block, &bits) in self.distances.chunks(64).zip(&self.too_far) {
            self.meter.step()?;
            if block
                .iter()
                .zip(0..)
                .any(|(&known, place)| known == UNREACHED && bits >> place & 1 == 1)
            {
                let reason = "met a state whose distance is above 254, which does not fit a byte; \
                    scale the costs down, or use `explore`";
                return Err(self
                    .meter
                    .fail(Error::InvalidOption { option: "tabulate", reason: reason.to_owned() }));
            }
        }
        Ok(())
    }
}

/// The usual case of an expansion, in a loop that holds no call, and so keeps the user's tables in
/// registers. Gives the number of steps, or `None` at anything unusual.
#[inline(never)]
fn take_unit_steps<P: Problem<Cost = u8>>(
    problem: &P,
    state: &P::State,
    distance: u8,
    distances: &mut [u8],
    meter: &Meter,
) -> Option<u64> {
    let mut count = 0;
    for action in problem.actions(state) {
        let (child, 1) = problem.apply(state, &action) else { return None };
        let known = distances.get_mut(problem.state_index(&child)?).filter(|_| meter.is_quiet())?;
        *known = distance.min(*known);
        count += 1;
    }
    Some(count)
}

/// A bit for each of the first [`BLOCK`] `distances` that is this `depth`.
#[inline(never)]
fn places_in_block(distances: &[u8], depth: u8) -> u64 {
    let Some(block) = distances.first_chunk::<BLOCK>() else {
        return distances
            .iter()
            .rev()
            .fold(0, |bits, &known| bits << 1 | u64::from(known == depth));
    };
    let flags = block.map(|known| u8::from(known == depth));
    // The product gathers the lowest bits of eight bytes in its highest.
    let gathered =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

struct Sweep<'a, P, S> {
    problem: &'a P,
    state_at: S,
    distances: Vec<u8>,
    /// Whether any entry was ever given each distance.
    has_distance: [bool; 256],
    /// States that free steps have reached behind the sweep.
    passed: Vec<usize>,
    /// A bit for each state that a step reached at a distance that does not fit. Empty until one
    /// has.
    too_far: Vec<u64>,
    has_only_unit_steps: bool,
    meter: &'a mut Meter,
    listener: Listener<'a, DistanceTable>,
    progress: Progress<DistanceTable>,
}

#[cold]
fn bad_index(index: Option<usize>, len: usize) -> Error {
    let gave = index.map_or("no index".to_owned(), |index| index.to_string());
    Error::invalid_answer(
        "state_index",
        format!("gave {gave}, but `tabulate` needs a number below {len} for every state"),
    )
}

#[cold]
fn not_inverse(index: usize) -> Error {
    Error::invalid_answer(
        "state_at",
        format!(
            "gave for {index} a state with another index; make it the inverse of `state_index`"
        ),
    )
}

impl<P: Problem<Cost = u8>> Dijkstra<P> {
    /// Finds each state's distance from the nearest of `starts`, at one byte a state and the speed
    /// of a bare breadth-first search.
    ///
    /// Every state needs a [`state_index`](Problem::state_index) below `len`. `state_at` is its
    /// inverse, and is asked only for indices that have been reached. Goals play no part.
    /// Costs are `u8`: steps may cost 0, 1 or more, and
    /// need not be reversible; where they are not, the distances *to* a goal take a problem whose
    /// steps lead backwards.
    ///
    /// ```
    /// use spielbaum::{Dijkstra, Limits, Problem};
    ///
    /// /// A dial with 100 positions, which turns by 1 or by 7.
    /// struct Dial;
    ///
    /// impl Problem for Dial {
    ///     type State = usize;
    ///     type Action = usize;
    ///     type Cost = u8;
    ///
    ///     fn actions(&self, _: &usize) -> impl IntoIterator<Item = usize> { [1, 7, 93, 99] }
    ///     fn apply(&self, at: &usize, turn: &usize) -> (usize, u8) { ((at + turn) % 100, 1) }
    ///     fn is_goal(&self, &at: &usize) -> bool { at == 0 }
    ///     fn state_index(&self, &at: &usize) -> Option<usize> { Some(at) }
    /// }
    ///
    /// let table = Dijkstra::new(Dial).tabulate([0], 100, |index| index, &Limits::none())?;
    /// assert_eq!((table.get(15), table.get(50)), (3, 8));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidAnswer`] for a missing or too large index, and for a `state_at` that is not
    /// its inverse; [`Error::InvalidOption`] for a distance above 254, and for a ceiling. Reaching
    /// a limit is no error.
    pub fn tabulate(
        &self,
        starts: impl IntoIterator<Item = P::State>,
        len: usize,
        state_at: impl Fn(usize) -> P::State,
        limits: &Limits,
    ) -> Result<DistanceTable, Error> {
        self.tabulate_with(starts, len, state_at, limits, |_| {})
    }

    /// [`tabulate`](Self::tabulate), telling `progress` of each new depth and of the states done.
    ///
    /// # Errors
    ///
    /// Those of [`tabulate`](Self::tabulate).
    pub fn tabulate_with(
        &self,
        starts: impl IntoIterator<Item = P::State>,
        len: usize,
        state_at: impl Fn(usize) -> P::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<DistanceTable>),
    ) -> Result<DistanceTable, Error> {
        require(!self.has_ceiling(), "with_ceiling", || {
            "does not work with `tabulate`, which finds every distance; leave it out".to_owned()
        })?;
        let problem = self.problem();
        let mut meter = Meter::new(limits);
        let nothing = DistanceTable { distances: Vec::new(), depth: 0, stopped: None };
        let mut distances = match meter.filled(len, |_| UNREACHED) {
            Ok(distances) => distances,
            Err(halt) => {
                return Ok(DistanceTable { stopped: meter.stop_reason(Err(halt))?, ..nothing });
            }
        };
        with_stack_room(size_of::<(P::State, P::Action)>(), || {
            for start in starts {
                let index = problem.state_index(&start);
                let index =
                    index.filter(|&index| index < len).ok_or_else(|| bad_index(index, len))?;

                distances[index] = 0;
            }
            let mut sweep = Sweep {
                problem,
                state_at,
                distances,
                has_distance: std::array::from_fn(|distance| distance == 0),
                passed: Vec::new(),
                too_far: Vec::new(),
                has_only_unit_steps: true,
                meter: &mut meter,
                listener: Listener::new(&mut progress),
                progress: Progress::new(nothing),
            };
            let end = sweep.run();
            let stopped = sweep.meter.stop_reason(end)?;
            Ok(DistanceTable {
                distances: sweep.distances,
                depth: sweep.progress.so_far.depth,
                stopped,
            })
        })
    }
}
