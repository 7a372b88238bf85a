use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How often a section is ranked. It is written as a number of minutes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum Cadence {
    Busy,
    #[default]
    Usual,
    Quiet,
}

impl From<Cadence> for u8 {
    fn from(cadence: Cadence) -> Self {
        match cadence {
            Cadence::Busy => 5,
            Cadence::Usual => 10,
            Cadence::Quiet => 30,
        }
    }
}

impl TryFrom<u8> for Cadence {
    type Error = &'static str;

    fn try_from(minutes: u8) -> Result<Self, Self::Error> {
        let mut all = [Self::Busy, Self::Usual, Self::Quiet].into_iter();
        all.find(|&cadence| u8::from(cadence) == minutes).ok_or("must be 5, 10 or 30")
    }
}

impl Cadence {
    fn seconds(self) -> i64 {
        60 * i64::from(u8::from(self))
    }

    /// The number of the ranking period that `time` is in.
    pub fn turn(self, time: Timestamp) -> usize {
        usize::try_from(time.as_second() / self.seconds()).unwrap_or(0)
    }

    /// The start of the next period. A ranking runs a little after its tick, so adding one period
    /// to `ranked_at` would always miss the next tick.
    pub fn due_after(self, ranked_at: Timestamp) -> Timestamp {
        let next = (ranked_at.as_second().div_euclid(self.seconds()) + 1) * self.seconds();
        Timestamp::from_second(next).unwrap_or(Timestamp::MAX)
    }
}
