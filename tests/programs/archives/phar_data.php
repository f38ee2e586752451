<?php // Tar and zip files through PharData, and a phar that is put together by hand and then included.

$folder = realpath(sys_get_temp_dir()) . '/phar-' . bin2hex(random_bytes(6));
mkdir($folder);
function show(mixed ...$values): void { echo str_replace($GLOBALS['folder'], '', json_encode($values, JSON_UNESCAPED_SLASHES)), "\n"; }
function attempt(Closure $action): void {
    try { $action(); } catch (Exception $exception) { show($exception::class, $exception->getMessage()); }
}
class Wakes { public function __wakeup(): void { echo "woken\n"; } }

$long = str_repeat('folder/', 20) . 'file.txt';
$tar = new PharData("$folder/a.tar");
$tar->buildFromIterator(new ArrayIterator(['stream' => fopen('data:,from a stream', 'r')]));
$tar[$long] = 'deep';
$tar['b/c.txt'] = str_repeat('c', 1000);
$tar['b/c.txt']->setMetadata(new Wakes);
$tar->copy('b/c.txt', 'e.txt');
$tar->compress(Phar::BZ2);
$tar->convertToData(Phar::ZIP)->compressFiles(Phar::GZ);
foreach (['tar', 'tar.bz2', 'zip'] as $extension) {
    copy("$folder/a.$extension", "$folder/copy.$extension");
    $copy = new PharData("$folder/copy.$extension");
    $sizes = array_map(fn(PharFileInfo $file) => $file->getSize(), iterator_to_array(new RecursiveIteratorIterator($copy)));
    show($sizes, $copy['b/c.txt']->hasMetadata(), $copy['e.txt']->isCompressed(), $copy[$long]->getContent());
}
$copy['b/c.txt']->getMetadata();
show($copy->extractTo("$folder/out", 'e.txt'), filesize("$folder/out/e.txt"));
attempt(fn() => $copy->extractTo("$folder/out", 'e.txt'));
attempt(fn() => $copy['a//b'] = '');

$files = ['main.php' => '<?php echo Phar::running(false) === $path ? "inside " : "", require __DIR__ . "/lib/../lib/value.php", "\n";', 'lib/value.php' => '<?php return 42;'];
$manifest = pack('VnVVa*V', count($files), 0x1100, 0x10000, 3, 'app', 0);
foreach ($files as $name => $code) {
    $manifest .= pack('Va*V6', strlen($name), $name, strlen($code), 0, strlen(gzdeflate($code)), crc32($code), 0x1000 | 0644, 0);
}
$phar = "<?php Phar::mapPhar(); require 'phar://app/main.php'; __HALT_COMPILER(); ?>\r\n"
    . pack('V', strlen($manifest)) . $manifest . implode(array_map(gzdeflate(...), $files));
$signature = hash('sha256', $phar, true) . pack('V', Phar::SHA256) . 'GBMB';
file_put_contents($path = "$folder/app.phar", $phar . $signature);
require $path;
show(scandir('phar://app/'), is_dir('phar://app/lib'), fileperms('phar://app/main.php'), (include_once "phar://$path/main.php"));
file_put_contents("$folder/forged.phar", str_replace('mapPhar', 'MapPhar', $phar) . $signature);
attempt(fn() => new Phar("$folder/forged.phar"));
attempt(fn() => (new Phar($path))->delete('main.php'));

array_map(unlink(...), ["$folder/out/e.txt", ...glob("$folder/*.*")]);
rmdir("$folder/out");
rmdir($folder);
