<?php
class Loud
{
    public function __construct(public string $name)
    {
    }

    public function __destruct()
    {
        echo "{$this->name} is gone\n";
    }
}

function lend(string $code, $list = [1])
{
    $own = new Loud('own');
    try {
        eval($code);
    } catch (Exception) {
        echo "caught\n";
    }
    echo json_encode([$list, isset($own), eval('return array_keys(get_defined_vars());')]), "\n";
}

lend('$list[] = 2; $added = new Loud("added");');
lend('unset($own); $list = 3;');
lend('$alias = &$list; $alias = 4; throw new Exception;');

function steps()
{
    $count = 0;
    yield eval('$kept = new Loud("kept"); return ++$count;');
    yield eval('return $kept->name . ++$count;');
}

foreach (steps() as $step) {
    echo $step, "\n";
}
steps()->current();
echo "end\n";
