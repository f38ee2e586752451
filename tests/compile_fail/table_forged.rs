use sengi_dialects::facts::Analyzed;
use sengi_dialects::{Function, Ssa};
use sengi_passes::ssa::infer_encodings::{Encodings, WithEncodings};

fn claim(func: Function<Ssa>) -> WithEncodings {
    Analyzed::from(func).with_encoding(|_| Encodings {})
}

fn main() {}
