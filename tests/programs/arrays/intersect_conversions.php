<?php // array_intersect converts objects to strings as it compares them, which a program can see.

final class Tag
{
    public function __construct(private string $name)
    {
    }

    public function __toString(): string
    {
        echo $this->name;

        return $this->name;
    }
}

$common = array_intersect([new Tag('c'), 'a', new Tag('b'), new Tag('e')], [new Tag('b'), new Tag('a'), 'd']);
echo ' ', implode(',', array_keys($common)), "\n";
