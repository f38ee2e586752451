//! The constants.

sengi_core::constants! {
    const XML_ELEMENT_NODE: i64 = 1;
    const XML_ATTRIBUTE_NODE: i64 = 2;
    const XML_TEXT_NODE: i64 = 3;
    const XML_CDATA_SECTION_NODE: i64 = 4;
    const XML_ENTITY_REF_NODE: i64 = 5;
    const XML_ENTITY_NODE: i64 = 6;
    const XML_PI_NODE: i64 = 7;
    const XML_COMMENT_NODE: i64 = 8;
    const XML_DOCUMENT_NODE: i64 = 9;
    const XML_DOCUMENT_TYPE_NODE: i64 = 10;
    const XML_DOCUMENT_FRAG_NODE: i64 = 11;
    const XML_NOTATION_NODE: i64 = 12;
    const XML_HTML_DOCUMENT_NODE: i64 = 13;
    const XML_DTD_NODE: i64 = 14;
    const XML_ELEMENT_DECL_NODE: i64 = 15;
    const XML_ATTRIBUTE_DECL_NODE: i64 = 16;
    const XML_ENTITY_DECL_NODE: i64 = 17;
    const XML_NAMESPACE_DECL_NODE: i64 = 18;
    const XML_LOCAL_NAMESPACE: i64 = 18;
    const XML_ATTRIBUTE_CDATA: i64 = 1;
    const XML_ATTRIBUTE_ID: i64 = 2;
    const XML_ATTRIBUTE_IDREF: i64 = 3;
    const XML_ATTRIBUTE_IDREFS: i64 = 4;
    const XML_ATTRIBUTE_ENTITY: i64 = 6;
    const XML_ATTRIBUTE_NMTOKEN: i64 = 7;
    const XML_ATTRIBUTE_NMTOKENS: i64 = 8;
    const XML_ATTRIBUTE_ENUMERATION: i64 = 9;
    const XML_ATTRIBUTE_NOTATION: i64 = 10;
    const DOM_PHP_ERR: i64 = 0;
    const DOM_INDEX_SIZE_ERR: i64 = 1;
    const DOMSTRING_SIZE_ERR: i64 = 2;
    const DOM_HIERARCHY_REQUEST_ERR: i64 = 3;
    const DOM_WRONG_DOCUMENT_ERR: i64 = 4;
    const DOM_INVALID_CHARACTER_ERR: i64 = 5;
    const DOM_NO_DATA_ALLOWED_ERR: i64 = 6;
    const DOM_NO_MODIFICATION_ALLOWED_ERR: i64 = 7;
    const DOM_NOT_FOUND_ERR: i64 = 8;
    const DOM_NOT_SUPPORTED_ERR: i64 = 9;
    const DOM_INUSE_ATTRIBUTE_ERR: i64 = 10;
    const DOM_INVALID_STATE_ERR: i64 = 11;
    const DOM_SYNTAX_ERR: i64 = 12;
    const DOM_INVALID_MODIFICATION_ERR: i64 = 13;
    const DOM_NAMESPACE_ERR: i64 = 14;
    const DOM_INVALID_ACCESS_ERR: i64 = 15;
    const DOM_VALIDATION_ERR: i64 = 16;
}

/// Registers constants of the namespace `Dom`.
macro_rules! namespaced {
    ($($name:ident = $value:expr;)*) => {
        sengi_core::computed_constant!(
            @register $(concat!("Dom\\", stringify!($name)), || sengi_core::Value::from($value), false, None;)*
        );
    };
}

namespaced! {
    INDEX_SIZE_ERR = 1_i64;
    STRING_SIZE_ERR = 2_i64;
    HIERARCHY_REQUEST_ERR = 3_i64;
    WRONG_DOCUMENT_ERR = 4_i64;
    INVALID_CHARACTER_ERR = 5_i64;
    NO_DATA_ALLOWED_ERR = 6_i64;
    NO_MODIFICATION_ALLOWED_ERR = 7_i64;
    NOT_FOUND_ERR = 8_i64;
    NOT_SUPPORTED_ERR = 9_i64;
    INUSE_ATTRIBUTE_ERR = 10_i64;
    INVALID_STATE_ERR = 11_i64;
    SYNTAX_ERR = 12_i64;
    INVALID_MODIFICATION_ERR = 13_i64;
    NAMESPACE_ERR = 14_i64;
    VALIDATION_ERR = 16_i64;
    HTML_NO_DEFAULT_NS = 2147483648_i64;
}
