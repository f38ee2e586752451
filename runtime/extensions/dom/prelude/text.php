<?php

class DOMCharacterData extends DOMNode implements DOMChildNode
{
    public string $data {
        get => dom_node_read($this, 'data');
        set { dom_node_write($this, 'data', $value); }
    }
    public int $length { get => dom_node_read($this, 'length'); }
    public ?DOMElement $previousElementSibling { get => dom_node_read($this, 'previousElementSibling'); }
    public ?DOMElement $nextElementSibling { get => dom_node_read($this, 'nextElementSibling'); }

    public function appendData(string $data): true
    {
        return dom_append_data($this, $data);
    }

    public function substringData(int $offset, int $count)
    {
        return dom_substring_data($this, $offset, $count);
    }

    public function insertData(int $offset, string $data): bool
    {
        return dom_insert_data($this, $offset, $data);
    }

    public function deleteData(int $offset, int $count): bool
    {
        return dom_delete_data($this, $offset, $count);
    }

    public function replaceData(int $offset, int $count, string $data): bool
    {
        return dom_replace_data($this, $offset, $count, $data);
    }

    public function replaceWith(...$nodes): void
    {
        dom_replace_with($this, $nodes);
    }

    public function remove(): void
    {
        dom_remove($this);
    }

    public function before(...$nodes): void
    {
        dom_before($this, $nodes);
    }

    public function after(...$nodes): void
    {
        dom_after($this, $nodes);
    }
}

class DOMText extends DOMCharacterData
{
    public string $wholeText { get => dom_node_read($this, 'wholeText'); }

    public function __construct(string $data = '')
    {
        dom_construct($this, XML_TEXT_NODE, '', $data);
    }

    public function isWhitespaceInElementContent(): bool
    {
        return dom_is_whitespace_in_element_content($this);
    }

    public function isElementContentWhitespace(): bool
    {
        return dom_is_whitespace_in_element_content($this);
    }

    public function splitText(int $offset)
    {
        return dom_split_text($this, $offset);
    }
}

class DOMComment extends DOMCharacterData
{
    public function __construct(string $data = '')
    {
        dom_construct($this, XML_COMMENT_NODE, '', $data);
    }
}

class DOMCdataSection extends DOMText
{
    public function __construct(string $data)
    {
        dom_construct($this, XML_CDATA_SECTION_NODE, '', $data);
    }
}
