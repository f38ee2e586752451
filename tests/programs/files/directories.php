<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

$root = tempnam(sys_get_temp_dir(), 'tree');
unlink($root);
mkdir("$root/src/deep", recursive: true);
chdir($root);
file_put_contents('src/a.txt', ['one', "\n"]);
file_put_contents('src/a.txt', 'two', FILE_APPEND | LOCK_EX);
copy('src/a.txt', 'src/deep/b.md');
symlink('a.txt', 'src/link');
touch('src/a.txt', 86400);

attempt(fn() => [scandir('src'), glob('src/{*.txt,*/*}', GLOB_BRACE), glob('src/*', GLOB_ONLYDIR | GLOB_MARK)]);
attempt(fn() => [filesize('src/link'), filetype('src/link'), filemtime('src/a.txt'), file('src/deep/b.md')]);
attempt(fn() => [pathinfo('src/deep/b.tar.gz'), dirname('/a/b/c', 2), basename('/a/b.c/', '.c')]);
attempt(fn() => [rmdir('src'), filesize('missing'), fopen('missing', 'r')]);

$flags = FilesystemIterator::SKIP_DOTS;
$walk = new RecursiveIteratorIterator(new RecursiveDirectoryIterator('src', $flags), RecursiveIteratorIterator::CHILD_FIRST);
$seen = [];
foreach ($walk as $path => $info) {
    $seen[$walk->getSubPathname()] = $info->getExtension();
    $info->isDir() ? rmdir($path) : unlink($path);
}
ksort($seen);
attempt(fn() => [$seen, rmdir('src'), rmdir($root)]);
