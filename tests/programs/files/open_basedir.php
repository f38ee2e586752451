<?php // open_basedir confines every file function, follows links, and can only be narrowed.

$root = realpath(sys_get_temp_dir()) . '/basedir' . getmypid();
mkdir("$root/jail/inner", recursive: true);
file_put_contents("$root/jailed", 'outside');
file_put_contents("$root/jail/own", 'inside');
symlink("$root/jailed", "$root/jail/link");
symlink("$root/new", "$root/jail/dangling");
chdir("$root/jail");
set_error_handler(fn($level, $message) => print '  ' . str_replace($root, '', $message) . "\n");
ini_set('open_basedir', "$root/jail");

$functions = ['file_get_contents', 'file_exists', 'is_file', 'filesize', 'touch', 'realpath', 'readlink', 'unlink',
    'mkdir', 'rmdir', 'opendir', 'scandir', 'chdir', 'glob', 'parse_ini_file', 'disk_free_space', 'md5_file'];
foreach ($functions as $function) {
    echo "$function\n";
    var_dump($function('../jailed'));
}
foreach (['copy', 'rename', 'link', 'symlink'] as $function) {
    var_dump($function('../jailed', 'made'), $function('own', '../made'));
}
var_dump(file_get_contents('own'), file_get_contents('link'), file_put_contents('dangling', 'x'));
var_dump(file_get_contents('php://filter/resource=../jailed'), tempnam('..', ''), ini_set('error_log', '../log'));
foreach ([$root, '', 'inner/..', "$root/jail/inner"] as $folders) {
    var_dump(ini_set('open_basedir', $folders) !== false);
}
ini_restore('open_basedir');
var_dump(@file_get_contents('own'));
exec('rm -r ' . escapeshellarg($root));
