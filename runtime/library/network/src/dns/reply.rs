//! Reading a name server's reply, as in RFC 1035.

use std::net::{Ipv4Addr, Ipv6Addr};

use sengi_core::{Array, Str, Value};

use super::TYPES;

/// A name has at most 127 labels, so more steps than this mean that its pointers go in a circle.
const MOST_STEPS: usize = 256;

#[derive(Clone, Copy)]
struct Cursor<'a> {
    message: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.message.get(self.position..self.position + count)?;
        self.position += count;
        Some(bytes)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.number(1)?;
        self.take(length)
    }

    fn name(&mut self) -> Option<Vec<u8>> {
        let (mut reader, mut labels, mut end) = (*self, Vec::new(), None);
        for _ in 0..MOST_STEPS {
            match reader.number(1)? {
                0 => {
                    self.position = end.unwrap_or(reader.position);
                    return Some(labels.join(&b'.'));
                }
                high @ 0xc0.. => {
                    let target = (high & 0x3f) << 8 | reader.number(1)?;
                    end.get_or_insert(reader.position);
                    reader.position = target;
                }
                length => labels.push(reader.take(length)?),
            }
        }
        None
    }
}

#[derive(Clone, Copy)]
enum Field {
    Number(usize),
    Name,
    Text,
    Rest,
    Ipv4,
    Ipv6,
}

fn layout(type_name: &str) -> Option<&'static [(&'static str, Field)]> {
    use Field::*;
    Some(match type_name {
        "A" => &[("ip", Ipv4)],
        "AAAA" => &[("ipv6", Ipv6)],
        "NS" | "CNAME" | "PTR" => &[("target", Name)],
        "MX" => &[("pri", Number(2)), ("target", Name)],
        "HINFO" => &[("cpu", Text), ("os", Text)],
        "CAA" => &[("flags", Number(1)), ("tag", Text), ("value", Rest)],
        "SRV" => &[("pri", Number(2)), ("weight", Number(2)), ("port", Number(2)), ("target", Name)],
        "SOA" => &[
            ("mname", Name),
            ("rname", Name),
            ("serial", Number(4)),
            ("refresh", Number(4)),
            ("retry", Number(4)),
            ("expire", Number(4)),
            ("minimum-ttl", Number(4)),
        ],
        "NAPTR" => &[
            ("order", Number(2)),
            ("pref", Number(2)),
            ("flags", Text),
            ("services", Text),
            ("regex", Text),
            ("replacement", Name),
        ],
        _ => return None,
    })
}

/// The fields of a record of a known type, whose data ends at `end`.
fn fields(number: u16, mut data: Cursor, end: usize) -> Option<Array> {
    let (type_name, ..) = TYPES.iter().find(|(_, known, _)| *known == number)?;
    let mut fields: Array = [("type", *type_name)].into_iter().collect();
    if *type_name == "TXT" {
        let entries: Vec<_> = std::iter::from_fn(|| if data.position < end { data.text() } else { None }).collect();
        fields.insert("txt", entries.concat());
        fields.insert("entries", Array::list(entries));
        return Some(fields);
    }
    for &(name, field) in layout(type_name)? {
        let value: Value = match field {
            Field::Number(width) => data.number(width)?.into(),
            Field::Name => data.name()?.into(),
            Field::Text => data.text()?.into(),
            Field::Rest => data.take(end.checked_sub(data.position)?)?.into(),
            Field::Ipv4 => Ipv4Addr::from(*data.take(4)?.first_chunk::<4>()?).to_string().into(),
            Field::Ipv6 => Ipv6Addr::from(*data.take(16)?.first_chunk::<16>()?).to_string().into(),
        };
        fields.insert(name, value);
    }
    Some(fields)
}

pub struct Record {
    host: Str,
    pub number: u16,
    lifetime: usize,
    data: Str,
    pub fields: Option<Array>,
}

impl Record {
    fn parse(cursor: &mut Cursor) -> Option<Record> {
        let (host, number, _class) = (cursor.name()?.into(), cursor.number(2)? as u16, cursor.number(2)?);
        let (lifetime, length, start) = (cursor.number(4)?, cursor.number(2)?, *cursor);
        let data = cursor.take(length)?.into();
        Some(Record { host, number, lifetime, data, fields: fields(number, start, cursor.position) })
    }

    pub fn describe(&self, is_raw: bool) -> Option<Array> {
        let common = [("host", Value::from(&self.host)), ("class", "IN".into()), ("ttl", self.lifetime.into())];
        let mut record: Array = common.into_iter().collect();
        if is_raw {
            record.insert("type", i64::from(self.number));
            record.insert("data", &self.data);
            return Some(record);
        }
        for (name, value) in self.fields.as_ref()?.iter() {
            record.insert(name, value);
        }
        Some(record)
    }
}

#[derive(Default)]
pub struct Reply {
    pub answers: Vec<Record>,
    pub authorities: Vec<Record>,
    pub additions: Vec<Record>,
}

impl Reply {
    pub fn parse(message: &[u8]) -> Option<Reply> {
        let mut cursor = Cursor { message, position: 4 };
        let [questions, answers, authorities, additions] = [(); 4].map(|()| cursor.number(2));
        for _ in 0..questions? {
            cursor.name()?;
            cursor.take(4)?;
        }
        let mut section =
            |count: Option<usize>| (0..count?).map(|_| Record::parse(&mut cursor)).collect::<Option<Vec<_>>>();
        Some(Reply { answers: section(answers)?, authorities: section(authorities)?, additions: section(additions)? })
    }
}
