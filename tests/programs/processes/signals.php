<?php // Children, their statuses, and signals that are queued, blocked, awaited or delivered at once.

function show(string $label, mixed ...$values): void { echo $label, ': ', json_encode($values), "\n"; }
function attempt(Closure $action): void { try { $action(); } catch (Error $error) { echo $error->getMessage(), "\n"; } }
$self = posix_getpid();

$child = pcntl_fork() ?: pcntl_exec('/bin/sh', ['-c', 'exit $CODE'], ['CODE' => 9]);
show('waitid', pcntl_waitid(P_PID, $child, $info, WEXITED | WNOWAIT), $info['status'], $info['code'] === CLD_EXITED);
show('waitpid', pcntl_waitpid($child, $status, 0, $usage) === $child, pcntl_wexitstatus($status), count($usage));
show('none left', pcntl_wait($status, WNOHANG), pcntl_strerror(pcntl_errno()));

pcntl_sigprocmask(SIG_SETMASK, [SIGRTMIN + 1, SIGTERM]);
posix_kill($self, SIGRTMIN + 1);
show('awaited', pcntl_sigwaitinfo([SIGRTMIN + 1], $info) - SIGRTMIN, $info['pid'] === $self, pcntl_sigtimedwait([SIGTERM], $info, 0, 1000));
show('mask', pcntl_sigprocmask(SIG_SETMASK, [], $blocked), $blocked);

$log = [];
pcntl_signal(SIGUSR1, function (int $signal) use (&$log, $self): void {
    $log[] = 'in';
    posix_kill($self, SIGUSR2);
    pcntl_signal_dispatch();
    $log[] = 'out';
});
pcntl_signal(SIGUSR2, function () use (&$log): void { $log[] = 'second'; });
posix_kill($self, SIGUSR1);
show('not nested', pcntl_signal_dispatch(), $log, pcntl_signal_dispatch(), $log);

// The child goes on signalling, so that one signal is sure to find each sleep.
pcntl_async_signals(true);
pcntl_signal(SIGUSR2, fn() => null);
if (($child = pcntl_fork()) === 0) {
    while (posix_kill($self, SIGUSR2)) { usleep(5000); }
    exit;
}
$start = time();
usleep(30_000_000);
show('woken', sleep(30) > 20, array_keys(time_nanosleep(30, 0)), time() - $start < 20);
posix_kill($child, SIGKILL);
show('killed', pcntl_waitpid($child, $status) === $child, pcntl_wifsignaled($status), pcntl_wtermsig($status));

show('scheduling', in_array(pcntl_getcpu(), pcntl_getcpuaffinity()), pcntl_setpriority(pcntl_getpriority()));
attempt(fn() => pcntl_signal(SIGINT, 'absent'));
attempt(fn() => pcntl_sigprocmask(SIG_BLOCK, [65]));
attempt(fn() => pcntl_getpriority(null, 9));
attempt(fn() => pcntl_exec('/bin/sh', ["a\0"]));
