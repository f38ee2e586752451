//! The runtime with all of its library.
//!
//! A library crate registers its own built-ins, so naming it here with `use … as _;` is all that it takes.

use sengi_arrays as _;
use sengi_classes as _;
use sengi_date as _;
use sengi_ext_bcmath as _;
use sengi_ext_calendar as _;
use sengi_ext_gmp as _;
use sengi_ext_mysqli as _;
use sengi_ext_pdo as _;
use sengi_ext_pdo_mysql as _;
use sengi_ext_pdo_pgsql as _;
use sengi_ext_pdo_sqlite as _;
use sengi_ext_phar as _;
use sengi_ext_sqlite3 as _;
use sengi_ext_zip as _;
use sengi_ext_zlib as _;
use sengi_files as _;
use sengi_filter as _;
use sengi_hash as _;
use sengi_json as _;
use sengi_math as _;
use sengi_mbstring as _;
use sengi_output as _;
use sengi_pcre as _;
use sengi_random as _;
use sengi_reflection as _;
use sengi_spl as _;
use sengi_strings as _;
use sengi_system as _;
use sengi_tokenizer as _;
use sengi_url as _;
use sengi_variables as _;

#[global_allocator]
static ALLOCATOR: sengi_core::heap::Allocator = sengi_core::heap::Allocator;
