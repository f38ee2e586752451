//! The two kinds of encryption: PKWARE's traditional one, which is weak, and WinZip's AES.

use std::io::{self, Read, Write};

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use hmac::{Hmac, Mac};
use sha1::Sha1;

use super::Header;
use super::header::flag;
use crate::fault::{Code, Fallible};
use crate::source::Section;

const PREAMBLE_SIZE: usize = 12;
const VERIFIER_SIZE: usize = 2;
const TAG_SIZE: usize = 10;
const KEY_ROUNDS: u32 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Encryption {
    None,
    Traditional,
    /// 1, 2 or 3, for keys of 128, 192 or 256 bits.
    Aes {
        strength: u8,
    },
    Unknown,
}

impl Encryption {
    pub(super) fn of_strength(strength: u8) -> Encryption {
        if (1..=3).contains(&strength) { Encryption::Aes { strength } } else { Encryption::Unknown }
    }

    /// From one of `ZipArchive`'s `EM_` constants.
    pub fn numbered(number: i64) -> Encryption {
        match number {
            0 => Encryption::None,
            1 => Encryption::Traditional,
            0x101..=0x103 => Encryption::of_strength(number as u8),
            _ => Encryption::Unknown,
        }
    }

    pub fn number(self) -> i64 {
        match self {
            Encryption::None => 0,
            Encryption::Traditional => 1,
            Encryption::Aes { strength } => 0x100 + i64::from(strength),
            Encryption::Unknown => 0xffff,
        }
    }
}

/// The state of the traditional cipher, which the plain bytes stir.
struct Keys([u32; 3]);

impl Keys {
    fn new(password: &[u8]) -> Keys {
        let mut keys = Keys([0x1234_5678, 0x2345_6789, 0x3456_7890]);
        for &byte in password {
            keys.stir(byte);
        }
        keys
    }

    fn stir(&mut self, plain: u8) {
        let step = |state: u32, byte: u8| {
            (0..8).fold(state ^ u32::from(byte), |state, _| state >> 1 ^ if state & 1 == 1 { 0xedb8_8320 } else { 0 })
        };
        let [first, second, third] = &mut self.0;
        *first = step(*first, plain);
        *second = second.wrapping_add(*first & 0xff).wrapping_mul(134_775_813).wrapping_add(1);
        *third = step(*third, (*second >> 24) as u8);
    }

    fn mask(&self) -> u8 {
        let seed = self.0[2] & 0xffff | 2;
        ((seed * (seed ^ 1)) >> 8) as u8
    }
}

/// AES in counter mode, with a little-endian counter that starts at one.
struct Counter {
    encrypt: Box<dyn Fn(&mut aes::Block)>,
    mac: Hmac<Sha1>,
    block: aes::Block,
    position: u64,
}

impl Counter {
    fn salt_size(strength: u8) -> usize {
        4 + 4 * usize::from(strength)
    }

    /// Also gives the bytes by which most wrong passwords are told.
    fn new(password: &[u8], salt: &[u8]) -> (Counter, Vec<u8>) {
        fn keyed<C: KeyInit + BlockCipherEncrypt<BlockSize = aes::cipher::consts::U16> + 'static>(
            key: &[u8],
        ) -> Box<dyn Fn(&mut aes::Block)> {
            let cipher = C::new_from_slice(key).expect("the key's length chose the cipher");
            Box::new(move |block| cipher.encrypt_block(block))
        }
        let key_size = 2 * salt.len();
        let mut derived = vec![0; 2 * key_size + VERIFIER_SIZE];
        pbkdf2::pbkdf2_hmac::<Sha1>(password, salt, KEY_ROUNDS, &mut derived);
        let verifier = derived.split_off(2 * key_size);
        let (key, mac_key) = derived.split_at(key_size);
        let encrypt = match key_size {
            16 => keyed::<aes::Aes128Enc>(key),
            24 => keyed::<aes::Aes192Enc>(key),
            _ => keyed::<aes::Aes256Enc>(key),
        };
        let mac = Hmac::new_from_slice(mac_key).expect("an HMAC takes keys of any length");
        (Counter { encrypt, mac, block: aes::Block::default(), position: 0 }, verifier)
    }

    fn apply(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            let index = (self.position % 16) as usize;
            if index == 0 {
                self.block = u128::from(self.position / 16 + 1).to_le_bytes().into();
                (self.encrypt)(&mut self.block);
            }
            *byte ^= self.block[index];
            self.position += 1;
        }
    }
}

struct TraditionalReader(Section, Keys);

impl Read for TraditionalReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(into)?;
        for byte in &mut into[..count] {
            *byte ^= self.1.mask();
            self.1.stir(*byte);
        }
        Ok(count)
    }
}

struct AesReader {
    data: Section,
    counter: Counter,
    tag: Vec<u8>,
}

impl Read for AesReader {
    /// The last piece only comes if all of the data is authentic.
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.data.read(into)?;
        self.counter.mac.update(&into[..count]);
        if self.data.length() == 0 && self.counter.mac.clone().verify_truncated_left(&self.tag).is_err() {
            return Err(Code::Checksum.into());
        }
        self.counter.apply(&mut into[..count]);
        Ok(count)
    }
}

/// The last byte of the traditional preamble, by which most wrong passwords are told.
fn check_byte(header: &Header) -> u8 {
    if header.flags & flag::DESCRIPTOR == 0 { (header.checksum >> 24) as u8 } else { (header.dos_time >> 8) as u8 }
}

pub(super) fn decrypting(data: Section, header: &Header, password: Option<&[u8]>) -> Fallible<Box<dyn Read>> {
    let password = password.ok_or(Code::NoPassword);
    match header.encryption {
        Encryption::None => Ok(Box::new(data)),
        Encryption::Unknown => Err(Code::Encryption.into()),
        Encryption::Traditional => {
            let (mut reader, mut preamble) = (TraditionalReader(data, Keys::new(password?)), [0; PREAMBLE_SIZE]);
            reader.read_exact(&mut preamble)?;
            if preamble.last() == Some(&check_byte(header)) {
                Ok(Box::new(reader))
            } else {
                Err(Code::WrongPassword.into())
            }
        }
        Encryption::Aes { strength } => {
            let salt_size = Counter::salt_size(strength);
            let start = (salt_size + VERIFIER_SIZE) as u64;
            let preamble = data.bytes_at(0, start)?;
            let (counter, verifier) = Counter::new(password?, &preamble[..salt_size]);
            if verifier != preamble[salt_size..] {
                return Err(Code::WrongPassword.into());
            }
            let length = data.length().checked_sub(start + TAG_SIZE as u64).ok_or(Code::Inconsistent)?;
            let tag = data.bytes_at(start + length, TAG_SIZE as u64)?;
            Ok(Box::new(AesReader { data: data.part(start, length).ok_or(Code::Inconsistent)?, counter, tag }))
        }
    }
}

enum Cipher {
    None,
    Traditional(Keys),
    Aes(Box<Counter>),
}

pub(super) struct Encrypting<W> {
    sink: W,
    cipher: Cipher,
}

fn random_bytes(count: usize) -> io::Result<Vec<u8>> {
    let bytes = crate::call("random_bytes", [count.into()]).ok().and_then(|bytes| bytes.into_str());
    Ok(bytes.ok_or(Code::Encryption)?.to_vec())
}

impl<W: Write> Encrypting<W> {
    pub fn new(mut sink: W, header: &Header, password: Option<&[u8]>) -> io::Result<Encrypting<W>> {
        let password = password.ok_or(Code::Invalid);
        match header.encryption {
            Encryption::None => Ok(Encrypting { sink, cipher: Cipher::None }),
            Encryption::Unknown => Err(Code::Encryption.into()),
            Encryption::Traditional => {
                let mut writer = Encrypting { sink, cipher: Cipher::Traditional(Keys::new(password?)) };
                writer.write_all(&random_bytes(PREAMBLE_SIZE - 1)?)?;
                writer.write_all(&[check_byte(header)]).map(|()| writer)
            }
            Encryption::Aes { strength } => {
                let salt = random_bytes(Counter::salt_size(strength))?;
                let (counter, verifier) = Counter::new(password?, &salt);
                sink.write_all(&[salt, verifier].concat())?;
                Ok(Encrypting { sink, cipher: Cipher::Aes(counter.into()) })
            }
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        let Cipher::Aes(counter) = self.cipher else { return Ok(()) };
        self.sink.write_all(&counter.mac.finalize().into_bytes()[..TAG_SIZE])
    }
}

impl<W: Write> Write for Encrypting<W> {
    fn write(&mut self, plain: &[u8]) -> io::Result<usize> {
        let secret = match &mut self.cipher {
            Cipher::None => return self.sink.write(plain),
            Cipher::Traditional(keys) => {
                let mut secret = Vec::with_capacity(plain.len());
                for &byte in plain {
                    secret.push(byte ^ keys.mask());
                    keys.stir(byte);
                }
                secret
            }
            Cipher::Aes(counter) => {
                let mut secret = plain.to_vec();
                counter.apply(&mut secret);
                counter.mac.update(&secret);
                secret
            }
        };
        self.sink.write_all(&secret).map(|()| plain.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
