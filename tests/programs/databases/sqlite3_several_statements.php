<?php // No statement of a query is dropped without a word.

$warnings = 0;
set_error_handler(function () use (&$warnings) { $warnings++; });
$database = new SQLite3(':memory:');
$database->query("CREATE TABLE one (x); -- a remark\n /* another; */ ;");
var_dump($warnings);

foreach (['query', 'querySingle'] as $method) {
    $warnings = 0;
    $database->$method("INSERT INTO one VALUES (';'); CREATE TABLE $method (x)");
    $hasRun = $database->querySingle("SELECT count(*) FROM sqlite_master WHERE name = '$method'") === 1;
    var_dump($hasRun xor $warnings === 1);
}
