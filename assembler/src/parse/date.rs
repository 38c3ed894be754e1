//! The date that a source sees: that of `Options::timestamp` in UTC, never the clock's.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Date {
    pub year: i64,
    /// Both from 1.
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

impl Date {
    /// The date so many seconds after 1970 began.
    pub fn at(timestamp: i64) -> Self {
        /// The calendar repeats every 400 years.
        const DAYS_IN_CYCLE: i64 = 146_097;
        let (days, seconds) = (timestamp.div_euclid(86_400), timestamp.rem_euclid(86_400));
        let mut year = 1970 + days.div_euclid(DAYS_IN_CYCLE) * 400;
        let (mut month, mut day) = (1, days.rem_euclid(DAYS_IN_CYCLE) + 1);
        loop {
            let length = match month {
                2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            };
            if day <= length {
                let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
                return Self { year, month, day, hour, minute, second };
            }
            (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Date;

    #[test]
    fn dates_agree_with_the_date_command() {
        let fields = |timestamp| {
            let Date { year, month, day, hour, minute, second } = Date::at(timestamp);
            [year, month, day, hour, minute, second]
        };
        assert_eq!(fields(0), [1970, 1, 1, 0, 0, 0]);
        assert_eq!(fields(-1), [1969, 12, 31, 23, 59, 59]);
        assert_eq!(fields(951_827_696), [2000, 2, 29, 12, 34, 56]);
        assert_eq!(fields(4_107_542_400), [2100, 3, 1, 0, 0, 0]);
    }
}
