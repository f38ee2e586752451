//! A crate registers its own built-ins, so naming it here is all that it takes.

use sengi_arrays as _;
use sengi_classes as _;
use sengi_cli as _;
use sengi_date as _;
use sengi_ext_pcntl as _;
use sengi_ext_posix as _;
use sengi_ext_readline as _;
use sengi_ext_session as _;
use sengi_ext_uri as _;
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
use sengi_web as _;
