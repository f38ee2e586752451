<?php
$passwords = ['', 'secret', "p\xE4ss\0word", "\xFF\xFF\xA3", "\xA3", str_repeat('long ', 20)];
$salt = 'abcdefghijklmnopqrstuv';
$settings = ['ab', 'a', 'a!', '*0', '*1', '_J9..rasm', '_J9..ra', '_....rasm', '$1$salt', '$1$sa!t is long$', '$1$', '$5$a b$x',
    '$6$a salt that is too long', '$5$rounds=1000$s', '$6$rounds=5000$', '$5$rounds=10$s', '$6$rounds=x$s', "\$2a\$04\$$salt",
    "\$2b\$04\$$salt", "\$2x\$04\$$salt", "\$2y\$04\$$salt.more", "\$2y\$03\$$salt", '$2y$04$short', "\$2z\$04\$$salt", '$3$x'];
foreach ($settings as $setting) {
    $hashes = array_map(fn($password) => crypt($password, $setting), $passwords);
    echo $setting, ' ', $hashes[1], ' ', md5(implode($hashes)), "\n";
}
$cheap = ['cost' => 4, 'memory_cost' => 64, 'time_cost' => 3];
foreach (password_algos() as $algorithm) {
    $hash = password_hash('secret', $algorithm, $cheap);
    echo strlen($hash), json_encode([
        password_verify('secret', $hash), password_verify('Secret', $hash), password_verify('secret', substr($hash, 0, -4)),
        password_get_info($hash), password_needs_rehash($hash, $algorithm, $cheap), password_needs_rehash($hash, $algorithm),
    ]), "\n";
}
var_dump(password_verify('secret', '$argon2id$v=19$m=1024,t=1,p=1$3QQBH0RQW161RliQcoB2Cg$+10yllnucH6M+TTMjXj+DdyJ3pWd1RC2sNrtEGyehLk'));
foreach ([['memory_cost' => 1], ['time_cost' => 0]] as $options) {
    try { password_hash('', PASSWORD_ARGON2ID, $options); } catch (ValueError $error) { echo $error->getMessage(), "\n"; }
}
