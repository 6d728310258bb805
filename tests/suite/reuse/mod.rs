//! A reused engine against a fresh one and an oracle, over random sequences of calls. Work is
//! counted in calls of the user's code and in copies and drops of its values, never in time.

mod games;
mod paths;

use std::cell::Cell;

use proptest::prelude::*;
use spielbaum::{CancelToken, Limits};

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static CHORES: Cell<u64> = const { Cell::new(0) };
}

/// A state or a move that owns memory, and counts its copies and drops.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Owned(Box<u64>);

impl Owned {
    fn new(number: u64) -> Self {
        CALLS.set(CALLS.get() + 1);
        Self(Box::new(number))
    }
}

impl Clone for Owned {
    fn clone(&self) -> Self {
        CHORES.set(CHORES.get() + 1);
        Self(self.0.clone())
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        CHORES.set(CHORES.get() + 1);
    }
}

/// Makes a call, and panics if its tidying up is out of step with its own work.
fn in_step<T>(call: impl FnOnce() -> T) -> T {
    CALLS.set(0);
    CHORES.set(0);
    let result = call();
    assert!(
        CHORES.get() <= 32 * CALLS.get() + 2500,
        "{} chores for {} calls",
        CHORES.get(),
        CALLS.get()
    );
    result
}

/// Numbers from here on are a large part of the problem or game, which the small one never reaches.
const ELSEWHERE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug)]
enum Call {
    Short {
        start: u64,
        nodes: u64,
    },
    Whole {
        start: u64,
    },
    Cancelled {
        start: u64,
    },
    /// Long, stopped, and unrelated to the others.
    Elsewhere,
    /// From the last such start, or a move further on.
    NearElsewhere {
        nodes: u64,
    },
    Setter,
}

fn calls(starts: u64) -> impl Strategy<Value = Vec<Call>> {
    let call = prop_oneof![
        4 => (0..starts, 0..40_u64).prop_map(|(start, nodes)| Call::Short { start, nodes }),
        4 => (0..starts).prop_map(|start| Call::Whole { start }),
        1 => (0..starts).prop_map(|start| Call::Cancelled { start }),
        1 => Just(Call::Elsewhere),
        1 => (0..20_u64).prop_map(|nodes| Call::NearElsewhere { nodes }),
        1 => Just(Call::Setter),
    ];
    prop::collection::vec(call, 1..14)
}

impl Call {
    fn limits(self) -> Limits {
        match self {
            Self::Short { nodes, .. } | Self::NearElsewhere { nodes } => {
                Limits::none().with_nodes(nodes)
            }
            Self::Cancelled { .. } => {
                let token = CancelToken::new();
                token.cancel();
                Limits::none().with_cancel(token)
            }
            _ => Limits::none().with_nodes(6000),
        }
    }
}
