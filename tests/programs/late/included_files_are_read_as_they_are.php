<?php
$path = tempnam(sys_get_temp_dir(), 'late');
foreach (['<?php return 1;', '<?php return $x + 1;', 'text <?= $x ?>', '<?php function made() { return 5; } return made();'] as $x => $text) {
    file_put_contents($path, $text);
    var_dump(include $path);
}
var_dump(include_once $path, in_array(realpath($path), get_included_files()));
unlink($path);
var_dump(@include $path);
var_dump(include 'php://filter/read=string.rot13/resource=php://memory');
