//! The numbers of the filters and their flags.

use sengi_core::{computed_constant, constants};

constants! {
    pub const INPUT_POST: i64 = 0;
    pub const INPUT_GET: i64 = 1;
    pub const INPUT_COOKIE: i64 = 2;
    pub const INPUT_ENV: i64 = 4;
    pub const INPUT_SERVER: i64 = 5;
    pub const FILTER_FLAG_NONE: i64 = 0;
    pub const FILTER_REQUIRE_SCALAR: i64 = 1 << 25;
    pub const FILTER_REQUIRE_ARRAY: i64 = 1 << 24;
    pub const FILTER_FORCE_ARRAY: i64 = 1 << 26;
    pub const FILTER_NULL_ON_FAILURE: i64 = 1 << 27;
    pub const FILTER_THROW_ON_FAILURE: i64 = 1 << 28;
    pub const FILTER_VALIDATE_INT: i64 = 257;
    pub const FILTER_VALIDATE_BOOLEAN: i64 = 258;
    pub const FILTER_VALIDATE_BOOL: i64 = 258;
    pub const FILTER_VALIDATE_FLOAT: i64 = 259;
    pub const FILTER_VALIDATE_REGEXP: i64 = 272;
    pub const FILTER_VALIDATE_DOMAIN: i64 = 277;
    pub const FILTER_VALIDATE_URL: i64 = 273;
    pub const FILTER_VALIDATE_EMAIL: i64 = 274;
    pub const FILTER_VALIDATE_IP: i64 = 275;
    pub const FILTER_VALIDATE_MAC: i64 = 276;
    pub const FILTER_DEFAULT: i64 = 516;
    pub const FILTER_UNSAFE_RAW: i64 = 516;
    pub const FILTER_SANITIZE_ENCODED: i64 = 514;
    pub const FILTER_SANITIZE_SPECIAL_CHARS: i64 = 515;
    pub const FILTER_SANITIZE_FULL_SPECIAL_CHARS: i64 = 522;
    pub const FILTER_SANITIZE_EMAIL: i64 = 517;
    pub const FILTER_SANITIZE_URL: i64 = 518;
    pub const FILTER_SANITIZE_NUMBER_INT: i64 = 519;
    pub const FILTER_SANITIZE_NUMBER_FLOAT: i64 = 520;
    pub const FILTER_SANITIZE_ADD_SLASHES: i64 = 523;
    pub const FILTER_CALLBACK: i64 = 1024;
    pub const FILTER_FLAG_ALLOW_OCTAL: i64 = 1;
    pub const FILTER_FLAG_ALLOW_HEX: i64 = 2;
    pub const FILTER_FLAG_STRIP_LOW: i64 = 1 << 2;
    pub const FILTER_FLAG_STRIP_HIGH: i64 = 1 << 3;
    pub const FILTER_FLAG_STRIP_BACKTICK: i64 = 1 << 9;
    pub const FILTER_FLAG_ENCODE_LOW: i64 = 1 << 4;
    pub const FILTER_FLAG_ENCODE_HIGH: i64 = 1 << 5;
    pub const FILTER_FLAG_ENCODE_AMP: i64 = 1 << 6;
    pub const FILTER_FLAG_NO_ENCODE_QUOTES: i64 = 1 << 7;
    pub const FILTER_FLAG_EMPTY_STRING_NULL: i64 = 1 << 8;
    pub const FILTER_FLAG_ALLOW_FRACTION: i64 = 1 << 12;
    pub const FILTER_FLAG_ALLOW_THOUSAND: i64 = 1 << 13;
    pub const FILTER_FLAG_ALLOW_SCIENTIFIC: i64 = 1 << 14;
    pub const FILTER_FLAG_PATH_REQUIRED: i64 = 1 << 18;
    pub const FILTER_FLAG_QUERY_REQUIRED: i64 = 1 << 19;
    pub const FILTER_FLAG_IPV4: i64 = 1 << 20;
    pub const FILTER_FLAG_IPV6: i64 = 1 << 21;
    pub const FILTER_FLAG_NO_RES_RANGE: i64 = 1 << 22;
    pub const FILTER_FLAG_NO_PRIV_RANGE: i64 = 1 << 23;
    pub const FILTER_FLAG_GLOBAL_RANGE: i64 = 1 << 29;
    pub const FILTER_FLAG_HOSTNAME: i64 = 1 << 20;
    pub const FILTER_FLAG_EMAIL_UNICODE: i64 = 1 << 20;
}

pub const FILTER_SANITIZE_STRING: i64 = 513;
computed_constant!(
    "FILTER_SANITIZE_STRING",
    || FILTER_SANITIZE_STRING.into(),
    deprecated = "since 8.1, use htmlspecialchars() instead"
);
computed_constant!(
    "FILTER_SANITIZE_STRIPPED",
    || FILTER_SANITIZE_STRING.into(),
    deprecated = "since 8.1, use htmlspecialchars() instead"
);

pub const FILTERS: [(&str, i64); 21] = [
    ("int", FILTER_VALIDATE_INT),
    ("boolean", FILTER_VALIDATE_BOOLEAN),
    ("float", FILTER_VALIDATE_FLOAT),
    ("validate_regexp", FILTER_VALIDATE_REGEXP),
    ("validate_domain", FILTER_VALIDATE_DOMAIN),
    ("validate_url", FILTER_VALIDATE_URL),
    ("validate_email", FILTER_VALIDATE_EMAIL),
    ("validate_ip", FILTER_VALIDATE_IP),
    ("validate_mac", FILTER_VALIDATE_MAC),
    ("string", FILTER_SANITIZE_STRING),
    ("stripped", FILTER_SANITIZE_STRING),
    ("encoded", FILTER_SANITIZE_ENCODED),
    ("special_chars", FILTER_SANITIZE_SPECIAL_CHARS),
    ("full_special_chars", FILTER_SANITIZE_FULL_SPECIAL_CHARS),
    ("unsafe_raw", FILTER_UNSAFE_RAW),
    ("email", FILTER_SANITIZE_EMAIL),
    ("url", FILTER_SANITIZE_URL),
    ("number_int", FILTER_SANITIZE_NUMBER_INT),
    ("number_float", FILTER_SANITIZE_NUMBER_FLOAT),
    ("add_slashes", FILTER_SANITIZE_ADD_SLASHES),
    ("callback", FILTER_CALLBACK),
];
