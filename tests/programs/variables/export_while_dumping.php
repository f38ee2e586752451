<?php // An object that is being dumped can still be exported, but not one that is being exported.

class Node
{
    public $next = 1;

    public function __debugInfo(): array
    {
        return ['exported' => @var_export($this, true)];
    }
}

$node = new Node();
var_dump($node);
$node->next = $node;
print_r($node);
