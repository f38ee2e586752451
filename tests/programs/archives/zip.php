<?php // A zip file has libzip's bytes, survives changes and encryption, and stays inside the folder it is extracted to.

putenv('TZ=UTC');
$folder = sys_get_temp_dir() . '/zip-' . bin2hex(random_bytes(6));
mkdir($folder);
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), "\n"; }
function walk(string $folder): Iterator {
    return new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder, FilesystemIterator::SKIP_DOTS), RecursiveIteratorIterator::CHILD_FIRST);
}
$text = implode(' ', range(1, 5000));

$zip = new ZipArchive;
$zip->open("$folder/a.zip", ZipArchive::CREATE);
foreach (['short' => 'x', 'empty' => '', 'é/long' => $text, 'fast' => $text, 'bzip2' => $text, '../../up' => 'u', '/root' => 'r', "caf\x82" => 'c'] as $name => $contents) {
    $zip->addFromString($name, $contents);
    $zip->setMtimeIndex($zip->lastId, 1_700_000_001);
}
$zip->setCompressionName('fast', ZipArchive::CM_DEFLATE, 1);
$zip->setCompressionName('bzip2', ZipArchive::CM_BZIP2);
$zip->setCommentName('short', 'a comment');
$zip->setArchiveComment('whole');
show($zip->addFromString('short', 'y', 0), $zip->getStatusString(), $zip->close(), md5_file("$folder/a.zip"));

$zip->open("$folder/a.zip", ZipArchive::CHECKCONS);
show($zip->statName('é/long'), $zip->getNameIndex(7), $zip->getFromName('bzip2') === $text, $zip->getFromName('fast', 5));
show($zip->extractTo("$folder/out/in"));
$paths = array_map(fn(string $path) => substr($path, strlen($folder)), array_keys(iterator_to_array(walk("$folder/out"))));
sort($paths);
show($paths, filemtime("$folder/out/in/short"));
show($zip->renameName('short', 'fast'), $zip->status, $zip->renameName('short', 'brief'), $zip->deleteName('bzip2'), $zip->statIndex(4), $zip->status);
show($zip->close(), md5_file("$folder/a.zip"));

$zip->open("$folder/a.zip");
$zip->deleteName('brief');
$zip->registerCancelCallback(fn() => 1);
show(@$zip->close(), $zip->getStatusString(), md5_file("$folder/a.zip"), scandir($folder));

foreach ([ZipArchive::EM_TRAD_PKWARE, ZipArchive::EM_AES_128, ZipArchive::EM_AES_256] as $method) {
    $zip->open("$folder/secret.zip", ZipArchive::CREATE | ZipArchive::OVERWRITE);
    $zip->addFromString('secret', $text);
    $zip->setEncryptionName('secret', $method, 'right');
    $zip->close();
    $zip->open("$folder/secret.zip");
    ['comp_size' => $size, 'encryption_method' => $found] = $zip->statIndex(0);
    show($size, $found, $zip->getFromIndex(0), $zip->getStatusString(), $zip->setPassword('right'), $zip->getFromIndex(0) === $text);
}

$bytes = file_get_contents("$folder/a.zip");
foreach ([substr($bytes, 0, -30), 'not a zip file at all, by any measure', substr_replace($bytes, "\x7f", -17, 1)] as $damaged) {
    file_put_contents("$folder/bad.zip", $damaged);
    show($zip->open("$folder/bad.zip"));
}

(function () use ($folder) {
    $unclosed = new ZipArchive;
    $unclosed->open("$folder/unclosed.zip", ZipArchive::CREATE);
    $unclosed->addFile("$folder/out/in/fast", 'part', 2, 5);
})();
show(file_get_contents("zip://$folder/unclosed.zip#part"));

foreach (walk($folder) as $path => $file) {
    $file->isDir() ? rmdir($path) : unlink($path);
}
rmdir($folder);
