//! What the search of a position gives back, and the window that it is asked about.

/// From Max's side. A value at or below alpha is only an upper bound, and one at or above beta only
/// a lower bound.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: f64,
    pub beta: f64,
}

impl Window {
    pub const FULL: Self = Self { alpha: f64::NEG_INFINITY, beta: f64::INFINITY };
}

#[derive(Clone, Copy)]
pub struct Value {
    pub number: f64,
    /// The depth from which on it holds, if it is [final](Self::is_final). Else it says what ended
    /// the lines that it rests on. Either way, a parent has the greatest of its children's.
    pub height: u32,
}

impl Value {
    /// Some lines were too unlikely to follow, and none reached the horizon.
    pub const CUT_OFF: u32 = u32::MAX - 1;
    pub const AT_HORIZON: u32 = u32::MAX;

    #[inline(always)]
    pub fn certain(number: f64) -> Self {
        Self { number, height: 0 }
    }

    #[inline(always)]
    pub fn is_final(self) -> bool {
        self.height < Self::CUT_OFF
    }

    /// Whether more depth could change it.
    pub fn is_open(self) -> bool {
        self.height == Self::AT_HORIZON
    }
}
