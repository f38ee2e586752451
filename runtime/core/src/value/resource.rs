//! Resources: numbered handles on state that the library keeps.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::counted::{Counted, Head};
use crate::{Global, Tag, heap};

/// What is behind a resource. It is dropped when the resource is closed or freed, or the program ends.
pub trait ResourceState: Any {
    /// As `get_resource_type` tells it.
    fn type_name(&self) -> &'static str;
}

#[repr(C)]
pub(crate) struct ResourceData {
    head: Head,
    id: i64,
    state: RefCell<Option<Rc<dyn ResourceState>>>,
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Resource(Counted<ResourceData>);

/// The ids before it belong to the standard streams.
static NEXT_ID: Global<Cell<i64>> = Global::new(Cell::new(4));
static LIVE: Global<RefCell<BTreeMap<i64, *const ResourceData>>> = Global::new(RefCell::new(BTreeMap::new()));

impl Resource {
    pub fn new(state: impl ResourceState) -> Resource {
        Resource::with_id(NEXT_ID.replace(NEXT_ID.get() + 1), Rc::new(state))
    }

    /// Takes an id, as PHP does for a stream that it only uses inside a built-in.
    pub fn skip_id() {
        NEXT_ID.set(NEXT_ID.get() + 1);
    }

    /// For the standard streams, which are 1 to 3.
    pub fn with_id(id: i64, state: Rc<dyn ResourceState>) -> Resource {
        let data = ResourceData { head: Head::new(Tag::Resource), id, state: RefCell::new(Some(state)) };
        let resource = Resource(Counted::allocate(data, 0));
        LIVE.borrow_mut().insert(id, resource.0.as_ptr());
        resource
    }

    pub fn id(&self) -> i64 {
        self.0.id
    }

    /// `None` if it is closed or of another type.
    pub fn state<T: ResourceState>(&self) -> Option<Rc<T>> {
        let state: Rc<dyn Any> = self.0.state.borrow().clone()?;
        state.downcast().ok()
    }

    pub fn type_name(&self) -> &'static str {
        self.0.state.borrow().as_ref().map_or("Unknown", |state| state.type_name())
    }

    pub fn is_closed(&self) -> bool {
        self.0.state.borrow().is_none()
    }

    pub fn close(&self) {
        drop(self.0.state.take());
    }

    pub fn find(id: i64) -> Option<Resource> {
        // SAFETY: a resource leaves the table when it is freed.
        LIVE.borrow().get(&id).map(|&data| Resource(unsafe { Counted::share(data) }))
    }

    /// Every resource that is alive, by id.
    pub fn all() -> Vec<Resource> {
        // SAFETY: a resource leaves the table when it is freed.
        LIVE.borrow().values().map(|&data| Resource(unsafe { Counted::share(data) })).collect()
    }
}

/// # Safety
/// The count has reached zero.
pub(super) unsafe fn free(data: *mut ResourceData) {
    // SAFETY: nothing else points at the record once it has left the table.
    unsafe {
        let resource = data.read();
        LIVE.borrow_mut().remove(&resource.id);
        heap::free(data.cast(), size_of::<ResourceData>());
    }
}
