<?php // All the statements of a query run if its result is not used, and otherwise only the first.

$database = new SQLite3(':memory:');
foreach (['query', 'querySingle'] as $method) {
    $database->$method("CREATE TABLE {$method}1 (x); CREATE TABLE {$method}2 (x)");
    try { $database->$method([]); } catch (TypeError) {}
    $kept = $database->$method("SELECT 1; CREATE TABLE {$method}3 (x)");
}
$database->query('CREATE TABLE a (x); CREATE TABLE b (x)');
$database->query('SELECT nothing');
echo $database->querySingle('SELECT group_concat(name) FROM sqlite_master'), "\n";
