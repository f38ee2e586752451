<?php // Floats of a few digits are read and written in integer arithmetic, and all others in the general way.

$floats = [0.0, -0.0, 0.1, -19.99, 0.0001, 0.00005, 1.00005, 100.0, 0.1 + 0.2, 99999999999.9999, 1e11, 1e15, 1 / 3];
foreach ($floats as $float) {
    $json = json_encode($float, JSON_PRESERVE_ZERO_FRACTION);
    echo serialize($float), ' ', json_encode($float), " $json ";
    var_dump(unserialize(serialize($float)) === $float && json_decode($json) === $float);
}
echo serialize(unserialize('a:4:{i:0;d:5.;i:1;d:-0;i:2;d:007.50;i:3;d:.5;}')), serialize([NAN, -INF]), "\n";
ini_set('serialize_precision', '17');
echo serialize(0.1), json_encode(19.99), "\n";
