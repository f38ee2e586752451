//! Calls: from compiled code into the runtime, and between PHP functions. All follow the target's convention for C.
//!
//! # Failure
//!
//! Nothing unwinds. A call that throws sets the pending flag and returns something uncounted, which the caller
//! ignores; what it was given as owned is consumed either way. `exit`, and the destruction of a suspended generator
//! or fiber, unwind by the same flag. Clean-up code calls [`Entry::Free`] and the exception entries with it set.
//!
//! # Detours
//!
//! On x86-64 each entry also has a *detour*, for code that seldom runs and should be short. The caller pushes the words, last
//! first, and the detour removes them. The first word of the result is in `rax`, and a second is left on the stack. Every other
//! general register is preserved, and the zero flag is clear if something is pending.
//!
//! # The generic entry
//!
//! Every function has `fn(function, receiver, arguments: *mut RawValue, count: usize) -> RawValue`.
//!
//! - The receiver is lent: `$this`, the called class, or null. A static method may be handed an object, which then
//!   stands for its class. A closure gets exactly what it was bound to.
//! - The arguments are owned by the callee, the memory that holds them by the caller. One for a by-reference
//!   parameter is a reference and no other is. An optional one that named arguments skipped is `Undef`.
//! - The callee checks the count and the types and applies the defaults.
//! - The result is owned. Only a function that returns by reference returns a reference.
//!
//! The compiler gives specialised copies of a function direct entries, with arguments in registers, which the
//! runtime never sees.
//!
//! # The direct entry of a built-in
//!
//! `fn(receiver, arguments: *const RawValue, count: usize) -> RawValue` differs in that the arguments are lent and
//! that the call site's position, not a run-time record, puts the built-in on the stack trace.
//!
//! # Generators
//!
//! A generator function binds its parameters, calls [`Entry::NewGenerator`], saves its values in the frame and
//! returns the object. The runtime resumes it through the generic entry, with the same function and receiver, the
//! frame for arguments and [`RESUME`](crate::layout::RESUME) for a count; with the pending flag set, the `yield`
//! throws. It returns `Undef` when it suspends, and otherwise has finished and owns nothing more.

use crate::tag::Kinds;

/// The period with which [`Entry::Tick`] counts nothing, and only lets asynchronous signal handlers run.
pub const NO_TICKS: u32 = 0;

/// Hands the table of entry points to a macro. Each row is `name(parameter: Mode, …) -> Outcome, Effect;`, in terms
/// of [`Mode`], [`Outcome`] and [`Effect`]. Two-word parameters come first, so none is split by the last register.
#[macro_export]
macro_rules! for_each_entry {
    ($callback:ident) => {
        $callback! {
            /// Frees a value whose count has reached zero.
            free(header: Word) -> Nothing, Runs;
            /// Releases any value, where code size matters more than speed.
            release(value: Owned) -> Nothing, Runs;
            /// Adds a count to any value, likewise.
            retain(value: Lent) -> Nothing, Writes;
            /// Gives an array that nothing else holds, by copying it if need be.
            cow(array: Owned) -> Array, Writes;
            /// Tells the collector of a reference that is being put in an array, and so may close a cycle.
            root(value: Lent) -> Nothing, Writes;
            /// Copies a [transient](crate::layout::TRANSIENT) value to the heap, and gives any other back.
            evacuate(value: Owned) -> Stored, Writes;
            /// Copies out the `count` parts of an array that is just as its literal would build it, under the keys of
            /// `template` unless that is `Undef`, or of an object that nothing else holds, which gives up its id as the
            /// first part. Says whether it was one.
            dismantle(value: Lent, template: Lent, parts: Slot, count: Word) -> Bool, Writes;

            echo(value: Lent) -> Nothing, Runs;
            /// Warns of an undefined variable.
            undefined_variable(name: Text) -> Nothing, Runs;
            /// What a variable holds, which may be `Undef` or a reference.
            read_variable(content: Lent, name: Text) -> Mixed, Runs;
            /// The same for a variable in memory.
            read_slot(variable: Slot, name: Text) -> Mixed, Runs;
            /// Warns if it is undefined.
            expect_defined(variable: Slot, name: Text) -> Nothing, Runs;
            /// The value behind the result of a call. Letting go of a reference to it runs nothing.
            dereference(result: Owned) -> Mixed, Writes;
            /// The commonest `modify`: no keys, assigning, with no use for the result.
            assign_variable(value: Owned, root: Slot) -> Nothing, Runs;
            /// Releases so many variables in a row, in order.
            release_variables(first: Slot, count: Word) -> Nothing, Runs;
            /// Makes them `Undef`, without looking at what was there.
            clear_variables(first: Slot, count: Word) -> Nothing, Writes;
            /// Adds to the [profile](crate::profile) what a probe has seen, which may be `Undef` or a reference.
            observe(value: Lent, key: Word) -> Nothing, Writes;
            /// Throws an `Error`.
            throw_error(message: Text) -> Nothing, Runs;
            /// Reports a message at an `E_*` level.
            report(level: Word, message: Text) -> Nothing, Runs;
            /// Starts `@` and gives the level to restore.
            begin_silence() -> Word, Writes;
            end_silence(level: Word) -> Nothing, Writes;

            /// `op` is a [`BinaryOp`](crate::operator::BinaryOp).
            binary(left: Lent, right: Lent, op: Word) -> Mixed, Runs;
            bit_not(value: Lent) -> Mixed, Runs;
            equal(left: Lent, right: Lent) -> Bool, Runs;
            identical(left: Lent, right: Lent) -> Bool, Reads;
            /// `<=>`: -1, 0 or 1, and 1 for values that do not compare.
            compare(left: Lent, right: Lent) -> Int, Runs;
            /// Converts the parts to strings in order and joins them. The result is never one of them.
            concat(parts: LentList) -> String, Runs;
            /// Joins strings and ints in [`FRAME_STRING_SIZE`](crate::layout::FRAME_STRING_SIZE) bytes of the frame, or on
            /// the heap if they do not fit.
            concat_in_frame(parts: LentList, buffer: Slot) -> String, Writes;
            /// The same in the [`Arena`](crate::layout::Arena).
            concat_in_arena(parts: LentList) -> String, Writes;
            /// Appends to a string, in place if it is unique. The result is never the suffix.
            append(target: Owned, suffix: Text) -> String, Writes;
            to_bool(value: Lent) -> Bool, Runs;
            to_int(value: Lent) -> Int, Runs;
            to_float(value: Lent) -> Float, Runs;
            to_string(value: Lent) -> String, Runs;
            to_array(value: Lent) -> Array, Runs;
            to_object(value: Lent) -> Object, Runs;

            /// An array of the values, which may be references.
            new_list(elements: OwnedList) -> Array, Writes;
            /// An array with the keys of a constant array, and these values in their order.
            new_shaped(elements: OwnedList, template: Lent) -> Array, Writes;
            /// Adds an element of an array literal; an `Undef` key appends.
            array_insert(array: Owned, key: Lent, value: Owned) -> Array, Runs;
            /// Adds the source's element under a key that the array lacks, as copying the source would.
            copy_element(array: Owned, source: Lent, key: Lent) -> Array, Writes;
            /// `...` in an array literal.
            array_spread(array: Owned, source: Lent) -> Array, Runs;
            /// Looks an int or a string up in an array. The result is as it is stored, possibly a reference, and
            /// `Undef` if it is missing.
            array_find(array: Lent, key: Lent) -> Borrowed, Reads;
            /// The same for a constant string, which leaves the offset of the entry in `Cache::target` as a guess.
            array_find_named(array: Lent, key: Lent, cache: Cache) -> Borrowed, Reads;
            /// Where an element of a unique array is, if it is there and is stored as a whole value, and otherwise null.
            element_place(array: Lent, key: Lent, cache: Cache) -> Slot, Writes;
            read_element(container: Lent, key: Lent) -> Mixed, Runs;
            /// As the left side of `??` reads.
            read_element_quietly(container: Lent, key: Lent) -> Mixed, Runs;
            /// As destructuring reads.
            read_list_element(container: Lent, key: Lent) -> Mixed, Runs;
            isset_element(container: Lent, key: Lent) -> Bool, Runs;

            /// A new reference to the value, or to null for `Undef`; a reference is given back as it is.
            new_reference(value: Owned) -> Reference, Writes;
            /// Does an [`Action`](crate::operator::Action) at the end of a path of keys from a variable, which may be
            /// `Undef` or a reference. An `Undef` key appends. Compiled code has warned of an undefined root.
            modify(operand: Owned, keys: LentList, root: Slot, action: Word) -> Stored, Runs;
            modify_property(
                operand: Owned, keys: LentList, object: Lent, name: Text, scope: Class, cache: Cache, action: Word
            ) -> Stored, Runs;
            modify_static_property(
                operand: Owned, keys: LentList, class: Class, name: Text, scope: Class, cache: Cache, action: Word
            ) -> Stored, Runs;
            /// The commonest `modify`: one key, assigning, with no use for the result.
            assign_element(value: Owned, key: Lent, root: Slot) -> Nothing, Runs;
            /// The commonest `modify_property`: no keys, assigning, with no use for the result.
            assign_property(value: Owned, object: Lent, name: Text, scope: Class, cache: Cache) -> Nothing, Runs;

            read_property(object: Lent, name: Text, scope: Class, cache: Cache) -> Mixed, Runs;
            read_property_quietly(object: Lent, name: Text, scope: Class, cache: Cache) -> Mixed, Runs;
            isset_property(object: Lent, name: Text, scope: Class, cache: Cache) -> Bool, Runs;
            /// The stored value behind a hooked property, as its own hooks read it.
            read_backing(object: Lent, name: Text, scope: Class, quietly: Word) -> Mixed, Runs;
            modify_backing(
                operand: Owned, keys: LentList, object: Lent, name: Text, scope: Class, action: Word
            ) -> Stored, Runs;
            /// `parent::$name::get()` or `parent::$name::set()`, with an array of the arguments.
            call_parent_hook(arguments: Owned, object: Lent, name: Text, sets: Word, scope: Class) -> Mixed, Runs;
            read_static_property(class: Class, name: Text, scope: Class, cache: Cache) -> Mixed, Runs;
            read_static_property_quietly(class: Class, name: Text, scope: Class, cache: Cache) -> Mixed, Runs;
            /// The name may be computed, and `class`; the cache is then null.
            class_constant(name: Lent, class: Class, scope: Class, cache: Cache) -> Mixed, Runs;

            /// Looks up `name`, and then `fallback` unless that is empty. A non-null `Cache::target` is a hit.
            constant(name: Text, fallback: Text, cache: Cache) -> Mixed, Runs;
            /// The same for a use whose value the compiler has predicted. It settles the [`Binding`](crate::layout::Binding).
            bind_constant(predicted: Lent, name: Text, fallback: Text, binding: Slot) -> Mixed, Runs;
            /// A `const` statement.
            /// `annotated` is the id of the function that has the constant's attributes, or -1.
            declare_constant(value: Owned, name: Text, annotated: Word) -> Nothing, Runs;
            /// Counts a statement under `declare(ticks=period)`.
            tick(period: Word) -> Nothing, Runs;
            declare_function(function_id: Word) -> Nothing, Runs;
            /// Links a class where its statement stands, unless it was hoisted or is anonymous and already linked.
            declare_class(class_id: Word) -> Class, Runs;
            /// Finds a class, with autoloading, or throws.
            class_named(name: Text) -> Class, Runs;
            /// The class that a string names or an object has, or throws.
            class_of(value: Lent) -> Class, Runs;
            /// The same for the right side of `instanceof`: no autoloading, and null if there is none.
            loaded_class_of(value: Lent) -> Class, Runs;
            /// `self`, `parent` or `static` (0, 1, 2), or throws where there is none.
            relative_class(which: Word, scope: Class, receiver: Receiver) -> Class, Runs;
            /// The same for `::class`, whose errors are worded differently.
            relative_class_name(which: Word, scope: Class, receiver: Receiver) -> String, Runs;
            class_name(class: Class) -> String, Pure;
            /// `$value::class`.
            object_class_name(value: Lent) -> String, Runs;
            /// Whether `class` is, extends or implements `ancestor`, which may be null.
            is_subclass(class: Class, ancestor: Class) -> Bool, Pure;
            /// An object with its default properties, or throws.
            instantiate(class: Class) -> Object, Runs;
            /// Adds to the free [object ids](crate::layout::ObjectIds), whose last one is being taken.
            extend_ids() -> Nothing, Writes;
            /// An object of a class that needs no preparing, with an id that has been taken. The caller fills its slots.
            new_instance(class: Class, slots: Word, id: Word) -> Object, Writes;
            /// Says that an object's constructor threw, so that its destructor does not run. Does nothing with `Undef`.
            abandon_construction(object: Lent) -> Nothing, Writes;
            /// `changes` is `Undef` or the second argument of `clone`.
            clone_object(object: Lent, changes: Lent, scope: Class) -> Object, Runs;

            /// Looks up `name`, and then `fallback` unless that is empty. A non-null `Cache::target` is a hit.
            find_function(name: Text, fallback: Text, cache: Cache) -> Function, Runs;
            /// The same for a call whose callee the compiler has predicted: a function id, or
            /// [`A_BUILTIN`](crate::layout::A_BUILTIN). It settles the [`Binding`](crate::layout::Binding), and gives null if
            /// the prediction is right.
            bind_function(name: Text, fallback: Text, binding: Slot, predicted: Word) -> Function, Runs;
            /// The function lives for good, and the object is its receiver. The name may be any value.
            find_method(object: Lent, name: Lent, scope: Class, cache: Cache) -> Function, Runs;
            /// `class::name()`. `this` is the caller's receiver, which is passed on to an instance method and, if
            /// `forwards`, gives a static one its called class.
            find_static_method(
                name: Lent, class: Class, this: Receiver, forwards: Word, scope: Class, cache: Cache
            ) -> Target, Runs;
            /// A class without a constructor gets a function that only drops its arguments.
            find_constructor(class: Class, scope: Class, cache: Cache) -> Function, Runs;
            /// Resolves `$value()` to something with a [`CallablePrefix`](crate::layout::CallablePrefix).
            resolve_callable(value: Lent) -> Callable, Runs;
            /// A closure expression. A static one keeps only the class of the receiver.
            new_closure(captures: OwnedList, function_id: Word, scope: Class, receiver: Receiver) -> Object, Writes;
            /// `f(...)`. `callable` is what `resolve_callable` gave, and otherwise `Undef`.
            first_class_callable(callable: Lent, function: Function, receiver: Receiver) -> Object, Writes;
            /// Deals with an argument that is no variable where a reference is wanted, and gives what to pass. The
            /// key is a position or a name; `is_result` says that the argument is a call, which PHP only notices.
            reference_to_temporary(value: Owned, key: Lent, function: Function, is_result: Word) -> Stored, Runs;
            /// The same if the function does want a reference at this position. Otherwise it gives the value.
            pass_temporary(value: Owned, function: Function, position: Word, is_result: Word) -> Stored, Runs;
            /// Calls the generic entry, in fewer bytes than compiled code would.
            call_function(arguments: OwnedList, function: Function, receiver: Receiver) -> Stored, Runs;
            /// The same for a result that is not used, which the function may mind.
            call_and_discard(arguments: OwnedList, function: Function, receiver: Receiver) -> Stored, Runs;
            takes_named_reference(function: Function, name: Text) -> Bool, Pure;
            /// Throws unless the function takes an argument of this name after so many positional ones.
            check_named_argument(function: Function, name: Text, positional: Word) -> Nothing, Runs;
            /// Calls the generic entry with arguments of which the last have the names in a list.
            call_with_names(arguments: OwnedList, names: Lent, function: Function, receiver: Receiver) -> Stored, Runs;
            /// Adds a named argument to an array of arguments.
            add_named_argument(arguments: Owned, value: Owned, function: Function, name: Text) -> Array, Runs;
            /// `...$source`. It is a reference if the function may want references to its elements.
            spread_arguments(arguments: Owned, source: Lent, function: Function) -> Array, Runs;
            /// Binds an array of positional and named arguments, and calls the generic entry.
            call_with_array(arguments: Owned, function: Function, receiver: Receiver) -> Stored, Runs;

            /// Throws `ArgumentCountError` and drops the arguments.
            too_few_arguments(function_id: Word, arguments: Slot, count: Word) -> Nothing, Runs;
            /// Moves the arguments from position `first` on, if any, into a list.
            surplus_arguments(arguments: Slot, count: Word, first: Word) -> Array, Writes;
            /// The same where they are not wanted. It gives some value that keeps them alive.
            hold_surplus(arguments: Slot, count: Word, first: Word) -> Mixed, Writes;
            /// Throws for too few or else holds the surplus, for a function with so many parameters that are `required` and `fixed`.
            count_arguments(function_id: Word, arguments: Slot, count: Word, required: Word, fixed: Word) -> Mixed, Runs;
            /// Checks the list that a variadic parameter received, and adds the named arguments that no parameter took.
            bind_variadic(list: Owned, function_id: Word, scope: Class, receiver: Receiver) -> Array, Runs;
            /// The array for a built-in that takes its caller's arguments: the first `count` parameters, then the surplus.
            collect_arguments(parameters: LentList, surplus: Lent, count: Word) -> Array, Writes;
            /// Checks and coerces an argument, inside the reference if it is one. Strictness is the calling frame's.
            check_argument(
                value: Owned, function_id: Word, position: Word, scope: Class, receiver: Receiver
            ) -> Stored, Runs;
            /// The same for a result. `Undef` stands for reaching the end of the function, which throws.
            check_result(value: Owned, function_id: Word, scope: Class, receiver: Receiver) -> Stored, Runs;
            /// Says that a function marked `#[\Deprecated]` is being called.
            deprecated_call(function_id: Word, scope: Class) -> Nothing, Runs;
            /// Says that a function is about to be called for a result that is not used.
            discarded_call(function: Function) -> Nothing, Runs;
            /// A `static` variable, `Undef` until it is initialised. The function is null unless its scope is dynamic.
            static_variable(function_id: Word, function: Function, index: Word) -> Slot, Writes;

            /// A table of variables by name. Releasing it releases them in the order that they were first named.
            new_scope() -> Opaque, Writes;
            global_scope() -> Opaque, Reads;
            /// A variable's slot, `Undef` if it is new. It stays where it is as long as the scope lives.
            scope_slot(scope: Lent, name: Text) -> Slot, Writes;
            /// The same for one access. Once the variable is undefined, the scope may forget it.
            computed_slot(scope: Lent, name: Text) -> Slot, Writes;
            /// A global's slot, which is then the cache's target.
            global_slot(name: Text, cache: Cache) -> Slot, Writes;
            /// The same for a superglobal, which the runtime fills on first use.
            superglobal_slot(name: Text, cache: Cache) -> Slot, Writes;
            /// The defined variables, as reading `$GLOBALS` gives them.
            scope_to_array(scope: Lent) -> Array, Writes;
            /// `kind` is an [`IncludeKind`](crate::operator::IncludeKind); `class` and `receiver` are inherited.
            include(path: Lent, variables: Lent, kind: Word, class: Class, receiver: Receiver) -> Mixed, Runs;
            eval(code: Lent, variables: Lent, class: Class, receiver: Receiver) -> Mixed, Runs;

            /// Starts `foreach`. An array by value is given back; anything else, and a reference to iterate by
            /// reference, gives an `Opaque`. What cannot be iterated warns and gives an empty array.
            begin_iteration(subject: Lent) -> Iteration, Runs;
            /// The position after `position`, which starts at -1; or -1 at the end. For a packed array it is the key.
            advance_iteration(iteration: Lent, position: Word) -> Int, Runs;
            /// A reference exactly if the iteration is by reference.
            iteration_value(iteration: Lent, position: Word) -> Stored, Runs;
            iteration_key(iteration: Lent, position: Word) -> Mixed, Runs;

            /// `throw`, which refuses what is not a `Throwable`.
            throw(value: Owned) -> Nothing, Runs;
            unhandled_match(subject: Lent) -> Nothing, Runs;
            /// Whether an exception of this class, which may be null, is pending.
            pending_is(class: Class) -> Bool, Reads;
            /// Whether `exit` is pending, which skips `finally`.
            pending_is_exit() -> Bool, Reads;
            /// Clears the flag and gives the exception, or an int that stands for a destruction.
            take_pending() -> Mixed, Writes;
            /// Makes pending again what `take_pending` gave. If something else is pending by now, that stays, with
            /// this as its previous exception. Does nothing with `Undef`.
            restore_pending(taken: Owned) -> Nothing, Writes;

            /// A generator with room for `slots` saved values. It keeps the function and the receiver alive.
            new_generator(function_id: Word, function: Function, receiver: Receiver, slots: Word) -> Object, Writes;
            generator_frame(generator: Lent) -> Slot, Pure;
            /// Sets the current element, before suspending. An `Undef` key takes the next integer.
            generator_yield(key: Owned, value: Owned, frame: Slot) -> Nothing, Runs;
            /// Starts `yield from`, before suspending. The generator is resumed when the source is exhausted.
            generator_delegate(source: Lent, frame: Slot) -> Nothing, Runs;
            /// After resuming: what was sent, or what the source of `yield from` returned.
            generator_received(frame: Slot) -> Mixed, Writes;
        }
    };
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A generic value that the caller keeps. It is neither `Undef` nor a reference unless the entry says so.
    Lent,
    /// A generic value that the callee takes.
    Owned,
    /// A pointer to lent values, and their number.
    LentList,
    /// A pointer to values that the callee takes, and their number.
    OwnedList,
    /// A pointer to a lent string.
    Text,
    Word,
    /// A pointer to generic values, or to a generator's frame.
    Slot,
    /// A pointer to a class; null where it is a scope and there is none.
    Class,
    /// A pointer to a [`FunctionPrefix`](crate::layout::FunctionPrefix).
    Function,
    /// A pointer to a lent [`ReceiverPrefix`](crate::layout::ReceiverPrefix), or null.
    Receiver,
    /// A pointer to a [`Cache`](crate::layout::Cache), or null.
    Cache,
}

/// What an entry returns. Where [`Outcome::kinds`] has an answer it is a generic value, owned unless `Borrowed`,
/// except that `Bool` (0 or 1) and `Int` are bare words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Nothing,
    Word,
    Slot,
    Class,
    Function,
    /// Two words: a function and its receiver.
    Target,
    Bool,
    Int,
    Float,
    Key,
    String,
    Array,
    Object,
    Reference,
    Opaque,
    Callable,
    Iteration,
    Mixed,
    /// A value or a reference.
    Stored,
    /// A value, a reference or `Undef`, which its container still owns.
    Borrowed,
}

impl Mode {
    /// How many words it is passed in.
    pub const fn words(self) -> usize {
        if matches!(self, Mode::Lent | Mode::Owned | Mode::LentList | Mode::OwnedList) { 2 } else { 1 }
    }
}

impl Outcome {
    /// How many words it is returned in.
    pub const fn words(self) -> usize {
        use Outcome::*;
        match self {
            Nothing => 0,
            Word | Slot | Class | Function | Bool | Int => 1,
            _ => 2,
        }
    }

    pub fn kinds(self) -> Option<Kinds> {
        use Outcome::*;
        Some(match self {
            Nothing | Word | Slot | Class | Function | Target => return None,
            Bool => Kinds::BOOL,
            Int => Kinds::INT,
            Float => Kinds::FLOAT,
            Key => Kinds::KEY,
            String => Kinds::STRING,
            Array => Kinds::ARRAY,
            Object => Kinds::OBJECT,
            Reference => Kinds::REF,
            Opaque => Kinds::OPAQUE,
            Callable => Kinds::OBJECT | Kinds::OPAQUE,
            Iteration => Kinds::ARRAY | Kinds::OPAQUE,
            Mixed => Kinds::MIXED,
            Stored => Kinds::MIXED | Kinds::REF,
            Borrowed => Kinds::VARIABLE,
        })
    }
}

/// The most that an operation may do. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The result depends on the operands alone.
    Pure,
    /// It reads mutable memory.
    Reads,
    /// It changes memory, but runs no PHP code and does not throw.
    Writes,
    /// It may run PHP code, and so throw and change anything.
    Runs,
}

macro_rules! define_entries {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $mode:ident),*) -> $outcome:ident, $effect:ident;)*) => {
        paste::paste! {
            /// A function of the runtime that compiled code calls.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumIter, strum::IntoStaticStr)]
            #[derive(strum::EnumCount, serde::Serialize, serde::Deserialize)]
            #[strum(serialize_all = "snake_case")]
            pub enum Entry {
                $(
                    #[doc = concat!("`(", stringify!($($parameter),*), ")`.")]
                    $(#[$doc])*
                    [<$name:camel>],
                )*
            }

            impl Entry {
                pub fn parameters(self) -> &'static [Mode] {
                    match self { $(Entry::[<$name:camel>] => &[$(Mode::$mode),*],)* }
                }

                pub fn outcome(self) -> Outcome {
                    match self { $(Entry::[<$name:camel>] => Outcome::$outcome,)* }
                }

                pub fn effect(self) -> Effect {
                    match self { $(Entry::[<$name:camel>] => Effect::$effect,)* }
                }
            }
        }
    };
}

for_each_entry!(define_entries);

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn a_detour_can_pass_every_word() {
        assert!(Entry::iter().all(|entry| entry.parameters().iter().map(|mode| mode.words()).sum::<usize>() <= 12));
    }

    #[test]
    fn two_word_parameters_come_first() {
        for entry in Entry::iter() {
            assert!(entry.parameters().is_sorted_by_key(|mode| mode.words() == 1), "{entry}");
        }
    }
}
