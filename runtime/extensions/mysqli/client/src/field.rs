//! What the server says of a column.

use sengi_core::Str;
use sengi_link::Reader;

use crate::packet::string;

pub const NOT_NULL: u16 = 1;
pub const PRIMARY_KEY: u16 = 2;
pub const UNIQUE_KEY: u16 = 4;
pub const MULTIPLE_KEY: u16 = 8;
pub const BLOB: u16 = 16;
pub const UNSIGNED: u16 = 32;
pub const ZEROFILL: u16 = 64;
/// The client adds this one.
const NUMERIC: u16 = 32768;

/// The types of values, by their numbers in the protocol.
pub mod kind {
    pub const DECIMAL: u8 = 0;
    pub const TINY: u8 = 1;
    pub const SHORT: u8 = 2;
    pub const LONG: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const DOUBLE: u8 = 5;
    pub const NULL: u8 = 6;
    pub const TIMESTAMP: u8 = 7;
    pub const LONGLONG: u8 = 8;
    pub const INT24: u8 = 9;
    pub const DATE: u8 = 10;
    pub const TIME: u8 = 11;
    pub const DATETIME: u8 = 12;
    pub const YEAR: u8 = 13;
    pub const NEWDATE: u8 = 14;
    pub const BIT: u8 = 16;
    pub const VECTOR: u8 = 242;
    pub const JSON: u8 = 245;
    pub const NEWDECIMAL: u8 = 246;
    pub const ENUM: u8 = 247;
    pub const SET: u8 = 248;
    pub const TINY_BLOB: u8 = 249;
    pub const MEDIUM_BLOB: u8 = 250;
    pub const LONG_BLOB: u8 = 251;
    pub const BLOB: u8 = 252;
    pub const VAR_STRING: u8 = 253;
    pub const STRING: u8 = 254;
    pub const GEOMETRY: u8 = 255;

    pub fn name(kind: u8) -> Option<&'static str> {
        Some(match kind {
            DECIMAL => "DECIMAL",
            TINY => "TINY",
            SHORT => "SHORT",
            LONG => "LONG",
            FLOAT => "FLOAT",
            DOUBLE => "DOUBLE",
            NULL => "NULL",
            TIMESTAMP => "TIMESTAMP",
            LONGLONG => "LONGLONG",
            INT24 => "INT24",
            DATE => "DATE",
            TIME => "TIME",
            DATETIME => "DATETIME",
            YEAR => "YEAR",
            NEWDATE => "NEWDATE",
            BIT => "BIT",
            VECTOR => "VECTOR",
            JSON => "JSON",
            NEWDECIMAL => "NEWDECIMAL",
            ENUM => "ENUM",
            SET => "SET",
            TINY_BLOB => "TINY_BLOB",
            MEDIUM_BLOB => "MEDIUM_BLOB",
            LONG_BLOB => "LONG_BLOB",
            BLOB => "BLOB",
            VAR_STRING => "VAR_STRING",
            STRING => "STRING",
            GEOMETRY => "GEOMETRY",
            _ => return None,
        })
    }
}

pub struct Field {
    pub catalog: Str,
    pub database: Str,
    pub table: Str,
    pub original_table: Str,
    pub name: Str,
    pub original_name: Str,
    pub collation: u16,
    pub length: u32,
    pub kind: u8,
    pub flags: u16,
    pub decimals: u8,
}

impl Field {
    pub(crate) fn parse(payload: &[u8]) -> Option<Field> {
        let mut reader = Reader(payload);
        let mut text = || string(&mut reader).map(Str::from);
        let (catalog, database, table) = (text()?, text()?, text()?);
        let (original_table, name, original_name) = (text()?, text()?, text()?);
        let mut fixed = Reader(string(&mut reader)?);
        let (collation, length) = (u16::from_le_bytes(fixed.array()?), u32::from_le_bytes(fixed.array()?));
        let (kind, mut flags, decimals) = (fixed.byte()?, u16::from_le_bytes(fixed.array()?), fixed.byte()?);
        if matches!(kind, kind::DECIMAL..=kind::NULL | kind::LONGLONG | kind::INT24 | kind::YEAR) {
            flags |= NUMERIC;
        }
        Some(Field {
            catalog,
            database,
            table,
            original_table,
            name,
            original_name,
            collation,
            length,
            kind,
            flags,
            decimals,
        })
    }

    pub fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.kind, kind::TINY | kind::SHORT | kind::INT24 | kind::LONG | kind::LONGLONG | kind::YEAR)
    }
}
