//! The encodings that shift between character sets: the ISO 2022 family, and HZ.
//!
//! A character's key is its bytes plus its set's offset, which makes it the key that the EUC encodings have for it.

use super::table::Table;
use super::{Encoding, MALFORMED};

const ESCAPE: u8 = 0x1B;
const SHIFT_OUT: u8 = 0x0E;
const SHIFT_IN: u8 = 0x0F;

#[derive(Clone, Copy, PartialEq)]
pub enum Shifting {
    Jis,
    /// ISO-2022-JP, which is read like JIS but is valid only without kana and the supplement.
    Internet,
    /// With Microsoft's characters, and a set for the user's own.
    Microsoft,
    /// With the two planes of JIS X 0213.
    Jis2004,
    Kddi,
    /// CP50220 and CP50221.
    Windows,
    /// CP50222, which shifts out for kana.
    WindowsShiftingOut,
    Korean,
    Hz,
}

#[derive(Clone, Copy, PartialEq)]
enum Set {
    Ascii,
    Roman,
    Kana,
    Main,
    Supplement,
}

impl Set {
    fn offset(self) -> u32 {
        match self {
            Set::Ascii => 0,
            Set::Roman => 0x100,
            Set::Kana => 0x8E80,
            Set::Main => 0x8080,
            Set::Supplement => 0x8F_8080,
        }
    }

    fn of(key: u32) -> Set {
        match key {
            ..0x100 => Set::Ascii,
            0x100..0x200 => Set::Roman,
            0x200..0xA000 => Set::Kana,
            0xA000..0x8F_0000 => Set::Main,
            _ => Set::Supplement,
        }
    }

    fn is_double(self) -> bool {
        matches!(self, Set::Main | Set::Supplement)
    }
}

impl Shifting {
    /// The set that an escape sequence selects. It has no escape byte here.
    fn selected_by(self, sequence: &[u8]) -> Option<Set> {
        use Shifting::*;
        Some(match (self, sequence) {
            (Jis2004, b"$(Q" | b"$B") => Set::Main,
            (Jis2004, b"$(P") => Set::Supplement,
            (_, b"(B") => Set::Ascii,
            (Jis2004, _) => return None,
            (_, b"$@" | b"$B" | b"$(@" | b"$(B") => Set::Main,
            (Jis | Internet | Windows | WindowsShiftingOut, b"$(D") | (Microsoft, b"$(?") => Set::Supplement,
            (Jis | Internet | Windows | WindowsShiftingOut, b"(H") => Set::Ascii,
            (_, b"(J") => Set::Roman,
            (_, b"(I") => Set::Kana,
            _ => return None,
        })
    }

    fn has_shift_bytes(self) -> bool {
        matches!(
            self,
            Shifting::Jis | Shifting::Internet | Shifting::Windows | Shifting::WindowsShiftingOut | Shifting::Korean
        )
    }

    pub fn decode(self, own_table: &Table, mut bytes: &[u8]) -> Vec<u32> {
        let (mut set, mut table, mut codes) = (Set::Ascii, own_table, Vec::new());
        let reads_past_ascii = matches!(self, Shifting::Windows | Shifting::WindowsShiftingOut);
        let last_lead = if reads_past_ascii {
            0x97
        } else if matches!(self, Shifting::Kddi | Shifting::Microsoft) {
            0x7F
        } else {
            b'~'
        };
        let has_high_kana = !matches!(self, Shifting::Jis2004 | Shifting::Korean | Shifting::Hz);
        while let Some(&byte) = bytes.split_off_first() {
            match byte {
                b'~' if self == Shifting::Hz => match (bytes.split_off_first(), set) {
                    (Some(b'{'), Set::Ascii) => set = Set::Main,
                    (Some(b'}'), Set::Main) => set = Set::Ascii,
                    (Some(b'~'), Set::Ascii) => codes.push(byte.into()),
                    (Some(b'\n'), _) | (None, Set::Ascii) => {}
                    _ => codes.push(MALFORMED),
                },
                ESCAPE if self == Shifting::Korean => {
                    if b"$)C".iter().all(|expected| bytes.split_off_first() == Some(expected)) {
                        set = Set::Ascii;
                    } else {
                        codes.push(MALFORMED);
                    }
                }
                ESCAPE if self != Shifting::Hz => {
                    let before = bytes;
                    let sequence = take_escape(&mut bytes);
                    if let Some(selected) = self.selected_by(sequence) {
                        set = selected;
                        // JIS X 0213 has added to the older set, and changed a few characters.
                        table = if self == Shifting::Jis2004 && sequence == b"$B" { older_table() } else { own_table };
                        continue;
                    }
                    codes.push(MALFORMED);
                    let is_cut_short = bytes.is_empty() && matches!(sequence, b"$" | b"(" | b"$(");
                    // Some keep what seemed to start a sequence as text, and read its last byte again.
                    if self.has_shift_bytes()
                        && !is_cut_short
                        && let [start @ .., _] = sequence
                    {
                        codes.extend(start.iter().copied().map(u32::from));
                        bytes = &before[start.len()..];
                    }
                }
                SHIFT_OUT if self == Shifting::Korean => set = Set::Main,
                SHIFT_OUT if self.has_shift_bytes() => set = Set::Kana,
                SHIFT_IN if self.has_shift_bytes() => set = Set::Ascii,
                ..=b' ' | 0x7F if set == Set::Main && matches!(self, Shifting::Korean | Shifting::Hz) => {
                    codes.push(MALFORMED)
                }
                // GB 2312 has no such rows, so the next byte starts afresh.
                0x2A..=0x2F | 0x78..=0x7D if set == Set::Main && self == Shifting::Hz => codes.push(MALFORMED),
                b'!'.. if set.is_double() && byte <= last_lead => match bytes.split_off_first() {
                    Some(&second @ b'!'..=b'~') => {
                        table.push_read(u32::from(u16::from_be_bytes([byte, second])) + set.offset(), &mut codes);
                    }
                    _ => codes.push(MALFORMED),
                },
                b'!'..=b'~' if set != Set::Ascii => table.push_read(u32::from(byte) + set.offset(), &mut codes),
                0xA1..=0xDF if has_high_kana => codes.push(u32::from(byte) - 0xA1 + u32::from('｡')),
                0x80.. => codes.push(MALFORMED),
                _ => codes.push(byte.into()),
            }
        }
        codes
    }

    /// What text must do to pass for valid, besides decoding: keep to the standard's own shifts, and end in ASCII.
    pub fn is_orderly(self, bytes: &[u8]) -> bool {
        let allowed: &[&[u8]] = match self {
            Shifting::Jis => &[b"(B", b"(H", b"(J", b"(I", b"$@", b"$B", b"$(@", b"$(B", b"$(D"],
            Shifting::Internet => &[b"(B", b"(J", b"$@", b"$B"],
            _ => return true,
        };
        let escapes = || memchr::memchr_iter(ESCAPE, bytes).map(|at| take_escape(&mut &bytes[at + 1..]));
        let last_shift = bytes.iter().rfind(|byte| [SHIFT_IN, SHIFT_OUT].contains(byte));
        let are_shifts_fine = if self == Shifting::Jis {
            last_shift != Some(&SHIFT_OUT)
        } else {
            last_shift.is_none() && bytes.is_ascii()
        };
        are_shifts_fine
            && escapes().all(|escape| allowed.contains(&escape))
            && escapes().next_back().is_none_or(|last| last == b"(B" || last == b"(H")
    }

    fn shift(self, from: Set, to: Set) -> &'static [u8] {
        match (self, from, to) {
            _ if from == to => b"",
            (Shifting::Hz, _, Set::Ascii) => b"~}",
            (Shifting::Hz, ..) => b"~{",
            (Shifting::Korean, _, Set::Ascii) | (Shifting::WindowsShiftingOut, Set::Kana, Set::Ascii) => &[SHIFT_IN],
            (Shifting::Korean, ..) | (Shifting::WindowsShiftingOut, _, Set::Kana) => &[SHIFT_OUT],
            (Shifting::WindowsShiftingOut, Set::Kana, Set::Main) => b"\x0F\x1B$B",
            (Shifting::WindowsShiftingOut, Set::Kana, Set::Roman) => b"\x0F\x1B(J",
            (Shifting::Jis2004, _, Set::Main) => b"\x1B$(Q",
            (Shifting::Jis2004, _, Set::Supplement) => b"\x1B$(P",
            (Shifting::Microsoft, _, Set::Supplement) => b"\x1B$(?",
            (.., Set::Ascii) => b"\x1B(B",
            (.., Set::Roman) => b"\x1B(J",
            (.., Set::Kana) => b"\x1B(I",
            (.., Set::Main) => b"\x1B$B",
            (.., Set::Supplement) => b"\x1B$(D",
        }
    }

    pub fn encode(self, keys: &[u32]) -> Vec<u8> {
        let (mut set, mut out) = (Set::Ascii, Vec::new());
        if self == Shifting::Korean && !keys.is_empty() {
            out.extend(b"\x1B$)C");
        }
        for &key in keys {
            let wanted = Set::of(key);
            out.extend(self.shift(set, wanted));
            set = wanted;
            let [.., first, second] = (key - set.offset()).to_be_bytes();
            if set.is_double() {
                out.push(first);
            } else if self == Shifting::Hz && second == b'~' {
                out.push(b'~');
            }
            out.push(second);
        }
        out.extend(self.shift(set, Set::Ascii));
        out
    }
}

fn older_table() -> &'static Table {
    Encoding::named(b"JIS").and_then(|jis| jis.scheme.table()).expect("JIS has a table")
}

/// Takes what follows an escape byte, up to the first byte that shows it to be no sequence.
fn take_escape<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let length = match bytes {
        [b'$', b'(', ..] => 3,
        [b'$' | b'(', ..] => 2,
        _ => 1,
    };
    bytes.split_off(..length.min(bytes.len())).unwrap_or_default()
}
