//! The names of the encodings, in the order in which PHP lists them.

use std::sync::OnceLock;

use encoding_rs as web;

use super::Scheme::{
    self, Ascii, Base64, Gb18030, HtmlEntities, Latin1, Listed, MobileUtf8, Multibyte, QuotedPrintable, SingleByte,
    Utf8, Uuencode,
};
use super::{Encoding, Order, Shifting, Table, Utf7, Wide};

const fn encoding(
    name: &'static str,
    mime_name: &'static str,
    aliases: &'static [&'static str],
    scheme: Scheme,
) -> Encoding {
    Encoding { name, mime_name, aliases, scheme, characters: OnceLock::new() }
}

macro_rules! table {
    ($name:literal) => {{
        static TABLE: Table = Table::new(include_str!(concat!("../../tables/", $name, ".txt")));
        &TABLE
    }};
}

pub static UTF8: &Encoding = &ENCODINGS[18];
pub static ASCII: &Encoding = &ENCODINGS[21];

pub static ENCODINGS: [Encoding; 79] = [
    encoding("BASE64", "BASE64", &[], Base64),
    encoding("UUENCODE", "x-uuencode", &[], Uuencode),
    encoding("HTML-ENTITIES", "HTML-ENTITIES", &["HTML", "html"], HtmlEntities),
    encoding("Quoted-Printable", "Quoted-Printable", &["qprint"], QuotedPrintable),
    encoding("7bit", "7bit", &[], Ascii),
    encoding("8bit", "8bit", &["binary"], Latin1),
    encoding("UCS-4", "UCS-4", &["ISO-10646-UCS-4", "UCS4"], Scheme::Wide(Wide::Ucs4, Order::Marked)),
    encoding("UCS-4BE", "UCS-4BE", &["byte4be"], Scheme::Wide(Wide::Ucs4, Order::Big)),
    encoding("UCS-4LE", "UCS-4LE", &["byte4le"], Scheme::Wide(Wide::Ucs4, Order::Little)),
    encoding("UCS-2", "UCS-2", &["ISO-10646-UCS-2", "UCS2", "UNICODE"], Scheme::Wide(Wide::Ucs2, Order::Marked)),
    encoding("UCS-2BE", "UCS-2BE", &["byte2be"], Scheme::Wide(Wide::Ucs2, Order::Big)),
    encoding("UCS-2LE", "UCS-2LE", &["byte2le"], Scheme::Wide(Wide::Ucs2, Order::Little)),
    encoding("UTF-32", "UTF-32", &["utf32"], Scheme::Wide(Wide::Utf32, Order::Marked)),
    encoding("UTF-32BE", "UTF-32BE", &[], Scheme::Wide(Wide::Utf32, Order::Big)),
    encoding("UTF-32LE", "UTF-32LE", &[], Scheme::Wide(Wide::Utf32, Order::Little)),
    encoding("UTF-16", "UTF-16", &["utf16"], Scheme::Wide(Wide::Utf16, Order::Marked)),
    encoding("UTF-16BE", "UTF-16BE", &[], Scheme::Wide(Wide::Utf16, Order::Big)),
    encoding("UTF-16LE", "UTF-16LE", &[], Scheme::Wide(Wide::Utf16, Order::Little)),
    encoding("UTF-8", "UTF-8", &["utf8"], Utf8),
    encoding("UTF-7", "UTF-7", &["utf7"], Scheme::Utf7(Utf7::Standard)),
    encoding("UTF7-IMAP", "", &["mUTF-7"], Scheme::Utf7(Utf7::Imap)),
    encoding(
        "ASCII",
        "US-ASCII",
        &[
            "ANSI_X3.4-1968",
            "iso-ir-6",
            "ANSI_X3.4-1986",
            "ISO_646.irv:1991",
            "US-ASCII",
            "ISO646-US",
            "us",
            "IBM367",
            "IBM-367",
            "cp367",
            "csASCII",
        ],
        Ascii,
    ),
    encoding("EUC-JP", "EUC-JP", &["EUC", "EUC_JP", "eucJP", "x-euc-jp"], Multibyte(table!("euc-jp"))),
    encoding("SJIS", "Shift_JIS", &["x-sjis", "SHIFT-JIS"], Multibyte(table!("sjis"))),
    encoding("eucJP-win", "EUC-JP", &["eucJP-open", "eucJP-ms"], Multibyte(table!("eucjp-win"))),
    encoding("EUC-JP-2004", "EUC-JP", &["EUC_JP-2004"], Multibyte(table!("euc-jp-2004"))),
    encoding(
        "SJIS-Mobile#DOCOMO",
        "Shift_JIS",
        &["SJIS-DOCOMO", "shift_jis-imode", "x-sjis-emoji-docomo"],
        Multibyte(table!("sjis-mobile-docomo")),
    ),
    encoding(
        "SJIS-Mobile#KDDI",
        "Shift_JIS",
        &["SJIS-KDDI", "shift_jis-kddi", "x-sjis-emoji-kddi"],
        Multibyte(table!("sjis-mobile-kddi")),
    ),
    encoding(
        "SJIS-Mobile#SOFTBANK",
        "Shift_JIS",
        &["SJIS-SOFTBANK", "shift_jis-softbank", "x-sjis-emoji-softbank"],
        Multibyte(table!("sjis-mobile-softbank")),
    ),
    encoding("SJIS-mac", "Shift_JIS", &["MacJapanese", "x-Mac-Japanese"], Multibyte(table!("sjis-mac"))),
    encoding("SJIS-2004", "Shift_JIS", &["SJIS2004", "Shift_JIS-2004"], Multibyte(table!("sjis-2004"))),
    encoding(
        "UTF-8-Mobile#DOCOMO",
        "UTF-8",
        &["UTF-8-DOCOMO", "UTF8-DOCOMO"],
        MobileUtf8(table!("utf-8-mobile-docomo")),
    ),
    encoding("UTF-8-Mobile#KDDI-A", "UTF-8", &[], MobileUtf8(table!("utf-8-mobile-kddi-a"))),
    encoding(
        "UTF-8-Mobile#KDDI-B",
        "UTF-8",
        &["UTF-8-Mobile#KDDI", "UTF-8-KDDI", "UTF8-KDDI"],
        MobileUtf8(table!("utf-8-mobile-kddi-b")),
    ),
    encoding(
        "UTF-8-Mobile#SOFTBANK",
        "UTF-8",
        &["UTF-8-SOFTBANK", "UTF8-SOFTBANK"],
        MobileUtf8(table!("utf-8-mobile-softbank")),
    ),
    encoding("CP932", "Shift_JIS", &["MS932", "Windows-31J", "MS_Kanji"], Multibyte(table!("cp932"))),
    encoding("SJIS-win", "Shift_JIS", &["SJIS-ms", "SJIS-open"], Multibyte(table!("sjis-win"))),
    encoding("CP51932", "CP51932", &["cp51932"], Multibyte(table!("cp51932"))),
    encoding("JIS", "ISO-2022-JP", &[], Scheme::Shifting(Shifting::Jis, table!("jis"))),
    encoding("ISO-2022-JP", "ISO-2022-JP", &[], Scheme::Shifting(Shifting::Internet, table!("iso-2022-jp"))),
    encoding(
        "ISO-2022-JP-MS",
        "ISO-2022-JP",
        &["ISO2022JPMS"],
        Scheme::Shifting(Shifting::Microsoft, table!("iso-2022-jp-ms")),
    ),
    encoding("GB18030", "GB18030", &["gb-18030", "gb-18030-2000"], Gb18030(table!("gb18030"))),
    encoding("GB18030-2022", "GB18030-2022", &[], Gb18030(table!("gb18030-2022"))),
    encoding("Windows-1252", "Windows-1252", &["cp1252"], SingleByte(&web::WINDOWS_1252_INIT, false)),
    encoding(
        "Windows-1254",
        "Windows-1254",
        &["CP1254", "CP-1254", "WINDOWS-1254"],
        SingleByte(&web::WINDOWS_1254_INIT, false),
    ),
    encoding("ISO-8859-1", "ISO-8859-1", &["ISO8859-1", "latin1"], Latin1),
    encoding("ISO-8859-2", "ISO-8859-2", &["ISO8859-2", "latin2"], SingleByte(&web::ISO_8859_2_INIT, true)),
    encoding("ISO-8859-3", "ISO-8859-3", &["ISO8859-3", "latin3"], SingleByte(&web::ISO_8859_3_INIT, true)),
    encoding("ISO-8859-4", "ISO-8859-4", &["ISO8859-4", "latin4"], SingleByte(&web::ISO_8859_4_INIT, true)),
    encoding("ISO-8859-5", "ISO-8859-5", &["ISO8859-5", "cyrillic"], SingleByte(&web::ISO_8859_5_INIT, true)),
    encoding("ISO-8859-6", "ISO-8859-6", &["ISO8859-6", "arabic"], SingleByte(&web::ISO_8859_6_INIT, true)),
    encoding("ISO-8859-7", "ISO-8859-7", &["ISO8859-7", "greek"], SingleByte(&web::ISO_8859_7_INIT, true)),
    encoding("ISO-8859-8", "ISO-8859-8", &["ISO8859-8", "hebrew"], SingleByte(&web::ISO_8859_8_INIT, true)),
    encoding("ISO-8859-9", "ISO-8859-9", &["ISO8859-9", "latin5"], SingleByte(&web::WINDOWS_1254_INIT, true)),
    encoding("ISO-8859-10", "ISO-8859-10", &["ISO8859-10", "latin6"], SingleByte(&web::ISO_8859_10_INIT, true)),
    encoding("ISO-8859-13", "ISO-8859-13", &["ISO8859-13"], SingleByte(&web::ISO_8859_13_INIT, true)),
    encoding("ISO-8859-14", "ISO-8859-14", &["ISO8859-14", "latin8"], SingleByte(&web::ISO_8859_14_INIT, true)),
    encoding("ISO-8859-15", "ISO-8859-15", &["ISO8859-15"], SingleByte(&web::ISO_8859_15_INIT, true)),
    encoding("ISO-8859-16", "ISO-8859-16", &["ISO8859-16"], SingleByte(&web::ISO_8859_16_INIT, true)),
    encoding("EUC-CN", "CN-GB", &["CN-GB", "EUC_CN", "eucCN", "x-euc-cn", "gb2312"], Multibyte(table!("euc-cn"))),
    encoding("CP936", "CP936", &["CP-936", "GBK"], Multibyte(table!("cp936"))),
    encoding("HZ", "HZ-GB-2312", &[], Scheme::Shifting(Shifting::Hz, table!("hz"))),
    encoding("EUC-TW", "EUC-TW", &["EUC_TW", "eucTW", "x-euc-tw"], Multibyte(table!("euc-tw"))),
    encoding("BIG-5", "BIG5", &["CN-BIG5", "BIG-FIVE", "BIGFIVE"], Multibyte(table!("big-5"))),
    encoding("CP950", "BIG5", &[], Multibyte(table!("cp950"))),
    encoding("EUC-KR", "EUC-KR", &["EUC_KR", "eucKR", "x-euc-kr"], Multibyte(table!("euc-kr"))),
    encoding("UHC", "UHC", &["CP949"], Multibyte(table!("uhc"))),
    encoding("ISO-2022-KR", "ISO-2022-KR", &[], Scheme::Shifting(Shifting::Korean, table!("iso-2022-kr"))),
    encoding(
        "Windows-1251",
        "Windows-1251",
        &["CP1251", "CP-1251", "WINDOWS-1251"],
        SingleByte(&web::WINDOWS_1251_INIT, false),
    ),
    encoding("CP866", "CP866", &["CP-866", "IBM866", "IBM-866"], SingleByte(&web::IBM866_INIT, false)),
    encoding("KOI8-R", "KOI8-R", &["KOI8R"], SingleByte(&web::KOI8_R_INIT, false)),
    encoding("KOI8-U", "KOI8-U", &["KOI8U"], Listed(table!("koi8-u"))),
    encoding("ArmSCII-8", "ArmSCII-8", &["ArmSCII8", "ARMSCII-8", "ARMSCII8"], Listed(table!("armscii-8"))),
    encoding("CP850", "CP850", &["CP-850", "IBM850", "IBM-850"], Listed(table!("cp850"))),
    encoding(
        "ISO-2022-JP-2004",
        "ISO-2022-JP-2004",
        &[],
        Scheme::Shifting(Shifting::Jis2004, table!("iso-2022-jp-2004")),
    ),
    encoding(
        "ISO-2022-JP-MOBILE#KDDI",
        "ISO-2022-JP",
        &["ISO-2022-JP-KDDI"],
        Scheme::Shifting(Shifting::Kddi, table!("iso-2022-jp-mobile-kddi")),
    ),
    encoding(
        "CP50220",
        "ISO-2022-JP",
        &["cp50220raw", "cp50220-raw", "JIS-ms"],
        Scheme::Shifting(Shifting::Windows, table!("cp50220")),
    ),
    encoding("CP50221", "ISO-2022-JP", &[], Scheme::Shifting(Shifting::Windows, table!("cp50221"))),
    encoding("CP50222", "ISO-2022-JP", &[], Scheme::Shifting(Shifting::WindowsShiftingOut, table!("cp50222"))),
];
