<?php // openssl: cipher modes, keys from their parts, agreed secrets, envelopes and signed messages.

set_error_handler(function (int $level, string $message): void { echo "  $message\n"; });
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_SLASHES), "\n"; }

$key = str_repeat('0123456789abcdef', 2);
foreach (['aes-128-ocb' => 12, 'aes-256-ccm' => 7, 'aes-128-ccm' => 12, 'aes-128-gcm' => 1, 'aes-128-siv' => 0, 'aes-128-wrap' => 8, 'des-ede3-cbc' => 3, 'aes-128-cfb8' => 20] as $cipher => $length) {
    $sealed = openssl_encrypt('sixteen bytes!!!', $cipher, $key, 0, $iv = str_repeat('i', $length), $tag, 'head');
    show($cipher, $sealed, bin2hex($tag ?? ''), openssl_decrypt($sealed, $cipher, $key, 0, $iv, $tag, 'head'));
}
show(openssl_encrypt('', 'aes-128-gcm', 'k', 0, 'i', $tag, '', 99), openssl_decrypt('', 'aes-128-gcm', 'k', 0, 'i'), openssl_encrypt('a', 'aes-128-ecb', '', OPENSSL_ZERO_PADDING));
show(openssl_error_string());

$edwards = openssl_pkey_new(['ed25519' => ['priv_key' => $key]]);
openssl_sign('text', $signature, $edwards, 0);
show(bin2hex($signature), openssl_verify('text', $signature, openssl_pkey_get_details($edwards)['key'], 0), openssl_verify('text', $signature, $edwards, 0));
foreach (['x25519' => ['priv_key' => $key], 'ec' => ['curve_name' => 'secp256k1', 'd' => $key]] as $family => $parts) {
    $own = openssl_pkey_new([$family => $parts]);
    show(bin2hex(openssl_pkey_derive(openssl_pkey_get_details($own)['key'], $own)));
}

$folder = sys_get_temp_dir() . '/openssl-' . bin2hex(random_bytes(6));
mkdir($folder);
file_put_contents("$folder/cnf", "[req]\ndistinguished_name=dn\n[dn]\nC_default=NL\n");
$options = ['config' => "$folder/cnf", 'private_key_bits' => 1024];
$certificate = openssl_csr_sign(openssl_csr_new(['CN' => 'Zoë', 'OU' => ['a', 'b']], $rsa, $options), null, $rsa, 1, $options, 0, str_repeat('7f', 17));
$parsed = openssl_x509_parse($certificate);
show($parsed['name'], $parsed['subject'], $parsed['serialNumber'], $parsed['validTo_time_t'] - $parsed['validFrom_time_t']);
show(openssl_seal('sealed', $sealed, $keys, [$certificate], 'aes-128-cbc', $iv), openssl_open($sealed, $opened, $keys[0], $rsa, 'aes-128-cbc', $iv), $opened);
show(openssl_pkcs12_export($certificate, $store, $rsa, 'phrase'), openssl_pkcs12_read($store, $parts, 'wrong'), openssl_pkcs12_read($store, $parts, 'phrase'), array_keys($parts));
show(openssl_spki_export_challenge($spki = substr(openssl_spki_new($rsa, 'challenge', OPENSSL_ALGO_SHA256), 6)), openssl_spki_verify($spki));

openssl_x509_export_to_file($certificate, "$folder/trusted");
file_put_contents("$folder/plain", 'message');
foreach (['pkcs7', 'cms'] as $format) {
    "openssl_{$format}_sign"("$folder/plain", "$folder/signed", $certificate, $rsa, ['Subject' => 'test']);
    show("openssl_{$format}_verify"("$folder/signed", 0), "openssl_{$format}_verify"("$folder/signed", 0, "$folder/signers", ["$folder/trusted"], null, "$folder/content", "$folder/bare"));
    show(file_get_contents("$folder/content"), "openssl_{$format}_read"(file_get_contents("$folder/bare"), $enclosed), $enclosed === [file_get_contents("$folder/signers")]);
    "openssl_{$format}_encrypt"("$folder/plain", "$folder/secret", $certificate, null);
    show("openssl_{$format}_decrypt"("$folder/secret", "$folder/opened", $certificate, $rsa), file_get_contents("$folder/opened"));
}
array_map(unlink(...), glob("$folder/*"));
rmdir($folder);
