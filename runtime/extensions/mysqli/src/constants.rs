//! The extension's constants.

use sengi_core::{computed_constant, constants};

constants! {
    pub const MYSQLI_READ_DEFAULT_GROUP: i64 = 5;
    pub const MYSQLI_READ_DEFAULT_FILE: i64 = 4;
    pub const MYSQLI_OPT_CONNECT_TIMEOUT: i64 = 0;
    pub const MYSQLI_OPT_LOCAL_INFILE: i64 = 8;
    pub const MYSQLI_OPT_LOAD_DATA_LOCAL_DIR: i64 = 43;
    pub const MYSQLI_INIT_COMMAND: i64 = 3;
    pub const MYSQLI_OPT_READ_TIMEOUT: i64 = 11;
    pub const MYSQLI_OPT_NET_CMD_BUFFER_SIZE: i64 = 202;
    pub const MYSQLI_OPT_NET_READ_BUFFER_SIZE: i64 = 203;
    pub const MYSQLI_OPT_INT_AND_FLOAT_NATIVE: i64 = 201;
    pub const MYSQLI_OPT_SSL_VERIFY_SERVER_CERT: i64 = 21;
    pub const MYSQLI_SERVER_PUBLIC_KEY: i64 = 35;
    pub const MYSQLI_CLIENT_SSL: i64 = 2048;
    pub const MYSQLI_CLIENT_COMPRESS: i64 = 32;
    pub const MYSQLI_CLIENT_INTERACTIVE: i64 = 1024;
    pub const MYSQLI_CLIENT_IGNORE_SPACE: i64 = 256;
    pub const MYSQLI_CLIENT_NO_SCHEMA: i64 = 16;
    pub const MYSQLI_CLIENT_FOUND_ROWS: i64 = 2;
    pub const MYSQLI_CLIENT_SSL_VERIFY_SERVER_CERT: i64 = 1073741824;
    pub const MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT: i64 = 64;
    pub const MYSQLI_CLIENT_CAN_HANDLE_EXPIRED_PASSWORDS: i64 = 4194304;
    pub const MYSQLI_OPT_CAN_HANDLE_EXPIRED_PASSWORDS: i64 = 37;
    pub const MYSQLI_STORE_RESULT: i64 = 0;
    pub const MYSQLI_USE_RESULT: i64 = 1;
    pub const MYSQLI_ASYNC: i64 = 8;
    pub const MYSQLI_ASSOC: i64 = 1;
    pub const MYSQLI_NUM: i64 = 2;
    pub const MYSQLI_BOTH: i64 = 3;
    pub const MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH: i64 = 0;
    pub const MYSQLI_STMT_ATTR_CURSOR_TYPE: i64 = 1;
    pub const MYSQLI_CURSOR_TYPE_NO_CURSOR: i64 = 0;
    pub const MYSQLI_CURSOR_TYPE_READ_ONLY: i64 = 1;
    pub const MYSQLI_NOT_NULL_FLAG: i64 = 1;
    pub const MYSQLI_PRI_KEY_FLAG: i64 = 2;
    pub const MYSQLI_UNIQUE_KEY_FLAG: i64 = 4;
    pub const MYSQLI_MULTIPLE_KEY_FLAG: i64 = 8;
    pub const MYSQLI_BLOB_FLAG: i64 = 16;
    pub const MYSQLI_UNSIGNED_FLAG: i64 = 32;
    pub const MYSQLI_ZEROFILL_FLAG: i64 = 64;
    pub const MYSQLI_AUTO_INCREMENT_FLAG: i64 = 512;
    pub const MYSQLI_TIMESTAMP_FLAG: i64 = 1024;
    pub const MYSQLI_SET_FLAG: i64 = 2048;
    pub const MYSQLI_NUM_FLAG: i64 = 32768;
    pub const MYSQLI_PART_KEY_FLAG: i64 = 16384;
    pub const MYSQLI_GROUP_FLAG: i64 = 32768;
    pub const MYSQLI_ENUM_FLAG: i64 = 256;
    pub const MYSQLI_BINARY_FLAG: i64 = 128;
    pub const MYSQLI_NO_DEFAULT_VALUE_FLAG: i64 = 4096;
    pub const MYSQLI_ON_UPDATE_NOW_FLAG: i64 = 8192;
    pub const MYSQLI_TYPE_DECIMAL: i64 = 0;
    pub const MYSQLI_TYPE_TINY: i64 = 1;
    pub const MYSQLI_TYPE_SHORT: i64 = 2;
    pub const MYSQLI_TYPE_LONG: i64 = 3;
    pub const MYSQLI_TYPE_FLOAT: i64 = 4;
    pub const MYSQLI_TYPE_DOUBLE: i64 = 5;
    pub const MYSQLI_TYPE_NULL: i64 = 6;
    pub const MYSQLI_TYPE_TIMESTAMP: i64 = 7;
    pub const MYSQLI_TYPE_LONGLONG: i64 = 8;
    pub const MYSQLI_TYPE_INT24: i64 = 9;
    pub const MYSQLI_TYPE_DATE: i64 = 10;
    pub const MYSQLI_TYPE_TIME: i64 = 11;
    pub const MYSQLI_TYPE_DATETIME: i64 = 12;
    pub const MYSQLI_TYPE_YEAR: i64 = 13;
    pub const MYSQLI_TYPE_NEWDATE: i64 = 14;
    pub const MYSQLI_TYPE_ENUM: i64 = 247;
    pub const MYSQLI_TYPE_SET: i64 = 248;
    pub const MYSQLI_TYPE_TINY_BLOB: i64 = 249;
    pub const MYSQLI_TYPE_MEDIUM_BLOB: i64 = 250;
    pub const MYSQLI_TYPE_LONG_BLOB: i64 = 251;
    pub const MYSQLI_TYPE_BLOB: i64 = 252;
    pub const MYSQLI_TYPE_VAR_STRING: i64 = 253;
    pub const MYSQLI_TYPE_STRING: i64 = 254;
    pub const MYSQLI_TYPE_CHAR: i64 = 1;
    pub const MYSQLI_TYPE_GEOMETRY: i64 = 255;
    pub const MYSQLI_TYPE_JSON: i64 = 245;
    pub const MYSQLI_TYPE_NEWDECIMAL: i64 = 246;
    pub const MYSQLI_TYPE_BIT: i64 = 16;
    pub const MYSQLI_SET_CHARSET_NAME: i64 = 7;
    pub const MYSQLI_REPORT_INDEX: i64 = 4;
    pub const MYSQLI_REPORT_ERROR: i64 = 1;
    pub const MYSQLI_REPORT_STRICT: i64 = 2;
    pub const MYSQLI_REPORT_ALL: i64 = 255;
    pub const MYSQLI_REPORT_OFF: i64 = 0;
    pub const MYSQLI_DEBUG_TRACE_ENABLED: i64 = 0;
    pub const MYSQLI_TRANS_START_WITH_CONSISTENT_SNAPSHOT: i64 = 1;
    pub const MYSQLI_TRANS_START_READ_WRITE: i64 = 2;
    pub const MYSQLI_TRANS_START_READ_ONLY: i64 = 4;
    pub const MYSQLI_TRANS_COR_AND_CHAIN: i64 = 1;
    pub const MYSQLI_TRANS_COR_AND_NO_CHAIN: i64 = 2;
    pub const MYSQLI_TRANS_COR_RELEASE: i64 = 4;
    pub const MYSQLI_TRANS_COR_NO_RELEASE: i64 = 8;
    pub const MYSQLI_TYPE_VECTOR: i64 = 242;
}

computed_constant!(
    "MYSQLI_STORE_RESULT_COPY_DATA",
    || 16.into(),
    deprecated = "since 8.4, as the mysqli_store_result() $mode parameter is unused since 8.1"
);
computed_constant!("MYSQLI_NO_DATA", || 100.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_DATA_TRUNCATED", || 101.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_SERVER_QUERY_NO_GOOD_INDEX_USED", || 16.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_SERVER_QUERY_NO_INDEX_USED", || 32.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_SERVER_QUERY_WAS_SLOW", || 2048.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_SERVER_PS_OUT_PARAMS", || 4096.into(), deprecated = "since 8.1, as it was unused");
computed_constant!("MYSQLI_REFRESH_GRANT", || 1.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_LOG", || 2.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_TABLES", || 4.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_HOSTS", || 8.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_STATUS", || 16.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_THREADS", || 32.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_REPLICA", || 64.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_SLAVE", || 64.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!("MYSQLI_REFRESH_MASTER", || 128.into(), deprecated = "since 8.4, as mysqli_refresh() is deprecated");
computed_constant!(
    "MYSQLI_REFRESH_BACKUP_LOG",
    || 2097152.into(),
    deprecated = "since 8.4, as mysqli_refresh() is deprecated"
);
computed_constant!("MYSQLI_IS_MARIADB", || false.into(), deprecated = "since 8.2, as it is always false");
