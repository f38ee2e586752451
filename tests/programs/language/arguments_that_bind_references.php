<?php
function append(&$list): void
{
    $list[] = 'added';
}

function local(): void
{
    $source = ['first'];
    append($alias = &$source);
    append([&$head] = $source);
    $head = 'changed';
    echo json_encode([$source, $alias, count([&$other] = $source)]), "\n";
}
local();

$source = ['first'];
$call = append(...);
append($alias = &$source);
$call([&$head] = $source);
echo json_encode([$source, $alias, $head]), "\n";
