<?php // Both ends of TLS handshakes in one process: issuers, names, pins, client certificates, SNI and ALPN.

$folder = sys_get_temp_dir() . '/tls-' . bin2hex(random_bytes(6));
mkdir($folder);
file_put_contents("$folder/cnf", "[req]\ndistinguished_name=dn\n[dn]\n[ca]\nbasicConstraints=CA:TRUE\n"
    . "[site]\nsubjectAltName=DNS:*.site.test,IP:127.0.0.1\n[plain]\nbasicConstraints=CA:FALSE\n");
function issue(string $name, string $section, ?array $issuer): array
{
    global $folder;
    $options = ['config' => "$folder/cnf", 'digest_alg' => 'sha256', 'x509_extensions' => $section, 'private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1'];
    $request = openssl_csr_new(['CN' => $name], $key, $options);
    $certificate = openssl_csr_sign($request, $issuer[0] ?? null, $issuer[1] ?? $key, 1, $options);
    openssl_x509_export($certificate, $text);
    openssl_pkey_export($key, $secret, 'phrase', $options);
    file_put_contents("$folder/$name", $text . $secret);
    return [$certificate, $key];
}
$authority = issue('authority', 'ca', null);
[$site, $siteKey] = issue('site', 'site', $authority);
openssl_x509_export($site, $text);
openssl_pkey_export($siteKey, $secret, null, ['config' => "$folder/cnf"]);
file_put_contents("$folder/open", $text . $secret);
issue('other', 'plain', $authority);
issue('lone', 'plain', null);

function attempt(string $label, array $asked, array $offered = []): void
{
    global $folder;
    $offered += ['local_cert' => "$folder/site", 'passphrase' => 'phrase'];
    $listener = stream_socket_server('tcp://127.0.0.1:0', context: stream_context_create(['ssl' => $offered]));
    $client = stream_socket_client('tcp://' . stream_socket_get_name($listener, false), context: stream_context_create(['ssl' => $asked]));
    $ends = [$client, stream_socket_accept($listener)];
    array_map(fn($end) => stream_set_blocking($end, false), $ends);
    for ($states = [0, 0]; in_array(0, $states, true) && !in_array(false, $states, true);) {
        foreach ([STREAM_CRYPTO_METHOD_TLS_CLIENT, STREAM_CRYPTO_METHOD_TLS_SERVER] as $side => $method) {
            $states[$side] = $states[$side] ?: @stream_socket_enable_crypto($ends[$side], true, $method);
        }
    }
    if ($states !== [true, true]) {
        echo "$label: refused\n";
        return;
    }
    fwrite($ends[1], "hello\n");
    stream_set_blocking($client, true);
    $crypto = stream_get_meta_data($client)['crypto'];
    echo "$label: $crypto[protocol] ", $crypto['alpn_protocol'] ?? '-', ' ', fgets($client);
}
$trust = ['cafile' => "$folder/authority"];
attempt('defaults', []);
attempt('trusted', $trust);
attempt('wildcard', $trust + ['peer_name' => 'www.site.test']);
attempt('too deep for the wildcard', $trust + ['peer_name' => 'a.b.site.test']);
attempt('wrong name', $trust, ['local_cert' => "$folder/other"]);
attempt('common name', $trust + ['peer_name' => 'other'], ['local_cert' => "$folder/other"]);
attempt('common name beside alternatives', $trust + ['peer_name' => 'site']);
attempt('self-signed', ['peer_name' => 'lone'], ['local_cert' => "$folder/lone"]);
attempt('self-signed, allowed', ['peer_name' => 'lone', 'allow_self_signed' => true], ['local_cert' => "$folder/lone"]);
attempt('missing bundle', ['cafile' => "$folder/none"]);
attempt('pinned', $trust + ['peer_fingerprint' => openssl_x509_fingerprint($site)]);
attempt('wrong pin', $trust + ['peer_fingerprint' => str_repeat('0', 40)]);
attempt('older version', $trust + ['max_proto_version' => STREAM_CRYPTO_PROTO_TLSv1_2]);
attempt('ALPN', $trust + ['alpn_protocols' => 'h2,http/1.1'], ['alpn_protocols' => 'http/1.1']);
attempt('SNI', $trust + ['peer_name' => 'www.site.test'], ['local_cert' => "$folder/other", 'SNI_server_certs' => ['*.site.test' => "$folder/open"]]);
attempt('no client certificate', $trust, $trust + ['verify_peer' => true]);
attempt('client certificate', $trust + ['local_cert' => "$folder/other", 'passphrase' => 'phrase'], $trust + ['verify_peer' => true]);
putenv("SSL_CERT_FILE=$folder/authority");
attempt('trusted by the environment', []);

array_map(unlink(...), glob("$folder/*"));
rmdir($folder);
