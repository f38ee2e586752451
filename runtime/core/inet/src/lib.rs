//! What the C library offers for networks, and neither `std` nor `rustix` does.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::{io, mem, ptr};

unsafe extern "C" {
    fn res_search(name: *const c_char, class: c_int, kind: c_int, answer: *mut u8, room: c_int) -> c_int;
    fn __h_errno_location() -> *mut c_int;
    fn sockatmark(socket: c_int) -> c_int;
}

/// # Safety
/// `address` is null, or points to a whole address of the family that it names.
unsafe fn internet_address(address: *const libc::sockaddr) -> Option<SocketAddr> {
    // SAFETY: the family says which structure it is.
    unsafe {
        match c_int::from(address.as_ref()?.sa_family) {
            libc::AF_INET => {
                let address = address.cast::<libc::sockaddr_in>().read_unaligned();
                Some(
                    (Ipv4Addr::from_bits(u32::from_be(address.sin_addr.s_addr)), u16::from_be(address.sin_port)).into(),
                )
            }
            libc::AF_INET6 => {
                let address = address.cast::<libc::sockaddr_in6>().read_unaligned();
                let port = u16::from_be(address.sin6_port);
                Some(SocketAddrV6::new(address.sin6_addr.s6_addr.into(), port, 0, address.sin6_scope_id).into())
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub flags: i32,
    pub family: i32,
    pub kind: i32,
    pub protocol: i32,
}

pub struct Endpoint {
    pub traits: Hints,
    pub address: SocketAddr,
    pub canonical_name: Option<CString>,
}

/// `getaddrinfo`. An error is in the resolver's words.
pub fn look_up(host: &[u8], service: Option<&[u8]>, hints: Hints) -> Result<Vec<Endpoint>, String> {
    let text = |bytes: &[u8]| CString::new(bytes).map_err(|_| "The hostname must not contain null bytes".to_owned());
    let (host, service) = (text(host)?, service.map(text).transpose()?);
    let (mut list, mut endpoints) = (ptr::null_mut(), Vec::new());
    // SAFETY: zeros are valid hints, the strings end in NUL, and the list is read before it is freed.
    unsafe {
        let Hints { flags: ai_flags, family: ai_family, kind: ai_socktype, protocol: ai_protocol } = hints;
        let hints = libc::addrinfo { ai_flags, ai_family, ai_socktype, ai_protocol, ..mem::zeroed() };
        let code =
            libc::getaddrinfo(host.as_ptr(), service.as_deref().map_or(ptr::null(), CStr::as_ptr), &hints, &mut list);
        if code != 0 {
            return Err(CStr::from_ptr(libc::gai_strerror(code)).to_string_lossy().into_owned());
        }
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ai_next.as_ref()) {
            let Some(address) = internet_address(entry.ai_addr) else { continue };
            let traits = Hints {
                flags: entry.ai_flags,
                family: entry.ai_family,
                kind: entry.ai_socktype,
                protocol: entry.ai_protocol,
            };
            let canonical_name = (!entry.ai_canonname.is_null()).then(|| CStr::from_ptr(entry.ai_canonname).to_owned());
            endpoints.push(Endpoint { traits, address, canonical_name });
        }
        libc::freeaddrinfo(list);
    }
    Ok(endpoints)
}

/// The name that an address is registered under.
pub fn name_of(address: IpAddr) -> Option<CString> {
    let numeric = CString::new(address.to_string()).ok()?;
    let (mut list, mut name) = (ptr::null_mut(), [0u8; libc::NI_MAXHOST as usize]);
    // SAFETY: a successful lookup gives at least one entry, and the name's room is passed with it.
    let code = unsafe {
        let hints = libc::addrinfo { ai_flags: libc::AI_NUMERICHOST, ..mem::zeroed() };
        if libc::getaddrinfo(numeric.as_ptr(), ptr::null(), &hints, &mut list) != 0 {
            return None;
        }
        let (entry, room) = (&*list, name.as_mut_ptr().cast());
        let code = libc::getnameinfo(
            entry.ai_addr,
            entry.ai_addrlen,
            room,
            libc::NI_MAXHOST,
            ptr::null_mut(),
            0,
            libc::NI_NAMEREQD,
        );
        libc::freeaddrinfo(list);
        code
    };
    if code == 0 { CStr::from_bytes_until_nul(&name).ok().map(CStr::to_owned) } else { None }
}

pub enum QueryFailure {
    NoRecords,
    Temporary,
    Other,
}

/// The name server's reply to a question about the records of one type.
pub fn query(name: &CStr, record_type: u16) -> Result<Vec<u8>, QueryFailure> {
    const INTERNET: c_int = 1;
    let mut reply = vec![0; u16::MAX.into()];
    // SAFETY: the name ends in NUL, and the reply's room is passed with it.
    let length =
        unsafe { res_search(name.as_ptr(), INTERNET, record_type.into(), reply.as_mut_ptr(), u16::MAX.into()) };
    let Ok(length) = usize::try_from(length) else {
        // SAFETY: the C library's own variable is always there.
        return Err(match unsafe { *__h_errno_location() } {
            1 | 4 => QueryFailure::NoRecords,
            2 => QueryFailure::Temporary,
            _ => QueryFailure::Other,
        });
    };
    reply.truncate(length);
    Ok(reply)
}

/// One address of an interface.
pub struct Interface {
    pub name: CString,
    pub flags: u32,
    pub family: Option<u16>,
    pub address: Option<IpAddr>,
    pub netmask: Option<IpAddr>,
    /// The broadcast address, or the other end of a point-to-point link.
    pub other: Option<IpAddr>,
}

pub fn interfaces() -> io::Result<Vec<Interface>> {
    let mut list = ptr::null_mut();
    // SAFETY: the list is read before it is freed, and its addresses are null or whole.
    unsafe {
        checked(libc::getifaddrs(&mut list))?;
        let ip = |address: *mut libc::sockaddr| internet_address(address).map(|address| address.ip());
        let entries = std::iter::successors(list.as_ref(), |entry| entry.ifa_next.as_ref());
        let interfaces = entries.map(|entry| Interface {
            name: CStr::from_ptr(entry.ifa_name).to_owned(),
            flags: entry.ifa_flags,
            family: entry.ifa_addr.as_ref().map(|address| address.sa_family),
            address: ip(entry.ifa_addr),
            netmask: ip(entry.ifa_netmask),
            other: ip(entry.ifa_ifu),
        });
        let interfaces = interfaces.collect();
        libc::freeifaddrs(list);
        Ok(interfaces)
    }
}

pub fn interface_index(name: &[u8]) -> Option<u32> {
    let name = CString::new(name).ok()?;
    // SAFETY: the name ends in NUL.
    Some(unsafe { libc::if_nametoindex(name.as_ptr()) }).filter(|&index| index != 0)
}

fn checked(code: c_int) -> io::Result<c_int> {
    if code < 0 { Err(io::Error::last_os_error()) } else { Ok(code) }
}

/// Any option of a socket, as up to `room` bytes.
pub fn option(socket: BorrowedFd, level: i32, name: i32, room: usize) -> io::Result<Vec<u8>> {
    let (mut value, mut length) = (vec![0u8; room], room as libc::socklen_t);
    // SAFETY: the value's room is passed with it.
    checked(unsafe { libc::getsockopt(socket.as_raw_fd(), level, name, value.as_mut_ptr().cast(), &mut length) })?;
    value.truncate(length as usize);
    Ok(value)
}

pub fn set_option(socket: BorrowedFd, level: i32, name: i32, value: &[u8]) -> io::Result<()> {
    let length = value.len() as libc::socklen_t;
    // SAFETY: the kernel only reads, and checks any address that it finds among the bytes.
    checked(unsafe { libc::setsockopt(socket.as_raw_fd(), level, name, value.as_ptr().cast(), length) }).map(drop)
}

/// Whether the next byte to be read is out of band.
pub fn is_at_mark(socket: BorrowedFd) -> io::Result<bool> {
    // SAFETY: it takes any number.
    checked(unsafe { sockatmark(socket.as_raw_fd()) }).map(|answer| answer != 0)
}
