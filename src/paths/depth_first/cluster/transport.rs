//! Bytes from one rank to another. They arrive in the order in which they were sent, and sending
//! never waits, so ranks cannot block each other.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mpi::environment::{Threading, Universe, is_finalized, threading_support};
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use crate::control::Error;

pub struct Transport {
    pub rank: usize,
    pub ranks: usize,
    pub messages_sent: u64,
    pub bytes_sent: u64,
    last_message: Instant,
    /// Each with the bytes that MPI may still be reading.
    sending: Vec<(Request<'static, [u8]>, Vec<u8>)>,
    /// Only the thread that started MPI may call it. Some libraries' handles would let it be sent.
    _stays_on_its_thread: PhantomData<*const ()>,
    /// A copy of the world, so that a program's own messages never meet these.
    world: SimpleCommunicator,
    /// Ends MPI when it is dropped, so it comes last. `None` if the program has started MPI.
    _universe: Option<Universe>,
}

impl Transport {
    pub fn open() -> Result<Self, Error> {
        static HAS_JOINED: AtomicBool = AtomicBool::new(false);
        if HAS_JOINED.swap(true, Relaxed) || is_finalized() {
            return Err(Error::JoinedTwice);
        }
        let universe = mpi::initialize_with_threading(Threading::Funneled);
        if threading_support() < Threading::Funneled {
            return Err(Error::NoThreadSupport);
        }
        let world = SimpleCommunicator::world().duplicate();
        Ok(Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
            messages_sent: 0,
            bytes_sent: 0,
            last_message: Instant::now(),
            sending: Vec::new(),
            _stays_on_its_thread: PhantomData,
            world,
            _universe: universe.map(|(universe, _)| universe),
        })
    }

    #[allow(unsafe_code)]
    pub fn send(&mut self, to: usize, bytes: Vec<u8>) {
        let sending = std::mem::take(&mut self.sending).into_iter();
        self.sending =
            sending.filter_map(|(request, bytes)| Some((request.test().err()?, bytes))).collect();
        self.last_message = Instant::now();
        self.messages_sent += 1;
        self.bytes_sent += bytes.len() as u64;
        // SAFETY: `sending` keeps the vector, unchanged, until its request is complete, and moving
        // a vector does not move its bytes. A drop of `self` waits for the requests first.
        let lasting = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let request = self.world.process_at_rank(to as i32).immediate_send(StaticScope, lasting);
        self.sending.push((request, bytes));
    }

    /// The next message from that rank, if it has come.
    pub fn receive(&mut self, from: usize) -> Option<Vec<u8>> {
        let message = self.world.process_at_rank(from as i32).immediate_matched_probe()?;
        self.last_message = Instant::now();
        Some(message.matched_receive_vec().0)
    }

    pub fn has_mail(&self) -> bool {
        self.world.any_process().immediate_probe().is_some()
    }

    /// For a rank that waits. The longer it has heard nothing, the less it hurries, which leaves a
    /// shared core to the ranks that work.
    pub fn sleep(&self) {
        let time = self.last_message.elapsed() / 4;
        std::thread::sleep(time.clamp(Duration::from_micros(10), Duration::from_millis(1)));
    }

    /// Waits until all is sent. A large message goes on its way only while its sender is in MPI.
    pub fn flush(&mut self) {
        self.sending.drain(..).for_each(|(request, _bytes)| request.wait_without_status());
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.flush();
    }
}
