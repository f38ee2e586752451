<?php // PDO on PostgreSQL: types, placeholders, errors, cursors, COPY, notifications, large objects and a lost connection.

require __DIR__ . '/../show.php';

function connect(string $more = '', string $password = 'sengi'): Pdo\Pgsql
{
    return PDO::connect('pgsql:host=127.0.0.1;dbname=sengi;port=' . port('SENGI_TEST_POSTGRESQL_PORT') . $more, 'sengi', $password);
}

function refusal(Closure $connect): string
{
    try {
        $connect();
    } catch (PDOException $failure) {
        return preg_replace('/port \d+/', 'port N', $failure->getMessage());
    }
}

function run(PDO $db, string $sql, array $values): array
{
    $statement = $db->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_NUM);
}

show(fn() => refusal(fn() => connect(password: 'wrong')));
show(fn() => refusal(fn() => connect(';sslmode=require')));
show(fn() => connect(';unheard=1'));

foreach ([[], [PDO::ATTR_EMULATE_PREPARES], [Pdo\Pgsql::ATTR_DISABLE_PREPARES]] as $attributes) {
    $db = connect(";application_name='a b'");
    foreach ($attributes as $attribute) { $db->setAttribute($attribute, true); }
    $db->exec('CREATE TEMPORARY TABLE item (id SERIAL PRIMARY KEY, name TEXT, photo BYTEA, sold BOOL, weight FLOAT8)');
    $insert = $db->prepare('INSERT INTO item (name, photo, sold, weight) VALUES (:name, :photo, :sold, 0.5)');
    $insert->bindValue('name', "\\'é");
    $insert->bindValue('photo', "\0\xff'", PDO::PARAM_LOB);
    $insert->bindValue('sold', false, PDO::PARAM_BOOL);
    $insert->execute();
    $row = $db->query('SELECT * FROM item')->fetch(PDO::FETCH_ASSOC);
    show(fn() => [$db->lastInsertId(), ['photo' => bin2hex(stream_get_contents($row['photo']))] + $row]);
    show(fn() => run($db, <<<'SQL'
        SELECT :a::int, $x$ :b $x$, E'\':c', '{"k": 1}'::jsonb ?? 'k' AS ":d" -- :e
        SQL, ['a' => 2]));
    show(fn() => run($db, 'SELECT :a::int + :a::int', ['a' => 2]));
    $db->exec('SET standard_conforming_strings = off; SET escape_string_warning = off');
    show(fn() => run($db, 'SELECT ?::text', ["\\'; --"]));
    show(fn() => run($db, 'INSERT INTO item (id) VALUES (?)', [1]));
}

try {
    $db->query("SELECT 1,\n\t'é', missing FROM item");
} catch (PDOException $failure) {
    echo $failure->getMessage(), "\n";
}
show(fn() => [$db->copyFromArray('item', ['7,x', "8,none\n"], ',', 'none', 'id, name'), $db->copyToArray('item', fields: 'id, name')]);
show(fn() => $db->copyFromArray('item', ['x']));
$cursor = $db->prepare('SELECT id FROM item ORDER BY id', [PDO::ATTR_CURSOR => PDO::CURSOR_SCROLL]);
$cursor->execute();
show(fn() => [$cursor->fetch(PDO::FETCH_NUM, PDO::FETCH_ORI_LAST), $cursor->fetch(PDO::FETCH_NUM, PDO::FETCH_ORI_REL, -2), $cursor->getColumnMeta(0)['native_type']]);
$cursor = null;

$channel = 'news' . $db->getPid();
$db->exec("LISTEN $channel");
connect()->exec("NOTIFY $channel, 'hello'");
show(fn() => [$db->getNotify(PDO::FETCH_ASSOC, 60000)['payload'], $db->getNotify()]);
$db->setNoticeCallback(function (string $notice): void { echo $notice; });
$db->exec('DO $$ BEGIN RAISE NOTICE \'noted\'; END $$');
$db->setNoticeCallback(null);

$db->beginTransaction();
$object = $db->lobOpen($db->lobCreate(), 'w');
show(fn() => [fwrite($object, "large\0"), fseek($object, 1), stream_get_contents($object), fclose($object), $db->inTransaction(), $db->rollBack()]);

show(fn() => $db->exec('SELECT pg_terminate_backend(pg_backend_pid())'));
show(fn() => $db->query('SELECT 1'));
