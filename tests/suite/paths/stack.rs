//! States far larger than a usual stack frame.

use spielbaum::{Beam, DepthFirst, IdaStar, LeastCost, Limits, Problem, Status, StopReason};

const BYTES: usize = 256 << 10;

/// A line of 20 steps, with a dead end beside each.
struct Bulky;

impl Problem for Bulky {
    type State = [u8; BYTES];
    type Action = u8;
    type Cost = u32;

    fn actions(&self, state: &Self::State) -> impl IntoIterator<Item = u8> {
        [100, 1].into_iter().filter(move |_| state[0] < 100)
    }

    fn apply(&self, state: &Self::State, step: &u8) -> (Self::State, u32) {
        ([state[0] + step; BYTES], 1)
    }

    fn is_goal(&self, state: &Self::State) -> bool {
        state[0] == 20
    }
}

#[test]
fn large_states_do_not_overflow_the_stack_of_a_thread() {
    let search = || {
        let start: Box<[u8; BYTES]> = vec![0; BYTES].try_into().unwrap();
        let estimate = |state: &[u8; BYTES]| 20_u32.saturating_sub(state[0].into());
        let mut least_cost = LeastCost::new(Bulky, estimate);
        for (limits, status) in [
            (Limits::none(), Status::Optimal),
            (Limits::none().with_nodes(5), Status::Stopped(StopReason::Nodes)),
        ] {
            let reports = [
                least_cost.solve(&start, &limits),
                IdaStar::new(Bulky, estimate).with_table_size(1 << 24).solve(&start, &limits),
                IdaStar::new(Bulky, estimate).with_threads(2).solve(&start, &limits),
                DepthFirst::new(Bulky, estimate).with_threads(2).solve(&start, &limits),
                Beam::new(Bulky, estimate).solve(&start, &limits),
            ];
            for report in reports.map(Result::unwrap) {
                assert_eq!((report.status(), report.lower_bound()), (status, 20));
            }
        }
        assert_eq!(least_cost.resume(&Limits::none()).unwrap().status(), Status::Optimal);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(search).unwrap().join().unwrap();
}
