<?php // The sockets extension: datagrams, options, streams and passed descriptors.

set_error_handler(function (int $level, string $message): void { echo "  $message\n"; });
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_SLASHES), "\n"; }

[$here, $there] = [socket_create(AF_INET, SOCK_DGRAM, 0), socket_create(AF_INET, SOCK_DGRAM, 0)];
socket_bind($here, '127.0.0.1');
socket_getsockname($here, $host, $port);
show(socket_sendto($there, 'datagram', 4, 0, $host, $port), socket_recvfrom($here, $data, 100, 0, $from, $fromPort), $data, $from);
show(socket_set_option($here, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 0, 'usec' => 20000]), socket_get_option($here, SOL_SOCKET, SO_RCVTIMEO));
show(socket_recv($here, $data, 1, 0), $data, socket_last_error($here), socket_strerror(socket_last_error()));
show(socket_get_option($here, SOL_SOCKET, SO_LINGER), socket_get_option($here, SOL_SOCKET, SO_TYPE), socket_get_option($here, SOL_SOCKET, 9999));
show(socket_listen($here), socket_write($there, 'x'), socket_import_stream(fopen('php://memory', 'r')));
show(socket_addrinfo_explain(socket_addrinfo_lookup('127.0.0.1', '80', ['ai_socktype' => SOCK_STREAM])[0]));

socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $pair);
$file = tmpfile();
fwrite($file, 'passed');
rewind($file);
show(socket_sendmsg($pair[0], ['iov' => ['a', 'b'], 'control' => [['level' => SOL_SOCKET, 'type' => SCM_RIGHTS, 'data' => [$file, $here]]]]));
$message = ['buffer_size' => 10, 'controllen' => socket_cmsg_space(SOL_SOCKET, SCM_RIGHTS, 2)];
show(socket_recvmsg($pair[1], $message), $message['iov'], fread($message['control'][0]['data'][0], 10), $message['control'][0]['data'][1]::class);

$stream = socket_export_stream($pair[0]);
fwrite($stream, "line\rrest");
show(socket_read($pair[1], 100, PHP_NORMAL_READ), socket_read($pair[1], 100), socket_write(socket_import_stream($stream), 'abc', 2));
socket_close($pair[0]);
show(get_resource_type($stream), socket_read($pair[1], 100), socket_read($pair[1], 100));
foreach ([fn() => socket_create(99, 1, 0), fn() => socket_connect($there, $host), fn() => socket_bind($there, $host, 70000), fn() => new Socket] as $call) {
    try { $call(); } catch (Error $e) { show($e->getMessage()); }
}
