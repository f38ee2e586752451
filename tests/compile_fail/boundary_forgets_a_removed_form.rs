use sengi_dialects::memops::{Lower, Op};

struct Forgetful;

impl Lower for Forgetful {
    fn carry(&mut self, _: Op) {}
}

fn main() {}
