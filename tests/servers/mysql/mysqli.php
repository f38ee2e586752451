<?php // mysqli in both forms: results, prepared statements, several results, reports and a lost connection.

require __DIR__ . '/../show.php';

function connect(string $password = 'sengi'): mysqli|false
{
    return mysqli_connect('127.0.0.1', 'sengi', $password, 'sengi', port('SENGI_TEST_MYSQL_PORT'));
}

show(fn() => connect('wrong'));
$db = connect();
$db->query('CREATE TEMPORARY TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9), weight FLOAT, made DATETIME(2), took TIME, code BIT(9), serial BIGINT UNSIGNED, shelf TINYINT(3) ZEROFILL)');
$insert = $db->prepare('INSERT INTO item VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)');
$insert->bind_param('sdssisi', $name, $weight, $made, $took, $code, $serial, $shelf);
[$name, $weight, $made, $took, $code, $serial, $shelf] = ["é'; --", 1.1, '2020-01-02 03:04:05.6', '-100:02:03', 257, '18446744073709551615', '7'];
show(fn() => [$insert->execute(), $insert->execute(array_fill(0, 7, null)), $insert->insert_id, mysqli_affected_rows($db)]);
show(fn() => mysqli_fetch_all(mysqli_query($db, 'SELECT * FROM item')));
show(fn() => iterator_to_array($db->execute_query('SELECT * FROM item WHERE id >= ?', [1])));

$result = $db->query('SELECT id, name FROM item');
show(fn() => [$result->num_rows, $result->fetch_field(), $result->fetch_array(), $result->lengths, $result->fetch_object(), $result->fetch_row()]);
show(fn() => mysqli_fetch_column($result, 2));
$result->free();
show(fn() => $result->num_rows);

$select = $db->prepare('SELECT id, ? FROM item');
$select->bind_param('b', $unused);
$select->send_long_data(0, 'long ');
$select->send_long_data(0, 'data');
$select->execute();
$select->bind_result($id, $blob);
show(fn() => $db->query('SELECT 1'));
while ($select->fetch()) { echo "$id $blob\n"; }

$db->multi_query('SELECT 1; UPDATE item SET weight = 2; SELECT missing');
show(fn() => [$db->use_result()->fetch_all(), $db->more_results(), $db->next_result(), $db->store_result(), $db->info]);
show(fn() => $db->next_result());
show(fn() => $db->query("LOAD DATA LOCAL INFILE '" . $db->real_escape_string(__FILE__) . "' INTO TABLE item"));

// A payload of this size is followed by an empty packet.
show(fn() => [$db->query("DO '" . str_repeat('a', 0xffffff - 6) . "'"), strlen($db->query("SELECT REPEAT('a', 0xffffff - 4)")->fetch_column())]);

$db->begin_transaction();
$db->query('DELETE FROM item');
show(fn() => [$db->rollback(), $db->query('SELECT count(*) FROM item')->fetch_column()]);

mysqli_report(MYSQLI_REPORT_OFF);
show(fn() => [$db->query('DO 1; DO 2'), $db->errno, $db->sqlstate, $db->affected_rows]);
mysqli_report(MYSQLI_REPORT_ERROR);
show(fn() => [$db->query('KILL CONNECTION_ID()'), $db->query('SELECT 1'), $db->error_list]);
$db->close();
show(fn() => $db->query('SELECT 1'));
