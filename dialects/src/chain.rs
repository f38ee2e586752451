//! Every dialect after `mir`, each as its difference from the one before.

use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, Import};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::tag::Tag;
use sengi_macros::dialects;

use crate::function::{Block, Value};
use crate::location::{Location, Schedule};
use crate::pattern::{Address, Source, Test};
use crate::php::{self, Allocation, AllocationKind, Builtin, Class, Flavor, Presence, Primitive, Slot, Typing};
use crate::site::Site;
use crate::target::Target;
use crate::types::Shape;
use crate::word::{Access, Condition, Conversion, Operator, Symbol, Width};

dialects! {
    /// PHP's operations on generic values, in blocks. Each has PHP's exact meaning for any operands; types only
    /// choose how it is done. A machine word, such as a pointer to a class, has the type `int`.
    ///
    /// An operation that may run PHP code leaves by its exit if that throws, unless it says otherwise.
    pub Ssa: Typing {
        + Jump { target: Block, arguments: Vec<Value> }
        /// The condition is a bool.
        + Branch { condition: Value, yes: Block, no: Block }
        /// Without a value, something is pending or a generator has suspended.
        + Return { value: Option<Value>, representation: Shape }
        + Unreachable {}

        + Const { value: Literal }
        /// The absence of a value.
        + Undefined {}
        + Binary { op: BinaryOp, left: Value, right: Value }
        + Compare { op: Comparison, left: Value, right: Value }
        /// Of a bool.
        + Not { value: Value }
        + Cast { to: Tag, value: Value }
        /// Whether the value has one of the shape's kinds, and exactly its class if it names one.
        + Is { value: Value, shape: Shape }
        + InstanceOf { value: Value, class: Class }
        /// The same value, which is known to have this shape here.
        + Narrow { value: Value, shape: Shape }
        /// The same value if it has the shape, with exactly its class; otherwise it exits.
        + Guard { value: Value, shape: Shape }
        /// An operation on operands of proven kinds. It exits where PHP would do something unusual.
        + Apply { op: Primitive, operands: Vec<Value> }

        /// What a variable holds: it looks through a reference, and warns of `Undef` if it has a name.
        + Read { variable: Value, name: Option<Bytes> }
        /// The generic value at an address or in an object, which still owns it.
        + Load { base: Value, offset: u32 }
        /// The same, but ownership moves out: an argument, or what a generator saved.
        + Take { base: Value, offset: u32 }
        /// Puts a value there, and gives the old one, which has this shape.
        + Exchange { base: Value, offset: u32, value: Value, old: Shape }
        + LoadWord { base: Value, offset: u32 }
        /// The element at an int or string key of an array, if it has the shape; otherwise it exits. If `packed`, it
        /// also exits unless the array is stored as suits that shape.
        + Probe { array: Value, key: Value, shape: Shape, packed: bool }
        /// Writes through a variable and gives its new content, then the action's result. It has no exit, since
        /// the variable must be updated before anything unwinds.
        + Modify { variable: Value, keys: Vec<Value>, action: Action, operand: Value }
        /// Writes through the variable at an address.
        + ModifyAt { slot: Value, keys: Vec<Value>, action: Action, operand: Value }
        + GetProperty { object: Value, name: Bytes, scope: Class, quietly: bool, slot: Option<Box<Slot>> }
        + ModifyProperty {
            object: Value, name: Bytes, scope: Class, keys: Vec<Value>, action: Action, operand: Value,
            slot: Option<Box<Slot>>
        }

        /// The address or the number that the linker gives an import.
        + Linked { import: Import }
        /// Whether a cell is set. The answer may be stale: a fact that is found to hold stays true of the objects that
        /// exist by then, of which `subject` is the one that matters, and not finding it only costs time.
        + Watch { cell: Cell, subject: Option<Value> }
        /// A pointer to a class.
        + FindClass { class: Class, presence: Presence }
        /// A call through a generic entry. Its results are garbage along its exit, like those of every call.
        + Call { target: php::Target, receiver: Value, arguments: Vec<Value> }
        /// A call to a specialised copy, whose parameters have these shapes. A method's receiver comes first.
        + CallDirect { symbol: Bytes, arguments: Vec<Value>, shapes: Vec<Shape>, lent: u8 }
        /// The result of one that constructs something is a site.
        + CallBuiltin { builtin: Builtin, site: Option<Site>, receiver: Value, arguments: Vec<Value> }
        /// The operands follow the entry's parameters, with a list spread out and the cache left out.
        + Runtime { entry: Entry, operands: Vec<Value> }
        /// The id for an object that is about to be made. It is an operation of its own, and giving it back is its
        /// release, so both happen whether or not the object ever exists.
        + TakeId {}
        + New { site: Site, what: Allocation, operands: Vec<Value> }
        /// The operands from which `New` would build a value just like this one. It exits if there are none, or if
        /// the value is an object that anything else holds. An object gives up its id.
        + Dismantle { value: Value, what: Allocation }
        /// The address of the memory in which a function hands the parts of its result to its caller.
        + ResultArea {}
        /// The address of one of the `count` variables that lie in the frame.
        + FramedSlot { index: u32, count: u32 }
        /// Stands where the generic copy of a loop is about to go back into the fast one. It never exits, but shows
        /// later guards where to go.
        + Reentry {}

        /// Keeps a value alive until here, where PHP would release it and so might run a destructor.
        + EndLifetime { value: Value }
        /// Exits if something is pending.
        + CheckPending {}
        /// Puts the function and the receiver where a stack walk finds them.
        + SaveContext { function: Value, receiver: Value }
        /// Puts the address of the kept arguments there too, or takes it away with a null pointer.
        + SaveArguments { address: Value }
        /// Copies what a variable now holds into a slot of the frame, for a debugger. If `indirect`, the value is the
        /// address of the variable.
        + Mirror { value: Value, slot: u32, name: Bytes, indirect: bool }
        /// Does nothing, but takes an instruction, so that a debugger can stop on its line.
        + Waypoint {}
        /// Gives the number of values that the generator's frame needs room for.
        + FrameSize {}
        /// Suspends a generator, returning `result` or else `Undef`. It continues here when resumed, or leaves by
        /// its exit when something is thrown into it or it is destroyed.
        + Yield { frame: Value, result: Option<Value> }
    }

    /// Every allocation says where it lives.
    pub Escape: Typing extends Ssa {
        - New
        + Allocate { site: Site, what: Allocation, operands: Vec<Value>, kind: AllocationKind }
        /// The same value, copied to the heap if it is a string or an array in a frame or in the arena.
        + Evacuate { value: Value }
    }

    /// Ownership is explicit: nothing later may add a retain or a release.
    pub MemOps: Typing extends Escape {
        - EndLifetime
        - Reentry
        + Retain { value: Value, flavor: Flavor }
        /// With an exit, it takes that if a destructor throws.
        + Release { value: Value, flavor: Flavor }
        /// Gives the array as one that nothing else holds. A write to a proven array relies on that.
        + Cow { value: Value, flavor: Flavor }
        /// Tells the collector of a value that may be the way into a cycle without objects.
        + Root { value: Value, flavor: Flavor }
        /// Opens a scope of the arena, and gives its mark.
        + ArenaEnter {}
        /// Frees all that the arena has given out since the mark.
        + ArenaLeave { mark: Value }
    }

    /// Generators are state machines.
    pub Resumable: Typing extends MemOps {
        - Yield
        - FrameSize
        + StoreWord { base: Value, offset: u32, value: Value }
    }

    /// Words, memory and calls as C makes them. It knows nothing of PHP.
    pub Low: Width extends Resumable {
        - *
        = Jump
        = Branch
        = Unreachable
        /// Goes to the target at an index, or to `otherwise` if there is none.
        + Switch { index: Value, targets: Vec<Block>, otherwise: Block }
        + Ret { values: Vec<Value> }
        /// Exits if the condition is not zero.
        + ExitIf { condition: Value }
        /// A word, or the bits of a float.
        + Bits { width: Width, bits: i64 }
        + AddressOf { symbol: Symbol }
        /// Memory in the frame. Pinned allocs lie right below the frame pointer, in the order of their values.
        + Alloc { size: u32, pinned: bool }
        /// With an exit, integer addition, subtraction and multiplication take it on overflow.
        + Compute { op: Operator, left: Value, right: Value }
        + Convert { op: Conversion, value: Value }
        /// Gives 0 or 1.
        + Holds { condition: Condition, left: Value, right: Value }
        + Select { condition: Value, yes: Value, no: Value }
        /// Narrow loads extend with zeros.
        + Fetch { access: Access, address: Value, offset: i32 }
        + Store { access: Access, address: Value, offset: i32, value: Value }
        /// Adds to a 32-bit counter in memory. With an exit, takes it if that leaves zero.
        + Adjust { address: Value, by: i32 }
        + Invoke { callee: Value, arguments: Vec<Value> }
    }

    /// The patterns that `low` was matched to for a target, on virtual registers.
    pub Selected<T: Target>: Width extends Low {
        - *
        = Unreachable
        = Switch
        + Fork { test: Test, yes: Block, no: Block }
        + ExitWhen { test: Test }
        + SetWhen { test: Test }
        + MoveWhen { test: Box<Test>, yes: Source, no: Source }
        + Move { source: Source }
        + Alu { op: Operator, left: Source, right: Source }
        + Unary { op: Conversion, source: Source }
        + Write { access: Access, address: Address, source: Source }
        + Bump { address: Address, by: i32 }
        /// A call that [preserves the general registers](sengi_abi::entry#detours). No float lives across one.
        + Detour { callee: Symbol, arguments: Vec<Source> }

        // The parallel copies come last, so that every form has the same place in `physical`, which the seal uses.
        + Goto { target: Block, arguments: Vec<Source> }
        + Leave { values: Vec<Source> }
        + Transfer { callee: Source, arguments: Vec<Source> }
    }

    /// Every value has a register or a frame slot, and every edge and call carries the moves that it needs.
    pub Physical<T: Target>: Location<T> extends Selected {
        - Goto
        - Leave
        - Transfer
        + Edge { target: Block, arguments: Vec<Source>, moves: Schedule<T> }
        + Epilogue { values: Vec<Source>, moves: Schedule<T> }
        /// `before` saves what the call would destroy and places the arguments; `after` takes the results and
        /// restores. A computed callee is placed in the scratch register.
        + Dispatch { callee: Source, arguments: Vec<Source>, before: Schedule<T>, after: Schedule<T> }
    }

    /// The target's instructions. The blocks are in their final order, and one without a terminator runs into the next.
    pub Machine<T: Target>: Location<T> extends Physical {
        - *
        + Execute { instruction: T::Instruction }
        /// Leaves by its exit if the flags say so.
        + JumpIf { flag: T::Flag }
        + JumpTo { target: Block }
        /// Jumps through a table to the target whose index is in [`Target::CALLEE`]. It destroys that and `scratch`.
        + JumpAmong { targets: Vec<Block>, scratch: T::Register }
    }
}
