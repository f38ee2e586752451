<?php // SQLite3: binding, results, blobs, callbacks that misbehave, and use after closing.

set_error_handler(function (int $level, string $message): void { echo "[$level] $message\n"; });
function show(Closure $action): void
{
    try {
        echo json_encode($action(), JSON_PRESERVE_ZERO_FRACTION), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ' ', $failure->getCode(), ' ', $failure->getMessage(), "\n";
    }
}

$db = new SQLite3(':memory:');
$db->exec('CREATE TABLE note (body)');
$insert = $db->prepare('INSERT INTO note VALUES (:body)');
foreach ([true, 1.0, null, "it's", ''] as $value) {
    $insert->bindValue('body', $value);
    $insert->execute();
}
$insert->bindParam(1, $late, SQLITE3_BLOB);
$late = "a\0c";
show(fn() => [$insert->getSQL(true), $insert->execute() instanceof SQLite3Result, $db->lastInsertRowID()]);
$result = $db->query('SELECT body, typeof(body) AS type FROM note');
show(fn() => [$result->columnType(0), $result->fetchArray(), $result->columnType(0), $result->fetchAll(SQLITE3_NUM)]);

$blob = $db->openBlob('note', 'body', 6, flags: SQLITE3_OPEN_READWRITE);
show(fn() => [fwrite($blob, 'xy'), fwrite($blob, 'too long'), rewind($blob), stream_get_contents($blob), $db->close()]);
fclose($blob);

$db->createCollation('broken', fn() => 'x');
show(fn() => $db->querySingle("SELECT 'a' < 'b' COLLATE broken"));
$copy = new SQLite3('');
show(fn() => [$db->backup($copy), $copy->querySingle('SELECT count(*) AS n FROM note', true)]);
$copy->setAuthorizer(fn(int $action) => $action === SQLite3::READ ? SQLite3::IGNORE : SQLite3::OK);
show(fn() => $copy->querySingle('SELECT body FROM note'));

ini_set('open_basedir', __DIR__);
set_error_handler(fn() => true);
$db->enableExceptions(true);
show(fn() => $db->exec("ATTACH '/outside/basedir.db' AS other"));
show(fn() => new SQLite3('/outside/basedir.db'));
show(fn() => [$db->close(), $db->lastErrorCode()]);
show(fn() => $result->fetchArray());
show(fn() => $insert->execute());
