<?php // sodium: fixed keys give exact bytes, and running states survive being copied.

function show(mixed ...$values): void { echo implode(' ', array_map(fn($value) => is_string($value) ? bin2hex($value) : json_encode($value), $values)), "\n"; }

$key = str_repeat('0123456789abcdef', 2);
foreach (['aegis128l' => [16, 16], 'aegis256' => [32, 32], 'chacha20poly1305' => [8, 32], 'xchacha20poly1305_ietf' => [24, 32]] as $name => [$nonceSize, $keySize]) {
    $secrets = [substr($key, 0, $nonceSize), substr($key, 0, $keySize)];
    $sealed = "sodium_crypto_aead_{$name}_encrypt"('text', 'head', ...$secrets);
    show($sealed, "sodium_crypto_aead_{$name}_decrypt"($sealed, 'head', ...$secrets), "sodium_crypto_aead_{$name}_decrypt"('', 'head', ...$secrets));
}
$state = sodium_crypto_generichash_init($key, 20);
sodium_crypto_generichash_update($state, str_repeat('a', 300));
$copy = $state;
show(sodium_crypto_generichash_final($copy, 20), $copy, sodium_crypto_generichash(str_repeat('a', 300), $key, 20));

[$writer, $header] = sodium_crypto_secretstream_xchacha20poly1305_init_push($key);
$reader = sodium_crypto_secretstream_xchacha20poly1305_init_pull($header, $key);
$sealed = sodium_crypto_secretstream_xchacha20poly1305_push($writer, 'last', '', SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_FINAL);
show(sodium_crypto_secretstream_xchacha20poly1305_pull($reader, $sealed), sodium_crypto_secretstream_xchacha20poly1305_pull($reader, $sealed));

$pair = sodium_crypto_kx_seed_keypair($key);
show(...sodium_crypto_kx_client_session_keys($pair, sodium_crypto_kx_publickey($pair)));
show(sodium_crypto_kdf_derive_from_key(16, 7, 'contexts', $key), sodium_crypto_pwhash(16, 'phrase', substr($key, 16), 1, 8192), sodium_crypto_stream(4, substr($key, 8), $key));
show(sodium_crypto_core_ristretto255_from_hash($key . $key), sodium_pad('abcd', 4), sodium_unpad("a\x80\0", 3), sodium_hex2bin('61:62', ':'), sodium_hex2bin(''));
foreach ([fn() => sodium_crypto_sign('', 'short'), fn() => sodium_unpad('abc', 3), fn() => sodium_base642bin('!', 1), fn() => sodium_crypto_scalarmult($key, str_repeat("\0", 32))] as $call) {
    try { $call(); } catch (SodiumException $e) { echo $e->getMessage(), "\n"; }
}
