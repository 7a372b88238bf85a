//! Levels, which follow from settled points.

/// The totals at which levels 2 and up begin.
const THRESHOLDS: [i64; 5] = [100, 500, 2_000, 10_000, 50_000];

pub fn level_for(total: i64) -> usize {
    1 + THRESHOLDS.iter().take_while(|&&threshold| total >= threshold).count()
}
