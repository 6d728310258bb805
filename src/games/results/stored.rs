//! The `serde` forms of the results whose best move the first forms left out.
//!
//! Where the other fields do not give it away, its place is added. A format with names gets the
//! field `best`. One without cannot tell that a field is missing, so there it is a further kind of
//! `stopped`.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::analysis::{Analysis, ScoredMove};
use super::solved::Payoffs;
use crate::control::{Stats, StopReason};
use crate::model::Player;

/// Begins as [`StopReason`] did when these forms were fixed, which is all that they can hold.
#[derive(Serialize, Deserialize)]
enum Stop {
    Time,
    Nodes,
    Memory,
    Cancelled,
    WithBest(Option<StopReason>, usize),
}

impl Stop {
    fn of(stopped: Option<StopReason>, best: Option<usize>) -> Option<Self> {
        Some(match (stopped, best) {
            (_, Some(best)) => Self::WithBest(stopped, best),
            (Some(StopReason::Time), _) => Self::Time,
            (Some(StopReason::Nodes), _) => Self::Nodes,
            (Some(StopReason::Memory), _) => Self::Memory,
            (stopped, None) => stopped.map(|_| Self::Cancelled)?,
        })
    }

    fn into_parts(self) -> (Option<StopReason>, Option<usize>) {
        match self {
            Self::Time => (Some(StopReason::Time), None),
            Self::Nodes => (Some(StopReason::Nodes), None),
            Self::Memory => (Some(StopReason::Memory), None),
            Self::Cancelled => (Some(StopReason::Cancelled), None),
            Self::WithBest(stopped, best) => (stopped, Some(best)),
        }
    }
}

/// `$before` and `$after` are the fields on either side of `moves`, up to `stopped`.
macro_rules! stored_with_best {
    ($type:ident as $name:literal in $module:ident, $item:ty, [$($before:ident: $before_type:ty),*], [$($after:ident: $after_type:ty),*]) => {
        mod $module {
            use super::*;

            #[derive(Serialize, Deserialize)]
            #[serde(rename = $name)]
            struct Named<Moves> {
                $($before: $before_type,)*
                moves: Moves,
                $($after: $after_type,)*
                stopped: Option<StopReason>,
                stats: Stats,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                best: Option<usize>,
            }

            #[derive(Serialize, Deserialize)]
            #[serde(rename = $name)]
            struct Positional<Moves> {
                $($before: $before_type,)*
                moves: Moves,
                $($after: $after_type,)*
                stopped: Option<Stop>,
                stats: Stats,
            }

            impl<Move: Serialize> Serialize for $type<Move> {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let &Self { $($before,)* ref moves, $($after,)* stopped, stats, best } = self;
                    if serializer.is_human_readable() {
                        return Named { $($before,)* moves, $($after,)* stopped, stats, best }.serialize(serializer);
                    }
                    Positional { $($before,)* moves, $($after,)* stopped: Stop::of(stopped, best), stats }.serialize(serializer)
                }
            }

            impl<'de, Move: Deserialize<'de>> Deserialize<'de> for $type<Move> {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let read = if deserializer.is_human_readable() {
                        let Named::<Vec<$item>> { $($before,)* moves, $($after,)* stopped, stats, best } = Named::deserialize(deserializer)?;
                        Self { $($before,)* moves, $($after,)* stopped, stats, best }
                    } else {
                        let Positional { $($before,)* moves, $($after,)* stopped, stats } = Positional::deserialize(deserializer)?;
                        let (stopped, best) = stopped.map_or((None, None), Stop::into_parts);
                        Self { $($before,)* moves, $($after,)* stopped, stats, best }
                    };
                    let is_sound = read.best.is_none_or(|best| best < read.moves.len());
                    if is_sound { Ok(read) } else { Err(D::Error::custom("`best` is not the place of a move")) }
                }
            }
        }
    };
}

stored_with_best!(Analysis as "Analysis" in analysis, ScoredMove<Move>, [to_move: Option<Player>], [depth: u32]);
stored_with_best!(Payoffs as "Payoffs" in payoffs, (Move, i32), [], []);
