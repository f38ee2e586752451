//! Answers that are costly to work out and never change.

use std::cell::RefCell;
use std::{mem, ptr};

use sengi_abi::layout::first_bucket;

use crate::process::{foresight, lessons};
use crate::{Class, Global, Str};

/// Remembers recent answers, one for each line that keys hash to. No key or answer may hold an object, since either
/// is dropped at no particular time.
pub struct Memo<K, V, const LINES: usize>(Global<RefCell<[Line<K, V>; LINES]>>);

/// Unlike a `None`, an empty one is zeroes, which take no room in the executable.
#[repr(u8)]
enum Line<K, V> {
    Empty,
    Filled(K, V),
}

impl<K, V: Clone, const LINES: usize> Memo<K, V, LINES> {
    pub const fn empty() -> Self {
        Memo(Global::new(RefCell::new([const { Line::Empty }; LINES])))
    }

    #[inline(always)]
    pub fn get(&self, hash: u64, is_key: impl FnOnce(&K) -> bool) -> Option<V> {
        let lines = self.0.borrow();
        let Line::Filled(key, answer) = foresight::note(&lines[first_bucket(hash, LINES)]) else { return None };
        is_key(key).then(|| answer.clone())
    }

    pub fn put(&self, hash: u64, key: K, answer: V) {
        self.0.borrow_mut()[first_bucket(hash, LINES)] = Line::Filled(key, answer);
    }

    fn is_vacant(&self, hash: u64) -> bool {
        matches!(self.0.borrow()[first_bucket(hash, LINES)], Line::Empty)
    }

    #[inline(always)]
    pub fn get_or(&self, hash: u64, key: K, work_out: impl FnOnce() -> V) -> V
    where
        K: PartialEq,
    {
        self.get(hash, |known| *known == key).unwrap_or_else(|| {
            let answer = work_out();
            self.put(hash, key, answer.clone());
            answer
        })
    }
}

/// A name as it is spelled, in a class and from a scope.
#[derive(Clone, Copy)]
pub(crate) struct Mention<'a> {
    pub class: Class,
    pub name: &'a Str,
    pub scope: Option<Class>,
}

impl Mention<'_> {
    #[inline(always)]
    fn hash(self) -> u64 {
        let address = |class: Class| ptr::from_ref(class.data()) as u64;
        address(self.class) + (self.scope.map_or(0, address) << 8) + u64::from(self.name.key_hash())
    }

    /// Does something with the mention that [`MemberMemo::teach`] gave a lesson as its argument.
    pub fn recall(argument: &[u8], work: impl FnOnce(Mention)) {
        let (classes, name) = argument.split_first_chunk().expect("it starts with two classes");
        // SAFETY: those are the words that `teach` wrote, of classes that last.
        let [class, scope] = unsafe { mem::transmute::<Classes, [Option<Class>; 2]>(*classes) };
        work(Mention { class: class.expect("only the scope may be missing"), name: &name.into(), scope });
    }
}

/// The bytes of a class and a scope.
type Classes = [u8; 2 * size_of::<Class>()];

/// What the names of members have meant lately. It backs the inline caches, and serves computed names too.
pub(crate) struct MemberMemo<V>(Memo<(Class, Option<Class>, Str), V, 2048>);

impl<V: Copy> MemberMemo<V> {
    pub const fn empty() -> Self {
        MemberMemo(Memo::empty())
    }

    #[inline(always)]
    pub fn get(&self, mention: Mention) -> Option<V> {
        let Mention { class, name, scope } = mention;
        self.0.get(mention.hash(), |key| key.0 == class && key.1 == scope && key.2 == *name)
    }

    /// Has a server look a name up ahead of later requests, unless that would only push another out.
    pub fn teach(&self, mention: Mention, learn: lessons::Learn) {
        let Mention { class, name, scope } = mention;
        if lessons::are_wanted()
            && class.is_lasting()
            && scope.is_none_or(Class::is_lasting)
            && self.0.is_vacant(mention.hash())
        {
            // SAFETY: a class is a pointer.
            let classes = unsafe { mem::transmute::<[Option<Class>; 2], Classes>([Some(class), scope]) };
            lessons::note(learn, &[&classes[..], name].concat());
        }
    }

    #[cold]
    pub fn put(&self, mention: Mention, member: V) -> V {
        self.0.put(mention.hash(), (mention.class, mention.scope, mention.name.lasting()), member);
        member
    }
}
