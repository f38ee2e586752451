<?php // The files store: formats, shared values, ids, collection, and settings that are locked while a session is active.

ob_start();
set_error_handler(function (int $level, string $message): void {
    echo preg_replace(['/ \(started from.*/', '~/\S+~'], ['', 'PATH'], $message), "\n";
});
function show(string $label, mixed ...$values): void { echo $label, ': ', json_encode($values), "\n"; }
$folder = sys_get_temp_dir() . '/sessions-' . bin2hex(random_bytes(6));
mkdir("$folder/a/b", recursive: true);
session_save_path($folder);
ini_set('session.gc_probability', 0);

foreach (['php', 'php_binary', 'php_serialize'] as $format) {
    session_id('first');
    session_start(['serialize_handler' => $format]);
    $_SESSION = ['object' => $object = new ArrayObject([1]), 'same' => $object, 'count' => 1];
    $_SESSION['alias'] = &$_SESSION['count'];
    session_write_close();
    show($format, file_get_contents("$folder/sess_first"));
    session_start();
    $_SESSION['alias']++;
    show('read back', $_SESSION['count'], $_SESSION['object'] === $_SESSION['same'], session_reset(), $_SESSION['count']);
    show('destroyed', session_destroy(), file_exists("$folder/sess_first"), session_id());
}

session_start(['serialize_handler' => 'php']);
show('locked', flock(fopen("$folder/sess_" . session_id(), 'r'), LOCK_EX | LOCK_NB), session_name('x'), ini_set('session.name', 'x'));
$_SESSION = [5 => 'numeric', 'kept' => true];
$old = session_id();
show('renewed', session_regenerate_id(), file_get_contents("$folder/sess_$old"), session_id() !== $old, strlen(session_id()));
touch("$folder/sess_$old", time() - 2000);
show('collected', session_gc(), file_exists("$folder/sess_$old"));
show('malformed', session_decode('a|i:1;b|x'), $_SESSION, session_status());

session_id('../outside');
show('bad id', session_start(), session_id());
session_id('unknown');
show('strict', session_start(['use_strict_mode' => true]), session_id() === 'unknown', session_destroy());
session_id('abc');
session_start(['use_strict_mode' => false, 'save_path' => "2;400;$folder"]);
show('nested', decoct(fileperms("$folder/a/b/sess_abc") & 0777), session_gc(), session_destroy());
show('cookie', session_set_cookie_params(['SameSite' => 'Lax', 'lifetime' => 5, 'odd' => 1]), session_get_cookie_params());
array_map(rmdir(...), ["$folder/a/b", "$folder/a", $folder]);
