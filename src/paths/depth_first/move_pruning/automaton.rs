//! The automaton that a search runs beside its path. It reads the places of the actions in their
//! lists, and says when the path has come to end in a redundant sequence.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::sequences::{REDUNDANT, Table};
use crate::control::{Halt, Meter};
use crate::model::Problem;
use crate::paths::depth_first::path::Path;

/// All that matters of the last actions of a path: the start of a row of the automaton.
#[derive(Clone, Copy)]
pub struct History(u32);

impl History {
    /// Beyond every table, so that nothing after it is pruned.
    const UNKNOWN: Self = Self(1 << 30);
}

/// The default prunes nothing. Clones share the table.
#[derive(Clone, Default)]
pub struct Automaton(Option<Arc<Tables>>);

struct Tables {
    next: Vec<u32>,
    /// For each class, the history of a path that has just begun.
    starts: HashMap<usize, History, FixedState>,
}

#[derive(Clone, Copy)]
pub struct Transitions<'a>(&'a [u32]);

impl Transitions<'_> {
    /// For a problem with no classes this is known to be empty, and so costs nothing.
    #[inline(always)]
    pub fn if_used_by<P: Problem>(self, problem: &P, state: &P::State) -> Self {
        if problem.state_class(state).is_some() { self } else { Self(&[]) }
    }

    /// The history after the action at `place`, unless that makes the path redundant.
    #[inline(always)]
    pub fn after(self, history: History, place: usize) -> Option<History> {
        match self.0.get(history.0 as usize + place) {
            Some(&REDUNDANT) => None,
            Some(&next) => Some(History(next)),
            None => Some(history),
        }
    }
}

impl Automaton {
    /// The smallest automaton that does what `table` does, which is about a tenth of its size. As
    /// in Moore's algorithm, all rows count as the same until their transitions tell them apart.
    pub(super) fn of(table: &Table, meter: &mut Meter) -> Result<Self, Halt> {
        let rows = table.next.len() / table.width;
        let mut groups = meter.filled(rows, |_| 0_u32)?;
        let mut merged = meter.filled(table.next.len(), |_| 0_u32)?;
        let mut firsts = meter.memory.allocate(rows)?;
        meter.memory.claim(2 * rows * size_of::<(&[u32], u32)>())?;
        loop {
            let group_of = |row: u32| groups.get(row as usize).copied().unwrap_or(REDUNDANT);
            merged.iter_mut().zip(table.next).for_each(|(group, &row)| *group = group_of(row));
            let known_groups = firsts.len();
            firsts.clear();
            let mut numbers = HashMap::with_hasher(FixedState::default());
            for (row, transitions) in merged.chunks_exact(table.width).enumerate() {
                meter.step()?;
                groups[row] = *numbers.entry(transitions).or_insert_with(|| {
                    firsts.push(row);
                    firsts.len() as u32 - 1
                });
            }
            if firsts.len() == known_groups {
                break;
            }
        }
        let start_of = |row: u32| {
            groups.get(row as usize).map_or(REDUNDANT, |group| group * table.width as u32)
        };
        let mut next = meter.memory.allocate(firsts.len() * table.width)?;
        for row in firsts {
            next.extend(
                table.next[row * table.width..][..table.width].iter().map(|&row| start_of(row)),
            );
        }
        let starts =
            table.classes.iter().zip(0..).map(|(&class, row)| (class, History(start_of(row))));
        Ok(Self(Some(Arc::new(Tables { next, starts: starts.collect() }))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn knows(&self, class: usize) -> bool {
        self.0.as_ref().is_some_and(|tables| tables.starts.contains_key(&class))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.transitions().0)
    }

    pub fn transitions(&self) -> Transitions<'_> {
        Transitions(self.0.as_ref().map_or(&[], |tables| &tables.next))
    }

    /// The history at the end of a path that has come without one, as the start does.
    ///
    /// Of parallel actions it takes the first of the cheapest. If the path took another, it is not
    /// the first optimal one, and nothing below it is needed.
    pub fn history_of<P: Problem>(&self, path: &Path<P>, problem: &P) -> History {
        const REMEMBERED_STEPS: usize = 16;
        let Some(tables) = &self.0 else { return History::UNKNOWN };
        let beginning = |state| {
            let known = problem.state_class(state).and_then(|class| tables.starts.get(&class));
            known.copied().unwrap_or(History::UNKNOWN)
        };
        let mut states: Vec<_> =
            path.ancestors(path.len()).take(REMEMBERED_STEPS).map(|node| node.state).collect();
        states.reverse();
        states.windows(2).fold(beginning(states[0]), |history, pair| {
            let steps =
                problem.actions(pair[0]).into_iter().map(|action| problem.apply(pair[0], &action));
            let parallel = steps.enumerate().filter(|(_, (child, _))| child == pair[1]);
            let taken = parallel.reduce(|a, b| if b.1.1 < a.1.1 { b } else { a });
            let next = taken.and_then(|(place, _)| self.transitions().after(history, place));
            next.unwrap_or_else(|| beginning(pair[1]))
        })
    }
}
