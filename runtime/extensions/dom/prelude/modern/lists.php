<?php

namespace Dom;

#[\Sengi\Uncloneable]
class NodeList implements \IteratorAggregate, \Countable
{
    public int $length { get => \dom_list_count($this); }

    public function count(): int
    {
        return \dom_list_count($this);
    }

    public function getIterator(): \Iterator
    {
        return \InternalIterator::over($this, '__walk');
    }

    public function item(int $index): ?Node
    {
        return \dom_list_item($this, $index);
    }

    public function __walk(): \Generator
    {
        $item = \dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $index => $item;
            $item = \dom_list_after($this, $item, $index);
        }
    }
}

#[\Sengi\Uncloneable]
class NamedNodeMap implements \IteratorAggregate, \Countable
{
    public int $length { get => \dom_list_count($this); }

    public function item(int $index): ?Attr
    {
        return \dom_list_item($this, $index);
    }

    public function getNamedItem(string $qualifiedName): ?Attr
    {
        return \dom_list_get_named_item($this, $qualifiedName);
    }

    public function getNamedItemNS(?string $namespace, string $localName): ?Attr
    {
        return \dom_list_get_named_item_ns($this, $namespace, $localName);
    }

    public function count(): int
    {
        return \dom_list_count($this);
    }

    public function getIterator(): \Iterator
    {
        return \InternalIterator::over($this, '__walk');
    }

    public function __walk(): \Generator
    {
        $item = \dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $item->nodeName => $item;
            $item = \dom_list_after($this, $item, $index);
        }
    }
}

#[\Sengi\Uncloneable]
class DtdNamedNodeMap implements \IteratorAggregate, \Countable
{
    public int $length { get => \dom_list_count($this); }

    public function item(int $index): Entity|Notation|null
    {
        return \dom_list_item($this, $index);
    }

    public function getNamedItem(string $qualifiedName): Entity|Notation|null
    {
        return \dom_list_get_named_item($this, $qualifiedName);
    }

    public function getNamedItemNS(?string $namespace, string $localName): Entity|Notation|null
    {
        return \dom_list_get_named_item_ns($this, $namespace, $localName);
    }

    public function count(): int
    {
        return \dom_list_count($this);
    }

    public function getIterator(): \Iterator
    {
        return \InternalIterator::over($this, '__walk');
    }

    public function __walk(): \Generator
    {
        $item = \dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $item->nodeName => $item;
            $item = \dom_list_after($this, $item, $index);
        }
    }
}

#[\Sengi\Uncloneable]
class HTMLCollection implements \IteratorAggregate, \Countable
{
    public int $length { get => \dom_list_count($this); }

    public function item(int $index): ?Element
    {
        return \dom_list_item($this, $index);
    }

    public function namedItem(string $key): ?Element
    {
        return \dom_list_named_item($this, $key);
    }

    public function count(): int
    {
        return \dom_list_count($this);
    }

    public function getIterator(): \Iterator
    {
        return \InternalIterator::over($this, '__walk');
    }

    public function __walk(): \Generator
    {
        $item = \dom_list_item($this, 0);
        for ($index = 0; $item !== null; $index++) {
            yield $index => $item;
            $item = \dom_list_after($this, $item, $index);
        }
    }
}

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
final class TokenList implements \IteratorAggregate, \Countable
{
    public int $length { get => \dom_tokens_count($this); }
    public string $value {
        get => \dom_tokens_read($this, 'value');
        set { \dom_tokens_write($this, 'value', $value); }
    }

    private function __construct() {}

    public function item(int $index): ?string
    {
        return \dom_tokens_item($this, $index);
    }

    public function contains(string $token): bool
    {
        return \dom_tokens_contains($this, $token);
    }

    public function add(string ...$tokens): void
    {
        \dom_tokens_add($this, $tokens);
    }

    public function remove(string ...$tokens): void
    {
        \dom_tokens_remove($this, $tokens);
    }

    public function toggle(string $token, ?bool $force = null): bool
    {
        return \dom_tokens_toggle($this, $token, $force);
    }

    public function replace(string $token, string $newToken): bool
    {
        return \dom_tokens_replace($this, $token, $newToken);
    }

    public function supports(string $token): bool
    {
        return \dom_tokens_supports($this, $token);
    }

    public function count(): int
    {
        return \dom_tokens_count($this);
    }

    public function getIterator(): \Iterator
    {
        return \InternalIterator::over($this, '__walk');
    }

    public function __walk(): \Generator
    {
        for ($index = 0; ($item = \dom_tokens_item($this, $index)) !== null; $index++) {
            yield $index => $item;
        }
    }
}
