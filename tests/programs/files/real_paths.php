<?php
$root = realpath(sys_get_temp_dir()) . '/real-paths-' . getmypid();
mkdir("$root/folder/inner", recursive: true);
touch("$root/folder/file");
symlink('folder/inner', "$root/link");
symlink('nowhere', "$root/dangling");
chdir($root);
$paths = ['.', 'folder//inner/../file', 'folder/', 'folder/file/', 'missing/../folder', 'link', 'link/../file', 'link/missing', 'dangling'];
foreach ($paths as $path) {
    foreach ([$path, "$root/$path"] as $spelling) {
        echo $path, ': ', str_replace($root, 'ROOT', var_export(realpath($spelling), true)), "\n";
    }
}
array_map(unlink(...), ['dangling', 'link', 'folder/file']);
array_map(rmdir(...), ['folder/inner', 'folder', $root]);
