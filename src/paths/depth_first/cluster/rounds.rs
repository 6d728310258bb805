//! All talk is in *rounds*, which go on beside the search. In a round each rank writes a note, and
//! gets everyone's, by Bruck's all-gather in ⌈log₂ ranks⌉ messages. Then the ranks that offered a
//! task hand it to those that wanted one.
//!
//! All ranks see the same notes, and so come to the same decisions with no leader. No task is in
//! transit when a round begins, so its notes cover all the work that there is. None of the user's
//! code runs in here, so a rank can finish a round whatever has gone wrong.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::transport::Transport;
use crate::control::Error;

#[derive(Serialize, Deserialize)]
enum Note {
    /// An encoded value. An offer is the depth of a task.
    Says { body: Vec<u8>, wants_task: bool, offer: Option<usize> },
    /// Ends the call on every rank.
    Fails(String),
    /// Ends this call and all later ones.
    Leaves(String),
}

struct Round {
    /// Those that have come: this rank's, and then those of the ranks after it.
    notes: Vec<Note>,
    task: Option<Vec<u8>>,
    /// Once all notes have come, if a task is on its way here.
    donor: Option<usize>,
}

/// What a round has brought.
pub struct News {
    bodies: Vec<Vec<u8>>,
    /// The task that was handed to this rank, or its own if nobody took that.
    pub task: Option<Vec<u8>>,
    pub is_task_still_wanted: bool,
}

impl News {
    /// What each rank said.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        self.bodies.iter().map(|body| decode(body)).collect()
    }
}

pub struct Rounds {
    pub transport: Transport,
    open: Option<Round>,
    /// What has ended the present call on every rank.
    failure: Option<Error>,
    is_closed: bool,
}

impl Rounds {
    pub fn new(transport: Transport) -> Self {
        Self { transport, open: None, failure: None, is_closed: false }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Begins a round, in which this rank may offer an encoded task of some depth.
    pub fn begin(
        &mut self,
        body: Vec<u8>,
        wants_task: bool,
        offer: Option<(usize, Vec<u8>)>,
    ) -> Result<(), Error> {
        let (offer, task) = offer.unzip();
        // One message may carry the notes of half of the ranks.
        require_fit(body.len().saturating_add(32).saturating_mul(self.transport.ranks / 2))?;
        require_fit(task.as_ref().map_or(0, Vec::len))?;
        self.begin_with(Note::Says { body, wants_task, offer }, task);
        Ok(())
    }

    fn begin_with(&mut self, note: Note, task: Option<Vec<u8>>) {
        let mut round = Round { notes: vec![note], task, donor: None };
        self.pass_on(&mut round);
        self.open = Some(round);
    }

    /// Sends the notes in hand as many ranks back, which doubles that rank's. With all in hand, it
    /// is the task's turn.
    fn pass_on(&mut self, round: &mut Round) {
        let &Transport { rank, ranks, .. } = &self.transport;
        let count = round.notes.len();
        if count < ranks {
            let bytes = encode(&round.notes[..count.min(ranks - count)]).expect(PLAIN_DATA);
            return self.transport.send((rank + ranks - count) % ranks, bytes);
        }
        round.notes.rotate_right(rank);
        let (takers, donors) = takers_and_donors(&round.notes);
        for (taker, donor) in takers.into_iter().zip(donors) {
            if taker == rank {
                round.donor = Some(donor);
            } else if let Some(task) = round.task.take_if(|_| donor == rank) {
                self.transport.send(taker, task);
            }
        }
    }

    /// Takes the open round as far as it goes without waiting. `None` until it has ended.
    pub fn advance(&mut self) -> Result<Option<News>, Error> {
        let Some(mut round) = self.open.take() else { return Ok(None) };
        let Transport { rank, ranks, .. } = self.transport;
        while round.notes.len() < ranks || round.donor.is_some() {
            let from = round.donor.unwrap_or((rank + round.notes.len()) % ranks);
            let Some(bytes) = self.transport.receive(from) else {
                self.open = Some(round);
                return Ok(None);
            };
            if round.donor.take().is_some() {
                round.task = Some(bytes);
            } else {
                round.notes.extend(decode::<Vec<Note>>(&bytes).expect(PLAIN_DATA));
                self.pass_on(&mut round);
            }
        }

        let (takers, donors) = takers_and_donors(&round.notes);
        let mut bodies = Vec::new();
        for (rank, note) in round.notes.into_iter().enumerate() {
            self.is_closed |= matches!(note, Note::Leaves(_));
            match note {
                Note::Says { body, .. } => bodies.push(body),
                Note::Fails(reason) | Note::Leaves(reason) => {
                    self.failure.get_or_insert(Error::RankFailed { rank, reason });
                }
            }
        }
        let news =
            News { bodies, task: round.task, is_task_still_wanted: takers.len() > donors.len() };
        self.failure.clone().map_or(Ok(Some(news)), Err)
    }

    /// Waits for the open round to end, if there is one.
    pub fn finish(&mut self) -> Result<Option<News>, Error> {
        loop {
            match self.advance()? {
                None if self.is_open() => self.transport.sleep(),
                news => return Ok(news),
            }
        }
    }

    /// A whole round, which gives the `value` of each rank.
    pub fn gather<T: Serialize + DeserializeOwned>(&mut self, value: &T) -> Result<Vec<T>, Error> {
        self.begin(encode(value)?, false, None)?;
        self.finish()?.map_or(Ok(Vec::new()), |news| news.read())
    }

    /// Waits until every rank has begun a call, and makes sure that it is the same.
    pub fn begin_call(&mut self, name: &str) -> Result<(), Error> {
        self.failure.take_if(|_| !self.is_closed);
        self.failure.clone().map_or(Ok(()), Err)?;
        let names = self.gather(&name.to_owned());
        self.transport.flush();
        require_same(&names?, "another call", String::eq)
    }

    /// A last round, unless one has ended the call already. It tells of this rank's `failure`, or
    /// gives another's.
    pub fn end_call(&mut self, failure: Option<String>) -> Result<(), Error> {
        let end = self.finish().and_then(|_| self.failure.clone().map_or(Ok(()), Err));
        let end = end.and_then(|()| {
            match failure {
                Some(reason) => self.begin_with(Note::Fails(reason), None),
                None => self.begin(Vec::new(), false, None)?,
            }
            self.finish().map(drop)
        });
        self.transport.flush();
        end
    }

    /// Call between calls.
    pub fn leave(&mut self, reason: String) {
        if !self.is_closed {
            self.begin_with(Note::Leaves(reason), None);
            // The error is this rank's own.
            let _ = self.finish();
        }
    }
}

/// Why a rank's own notes can always be written and read.
const PLAIN_DATA: &str = "notes are plain data, and every rank runs this code";

/// The ranks that want a task, and those that offer one: the shallowest, and so largest, first.
fn takers_and_donors(notes: &[Note]) -> (Vec<usize>, Vec<usize>) {
    let mut takers = Vec::new();
    let mut offers = Vec::new();
    for (rank, note) in notes.iter().enumerate() {
        if let &Note::Says { wants_task, offer, .. } = note {
            takers.extend(wants_task.then_some(rank));
            offers.extend(offer.map(|depth| (depth, rank)));
        }
    }
    offers.sort_unstable();
    (takers, offers.into_iter().map(|(_, rank)| rank).collect())
}

pub fn require_same<T>(
    all: &[T],
    difference: &'static str,
    is_same: impl Fn(&T, &T) -> bool,
) -> Result<(), Error> {
    let odd = all.iter().position(|value| !is_same(value, &all[0]));
    odd.map_or(Ok(()), |rank| Err(Error::RanksDiffer { rank, difference }))
}

/// MPI counts the bytes of a message in an `i32`.
fn require_fit(bytes: usize) -> Result<(), Error> {
    i32::try_from(bytes).map(drop).map_err(|_| not_portable("a message would take 2 GiB or more"))
}

pub fn encode(value: &(impl Serialize + ?Sized)) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(not_portable)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes).map_err(not_portable)? {
        (value, []) => Ok(value),
        _ => Err(not_portable("less was read than was written")),
    }
}

pub fn not_portable(reason: impl Display) -> Error {
    Error::NotPortable { reason: reason.to_string() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_of_two_gibibytes_is_an_error() {
        assert!(super::require_fit((1 << 31) - 1).is_ok());
        assert!(super::require_fit(1 << 31).unwrap_err().to_string().contains("2 GiB"));
    }
}
