//! Clocks, and waiting.

use std::time::{Duration, Instant};

use chrono::{Local, TimeZone, Utc};
use num_traits::ToPrimitive;

use crate::builtins::streams;
use crate::value::{Error, NIL, Value};
use crate::vm::{Vm, builtins};

/// The seconds from 1900 to 1970.
pub(crate) const UNIX_EPOCH_AS_UNIVERSAL_TIME: i64 = 2_208_988_800;
/// How long `sleep` goes without looking for Ctrl-C or the time limit.
const NAP: Duration = Duration::from_millis(20);

struct Started(Instant);

impl Default for Started {
    fn default() -> Started {
        Started(Instant::now())
    }
}

pub(super) fn start(vm: &mut Vm) {
    vm.state::<Started>();
    vm.define_constant("internal-time-units-per-second", Value::fixnum(1_000_000));
}

fn internal_time(duration: Duration) -> Value {
    Value::fixnum(duration.as_micros() as i64)
}

builtins! {
    /// The time since rlisp started, in `internal-time-units-per-second`.
    "get-internal-real-time" () |vm| { Ok(internal_time(vm.state::<Started>().0.elapsed())) }

    /// The processor time that rlisp has used, in `internal-time-units-per-second`.
    "get-internal-run-time" () |vm| {
        let used = cpu_time::ProcessTime::try_now().map(|time| time.as_duration());
        Ok(internal_time(used.unwrap_or_else(|_| vm.state::<Started>().0.elapsed())))
    }

    /// The seconds since the start of 1900, in Greenwich.
    "get-universal-time" () |_| {
        Ok(Value::fixnum(Utc::now().timestamp() + UNIX_EPOCH_AS_UNIVERSAL_TIME))
    }

    /// How many seconds the local clock is behind Greenwich at `universal-time`.
    "%seconds-west" (universal_time) |_| {
        let seconds = universal_time.as_fixnum().unwrap_or(0) - UNIX_EPOCH_AS_UNIVERSAL_TIME;
        let local = Local.timestamp_opt(seconds, 0).single();
        Ok(Value::fixnum(local.map_or(0, |local| local.offset().utc_minus_local().into())))
    }

    /// Waits for `seconds`, which may have a fraction.
    "sleep" (seconds) |vm| {
        let length = vm.heap.exact(seconds).and_then(|exact| exact.to_f64()).filter(|&n| n >= 0.0);
        let length = length.ok_or_else(|| Error::wrong_type(seconds, "(real 0)"))?;
        let length = Duration::try_from_secs_f64(length).unwrap_or(Duration::MAX);
        streams::flush(vm)?;
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            vm.heap.poll()?;
            std::thread::sleep(left.min(NAP));
        }
        Ok(NIL)
    }
}
