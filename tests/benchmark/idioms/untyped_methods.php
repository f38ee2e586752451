<?php // Small methods without types, in a program that can observe its objects.

class Shelf
{
    private $rows = [[1, 2], [3], []];

    public function accepts($size)
    {
        foreach ($this->rows as $row) {
            if ($size % 5 === count($row)) {
                return true;
            }
        }

        return false;
    }

    public function width($index)
    {
        $row = $this->rows[$index];

        return count($row);
    }
}

function main($shelf, $count)
{
    for ($accepted = 0, $size = 0; $size < $count; $size++) {
        $label = "size $size";
        $accepted += $shelf->accepts($size) ? $shelf->width($size & 1) : 0;
    }

    return $accepted;
}

var_dump(main(new Shelf(), 3000000 * (int) ($argv[1] ?? 1)));
