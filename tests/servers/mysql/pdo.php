<?php // PDO on MySQL, with emulated and with native prepares.

require __DIR__ . '/../show.php';

function connect(array $options = [], string $more = ''): PDO
{
    return new PDO('mysql:host=127.0.0.1;dbname=sengi;port=' . port('SENGI_TEST_MYSQL_PORT') . $more, 'sengi', 'sengi', $options);
}

function run(PDO $db, string $sql, array $values): array
{
    $statement = $db->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_NUM);
}

show(fn() => connect(more: ';charset=unheard'));
foreach ([true, false] as $emulates) {
    $db = connect([PDO::ATTR_EMULATE_PREPARES => $emulates], ';charset=utf8mb4');
    $db->exec('CREATE TEMPORARY TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, name TEXT, price DECIMAL(5, 2), weight DOUBLE)');
    run($db, 'INSERT INTO item VALUES (NULL, :name, :price, :weight)', ['weight' => 0.5, 'name' => "\\'é\0", ':price' => 2]);
    show(fn() => [$db->lastInsertId(), run($db, "SELECT *, ':a?', 1 AS `?` /* ? */ FROM item WHERE id = ? # ?\n", [1])]);
    show(fn() => run($db, 'SELECT :a, :a', ['a' => 1]));
    show(fn() => run($db, 'SELECT ?, ?', [1]));
    show(fn() => run($db, 'INSERT INTO item (id) VALUES (?)', [1]));
    show(fn() => $db->query('SELECT id FROM item')->getColumnMeta(0));
    show(fn() => [$db->beginTransaction(), $db->exec('DELETE FROM item'), $db->inTransaction(), $db->rollBack(), $db->query('SELECT id FROM item')->rowCount()]);
}

$db = connect();
$several = $db->query('SELECT 1; DO 2; SELECT 3, 4');
show(fn() => $db->query('SELECT 1'));
do {
    show(fn() => $several->fetchAll(PDO::FETCH_NUM));
} while ($several->nextRowset());
show(fn() => $db->exec('KILL CONNECTION_ID()'));
show(fn() => $db->query('SELECT 1'));
