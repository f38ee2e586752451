//! Converts Japanese text between half and full width, and between hiragana and katakana.

use sengi_core::error::argument_error;
use sengi_core::{Raw, Str, Throws, builtin};

use crate::text::Text;

/// What the half-width characters from U+FF61 on stand for.
const FULL_WIDTH: &str = "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン゛゜";
const FIRST_HALF_WIDTH: u32 = 0xFF61;
const HIRAGANA_TO_KATAKANA: i32 = 0x60;
const ASCII_TO_FULL_WIDTH: i32 = 0xFEE0;

fn moved(character: char, distance: i32) -> char {
    char::from_u32(u32::from(character).wrapping_add_signed(distance)).unwrap_or(character)
}

/// The one katakana for a plain one and a half-width mark.
fn with_mark(plain: char, mark: char) -> Option<char> {
    match mark {
        'ﾞ' if plain == 'ウ' => Some('ヴ'),
        'ﾞ' if "カキクケコサシスセソタチツテトハヒフヘホ".contains(plain) => {
            Some(moved(plain, 1))
        }
        'ﾟ' if "ハヒフヘホ".contains(plain) => Some(moved(plain, 2)),
        _ => None,
    }
}

fn half_width(katakana: char) -> Option<String> {
    let katakana =
        "ヮヰヱ".chars().zip("ワイエ".chars()).find(|(rare, _)| *rare == katakana).map_or(katakana, |(_, usual)| usual);
    FULL_WIDTH.chars().zip(FIRST_HALF_WIDTH..).find_map(|(plain, code)| {
        let mark = ['ﾞ', 'ﾟ'].into_iter().find(|&mark| with_mark(plain, mark) == Some(katakana));
        (plain == katakana || mark.is_some()).then(|| char::from_u32(code).into_iter().chain(mark).collect())
    })
}

/// Whether the flags for all, for letters or for digits cover an ASCII character.
fn covers([all, letters, digits]: [bool; 3], ascii: char) -> bool {
    all && matches!(ascii, '!'..='}') && !"\"'\\".contains(ascii)
        || letters && ascii.is_ascii_alphabetic()
        || digits && ascii.is_ascii_digit()
}

fn convert(text: &str, mode: &[u8]) -> String {
    const SIGNS: [(char, &str); 4] = [('\\', "￥＼"), ('~', "￣‾"), ('\'', "’‘"), ('"', "”“")];
    let has = |flag: u8| mode.contains(&flag);
    let (mut out, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        let narrow = match character {
            'ァ'..='ヴ' if has(b'k') => half_width(character),
            'ぁ'..='ん' if has(b'h') => half_width(moved(character, HIRAGANA_TO_KATAKANA)),
            '、' | '。' | '「' | '」' | '゛' | '゜' | '・' | 'ー' if has(b'k') || has(b'h') => {
                half_width(character)
            }
            _ => None,
        };
        let single = match character {
            _ if let Some(narrow) = narrow => {
                out.push_str(&narrow);
                continue;
            }
            ' ' if has(b'S') => '\u{3000}',
            '\u{3000}' if has(b's') => ' ',
            '−' if has(b'a') => '-',
            '¥' if has(b'M') => '￥',
            '‾' if has(b'M') => '￣',
            _ if covers(b"ARN".map(has), character) => moved(character, ASCII_TO_FULL_WIDTH),
            '！'..='｝' if covers(b"arn".map(has), moved(character, -ASCII_TO_FULL_WIDTH)) => {
                moved(character, -ASCII_TO_FULL_WIDTH)
            }
            _ if has(b'M')
                && let Some((_, wide)) = SIGNS.iter().find(|(sign, _)| *sign == character) =>
            {
                wide.chars().next().unwrap_or(character)
            }
            _ if has(b'm')
                && let Some((sign, _)) = SIGNS.iter().find(|(_, wide)| wide.contains(character)) =>
            {
                *sign
            }
            '｡'..='ﾟ' if has(b'K') || has(b'H') => {
                let plain =
                    FULL_WIDTH.chars().nth((u32::from(character) - FIRST_HALF_WIDTH) as usize).unwrap_or(character);
                let marked = characters
                    .peek()
                    .and_then(|&mark| with_mark(plain, mark))
                    .filter(|&marked| has(b'V') && (has(b'K') || marked != 'ヴ'));
                match marked.inspect(|_| _ = characters.next()).unwrap_or(plain) {
                    katakana @ 'ァ'..='ン' if has(b'H') => moved(katakana, -HIRAGANA_TO_KATAKANA),
                    other => other,
                }
            }
            'ぁ'..='ん' | 'ゝ' | 'ゞ' if has(b'C') => moved(character, HIRAGANA_TO_KATAKANA),
            'ァ'..='ン' | 'ヽ' | 'ヾ' if has(b'c') => moved(character, -HIRAGANA_TO_KATAKANA),
            _ => character,
        };
        out.push(single);
    }
    out
}

#[builtin]
fn mb_convert_kana(
    string: &Str,
    #[default("KV")] mode: &[u8],
    #[default(null)] encoding: Option<&[u8]>,
) -> Throws<Str> {
    if let Some(&flag) = mode.iter().find(|flag| !b"ARNSKHMCarnskhmcV".contains(flag)) {
        return Err(argument_error(2, format_args!("contains invalid flag: '{}'", Raw(&[flag]))));
    }
    let mut opposites = "Aa Ar An aR aN Rr Nn Ss Kk Hh Mm Cc HK hC hc kC kc".split(' ');
    if let Some(pair) = opposites.find(|pair| pair.bytes().all(|flag| mode.contains(&flag))) {
        return Err(argument_error(2, format_args!("must not combine '{}' and '{}' flags", &pair[..1], &pair[1..])));
    }
    let text = Text::of(string, encoding, 3)?;
    Ok(text.encode(&convert(&text.characters, mode)))
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn marks_join_and_part() {
        assert_eq!(convert("ｶﾞﾊﾟｰ a1", b"KVN"), "ガパー a１");
        assert_eq!(convert("ガぱＡ", b"kha"), "ｶﾞﾊﾟA");
    }
}
