//! Square waves, to and from WAV files.

use std::io::Cursor;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

/// At this rate a T88 tick is a whole number of samples.
const RATE: u32 = 48_000;
/// Leaves room for the overshoot of a player's filter.
const LEVEL: i8 = 96;

/// A signal that is being made.
pub(super) struct Signal {
    samples: Vec<i8>,
    /// The level of a cycle's first half.
    first: i8,
    /// The exact time, so that rounding to samples never adds up.
    seconds: f64,
}

impl Signal {
    pub fn new(inverted: bool) -> Self {
        Self { samples: Vec::new(), first: if inverted { -LEVEL } else { LEVEL }, seconds: 0.0 }
    }

    /// Adds `count` cycles whose halves last these seconds.
    pub fn cycles(&mut self, count: u32, [first, second]: [f64; 2]) {
        for _ in 0..count {
            self.hold(self.first, first);
            self.hold(-self.first, second);
        }
    }

    pub fn silence(&mut self, seconds: f64) {
        self.hold(0, seconds);
    }

    fn hold(&mut self, level: i8, seconds: f64) {
        self.seconds += seconds;
        self.samples.resize((self.seconds * f64::from(RATE)).round() as usize, level);
    }

    /// Mono with 8 bits, which is the one form that every tape decoder takes.
    pub fn into_wav(mut self) -> hound::Result<Vec<u8>> {
        // RIFF wants a chunk of even length, and hound adds no padding.
        self.samples.resize(self.samples.len().next_multiple_of(2), 0);
        let sample_format = SampleFormat::Int;
        let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 8, sample_format };
        let mut file = Vec::with_capacity(self.samples.len() + 64);
        let mut writer = WavWriter::new(Cursor::new(&mut file), spec)?;
        for sample in self.samples {
            writer.write_sample(sample)?;
        }
        writer.finalize()?;
        Ok(file)
    }
}

/// The first channel of a WAV file, as the times between its zero crossings.
pub(super) struct Recording {
    pub rate: u32,
    pub seconds: f64,
    /// The mean half cycle of the tone that it starts with.
    pub leader_half_micros: u64,
    /// For each half cycle, whether it is one of the long kind.
    pub long_halves: Vec<bool>,
}

impl Recording {
    pub fn read(wav: &[u8]) -> hound::Result<Self> {
        /// On both machines short halves are below 270 microseconds, and long ones above 410.
        const LONG_MICROS: u64 = 335;
        const LEADER_HALVES: usize = 1000;
        let mut reader = WavReader::new(wav)?;
        let (spec, duration) = (reader.spec(), reader.duration());
        let micros = |samples: u64| samples * 1_000_000 / u64::from(spec.sample_rate.max(1));
        let (mut long_halves, mut leader_samples) = (Vec::new(), 0);
        let (mut sign, mut samples) = (0, 0);
        for sample in reader.samples::<i32>().step_by(spec.channels.into()) {
            let next = sample?.signum();
            if next != 0 && next != sign {
                if sign != 0 {
                    long_halves.push(micros(samples) > LONG_MICROS);
                    leader_samples += if long_halves.len() <= LEADER_HALVES { samples } else { 0 };
                }
                (sign, samples) = (next, 0);
            }
            samples += 1;
        }
        Ok(Self {
            rate: spec.sample_rate,
            seconds: f64::from(duration) / f64::from(spec.sample_rate),
            leader_half_micros: micros(leader_samples) / LEADER_HALVES as u64,
            long_halves,
        })
    }
}
