<?php

// The only reference in this cycle has one holder, so it no longer counts as a reference.
function selfContaining(): array
{
    $array = [1];
    $array[] = &$array;
    $array[] = new stdClass();
    $array[] = $array[2];
    return $array;
}

$array = selfContaining();
echo serialize($array), "\n", serialize([$array]), "\n";
var_dump(json_encode($array), json_last_error_msg());
