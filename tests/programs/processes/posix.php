<?php // Accounts, limits, special files, and readline's history.

function show(string $label, mixed ...$values): void { echo $label, ': ', json_encode($values), "\n"; }
set_error_handler(function (int $level, string $message): void { echo $message, "\n"; });

show('root', posix_getpwuid(0)['name'], posix_getpwnam('root')['uid'], array_keys(posix_getgrgid(0)), posix_getgrnam('no such group'));
show('ids', posix_getuid() === (int) shell_exec('id -ru'), posix_getpgid(0) === posix_getpgrp(), posix_getpgid(-1), posix_errno());
show('limit', posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0), posix_getrlimit(POSIX_RLIMIT_CORE), count(posix_getrlimit()), posix_getrlimit(99));
show('system', posix_sysconf(POSIX_SC_CLK_TCK), posix_pathconf('/', POSIX_PC_PATH_MAX), array_keys(posix_uname()));
show('terminal', posix_isatty(fopen('/dev/null', 'r')), posix_strerror(posix_errno()), posix_isatty(fopen('php://memory', 'r')), posix_ttyname(-1));

$path = sys_get_temp_dir() . '/node-' . bin2hex(random_bytes(6));
show('fifo', posix_mkfifo($path, 0600), filetype($path), posix_eaccess($path, POSIX_X_OK), posix_mkfifo($path, 0600), posix_errno());
unlink($path);

readline_add_history('first');
readline_add_history('');
readline_add_history('second line');
show('saved', readline_write_history($path), file_get_contents($path), decoct(fileperms($path) & 0777));
show('loaded', readline_clear_history(), readline_read_history($path), readline_list_history());
show('info', readline_info('line_buffer', 'abc'), readline_info('END'), readline_info('unknown'), readline_callback_handler_remove());
unlink($path);
