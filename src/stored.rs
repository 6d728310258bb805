//! The `serde` forms that are not derived. What one release writes, every later one must read, so
//! none of them shows how a type is packed, and each is checked when it is read.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Score, fifteen, tictactoe};

/// Stores a type as `$form`, by a function each way.
macro_rules! stored_as {
    ($type:ty, $form:ty, $write:expr, $read:expr) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let write: fn(&Self) -> $form = $write;
                write(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let read: fn($form) -> Result<Self, _> = $read;
                read(<$form>::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    };
}

stored_as!(fifteen::Board, String, |board| format!("{board:#}"), |text| text.parse());
stored_as!(tictactoe::Board, String, |board| board.to_string(), |text| text.parse());
stored_as!(tictactoe::Cell, u8, |cell| cell.0 + 1, |number| match number {
    1..=64 => Ok(Self(number - 1)),
    _ => Err("a cell's number is from 1 to 64"),
});

#[derive(Serialize, Deserialize)]
struct StoredScore {
    value: i32,
    plies: Option<u32>,
}

stored_as!(
    Score,
    StoredScore,
    |score| StoredScore { value: score.value(), plies: score.plies() },
    |stored| {
        match stored.plies {
            None => Ok(Self::from_estimate(stored.value)),
            Some(plies) if stored.value != 0 && i32::try_from(plies).is_ok() => {
                Ok(Self::from_payoff(stored.value, plies))
            }
            Some(_) => Err("a win has a margin other than 0, and fewer than 2^31 plies"),
        }
    }
);
