//! The constants of the extension, as Linux numbers them.

sengi_core::constants! {
    const POSIX_F_OK: i64 = 0;
    const POSIX_X_OK: i64 = 1;
    const POSIX_W_OK: i64 = 2;
    const POSIX_R_OK: i64 = 4;
    const POSIX_S_IFREG: i64 = 32768;
    const POSIX_S_IFCHR: i64 = 8192;
    const POSIX_S_IFBLK: i64 = 24576;
    const POSIX_S_IFIFO: i64 = 4096;
    const POSIX_S_IFSOCK: i64 = 49152;
    const POSIX_RLIMIT_AS: i64 = 9;
    const POSIX_RLIMIT_CORE: i64 = 4;
    const POSIX_RLIMIT_CPU: i64 = 0;
    const POSIX_RLIMIT_DATA: i64 = 2;
    const POSIX_RLIMIT_FSIZE: i64 = 1;
    const POSIX_RLIMIT_LOCKS: i64 = 10;
    const POSIX_RLIMIT_MEMLOCK: i64 = 8;
    const POSIX_RLIMIT_MSGQUEUE: i64 = 12;
    const POSIX_RLIMIT_NICE: i64 = 13;
    const POSIX_RLIMIT_NOFILE: i64 = 7;
    const POSIX_RLIMIT_NPROC: i64 = 6;
    const POSIX_RLIMIT_RSS: i64 = 5;
    const POSIX_RLIMIT_RTPRIO: i64 = 14;
    const POSIX_RLIMIT_RTTIME: i64 = 15;
    const POSIX_RLIMIT_SIGPENDING: i64 = 11;
    const POSIX_RLIMIT_STACK: i64 = 3;
    pub const POSIX_RLIMIT_INFINITY: i64 = -1;
    const POSIX_SC_ARG_MAX: i64 = 0;
    const POSIX_SC_CHILD_MAX: i64 = 1;
    const POSIX_SC_CLK_TCK: i64 = 2;
    const POSIX_SC_PAGESIZE: i64 = 30;
    const POSIX_SC_NPROCESSORS_CONF: i64 = 83;
    const POSIX_SC_NPROCESSORS_ONLN: i64 = 84;
    const POSIX_PC_LINK_MAX: i64 = 0;
    const POSIX_PC_MAX_CANON: i64 = 1;
    const POSIX_PC_MAX_INPUT: i64 = 2;
    const POSIX_PC_NAME_MAX: i64 = 3;
    const POSIX_PC_PATH_MAX: i64 = 4;
    const POSIX_PC_PIPE_BUF: i64 = 5;
    const POSIX_PC_CHOWN_RESTRICTED: i64 = 6;
    const POSIX_PC_NO_TRUNC: i64 = 7;
    const POSIX_PC_ALLOC_SIZE_MIN: i64 = 18;
    const POSIX_PC_SYMLINK_MAX: i64 = 19;
    const POSIX_SC_OPEN_MAX: i64 = 4;
}
