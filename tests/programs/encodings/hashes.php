<?php
foreach (['md5', 'sha256', 'sha3-224', 'crc32b', 'fnv1a64', 'murmur3f', 'xxh3'] as $algorithm) {
    echo $algorithm, ' ', hash($algorithm, 'Sengi'), "\n";
}

$context = hash_init('sha1', HASH_HMAC, 'key');
hash_update($context, 'Sen');
$copy = clone $context;
hash_update($context, 'gi');
var_dump(hash_final($context) === hash_hmac('sha1', 'Sengi', 'key'), hash_final($copy) === hash_hmac('sha1', 'Sen', 'key'));

echo hash_pbkdf2('sha256', 'word', 'salt', 3, 21), ' ', bin2hex(hash_hkdf('sha256', 'key', 8, 'info')), "\n";
echo md5_file('data:,Sengi'), "\n";

$hash = password_hash('word', PASSWORD_DEFAULT, ['cost' => 4]);
var_dump(password_verify('word', $hash), password_verify('ward', $hash), password_needs_rehash($hash, PASSWORD_DEFAULT));
