<?php

final class DOMException extends Exception
{
    public $code = 0;
}

interface DOMParentNode
{
    public function append(...$nodes): void;

    public function prepend(...$nodes): void;

    public function replaceChildren(...$nodes): void;
}

interface DOMChildNode
{
    public function remove(): void;

    public function before(...$nodes): void;

    public function after(...$nodes): void;

    public function replaceWith(...$nodes): void;
}

class DOMNode
{
    public const int DOCUMENT_POSITION_DISCONNECTED = 1;
    public const int DOCUMENT_POSITION_PRECEDING = 2;
    public const int DOCUMENT_POSITION_FOLLOWING = 4;
    public const int DOCUMENT_POSITION_CONTAINS = 8;
    public const int DOCUMENT_POSITION_CONTAINED_BY = 16;
    public const int DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC = 32;

    public string $nodeName { get => dom_node_read($this, 'nodeName'); }
    public ?string $nodeValue {
        get => dom_node_read($this, 'nodeValue');
        set { dom_node_write($this, 'nodeValue', $value); }
    }
    public int $nodeType { get => dom_node_read($this, 'nodeType'); }
    public ?DOMNode $parentNode { get => dom_node_read($this, 'parentNode'); }
    public ?DOMElement $parentElement { get => dom_node_read($this, 'parentElement'); }
    public DOMNodeList $childNodes { get => dom_node_read($this, 'childNodes'); }
    public ?DOMNode $firstChild { get => dom_node_read($this, 'firstChild'); }
    public ?DOMNode $lastChild { get => dom_node_read($this, 'lastChild'); }
    public ?DOMNode $previousSibling { get => dom_node_read($this, 'previousSibling'); }
    public ?DOMNode $nextSibling { get => dom_node_read($this, 'nextSibling'); }
    public ?DOMNamedNodeMap $attributes { get => dom_node_read($this, 'attributes'); }
    public bool $isConnected { get => dom_node_read($this, 'isConnected'); }
    public ?DOMDocument $ownerDocument { get => dom_node_read($this, 'ownerDocument'); }
    public ?string $namespaceURI { get => dom_node_read($this, 'namespaceURI'); }
    public string $prefix {
        get => dom_node_read($this, 'prefix');
        set { dom_node_write($this, 'prefix', $value); }
    }
    public ?string $localName { get => dom_node_read($this, 'localName'); }
    public ?string $baseURI { get => dom_node_read($this, 'baseURI'); }
    public string $textContent {
        get => dom_node_read($this, 'textContent');
        set { dom_node_write($this, 'textContent', $value); }
    }

    public function appendChild(DOMNode $node)
    {
        return dom_append_child($this, $node);
    }

    public function C14N(
        bool $exclusive = false,
        bool $withComments = false,
        ?array $xpath = null,
        ?array $nsPrefixes = null,
    ): string|false {
        return dom_c14n($this, $exclusive, $withComments, $xpath, $nsPrefixes);
    }

    public function C14NFile(
        string $uri,
        bool $exclusive = false,
        bool $withComments = false,
        ?array $xpath = null,
        ?array $nsPrefixes = null,
    ): int|false {
        return dom_c14n_file($this, $uri, $exclusive, $withComments, $xpath, $nsPrefixes);
    }

    public function cloneNode(bool $deep = false)
    {
        return dom_clone_node($this, $deep);
    }

    public function getLineNo(): int
    {
        return dom_get_line_no($this);
    }

    public function getNodePath(): ?string
    {
        return dom_get_node_path($this);
    }

    public function hasAttributes(): bool
    {
        return dom_has_attributes($this);
    }

    public function hasChildNodes(): bool
    {
        return dom_has_child_nodes($this);
    }

    public function insertBefore(DOMNode $node, ?DOMNode $child = null)
    {
        return dom_insert_before($this, $node, $child);
    }

    public function isDefaultNamespace(string $namespace): bool
    {
        return dom_is_default_namespace($this, $namespace);
    }

    public function isSameNode(DOMNode $otherNode): bool
    {
        return dom_is_same_node($this, $otherNode);
    }

    public function isEqualNode(?DOMNode $otherNode): bool
    {
        return dom_is_equal_node($this, $otherNode);
    }

    public function isSupported(string $feature, string $version): bool
    {
        return dom_has_feature($feature, $version);
    }

    public function lookupNamespaceURI(?string $prefix): ?string
    {
        return dom_lookup_namespace_uri($this, $prefix);
    }

    public function lookupPrefix(string $namespace): ?string
    {
        return dom_lookup_prefix($this, $namespace);
    }

    public function normalize(): void
    {
        dom_normalize($this);
    }

    public function removeChild(DOMNode $child)
    {
        return dom_remove_child($this, $child);
    }

    public function replaceChild(DOMNode $node, DOMNode $child)
    {
        return dom_replace_child($this, $node, $child);
    }

    public function contains(DOMNode|DOMNameSpaceNode|null $other): bool
    {
        return dom_contains($this, $other);
    }

    public function getRootNode(?array $options = null): DOMNode
    {
        return dom_get_root_node($this);
    }

    public function compareDocumentPosition(DOMNode $other): int
    {
        return dom_compare_document_position($this, $other);
    }

    public function __sleep(): array
    {
        throw dom_unserializable($this, 'Serialization');
    }

    public function __wakeup(): void
    {
        throw dom_unserializable($this, 'Unserialization');
    }

    public function __afterCopy(): void
    {
        dom_claim_copy($this);
    }
}

class DOMNameSpaceNode
{
    public string $nodeName { get => dom_node_read($this, 'nodeName'); }
    public ?string $nodeValue { get => dom_node_read($this, 'nodeValue'); }
    public int $nodeType { get => dom_node_read($this, 'nodeType'); }
    public string $prefix { get => dom_node_read($this, 'prefix'); }
    public ?string $localName { get => dom_node_read($this, 'localName'); }
    public ?string $namespaceURI { get => dom_node_read($this, 'namespaceURI'); }
    public bool $isConnected { get => dom_node_read($this, 'isConnected'); }
    public ?DOMDocument $ownerDocument { get => dom_node_read($this, 'ownerDocument'); }
    public ?DOMNode $parentNode { get => dom_node_read($this, 'parentNode'); }
    public ?DOMElement $parentElement { get => dom_node_read($this, 'parentElement'); }

    public function __sleep(): array
    {
        throw dom_unserializable($this, 'Serialization');
    }

    public function __wakeup(): void
    {
        throw dom_unserializable($this, 'Unserialization');
    }
}

class DOMDocumentFragment extends DOMNode implements DOMParentNode
{
    public ?DOMElement $firstElementChild { get => dom_node_read($this, 'firstElementChild'); }
    public ?DOMElement $lastElementChild { get => dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => dom_node_read($this, 'childElementCount'); }

    public function __construct()
    {
        dom_construct($this, XML_DOCUMENT_FRAG_NODE, '', '');
    }

    public function appendXML(string $data): bool
    {
        return dom_append_xml($this, $data);
    }

    public function append(...$nodes): void
    {
        dom_append($this, $nodes);
    }

    public function prepend(...$nodes): void
    {
        dom_prepend($this, $nodes);
    }

    public function replaceChildren(...$nodes): void
    {
        dom_replace_children($this, $nodes);
    }
}

class DOMDocumentType extends DOMNode
{
    public string $name { get => dom_node_read($this, 'name'); }
    public DOMNamedNodeMap $entities { get => dom_node_read($this, 'entities'); }
    public DOMNamedNodeMap $notations { get => dom_node_read($this, 'notations'); }
    public string $publicId { get => dom_node_read($this, 'publicId'); }
    public string $systemId { get => dom_node_read($this, 'systemId'); }
    public ?string $internalSubset { get => dom_node_read($this, 'internalSubset'); }
}

class DOMNotation extends DOMNode
{
    public string $publicId { get => dom_node_read($this, 'publicId'); }
    public string $systemId { get => dom_node_read($this, 'systemId'); }
}

class DOMEntity extends DOMNode
{
    public ?string $publicId { get => dom_node_read($this, 'publicId'); }
    public ?string $systemId { get => dom_node_read($this, 'systemId'); }
    public ?string $notationName { get => dom_node_read($this, 'notationName'); }
    public ?string $actualEncoding { get => dom_node_read($this, 'actualEncoding'); }
    public ?string $encoding { get => dom_node_read($this, 'encoding'); }
    public ?string $version { get => dom_node_read($this, 'version'); }
}

class DOMEntityReference extends DOMNode
{
    public function __construct(string $name)
    {
        dom_construct($this, XML_ENTITY_REF_NODE, $name, '');
    }
}

class DOMProcessingInstruction extends DOMNode
{
    public string $target { get => dom_node_read($this, 'target'); }
    public string $data {
        get => dom_node_read($this, 'data');
        set { dom_node_write($this, 'data', $value); }
    }

    public function __construct(string $name, string $value = '')
    {
        dom_construct($this, XML_PI_NODE, $name, $value);
    }
}
