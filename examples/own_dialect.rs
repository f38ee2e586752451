//! A dialect of one's own, which borrows jumps and branches from Sengi's, and the generic passes at work on it.

use sengi::dialects as sengi_dialects;
use sengi::passes::generic::{cse::cse, dead_code::dead_code, editor::Cursor};
use sengi_dialects::abi::program::Position;
use sengi_dialects::function::{Heat, Values};
use sengi_dialects::mir::Declarations;
use sengi_dialects::ssa::{Branch, Jump};
use sengi_dialects::word::Width;
use sengi_dialects::{Effect, Function, Semantics, Value, dialects, print};

dialects! {
    /// Sound, as words that are mixed and played.
    pub Audio: Width {
        = Jump
        = Branch
        + Tone { pitch: u32 }
        + Mix { left: Value, right: Value }
        + Play { sound: Value }
        + Stop {}
    }
}

impl Semantics<Width> for audio::Tone {}
impl Semantics<Width> for audio::Mix {}

impl Semantics<Width> for audio::Play {
    fn effect(&self, _: &Values<Width>) -> Effect {
        Effect::Writes
    }
}

impl Semantics<Width> for audio::Stop {
    fn is_terminator(&self) -> bool {
        true
    }
}

/// A function that makes one tone twice and another for nothing, after `cse` and `dead-code`.
pub fn tidied() -> String {
    let mut func = Function::<Audio>::new("chord".into(), Heat::Hot);
    func.origins.alloc(Position { callee: 0, line: 1, caller: Position::OUTERMOST });
    let mut cursor = Cursor::new(func);
    let [left, right, _] = [440, 440, 880].map(|pitch| cursor.emit(audio::Tone { pitch }, Width::Word));
    let sound = cursor.emit(audio::Mix { left, right }, Width::Word);
    cursor.push(audio::Play { sound });
    cursor.push(audio::Stop {});
    print::function(&dead_code(cse(cursor.func)), &Declarations::default())
}

// The tests include this file as a module.
#[cfg(not(test))]
fn main() {
    print!("{}", tidied());
}
