<?php
function descend(int $depth): int
{
    return descend($depth + 1) + 1;
}

switch ($_SERVER['PATH_INFO']) {
    case '/throw':
        throw new LogicException($_GET['message'] ?? 'secret');
    case '/spin':
        set_time_limit(1);
        while (true);
    case '/recurse':
        descend(0);
    case '/crash':
        exec('kill -SEGV ' . getmypid());
    case '/slow':
        echo "started\n";
        flush();
        while (!is_file(__DIR__ . '/../storage/go')) {
            usleep(1000);
        }
        echo 'finished';
        break;
    case '/early':
        echo 'sent';
        fastcgi_finish_request();
        echo 'dropped';
        while (!is_file(__DIR__ . '/../storage/go')) {
            usleep(1000);
        }
        break;
    case '/large':
        echo str_repeat('x', 20 << 20);
        break;
    case '/plugin':
        require __DIR__ . '/../storage/plugin.php';
        echo plugin();
        break;
    case '/release':
        $path = __DIR__ . '/../storage/current/release.php';
        echo file_exists($path) ? (include $path) . ' ' . basename(dirname(realpath($path))) : 'none';
        break;
    case '/settings':
        echo json_encode([ini_get('memory_limit'), ini_get('precision'), defined('STDIN'), basename(dirname(__DIR__))]);
}
