//! Runtime state that compiled code holds as a value: scopes and iterations.

use super::counted::{Counted, Flags, Head};
use crate::call::callable;
use crate::{Tag, Tracer, Value, heap};

pub(crate) trait OpaqueState: 'static {
    fn trace(&self, tracer: &mut Tracer);
}

struct Behaviour {
    free: unsafe fn(*mut Head),
    trace: unsafe fn(*const Head, &mut Tracer),
}

#[repr(C)]
pub(crate) struct Opaque<T> {
    head: Head,
    behaviour: &'static Behaviour,
    pub state: T,
}

impl<T: OpaqueState> Opaque<T> {
    const BEHAVIOUR: Behaviour = Behaviour {
        // SAFETY: the table is only reached from a record of this type, here one that nothing points at.
        free: |head| unsafe {
            let record = head.cast::<Self>().read();
            heap::free(head.cast(), size_of::<Self>());
            drop(record);
        },
        // SAFETY: the table is only reached from a record of this type.
        trace: |head, tracer| unsafe { (*head.cast::<Self>()).state.trace(tracer) },
    };

    pub fn wrap(state: T) -> Value {
        let record = Counted::allocate(Opaque { head: Head::new(Tag::Opaque), behaviour: &Self::BEHAVIOUR, state }, 0);
        // SAFETY: the count moves into the value.
        unsafe { Value::from_parts(Tag::Opaque, std::mem::ManuallyDrop::new(record).as_ptr() as u64) }
    }

    /// # Safety
    /// The value came from [`Opaque::wrap`] for this type.
    #[inline(always)]
    pub unsafe fn state_of(value: &Value) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &(*(value.payload() as *const Self)).state }
    }
}

/// # Safety
/// The header is an `Opaque`'s, and its count has reached zero.
pub(super) unsafe fn free(head: *mut Head) {
    // SAFETY: the flag tells the two layouts apart.
    unsafe {
        if (*head).has(Flags::CALLABLE) {
            callable::free(head.cast())
        } else {
            ((*head.cast::<Opaque<()>>()).behaviour.free)(head)
        }
    }
}

/// # Safety
/// The header is a live `Opaque`'s.
pub(crate) unsafe fn trace(head: *const Head, tracer: &mut Tracer) {
    // SAFETY: the flag tells the two layouts apart.
    unsafe {
        if (*head).has(Flags::CALLABLE) {
            (*head.cast::<callable::CallableData>()).trace(tracer);
        } else {
            ((*head.cast::<Opaque<()>>()).behaviour.trace)(head, tracer);
        }
    }
}
