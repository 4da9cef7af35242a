//! What to change, for each kind of obstacle.

pub type Remedy = &'static str;

pub const NOTHING: Remedy = "nothing needs to change: this kernel suits the C compiler's vectoriser better";
pub const SMALLER: Remedy = "split the kernel into smaller ones, each with fewer branches and accesses";
pub const SOA: Remedy =
    "store each field as an array of its own, so that neighbouring sites are neighbours in memory";
pub const FEWER_GATHERS: Remedy =
    "mend those that other remarks point at, or move them to a kernel of their own";
pub const EVEN_ROWS: Remedy =
    "pad the rows to one length and store them by columns, as ELLPACK does, if that wastes little";
pub const NO_RACE: Remedy = "use `targetAtomicAdd` where sites add to one place; or else store into an array that the kernel does not read";

pub const SHOW_BODY: Remedy =
    "move the call out of the kernel, or define the function in this file or as `static inline` in a header";
pub const PROTOTYPE: Remedy = "list the parameters in the pointer's type, with no `...`";
pub const NO_RECURSION: Remedy = "write the recursion as a loop";
pub const OWN_SCRATCH: Remedy = "declare the array inside the TLP, so that each site has its own";
pub const FILE_SCOPE: Remedy = "declare it at file scope";

pub const STRUCTURED: Remedy = "write it with `if`, `for`, `break` and `continue`";
pub const AN_EXIT: Remedy = "give the loop a way out";
pub const NO_PRAGMA: Remedy = "remove the pragma, since a TLP needs none for threads or vectors";
pub const PLAIN_C: Remedy = "write it in standard C, or move it out of the kernel";

pub const NO_QUALIFIER: Remedy =
    "drop `volatile` or `_Atomic`; where sites must meet, use `targetAtomicAdd` and its kin";
pub const PLAIN_TYPE: Remedy =
    "use `double`, `float` or an integer of at most 64 bits, alone or in arrays and structs";
pub const WHOLE_FIELDS: Remedy = "use whole integers, and take their bits with `&` and `>>`";
pub const FIXED_SIZE: Remedy = "give it a constant size, and no `cleanup` attribute";
pub const SMALL_PRIVATES: Remedy = "make it smaller, or keep it in target memory with a part for each site";
pub const AN_ARGUMENT: Remedy = "pass its value to the kernel as an argument";

pub const VVL_ONE: Remedy = "build at VVL 1";
pub const OWN_LANES: Remedy = "build at VVL 1, or let each lane keep to its own elements and variables";
pub const INSIDE_ILP: Remedy = "build at VVL 1, or move it into an ILP";
pub const UNSEEN_AT_VVL: Remedy =
    "build at VVL 1, or define the function in this file or as `static inline` in a header";
pub const TARGET_ATOMICS: Remedy =
    "use `targetAtomicAdd`, `targetAtomicMin` or `targetAtomicMax`, if one of them fits";
