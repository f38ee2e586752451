//! The Standard PHP Library. Its classes are in the prelude; here are its functions, what those classes need, and
//! the [shortcuts](sengi_core::object::container) past the methods of its containers.

mod array_object;
mod fixed_array;
mod heap;
mod iterators;
mod list;
mod object_storage;
mod objects;
mod positions;
mod reporting;

use sengi_core::prelude;

prelude!("append_iterator.php");
prelude!("array_object.php");
prelude!("caching_iterators.php");
prelude!("directory_iterators.php");
prelude!("empty_iterator.php");
prelude!("exceptions.php", self_contained);
prelude!("file_info.php");
prelude!("file_object.php");
prelude!("filter_iterators.php");
prelude!("fixed_array.php", self_contained);
prelude!("heaps.php", self_contained);
prelude!("interfaces.php", self_contained);
prelude!("iterator_iterator.php");
prelude!("limit_iterator.php");
prelude!("linked_lists.php");
prelude!("multiple_iterator.php");
prelude!("object_storage.php");
prelude!("priority_queue.php", self_contained);
prelude!("recursive_iterator_iterator.php");
prelude!("recursive_tree_iterator.php");
prelude!("regex_iterators.php");
prelude!("rewinding_iterators.php");
