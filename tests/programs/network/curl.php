<?php // curl's multi interface against a server in the same process: uploads, callbacks, copies, shares and cycles.

$server = stream_socket_server('tcp://127.0.0.1:0');
$host = stream_socket_get_name($server, false);
function show(mixed ...$values): void
{
    echo preg_replace(['/-{20,}\w+/', '/127\.0\.0\.1:\d+/'], ['BOUNDARY', 'HOST'], json_encode($values, JSON_UNESCAPED_SLASHES)), "\n";
}
function handle(array $options): CurlHandle
{
    $curl = curl_init("http://$GLOBALS[host]/");
    curl_setopt_array($curl, $options + [CURLOPT_PROXY => '', CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => 20]);
    return $curl;
}
/** The server answers with the cookie and the body that it got. */
function run(CurlHandle $curl): void
{
    [$multi, $peer, $request] = [curl_multi_init(), null, ''];
    curl_multi_add_handle($multi, $curl);
    while (curl_multi_exec($multi, $running) === CURLM_OK && $running) {
        if (!$peer && $peer = @stream_socket_accept($GLOBALS['server'], 0.01)) {
            stream_set_blocking($peer, false);
        }
        [$head, $body] = explode("\r\n\r\n", $request .= is_resource($peer) ? fread($peer, 65536) : '', 2) + [1 => null];
        if (is_resource($peer) && $body !== null && strlen($body) >= (preg_match('/Length: (\d+)/', $head, $length) ? $length[1] : 0)) {
            $body = (preg_match('/Cookie: \S+/', $head, $cookie) ? $cookie[0] : '') . $body;
            fwrite($peer, "HTTP/1.1 200 OK\r\nSet-Cookie: a=1\r\nConnection: close\r\n\r\n$body");
            fclose($peer);
        }
    }
    $message = curl_multi_info_read($multi, $left);
    show($message['result'], $message['handle'] === $curl, $left, curl_errno($curl), curl_multi_getcontent($curl), count(curl_multi_get_handles($multi)));
    curl_multi_remove_handle($multi, $curl);
}

$form = handle([CURLOPT_POSTFIELDS => ['a' => 1, 'f' => new CURLFile('data:,content', 'text/plain', 'f.txt'), 's' => new CURLStringFile("x\0y", 's.bin')]]);
$copy = clone $form;
show((int) $copy === spl_object_id($copy), $copy == $form);
run($form);
unset($form);
run($copy);

$text = handle([CURLOPT_POSTFIELDS => "a\0b", CURLINFO_HEADER_OUT => true, CURLOPT_HTTPHEADER => ['A: 1', 'B: 2', 'Accept:'], CURLOPT_PRIVATE => [1]]);
run($text = curl_copy_handle($text));
show(curl_getinfo($text, CURLINFO_PRIVATE), curl_getinfo($text)['http_code']);

run($upload = handle([CURLOPT_UPLOAD => true, CURLOPT_INFILE => fopen('data:,upload', 'r'), CURLOPT_INFILESIZE => 6,
    CURLOPT_HTTPHEADER => ['Expect:', 'A: 1'], CURLINFO_HEADER_OUT => true]));
show(curl_getinfo($upload, CURLINFO_HEADER_OUT));

$share = curl_share_init();
curl_share_setopt($share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
run(handle([CURLOPT_SHARE => $share, CURLOPT_COOKIEFILE => '']));
run(handle([CURLOPT_SHARE => $share, CURLOPT_COOKIEFILE => '']));

foreach ([fn() => throw new LogicException('from a callback'), fn($curl) => curl_reset($curl)] as $callback) {
    try { run(handle([CURLOPT_HEADERFUNCTION => $callback])); } catch (Throwable $e) { show($e->getMessage()); }
}
foreach ([[99999, 1], [CURLOPT_URL, "a\0"], [CURLOPT_HTTPHEADER, 1], [CURLOPT_WRITEFUNCTION, 'none'], [CURLOPT_FILE, STDIN]] as [$option, $value]) {
    try { curl_setopt($text, $option, $value); } catch (Error $e) { show($e->getMessage()); }
}
$file = curl_init('file://' . __FILE__);
curl_setopt($file, CURLOPT_FILE, $out = tmpfile());
show(curl_exec($file), rewind($out), stream_get_contents($out) === file_get_contents(__FILE__), curl_escape($file, 'a b~'), curl_unescape($file, 'a+%20b'));

curl_setopt($file, CURLOPT_WRITEFUNCTION, fn() => $file);
$weak = WeakReference::create($file);
unset($file);
gc_collect_cycles();
show($weak->get());
