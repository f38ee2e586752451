<?php // The http:// wrapper. Its notification callback plays the server, as each connection is made.

set_error_handler(function (int $level, string $message): void { show($message); });
$server = stream_socket_server('tcp://127.0.0.1:0');
$host = stream_socket_get_name($server, false);
function show(mixed ...$values): void { echo str_replace($GLOBALS['host'], 'HOST', json_encode($values, JSON_UNESCAPED_SLASHES)), "\n"; }

function fetch(string $url, array $options, string ...$replies): void
{
    $connections = [];
    $serve = function (int $event) use (&$replies, &$connections): void {
        if ($event === STREAM_NOTIFY_CONNECT) {
            fwrite($connections[] = stream_socket_accept($GLOBALS['server']), array_shift($replies));
            stream_socket_shutdown(end($connections), STREAM_SHUT_WR);
        }
    };
    $context = stream_context_create(['http' => $options], ['notification' => $serve]);
    show(file_get_contents(str_replace('HOST', $GLOBALS['host'], $url), context: $context), http_get_last_response_headers());
    show(...array_map(stream_get_contents(...), $connections));
}
$ok = "HTTP/1.1 200 OK\r\n\r\nfine";
$post = ['method' => 'POST', 'content' => 'a=1', 'header' => ['Content-Type: text/plain', 'X-One: 1'], 'user_agent' => 'test'];
fetch('http://ann:p%40ss@HOST/a?b#c', $post, $ok);
fetch('http://HOST', ['method' => 'PUT', 'content' => 'x', 'protocol_version' => 1.0], $ok);
fetch('http://HOST/a/b', $post, "HTTP/1.1 302 Found\r\nLocation: /c\r\n\r\n", $ok);
fetch('http://HOST/a/b', $post, "HTTP/1.1 307 Again\r\nLocation: cd?e\r\n\r\n", $ok);
fetch('http://HOST/', ['max_redirects' => 1], "HTTP/1.1 302 Found\r\nLocation: /c\r\n\r\n");
fetch('http://HOST/', [], "HTTP/1.1 404 Not Found\r\n\r\ngone");
fetch('http://HOST/', ['ignore_errors' => true], "HTTP/1.1 500 Oops\nA:b\n\nwhy");
fetch('http://HOST/', [], "HTTP/1.1 100 Go on\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX: a \r\n  b\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n");
fetch('http://HOST/', [], "HTTP/1.1 200 OK\r\nno colon\r\n\r\n");
fetch('http://HOST/', [], '');
fetch('http://HOST/', ['auto_decode' => false], "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n");
fetch("http://HOST/a\r\nInjected: 1", [], $ok);
fetch('http://example.invalid/a', ['proxy' => "tcp://$host", 'request_fulluri' => true], $ok);
show(fopen("http://$host/", 'w'), get_headers(__FILE__), stream_is_local("http://$host/"));
