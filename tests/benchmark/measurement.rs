//! What one run of a command costs.

use std::io::read_to_string;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Measurement {
    pub printed: String,
    pub cpu_seconds: f64,
    pub clock_seconds: f64,
    pub peak_mib: f64,
}

impl Measurement {
    pub fn of(command: &mut Command) -> Measurement {
        let started = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn().expect("the command starts");
        let printed = read_to_string(child.stdout.take().unwrap()).unwrap();
        let ended = child.wait4().unwrap();
        assert!(ended.status.success(), "{command:?} fails: {printed}");
        Measurement {
            printed,
            cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            clock_seconds: started.elapsed().as_secs_f64(),
            peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20),
        }
    }
}

/// The least of some samples, which is the one that the rest of the machine disturbed least.
pub fn least(samples: usize, mut sample: impl FnMut() -> f64) -> f64 {
    (0..samples).map(|_| sample()).fold(f64::INFINITY, f64::min)
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
