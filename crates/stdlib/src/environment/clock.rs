//! Clocks, and waiting.

use std::any::Any;
use std::time::Duration;

use super::access::{lacking, system};
use crate::streams;
use runtime::builtins;
use runtime::system::Clock;
use runtime::value::{Error, NIL, Request, Result, Value};
use runtime::vm::Vm;

/// The seconds from 1900 to 1970.
pub(crate) const UNIX_EPOCH_AS_UNIVERSAL_TIME: i64 = 2_208_988_800;
/// How long `sleep` goes without looking for Ctrl-C or the time limit.
const NAP: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Started(Duration);

/// The deadline that the system's alarm is set for, and what keeps it set.
#[derive(Default)]
struct Alarm(Option<(Duration, Box<dyn Any>)>);

pub(super) fn start(vm: &mut Vm) {
    vm.state::<Started>().0 = time(vm, Clock::Steady).unwrap_or_default();
    vm.define_constant("internal-time-units-per-second", Value::fixnum(1_000_000));
}

fn time(vm: &mut Vm, clock: Clock) -> Result<Duration> {
    system(vm).time(clock).map_err(|error| lacking("the time from a clock", &error))
}

/// The time since the interpreter started.
pub(crate) fn uptime(vm: &mut Vm) -> Result<Duration> {
    Ok(time(vm, Clock::Steady)?.saturating_sub(vm.state::<Started>().0))
}

fn internal_time(duration: Duration) -> Value {
    Value::fixnum(duration.as_micros() as i64)
}

fn set_alarm(vm: &mut Vm, deadline: Duration) -> Result<()> {
    vm.signals.note_alarm_set();
    let (delay, interrupts) = (deadline.saturating_sub(uptime(vm)?), vm.heap.interrupts().clone());
    if delay.is_zero() {
        interrupts.request(Request::Alarm);
    } else if vm.state::<Alarm>().0.as_ref().is_none_or(|(set_for, _)| *set_for != deadline) {
        let keeper =
            system(vm).set_alarm(delay, Box::new(move || interrupts.request(Request::Alarm)));
        let keeper = keeper.map_err(|error| lacking("an alarm clock", &error))?;
        vm.state::<Alarm>().0 = Some((deadline, keeper));
    }
    Ok(())
}

builtins! {
    /// The time since rlisp started, in `internal-time-units-per-second`.
    "get-internal-real-time" () |vm| { uptime(vm).map(internal_time) }

    /// The processor time that rlisp has used, in `internal-time-units-per-second`.
    "get-internal-run-time" () |vm| {
        time(vm, Clock::Processor).or_else(|_| uptime(vm)).map(internal_time)
    }

    /// The seconds since the start of 1900, in Greenwich.
    "get-universal-time" () |vm| {
        let seconds = time(vm, Clock::Calendar)?.as_secs() as i64;
        Ok(vm.heap.integer(seconds + UNIX_EPOCH_AS_UNIVERSAL_TIME))
    }

    /// How many seconds the local clock is behind Greenwich at `universal-time`.
    "%seconds-west" (universal_time) |vm| {
        let seconds = universal_time.as_fixnum().unwrap_or(0) - UNIX_EPOCH_AS_UNIVERSAL_TIME;
        Ok(Value::fixnum(system(vm).seconds_west(seconds).into()))
    }

    /// Has `%answer-alarm` called at the internal real time `deadline` and no other; NIL is never.
    "%set-alarm" (deadline) |vm| {
        match deadline.as_fixnum() {
            Some(deadline) => set_alarm(vm, Duration::from_micros(deadline.max(0) as u64))?,
            None => vm.state::<Alarm>().0 = None,
        }
        Ok(NIL)
    }

    /// Waits for `seconds`, which may have a fraction.
    "sleep" (seconds) |vm| {
        let length = vm.heap.exact(seconds).map(|exact| exact.to_f64().value()).filter(|&n| n >= 0.0);
        let length = length.ok_or_else(|| Error::wrong_type(seconds, "(real 0)"))?;
        let length = Duration::try_from_secs_f64(length).unwrap_or(Duration::MAX);
        streams::flush(vm)?;
        let start = uptime(vm)?;
        while let Some(left) = length.checked_sub(uptime(vm)? - start) {
            vm.heap.poll()?;
            vm.answer_alarm()?;
            system(vm).sleep(left.min(NAP));
        }
        Ok(NIL)
    }
}
