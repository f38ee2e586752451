//! The constants, most of which are OpenSSL's own.

sengi_core::constants! {
    pub const X509_PURPOSE_SSL_CLIENT: i64 = 1;
    pub const X509_PURPOSE_SSL_SERVER: i64 = 2;
    pub const X509_PURPOSE_NS_SSL_SERVER: i64 = 3;
    pub const X509_PURPOSE_SMIME_SIGN: i64 = 4;
    pub const X509_PURPOSE_SMIME_ENCRYPT: i64 = 5;
    pub const X509_PURPOSE_CRL_SIGN: i64 = 6;
    pub const X509_PURPOSE_ANY: i64 = 7;
    pub const X509_PURPOSE_OCSP_HELPER: i64 = 8;
    pub const X509_PURPOSE_TIMESTAMP_SIGN: i64 = 9;
    pub const OPENSSL_ALGO_SHA1: i64 = 1;
    pub const OPENSSL_ALGO_MD5: i64 = 2;
    pub const OPENSSL_ALGO_MD4: i64 = 3;
    pub const OPENSSL_ALGO_SHA224: i64 = 6;
    pub const OPENSSL_ALGO_SHA256: i64 = 7;
    pub const OPENSSL_ALGO_SHA384: i64 = 8;
    pub const OPENSSL_ALGO_SHA512: i64 = 9;
    pub const OPENSSL_ALGO_RMD160: i64 = 10;
    pub const PKCS7_DETACHED: i64 = 64;
    pub const PKCS7_TEXT: i64 = 1;
    pub const PKCS7_NOINTERN: i64 = 16;
    pub const PKCS7_NOVERIFY: i64 = 32;
    pub const PKCS7_NOCHAIN: i64 = 8;
    pub const PKCS7_NOCERTS: i64 = 2;
    pub const PKCS7_NOATTR: i64 = 256;
    pub const PKCS7_BINARY: i64 = 128;
    pub const PKCS7_NOSIGS: i64 = 4;
    pub const PKCS7_NOOLDMIMETYPE: i64 = 1024;
    pub const PKCS7_NOSMIMECAP: i64 = 512;
    pub const PKCS7_CRLFEOL: i64 = 2048;
    pub const PKCS7_NOCRL: i64 = 8192;
    pub const PKCS7_NO_DUAL_CONTENT: i64 = 65536;
    pub const OPENSSL_CMS_DETACHED: i64 = 64;
    pub const OPENSSL_CMS_TEXT: i64 = 1;
    pub const OPENSSL_CMS_NOINTERN: i64 = 16;
    pub const OPENSSL_CMS_NOVERIFY: i64 = 32;
    pub const OPENSSL_CMS_NOCERTS: i64 = 2;
    pub const OPENSSL_CMS_NOATTR: i64 = 256;
    pub const OPENSSL_CMS_BINARY: i64 = 128;
    pub const OPENSSL_CMS_NOSIGS: i64 = 12;
    pub const OPENSSL_CMS_OLDMIMETYPE: i64 = 1024;
    pub const OPENSSL_PKCS1_PADDING: i64 = 1;
    pub const OPENSSL_NO_PADDING: i64 = 3;
    pub const OPENSSL_PKCS1_OAEP_PADDING: i64 = 4;
    pub const OPENSSL_PKCS1_PSS_PADDING: i64 = 6;
    pub const OPENSSL_CIPHER_RC2_40: i64 = 0;
    pub const OPENSSL_CIPHER_RC2_128: i64 = 1;
    pub const OPENSSL_CIPHER_RC2_64: i64 = 2;
    pub const OPENSSL_CIPHER_DES: i64 = 3;
    pub const OPENSSL_CIPHER_3DES: i64 = 4;
    pub const OPENSSL_CIPHER_AES_128_CBC: i64 = 5;
    pub const OPENSSL_CIPHER_AES_192_CBC: i64 = 6;
    pub const OPENSSL_CIPHER_AES_256_CBC: i64 = 7;
    pub const OPENSSL_KEYTYPE_RSA: i64 = 0;
    pub const OPENSSL_KEYTYPE_DSA: i64 = 1;
    pub const OPENSSL_KEYTYPE_DH: i64 = 2;
    pub const OPENSSL_KEYTYPE_EC: i64 = 3;
    pub const OPENSSL_KEYTYPE_X25519: i64 = 4;
    pub const OPENSSL_KEYTYPE_ED25519: i64 = 5;
    pub const OPENSSL_KEYTYPE_X448: i64 = 6;
    pub const OPENSSL_KEYTYPE_ED448: i64 = 7;
    pub const OPENSSL_RAW_DATA: i64 = 1;
    pub const OPENSSL_ZERO_PADDING: i64 = 2;
    pub const OPENSSL_DONT_ZERO_PAD_KEY: i64 = 4;
    pub const OPENSSL_TLSEXT_SERVER_NAME: i64 = 1;
    pub const OPENSSL_ENCODING_DER: i64 = 0;
    pub const OPENSSL_ENCODING_SMIME: i64 = 1;
    pub const OPENSSL_ENCODING_PEM: i64 = 2;
    pub const OPENSSL_DEFAULT_STREAM_CIPHERS: &str = "\
        ECDHE-RSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-RSA-AES256-GCM-SHA384:\
        ECDHE-ECDSA-AES256-GCM-SHA384:DHE-RSA-AES128-GCM-SHA256:DHE-DSS-AES128-GCM-SHA256:kEDH+AESGCM:\
        ECDHE-RSA-AES128-SHA256:ECDHE-ECDSA-AES128-SHA256:ECDHE-RSA-AES128-SHA:ECDHE-ECDSA-AES128-SHA:\
        ECDHE-RSA-AES256-SHA384:ECDHE-ECDSA-AES256-SHA384:ECDHE-RSA-AES256-SHA:ECDHE-ECDSA-AES256-SHA:\
        DHE-RSA-AES128-SHA256:DHE-RSA-AES128-SHA:DHE-DSS-AES128-SHA256:DHE-RSA-AES256-SHA256:\
        DHE-DSS-AES256-SHA:DHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128:AES256:HIGH:\
        !SSLv2:!aNULL:!eNULL:!EXPORT:!DES:!MD5:!RC4:!ADH";
}

sengi_core::computed_constant!("OPENSSL_VERSION_TEXT", || openssl::version::version().into());
sengi_core::computed_constant!("OPENSSL_VERSION_NUMBER", || openssl::version::number().into());
