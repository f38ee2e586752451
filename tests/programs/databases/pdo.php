<?php // Fetch modes, binding, error modes and attributes, on SQLite.

set_error_handler(function (int $level, string $message): void { echo "[$level] $message\n"; });
function show(Closure $action): void
{
    try {
        echo json_encode($action(), JSON_PRESERVE_ZERO_FRACTION), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ' ', json_encode([$failure->getCode(), $failure->errorInfo ?? null]), ' ', $failure->getMessage(), "\n";
    }
}
class Part
{
    public int|string $id = 0;
    private ?string $bin = 'none';
    public function __construct(string $tag = '') { echo "$tag:$this->id:$this->bin "; }
}
class Typed { public string $id; public ?float $weight; public $bin; }
class Logged extends PDOStatement
{
    protected function __construct(PDO $owner) { echo "prepared $this->queryString\n"; }
}

$db = new PDO('sqlite::memory:');
$db->exec("CREATE TABLE part (id INTEGER PRIMARY KEY, bin TEXT, weight REAL); INSERT INTO part VALUES (1, 'a', 1), (2, '', 2.5), (3, 'a', NULL)");
$all = fn(string $columns, ...$mode) => show(fn() => $db->query("SELECT $columns FROM part")->fetchAll(...$mode));
foreach ([PDO::FETCH_BOTH, PDO::FETCH_NAMED, PDO::FETCH_OBJ, PDO::FETCH_GROUP, PDO::FETCH_UNIQUE | PDO::FETCH_NUM, PDO::FETCH_GROUP | PDO::FETCH_COLUMN, PDO::FETCH_KEY_PAIR, PDO::FETCH_LAZY, 13] as $mode) {
    $all('bin, id, weight AS id', $mode);
}
$all('id, bin', PDO::FETCH_CLASS, Part::class, ['early']);
$all('id, bin', PDO::FETCH_CLASS | PDO::FETCH_PROPS_LATE, Part::class, ['late']);
$all("'Typed', *", PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE);
$all('id, weight', PDO::FETCH_FUNC, fn($id, $weight) => $id * $weight);
$all('id', PDO::FETCH_COLUMN, 1);

$rows = $db->query('SELECT id, bin FROM part', PDO::FETCH_LAZY)->getIterator();
$rows->rewind();
foreach ($rows as $key => $row) { show(fn() => [$key, $row->id, $row[1], $row->missing, isset($row['bin'])]); }
show(fn() => $row->id = 1);

$select = $db->prepare('SELECT id, bin FROM part WHERE id = :id');
$select->bindParam('id', $id, PDO::PARAM_INT);
$select->bindColumn(1, $asText);
$select->bindColumn('bin', $asStream, PDO::PARAM_LOB);
$id = '3';
$select->execute();
var_dump($select->fetch(PDO::FETCH_BOUND), $id, $asText, stream_get_contents($asStream));
$select->debugDumpParams();
show(fn() => $select->getColumnMeta(1));
show(fn() => $select->execute(['other' => 1]));
show(fn() => $select->queryString = '');

foreach ([PDO::ERRMODE_SILENT, PDO::ERRMODE_WARNING, PDO::ERRMODE_EXCEPTION] as $mode) {
    $db->setAttribute(PDO::ATTR_ERRMODE, $mode);
    show(fn() => [$db->query('INSERT INTO part (id) VALUES (1)'), $db->errorInfo(), $select->nextRowset()]);
}
$db->setAttribute(PDO::ATTR_CASE, PDO::CASE_UPPER);
$db->setAttribute(PDO::ATTR_STRINGIFY_FETCHES, true);
$db->setAttribute(PDO::ATTR_ORACLE_NULLS, PDO::NULL_EMPTY_STRING);
$db->setAttribute(PDO::ATTR_STATEMENT_CLASS, [Logged::class, [$db]]);
$all('*', PDO::FETCH_ASSOC);
show(fn() => $db->query('PRAGMA foreign_keys')->fetchColumn());

// The last object of a persistent connection rolls back.
$connect = fn() => PDO::connect('sqlite::memory:', options: [PDO::ATTR_PERSISTENT => true]);
$first = $connect();
$first->exec('CREATE TABLE kept (n); INSERT INTO kept VALUES (1); BEGIN; INSERT INTO kept VALUES (2)');
$first = null;
show(fn() => $connect()->query('SELECT n, sqrt(4) FROM kept')->fetchAll(PDO::FETCH_NUM));

$lite = Pdo\Sqlite::connect('sqlite::memory:');
$lite->createFunction('fail', fn() => throw new LogicException('from a function'));
$lite->createAggregate('trail', fn($trail, $row, $value) => "$trail $row=$value", fn($trail, $row) => "$trail $row");
show(fn() => $lite->query('SELECT fail()'));
show(fn() => $lite->query('SELECT trail(column1) FROM (VALUES (7), (8))')->fetchColumn());
show(fn() => $lite->sqliteCreateFunction('length', 'strlen'));
$lite->setAuthorizer(fn() => Pdo\Sqlite::DENY);
show(fn() => $lite->query('SELECT 1'));
show(fn() => new PDO('nothing:'));
