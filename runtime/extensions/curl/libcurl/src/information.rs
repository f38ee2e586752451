//! What libcurl tells of a transfer, and of itself.

use std::ffi::c_char;
use std::ptr;

use curl_sys as ffi;

use crate::list::{List, texts};
use crate::{Easy, copied, start};

pub enum Information {
    Text(Option<Vec<u8>>),
    Integer(i64),
    Float(f64),
    List(Vec<Vec<u8>>),
    /// The lines of each certificate.
    Certificates(Vec<Vec<Vec<u8>>>),
}

impl Easy {
    /// # Safety
    /// The item is of this type.
    unsafe fn get<T>(&self, item: ffi::CURLINFO, mut value: T) -> Option<T> {
        // SAFETY: as promised.
        (unsafe { ffi::curl_easy_getinfo(self.handle, item, &raw mut value) } == 0).then_some(value)
    }

    pub fn information(&self, item: i64) -> Option<Information> {
        const OFFSET: ffi::CURLINFO = 0x60_0000;
        let item = ffi::CURLINFO::try_from(item).ok()?;
        // SAFETY: an item's number says its type, and only these two lists are for the caller to free.
        unsafe {
            Some(match (item, item & ffi::CURLINFO_TYPEMASK) {
                (ffi::CURLINFO_SSL_ENGINES | ffi::CURLINFO_COOKIELIST, _) => {
                    let list = List(self.get(item, ptr::null_mut())?);
                    Information::List(texts(list.0))
                }
                (ffi::CURLINFO_CERTINFO, _) => {
                    let chain = self.get(item, ptr::null::<ffi::curl_certinfo>())?.as_ref()?;
                    Information::Certificates(
                        (0..chain.num_of_certs as usize).map(|index| texts(*chain.certinfo.add(index))).collect(),
                    )
                }
                (_, ffi::CURLINFO_STRING) => Information::Text(copied(self.get(item, ptr::null::<c_char>())?)),
                (_, ffi::CURLINFO_LONG | OFFSET) => Information::Integer(self.get(item, 0)?),
                (_, ffi::CURLINFO_DOUBLE) => Information::Float(self.get(item, 0.0)?),
                _ => return None,
            })
        }
    }
}

pub struct Version {
    pub number: u32,
    pub age: u32,
    pub features: i32,
    pub text: Vec<u8>,
    pub host: Vec<u8>,
    pub tls: Vec<u8>,
    pub zlib: Vec<u8>,
    pub protocols: Vec<Vec<u8>>,
}

impl Version {
    pub fn current() -> Version {
        start();
        // SAFETY: the record is static, and its list of protocols ends in null.
        unsafe {
            let own = &*ffi::curl_version_info(ffi::CURLVERSION_NOW);
            let text = |text| copied(text).unwrap_or_default();
            Version {
                number: own.version_num,
                age: own.age,
                features: own.features,
                text: text(own.version),
                host: text(own.host),
                tls: text(own.ssl_version),
                zlib: text(own.libz_version),
                protocols: (0..).map_while(|index| copied(*own.protocols.add(index))).collect(),
            }
        }
    }
}
