<?php

namespace Dom;

interface ParentNode
{
    public function append(Node|string ...$nodes): void;

    public function prepend(Node|string ...$nodes): void;

    public function replaceChildren(Node|string ...$nodes): void;

    public function querySelector(string $selectors): ?Element;

    public function querySelectorAll(string $selectors): NodeList;
}

interface ChildNode
{
    public function remove(): void;

    public function before(Node|string ...$nodes): void;

    public function after(Node|string ...$nodes): void;

    public function replaceWith(Node|string ...$nodes): void;
}

class Node
{
    public const int DOCUMENT_POSITION_DISCONNECTED = 1;
    public const int DOCUMENT_POSITION_PRECEDING = 2;
    public const int DOCUMENT_POSITION_FOLLOWING = 4;
    public const int DOCUMENT_POSITION_CONTAINS = 8;
    public const int DOCUMENT_POSITION_CONTAINED_BY = 16;
    public const int DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC = 32;

    public int $nodeType { get => \dom_node_read($this, 'nodeType'); }
    public string $nodeName { get => \dom_node_read($this, 'nodeName'); }
    public string $baseURI { get => \dom_node_read($this, 'baseURI'); }
    public bool $isConnected { get => \dom_node_read($this, 'isConnected'); }
    public ?Document $ownerDocument { get => \dom_node_read($this, 'ownerDocument'); }
    public ?Node $parentNode { get => \dom_node_read($this, 'parentNode'); }
    public ?Element $parentElement { get => \dom_node_read($this, 'parentElement'); }
    public NodeList $childNodes { get => \dom_node_read($this, 'childNodes'); }
    public ?Node $firstChild { get => \dom_node_read($this, 'firstChild'); }
    public ?Node $lastChild { get => \dom_node_read($this, 'lastChild'); }
    public ?Node $previousSibling { get => \dom_node_read($this, 'previousSibling'); }
    public ?Node $nextSibling { get => \dom_node_read($this, 'nextSibling'); }
    public ?string $nodeValue {
        get => \dom_node_read($this, 'nodeValue');
        set { \dom_node_write($this, 'nodeValue', $value); }
    }
    public ?string $textContent {
        get => \dom_node_read($this, 'textContent');
        set { \dom_node_write($this, 'textContent', $value); }
    }

    final private function __construct() {}

    public function getRootNode(array $options = []): Node
    {
        return \dom_get_root_node($this);
    }

    public function hasChildNodes(): bool
    {
        return \dom_has_child_nodes($this);
    }

    public function normalize(): void
    {
        \dom_normalize($this);
    }

    public function cloneNode(bool $deep = false): Node
    {
        return \dom_clone_node($this, $deep);
    }

    public function isEqualNode(?Node $otherNode): bool
    {
        return \dom_is_equal_node($this, $otherNode);
    }

    public function isSameNode(?Node $otherNode): bool
    {
        return \dom_is_same_node($this, $otherNode);
    }

    public function compareDocumentPosition(Node $other): int
    {
        return \dom_compare_document_position($this, $other);
    }

    public function contains(?Node $other): bool
    {
        return \dom_contains($this, $other);
    }

    public function lookupPrefix(?string $namespace): ?string
    {
        return \dom_lookup_prefix($this, $namespace);
    }

    public function lookupNamespaceURI(?string $prefix): ?string
    {
        return \dom_lookup_namespace_uri($this, $prefix);
    }

    public function isDefaultNamespace(?string $namespace): bool
    {
        return \dom_is_default_namespace($this, $namespace);
    }

    public function insertBefore(Node $node, ?Node $child): Node
    {
        return \dom_insert_before($this, $node, $child);
    }

    public function appendChild(Node $node): Node
    {
        return \dom_append_child($this, $node);
    }

    public function replaceChild(Node $node, Node $child): Node
    {
        return \dom_replace_child($this, $node, $child);
    }

    public function removeChild(Node $child): Node
    {
        return \dom_remove_child($this, $child);
    }

    public function getLineNo(): int
    {
        return \dom_get_line_no($this);
    }

    public function getNodePath(): string
    {
        return \dom_get_node_path($this);
    }

    public function C14N(
        bool $exclusive = false,
        bool $withComments = false,
        ?array $xpath = null,
        ?array $nsPrefixes = null,
    ): string|false {
        return \dom_c14n($this, $exclusive, $withComments, $xpath, $nsPrefixes);
    }

    public function C14NFile(
        string $uri,
        bool $exclusive = false,
        bool $withComments = false,
        ?array $xpath = null,
        ?array $nsPrefixes = null,
    ): int|false {
        return \dom_c14n_file($this, $uri, $exclusive, $withComments, $xpath, $nsPrefixes);
    }

    public function __sleep(): array
    {
        throw \dom_unserializable($this, 'Serialization');
    }

    public function __wakeup(): void
    {
        throw \dom_unserializable($this, 'Unserialization');
    }

    public function __afterCopy(): void
    {
        \dom_claim_copy($this);
    }
}

class DocumentFragment extends Node implements ParentNode
{
    public HTMLCollection $children { get => \dom_node_read($this, 'children'); }
    public ?Element $firstElementChild { get => \dom_node_read($this, 'firstElementChild'); }
    public ?Element $lastElementChild { get => \dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => \dom_node_read($this, 'childElementCount'); }

    public function appendXml(string $data): bool
    {
        return \dom_append_xml($this, $data);
    }

    public function append(Node|string ...$nodes): void
    {
        \dom_append($this, $nodes);
    }

    public function prepend(Node|string ...$nodes): void
    {
        \dom_prepend($this, $nodes);
    }

    public function replaceChildren(Node|string ...$nodes): void
    {
        \dom_replace_children($this, $nodes);
    }

    public function querySelector(string $selectors): ?Element
    {
        return \dom_query_selector($this, $selectors);
    }

    public function querySelectorAll(string $selectors): NodeList
    {
        return \dom_query_selector_all($this, $selectors);
    }
}

class DocumentType extends Node implements ChildNode
{
    public string $name { get => \dom_node_read($this, 'name'); }
    public DtdNamedNodeMap $entities { get => \dom_node_read($this, 'entities'); }
    public DtdNamedNodeMap $notations { get => \dom_node_read($this, 'notations'); }
    public string $publicId { get => \dom_node_read($this, 'publicId'); }
    public string $systemId { get => \dom_node_read($this, 'systemId'); }
    public ?string $internalSubset { get => \dom_node_read($this, 'internalSubset'); }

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

class Notation extends Node
{
    public string $publicId { get => \dom_node_read($this, 'publicId'); }
    public string $systemId { get => \dom_node_read($this, 'systemId'); }
}

class Entity extends Node
{
    public ?string $publicId { get => \dom_node_read($this, 'publicId'); }
    public ?string $systemId { get => \dom_node_read($this, 'systemId'); }
    public ?string $notationName { get => \dom_node_read($this, 'notationName'); }
}

class EntityReference extends Node {}
