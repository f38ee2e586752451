<?php

#[\Sengi\Uncloneable]
class DOMNodeList implements IteratorAggregate, Countable
{
    public int $length { get => dom_list_count($this); }

    public function count(): int
    {
        return dom_list_count($this);
    }

    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, '__walk');
    }

    public function item(int $index)
    {
        return dom_list_item($this, $index);
    }

    public function __walk(): Generator
    {
        $item = dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $index => $item;
            $item = dom_list_after($this, $item, $index);
        }
    }
}

#[\Sengi\Uncloneable]
class DOMNamedNodeMap implements IteratorAggregate, Countable
{
    public int $length { get => dom_list_count($this); }

    public function getNamedItem(string $qualifiedName): ?DOMNode
    {
        return dom_list_get_named_item($this, $qualifiedName);
    }

    public function getNamedItemNS(?string $namespace, string $localName): ?DOMNode
    {
        return dom_list_get_named_item_ns($this, $namespace, $localName);
    }

    public function item(int $index): ?DOMNode
    {
        return dom_list_item($this, $index);
    }

    public function count(): int
    {
        return dom_list_count($this);
    }

    public function getIterator(): Iterator
    {
        return InternalIterator::over($this, '__walk');
    }

    public function __walk(): Generator
    {
        $item = dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $item->localName ?? $item->nodeName => $item;
            $item = dom_list_after($this, $item, $index);
        }
    }
}
