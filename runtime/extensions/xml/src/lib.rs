//! PHP's xml extension, which calls a program's handlers as it parses.

mod events;
mod functions;
mod handlers;
mod state;
mod structure;

sengi_core::prelude!("parser.php");

sengi_core::constants! {
    const XML_ERROR_NONE: i64 = 0;
    const XML_ERROR_NO_MEMORY: i64 = 1;
    const XML_ERROR_SYNTAX: i64 = 2;
    const XML_ERROR_NO_ELEMENTS: i64 = 3;
    const XML_ERROR_INVALID_TOKEN: i64 = 4;
    const XML_ERROR_UNCLOSED_TOKEN: i64 = 5;
    const XML_ERROR_PARTIAL_CHAR: i64 = 6;
    const XML_ERROR_TAG_MISMATCH: i64 = 7;
    const XML_ERROR_DUPLICATE_ATTRIBUTE: i64 = 8;
    const XML_ERROR_JUNK_AFTER_DOC_ELEMENT: i64 = 9;
    const XML_ERROR_PARAM_ENTITY_REF: i64 = 10;
    const XML_ERROR_UNDEFINED_ENTITY: i64 = 11;
    const XML_ERROR_RECURSIVE_ENTITY_REF: i64 = 12;
    const XML_ERROR_ASYNC_ENTITY: i64 = 13;
    const XML_ERROR_BAD_CHAR_REF: i64 = 14;
    const XML_ERROR_BINARY_ENTITY_REF: i64 = 15;
    const XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF: i64 = 16;
    const XML_ERROR_MISPLACED_XML_PI: i64 = 17;
    const XML_ERROR_UNKNOWN_ENCODING: i64 = 18;
    const XML_ERROR_INCORRECT_ENCODING: i64 = 19;
    const XML_ERROR_UNCLOSED_CDATA_SECTION: i64 = 20;
    const XML_ERROR_EXTERNAL_ENTITY_HANDLING: i64 = 21;
    const XML_OPTION_CASE_FOLDING: i64 = 1;
    const XML_OPTION_TARGET_ENCODING: i64 = 2;
    const XML_OPTION_SKIP_TAGSTART: i64 = 3;
    const XML_OPTION_SKIP_WHITE: i64 = 4;
    const XML_OPTION_PARSE_HUGE: i64 = 5;
    const XML_SAX_IMPL: &str = "libxml";
}
