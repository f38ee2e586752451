<?php

namespace Dom;

class CharacterData extends Node implements ChildNode
{
    public ?Element $previousElementSibling { get => \dom_node_read($this, 'previousElementSibling'); }
    public ?Element $nextElementSibling { get => \dom_node_read($this, 'nextElementSibling'); }
    public string $data {
        get => \dom_node_read($this, 'data');
        set { \dom_node_write($this, 'data', $value); }
    }
    public int $length { get => \dom_node_read($this, 'length'); }

    public function substringData(int $offset, int $count): string
    {
        return \dom_substring_data($this, $offset, $count);
    }

    public function appendData(string $data): void
    {
        \dom_append_data($this, $data);
    }

    public function insertData(int $offset, string $data): void
    {
        \dom_insert_data($this, $offset, $data);
    }

    public function deleteData(int $offset, int $count): void
    {
        \dom_delete_data($this, $offset, $count);
    }

    public function replaceData(int $offset, int $count, string $data): void
    {
        \dom_replace_data($this, $offset, $count, $data);
    }

    public function remove(): void
    {
        \dom_remove($this);
    }

    public function before(Node|string ...$nodes): void
    {
        \dom_before($this, $nodes);
    }

    public function after(Node|string ...$nodes): void
    {
        \dom_after($this, $nodes);
    }

    public function replaceWith(Node|string ...$nodes): void
    {
        \dom_replace_with($this, $nodes);
    }
}

class Text extends CharacterData
{
    public string $wholeText { get => \dom_node_read($this, 'wholeText'); }

    public function splitText(int $offset): Text
    {
        return \dom_split_text($this, $offset);
    }
}

class Comment extends CharacterData {}

class CDATASection extends Text {}

class ProcessingInstruction extends CharacterData
{
    public string $target { get => \dom_node_read($this, 'target'); }
}
