//! `curl_getinfo` and `curl_version`.

use sengi_core::{Array, Object, OrFalse, Value, builtin};
use sengi_libcurl::{Information, Version};

use crate::constants::*;
use crate::handle::Handle;

const ITEMS: [(&str, i64); 40] = [
    ("url", CURLINFO_EFFECTIVE_URL),
    ("content_type", CURLINFO_CONTENT_TYPE),
    ("http_code", CURLINFO_HTTP_CODE),
    ("header_size", CURLINFO_HEADER_SIZE),
    ("request_size", CURLINFO_REQUEST_SIZE),
    ("filetime", CURLINFO_FILETIME),
    ("ssl_verify_result", CURLINFO_SSL_VERIFYRESULT),
    ("redirect_count", CURLINFO_REDIRECT_COUNT),
    ("total_time", CURLINFO_TOTAL_TIME),
    ("namelookup_time", CURLINFO_NAMELOOKUP_TIME),
    ("connect_time", CURLINFO_CONNECT_TIME),
    ("pretransfer_time", CURLINFO_PRETRANSFER_TIME),
    ("size_upload", CURLINFO_SIZE_UPLOAD),
    ("size_download", CURLINFO_SIZE_DOWNLOAD),
    ("speed_download", CURLINFO_SPEED_DOWNLOAD),
    ("speed_upload", CURLINFO_SPEED_UPLOAD),
    ("download_content_length", CURLINFO_CONTENT_LENGTH_DOWNLOAD),
    ("upload_content_length", CURLINFO_CONTENT_LENGTH_UPLOAD),
    ("starttransfer_time", CURLINFO_STARTTRANSFER_TIME),
    ("redirect_time", CURLINFO_REDIRECT_TIME),
    ("redirect_url", CURLINFO_REDIRECT_URL),
    ("primary_ip", CURLINFO_PRIMARY_IP),
    ("certinfo", CURLINFO_CERTINFO),
    ("primary_port", CURLINFO_PRIMARY_PORT),
    ("local_ip", CURLINFO_LOCAL_IP),
    ("local_port", CURLINFO_LOCAL_PORT),
    ("http_version", CURLINFO_HTTP_VERSION),
    ("protocol", CURLINFO_PROTOCOL),
    ("ssl_verifyresult", CURLINFO_PROXY_SSL_VERIFYRESULT),
    ("scheme", CURLINFO_SCHEME),
    ("appconnect_time_us", CURLINFO_APPCONNECT_TIME_T),
    ("connect_time_us", CURLINFO_CONNECT_TIME_T),
    ("namelookup_time_us", CURLINFO_NAMELOOKUP_TIME_T),
    ("pretransfer_time_us", CURLINFO_PRETRANSFER_TIME_T),
    ("redirect_time_us", CURLINFO_REDIRECT_TIME_T),
    ("starttransfer_time_us", CURLINFO_STARTTRANSFER_TIME_T),
    ("total_time_us", CURLINFO_TOTAL_TIME_T),
    ("effective_method", CURLINFO_EFFECTIVE_METHOD),
    ("capath", CURLINFO_CAPATH),
    ("cainfo", CURLINFO_CAINFO),
];

/// The name of each feature, and the number of its bit.
const FEATURES: [(&str, u8); 29] = [
    ("AsynchDNS", 7),
    ("CharConv", 12),
    ("Debug", 6),
    ("GSS-Negotiate", 5),
    ("IDN", 10),
    ("IPv6", 0),
    ("krb4", 1),
    ("Largefile", 9),
    ("libz", 3),
    ("NTLM", 4),
    ("NTLMWB", 15),
    ("SPNEGO", 8),
    ("SSL", 2),
    ("SSPI", 11),
    ("TLS-SRP", 14),
    ("HTTP2", 16),
    ("GSSAPI", 17),
    ("KERBEROS5", 18),
    ("UNIX_SOCKETS", 19),
    ("PSL", 20),
    ("HTTPS_PROXY", 21),
    ("MULTI_SSL", 22),
    ("BROTLI", 23),
    ("ALTSVC", 24),
    ("HTTP3", 25),
    ("UNICODE", 27),
    ("ZSTD", 26),
    ("HSTS", 28),
    ("GSASL", 29),
];

fn certificate(lines: &[Vec<u8>]) -> Array {
    let fields = lines.iter().filter_map(|line| {
        line.iter().position(|&byte| byte == b':').map(|colon| (&line[..colon], &line[colon + 1..]))
    });
    fields.collect()
}

/// Null for a text that is not there.
fn item(handle: &Handle, number: i64) -> Option<Value> {
    Some(match handle.easy.information(number)? {
        Information::Text(text) => text.into(),
        Information::Integer(int) => int.into(),
        Information::Float(float) => float.into(),
        Information::List(texts) => Array::list(texts).into(),
        Information::Certificates(chain) => Array::list(chain.iter().map(|lines| certificate(lines))).into(),
    })
}

fn everything(handle: &Handle) -> Array {
    let mut items = Array::new();
    for (name, number) in ITEMS {
        if number == CURLINFO_EFFECTIVE_METHOD
            && let Some(request) = &*handle.request.borrow()
        {
            items.insert("request_header", request);
        }
        match item(handle, number) {
            Some(value) if value.is_null() && number != CURLINFO_CONTENT_TYPE => items.insert(name, ""),
            Some(value) => items.insert(name, value),
            None => {}
        }
    }
    items
}

#[builtin]
fn curl_getinfo(#[php("CurlHandle")] handle: &Object, #[default(null)] option: Option<i64>) -> Value {
    let handle = Handle::of(handle);
    let value = match option {
        None => Some(everything(handle).into()),
        Some(CURLINFO_HEADER_OUT) => handle.request.borrow().clone().map(Value::from),
        Some(CURLINFO_PRIVATE) => handle.choices.borrow().private.clone(),
        Some(number) => item(handle, number).filter(|value| !value.is_null()),
    };
    value.unwrap_or(Value::FALSE)
}

#[builtin]
fn curl_version() -> OrFalse<Array> {
    let version = Version::current();
    let features: Array = FEATURES.iter().map(|&(name, bit)| (name, version.features >> bit & 1 == 1)).collect();
    let fields: [(_, Value); 17] = [
        ("version_number", version.number.into()),
        ("age", version.age.into()),
        ("features", version.features.into()),
        ("feature_list", features.into()),
        ("ssl_version_number", 0.into()),
        ("version", version.text.into()),
        ("host", version.host.into()),
        ("ssl_version", version.tls.into()),
        ("libz_version", version.zlib.into()),
        ("protocols", Array::list(version.protocols).into()),
        // The libraries that are not built in.
        ("ares", "".into()),
        ("ares_num", 0.into()),
        ("libidn", "".into()),
        ("iconv_ver_num", 0.into()),
        ("libssh_version", "".into()),
        ("brotli_ver_num", 0.into()),
        ("brotli_version", "".into()),
    ];
    OrFalse::some(fields.into_iter().collect())
}
