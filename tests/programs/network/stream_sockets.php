<?php // Stream sockets: addresses that fail, time-outs, asynchronous connections and children that inherit one.

set_error_handler(function (int $level, string $message): void { echo '  ', preg_replace('/:\d{4,5}\b/', ':PORT', $message), "\n"; });
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_SLASHES), "\n"; }

foreach (['tcp://127.0.0.1', 'tcp://[::1', "tcp://a\0b:1", 'unix:///nonexistent/socket'] as $address) {
    show(stream_socket_client($address, $code, $message), $code, $message);
}
$server = stream_socket_server('tcp://127.0.0.1:0');
$address = stream_socket_get_name($server, false);
show(stream_socket_server("tcp://$address"), stream_socket_accept($server, 0), stream_socket_get_name($server, true));

$client = stream_socket_client("tcp://$address", flags: STREAM_CLIENT_CONNECT | STREAM_CLIENT_ASYNC_CONNECT);
[$none, $writable] = [null, [$client]];
show(stream_select($none, $writable, $none, 5), stream_get_meta_data($client)['blocked']);
$peer = stream_socket_accept($server);
stream_set_timeout($peer, 0, 1000);
show(fread($peer, 1), fgets($peer), feof($peer), stream_get_meta_data($peer), stream_supports_lock($peer));
stream_set_timeout($peer, 5);

$child = proc_open(['sh', '-c', 'echo from a child'], [1 => $client], $pipes);
show(fgets($peer), proc_close($child));
fclose($client);
show(fread($peer, 1), feof($peer));

$first = pfsockopen("tcp://$address");
show(get_resource_type($first), pfsockopen("tcp://$address") === $first);

[$left, $right] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
fwrite($left, "a\nb");
show(stream_socket_recvfrom($right, 2, STREAM_PEEK), fgets($right), stream_get_meta_data($right));
fclose($right);
show(fwrite($left, 'lost'), stream_socket_pair(0, 0, 0), stream_socket_sendto($left, 'x', 0, 'nowhere'));
show(gethostbyname('127.0.0.1'), gethostbynamel('127.0.0.1'), gethostbyaddr('no address'), net_get_interfaces()['lo']['up']);
