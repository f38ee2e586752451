<?php

class DOMAttr extends DOMNode
{
    public string $name { get => dom_node_read($this, 'name'); }
    public bool $specified { get => dom_node_read($this, 'specified'); }
    public string $value {
        get => dom_node_read($this, 'value');
        set { dom_node_write($this, 'value', $value); }
    }
    public ?DOMElement $ownerElement { get => dom_node_read($this, 'ownerElement'); }
    public mixed $schemaTypeInfo { get => dom_node_read($this, 'schemaTypeInfo'); }

    public function __construct(string $name, string $value = '')
    {
        dom_construct($this, XML_ATTRIBUTE_NODE, $name, $value);
    }

    public function isId(): bool
    {
        return dom_is_id($this);
    }
}

class DOMElement extends DOMNode implements DOMParentNode, DOMChildNode
{
    public string $tagName { get => dom_node_read($this, 'tagName'); }
    public string $className {
        get => dom_node_read($this, 'className');
        set { dom_node_write($this, 'className', $value); }
    }
    public string $id {
        get => dom_node_read($this, 'id');
        set { dom_node_write($this, 'id', $value); }
    }
    public mixed $schemaTypeInfo { get => dom_node_read($this, 'schemaTypeInfo'); }
    public ?DOMElement $firstElementChild { get => dom_node_read($this, 'firstElementChild'); }
    public ?DOMElement $lastElementChild { get => dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => dom_node_read($this, 'childElementCount'); }
    public ?DOMElement $previousElementSibling { get => dom_node_read($this, 'previousElementSibling'); }
    public ?DOMElement $nextElementSibling { get => dom_node_read($this, 'nextElementSibling'); }

    public function __construct(string $qualifiedName, ?string $value = null, string $namespace = '')
    {
        dom_construct_element($this, $qualifiedName, $value, $namespace);
    }

    public function getAttribute(string $qualifiedName): string
    {
        return dom_get_attribute($this, $qualifiedName);
    }

    public function getAttributeNames(): array
    {
        return dom_get_attribute_names($this);
    }

    public function getAttributeNS(?string $namespace, string $localName): string
    {
        return dom_get_attribute_ns($this, $namespace, $localName);
    }

    public function getAttributeNode(string $qualifiedName)
    {
        return dom_get_attribute_node($this, $qualifiedName);
    }

    public function getAttributeNodeNS(?string $namespace, string $localName)
    {
        return dom_get_attribute_node_ns($this, $namespace, $localName);
    }

    public function getElementsByTagName(string $qualifiedName): DOMNodeList
    {
        return dom_get_elements_by_tag_name($this, $qualifiedName);
    }

    public function getElementsByTagNameNS(?string $namespace, string $localName): DOMNodeList
    {
        return dom_get_elements_by_tag_name_ns($this, $namespace, $localName);
    }

    public function hasAttribute(string $qualifiedName): bool
    {
        return dom_has_attribute($this, $qualifiedName);
    }

    public function hasAttributeNS(?string $namespace, string $localName): bool
    {
        return dom_has_attribute_ns($this, $namespace, $localName);
    }

    public function removeAttribute(string $qualifiedName): bool
    {
        return dom_remove_attribute($this, $qualifiedName);
    }

    public function removeAttributeNS(?string $namespace, string $localName): void
    {
        dom_remove_attribute_ns($this, $namespace, $localName);
    }

    public function removeAttributeNode(DOMAttr $attr)
    {
        return dom_remove_attribute_node($this, $attr);
    }

    public function setAttribute(string $qualifiedName, string $value)
    {
        return dom_set_attribute($this, $qualifiedName, $value);
    }

    public function setAttributeNS(?string $namespace, string $qualifiedName, string $value): void
    {
        dom_set_attribute_ns($this, $namespace, $qualifiedName, $value);
    }

    public function setAttributeNode(DOMAttr $attr)
    {
        return dom_set_attribute_node($this, $attr);
    }

    public function setAttributeNodeNS(DOMAttr $attr)
    {
        return dom_set_attribute_node($this, $attr);
    }

    public function setIdAttribute(string $qualifiedName, bool $isId): void
    {
        dom_set_id_attribute($this, $qualifiedName, $isId);
    }

    public function setIdAttributeNS(string $namespace, string $qualifiedName, bool $isId): void
    {
        dom_set_id_attribute_ns($this, $namespace, $qualifiedName, $isId);
    }

    public function setIdAttributeNode(DOMAttr $attr, bool $isId): void
    {
        dom_set_id_attribute_node($this, $attr, $isId);
    }

    public function toggleAttribute(string $qualifiedName, ?bool $force = null): bool
    {
        return dom_toggle_attribute($this, $qualifiedName, $force);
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

    public function replaceWith(...$nodes): void
    {
        dom_replace_with($this, $nodes);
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

    public function insertAdjacentElement(string $where, DOMElement $element): ?DOMElement
    {
        return dom_insert_adjacent_element($this, $where, $element);
    }

    public function insertAdjacentText(string $where, string $data): void
    {
        dom_insert_adjacent_text($this, $where, $data);
    }
}
