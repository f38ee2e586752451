//! The procedural macros behind the dialects and the built-ins.
