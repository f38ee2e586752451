//! Sengi's passes: a folder for each dialect, and a file or a folder for each pass, named as the pass is.
//!
//! A pass takes a function or a module and gives one back. It does no input or output, and [`chain`] decides the order.
//! What belongs to one processor is under [`target`].

pub mod chain;
pub mod target;
pub mod threads;

/// Questions about a program or a function. They change nothing.
pub mod analysis {
    pub mod allocs;
    pub mod bulk;
    pub mod dependencies;
    pub mod file_paths;
    pub mod frequency;
    pub mod functions;
    pub mod hazards;
    pub mod hierarchy;
    pub mod hints;
    pub mod keepers;
    pub mod library;
    pub mod liveness;
    pub mod lookups;
    pub mod loops;
    pub mod opening;
    pub mod probes;
    pub mod reachability;
    pub mod small_values;
    pub mod summaries;
    pub mod whereabouts;
    pub mod world;
}

/// Passes and tools that are written once and serve several dialects.
pub mod generic {
    pub mod const_fold;
    pub mod cse;
    pub mod dead_code;
    pub mod editor;
    pub mod hoist;
    pub mod simplify_cfg;
    pub mod variables;
}

pub mod mir {
    pub mod apply_profile;
    pub mod const_fold;
    pub mod dead_store;
    pub mod demote_char_locals;
    pub mod estimate_heat;
    pub mod frame_locals;
    pub mod fuse_split_join;
    pub mod infer_effects;
    pub mod infer_types;
    pub mod inline_closures;
    pub mod keep_arguments;
    pub mod localize_globals;
    pub mod lower_from_ast;
    pub mod monomorphize;
    pub mod narrow_returns;
    pub mod place_probes;
    pub mod poll_signals;
    pub(crate) mod proofs;
    pub mod reflect_analysis;
    mod rewriter;
    pub mod type_check;
}

pub mod ssa {
    pub mod build_ssa;
    pub mod classify_escapes;
    pub mod fold_rules;
    pub mod forward_slots;
    pub mod infer_encodings;
    pub mod infer_lifetimes;
    pub mod inline_known_closures;
    pub mod inline_small;
    pub mod peel_loops;
    pub mod promote;
    pub mod ranges;
    pub mod refine_types;
    pub mod shorten_lifetimes;
    pub mod specialize;
    pub mod split_results;
    pub mod stage;
    pub mod use_encodings;
}

pub mod escape {
    pub mod apply_memory_mode;
    pub mod infer_alloc_kind;
    pub mod infer_ownership;
}

pub mod memops {
    pub mod elide_checks;
    pub mod elide_refcounts;
    pub mod insert_memory_ops;
    pub mod lower_generators;
}

pub mod low {
    pub mod classify_allocs;
    pub mod convert_ifs;
    pub mod decide_tests;
    mod division;
    pub mod expand_values;
    pub mod fold_rules;
    pub mod form_switches;
    pub mod indirect_symbols;
    pub mod promote_allocs;
    pub mod select_instructions;
    pub mod symbols;
}

pub mod selected {
    pub mod order_blocks;
}

pub mod physical {
    pub mod allocate;
    pub mod allocation;
    pub mod policy;
    pub mod seal;
    pub mod verify_allocation;
}

pub mod machine {
    pub mod assemble;
    pub mod encode;
    pub mod landmarks;
    pub mod lay_out_frames;
    pub mod peephole;
}
