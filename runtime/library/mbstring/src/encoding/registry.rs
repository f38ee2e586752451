//! The names of the encodings.

use std::sync::OnceLock;

use encoding_rs as web;

use super::Scheme::{self, Ascii, Base64, HtmlEntities, Iso2022Jp, Latin1, SingleByte, Utf8};
use super::{EastAsian, Encoding, Order, Utf7, Wide};

const fn encoding(
    name: &'static str,
    mime_name: &'static str,
    aliases: &'static [&'static str],
    scheme: Scheme,
) -> Encoding {
    Encoding { name, mime_name, aliases, scheme, characters: OnceLock::new() }
}

pub static UTF8: &Encoding = &ENCODINGS[0];
pub static ASCII: &Encoding = &ENCODINGS[1];

pub static ENCODINGS: [Encoding; 56] = [
    encoding("UTF-8", "UTF-8", &["utf8"], Utf8),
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
    encoding("BASE64", "BASE64", &[], Base64),
    encoding("HTML-ENTITIES", "HTML-ENTITIES", &["HTML", "html"], HtmlEntities),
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
    encoding("UTF-7", "UTF-7", &["utf7"], Scheme::Utf7(Utf7::Standard)),
    encoding("UTF7-IMAP", "", &["mUTF-7"], Scheme::Utf7(Utf7::Imap)),
    encoding("EUC-JP", "EUC-JP", &["EUC", "EUC_JP", "eucJP", "x-euc-jp"], Scheme::EastAsian(EastAsian::EucJp)),
    encoding("SJIS", "Shift_JIS", &["x-sjis", "SHIFT-JIS"], Scheme::EastAsian(EastAsian::ShiftJis)),
    encoding("eucJP-win", "EUC-JP", &["eucJP-open", "eucJP-ms"], Scheme::EastAsian(EastAsian::EucJpWindows)),
    encoding("CP932", "Shift_JIS", &["MS932", "Windows-31J", "MS_Kanji"], Scheme::EastAsian(EastAsian::Cp932)),
    encoding("SJIS-win", "Shift_JIS", &["SJIS-ms", "SJIS-open"], Scheme::EastAsian(EastAsian::Cp932)),
    encoding("CP51932", "CP51932", &["cp51932"], Scheme::EastAsian(EastAsian::Cp51932)),
    encoding("JIS", "ISO-2022-JP", &[], Iso2022Jp { has_kana: true }),
    encoding("ISO-2022-JP", "ISO-2022-JP", &[], Iso2022Jp { has_kana: false }),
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
    encoding(
        "EUC-CN",
        "CN-GB",
        &["CN-GB", "EUC_CN", "eucCN", "x-euc-cn", "gb2312"],
        Scheme::EastAsian(EastAsian::EucCn),
    ),
    encoding("CP936", "CP936", &["CP-936", "GBK"], Scheme::EastAsian(EastAsian::Cp936)),
    encoding("BIG-5", "BIG5", &["CN-BIG5", "BIG-FIVE", "BIGFIVE"], Scheme::EastAsian(EastAsian::Big5)),
    encoding("CP950", "BIG5", &[], Scheme::EastAsian(EastAsian::Big5)),
    encoding("EUC-KR", "EUC-KR", &["EUC_KR", "eucKR", "x-euc-kr"], Scheme::EastAsian(EastAsian::EucKr)),
    encoding("UHC", "UHC", &["CP949"], Scheme::EastAsian(EastAsian::Uhc)),
    encoding(
        "Windows-1251",
        "Windows-1251",
        &["CP1251", "CP-1251", "WINDOWS-1251"],
        SingleByte(&web::WINDOWS_1251_INIT, false),
    ),
    encoding("CP866", "CP866", &["CP-866", "IBM866", "IBM-866"], SingleByte(&web::IBM866_INIT, false)),
    encoding("KOI8-R", "KOI8-R", &["KOI8R"], SingleByte(&web::KOI8_R_INIT, false)),
    encoding("KOI8-U", "KOI8-U", &["KOI8U"], Scheme::Listed(KOI8_U)),
    encoding("ArmSCII-8", "ArmSCII-8", &["ArmSCII8", "ARMSCII-8", "ARMSCII8"], Scheme::Listed(ARMSCII_8)),
    encoding("CP850", "CP850", &["CP-850", "IBM850", "IBM-850"], Scheme::Listed(CP850)),
];

/// The characters from 0x80 on, where the web has no such table. U+FFFD marks a hole.
const CP850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒ\
    áíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀\
    ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{AD}±‗¾¶§÷¸°¨·¹³²■\u{A0}";
const ARMSCII_8: &str = "\u{80}\u{81}\u{82}\u{83}\u{84}\u{85}\u{86}\u{87}\
    \u{88}\u{89}\u{8A}\u{8B}\u{8C}\u{8D}\u{8E}\u{8F}\
    \u{90}\u{91}\u{92}\u{93}\u{94}\u{95}\u{96}\u{97}\
    \u{98}\u{99}\u{9A}\u{9B}\u{9C}\u{9D}\u{9E}\u{9F}\
    \u{A0}�և։)(»«—.՝,-֊…՜՛՞ԱաԲբԳգԴդԵեԶզԷէ\
    ԸըԹթԺժԻիԼլԽխԾծԿկՀհՁձՂղՃճՄմՅյՆնՇշ\
    ՈոՉչՊպՋջՌռՍսՎվՏտՐրՑցՒւՓփՔքՕօՖֆ՚�";
const KOI8_U: &str = "─│┌┐└┘├┤┬┴┼▀▄█▌▐░▒▓⌠■∙√≈≤≥\u{A0}⌡°²·÷\
    ═║╒ёє╔ії╗╘╙╚╛ґ╝╞╟╠╡ЁЄ╣ІЇ╦╧╨╩╪Ґ╬©\
    юабцдефгхийклмнопярстужвьызшэщчъ\
    ЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЫЗШЭЩЧЪ";
