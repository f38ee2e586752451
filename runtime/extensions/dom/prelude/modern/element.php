<?php

namespace Dom;

enum AdjacentPosition: string
{
    case BeforeBegin = 'beforebegin';
    case AfterBegin = 'afterbegin';
    case BeforeEnd = 'beforeend';
    case AfterEnd = 'afterend';
}

final readonly class NamespaceInfo
{
    public ?string $prefix;
    public ?string $namespaceURI;
    public Element $element;

    private function __construct() {}
}

class Attr extends Node
{
    public ?string $namespaceURI { get => \dom_node_read($this, 'namespaceURI'); }
    public ?string $prefix { get => \dom_node_read($this, 'prefix'); }
    public string $localName { get => \dom_node_read($this, 'localName'); }
    public string $name { get => \dom_node_read($this, 'name'); }
    public string $value {
        get => \dom_node_read($this, 'value');
        set { \dom_node_write($this, 'value', $value); }
    }
    public ?Element $ownerElement { get => \dom_node_read($this, 'ownerElement'); }
    public bool $specified { get => \dom_node_read($this, 'specified'); }

    public function isId(): bool
    {
        return \dom_is_id($this);
    }

    public function rename(?string $namespaceURI, string $qualifiedName): void
    {
        \dom_rename($this, $namespaceURI, $qualifiedName);
    }
}

class Element extends Node implements ParentNode, ChildNode
{
    public ?string $namespaceURI { get => \dom_node_read($this, 'namespaceURI'); }
    public ?string $prefix { get => \dom_node_read($this, 'prefix'); }
    public string $localName { get => \dom_node_read($this, 'localName'); }
    public string $tagName { get => \dom_node_read($this, 'tagName'); }
    public string $id {
        get => \dom_node_read($this, 'id');
        set { \dom_node_write($this, 'id', $value); }
    }
    public string $className {
        get => \dom_node_read($this, 'className');
        set { \dom_node_write($this, 'className', $value); }
    }
    public TokenList $classList { get => \dom_node_read($this, 'classList'); }
    public NamedNodeMap $attributes { get => \dom_node_read($this, 'attributes'); }
    public HTMLCollection $children { get => \dom_node_read($this, 'children'); }
    public ?Element $firstElementChild { get => \dom_node_read($this, 'firstElementChild'); }
    public ?Element $lastElementChild { get => \dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => \dom_node_read($this, 'childElementCount'); }
    public ?Element $previousElementSibling { get => \dom_node_read($this, 'previousElementSibling'); }
    public ?Element $nextElementSibling { get => \dom_node_read($this, 'nextElementSibling'); }
    public string $innerHTML {
        get => \dom_node_read($this, 'innerHTML');
        set { \dom_node_write($this, 'innerHTML', $value); }
    }
    public string $outerHTML {
        get => \dom_node_read($this, 'outerHTML');
        set { \dom_node_write($this, 'outerHTML', $value); }
    }
    public string $substitutedNodeValue {
        get => \dom_node_read($this, 'substitutedNodeValue');
        set { \dom_node_write($this, 'substitutedNodeValue', $value); }
    }

    public function hasAttributes(): bool
    {
        return \dom_has_attributes($this);
    }

    public function getAttributeNames(): array
    {
        return \dom_get_attribute_names($this);
    }

    public function getAttribute(string $qualifiedName): ?string
    {
        return \dom_get_attribute($this, $qualifiedName);
    }

    public function getAttributeNS(?string $namespace, string $localName): ?string
    {
        return \dom_get_attribute_ns($this, $namespace, $localName);
    }

    public function setAttribute(string $qualifiedName, string $value): void
    {
        \dom_set_attribute($this, $qualifiedName, $value);
    }

    public function setAttributeNS(?string $namespace, string $qualifiedName, string $value): void
    {
        \dom_set_attribute_ns($this, $namespace, $qualifiedName, $value);
    }

    public function removeAttribute(string $qualifiedName): void
    {
        \dom_remove_attribute($this, $qualifiedName);
    }

    public function removeAttributeNS(?string $namespace, string $localName): void
    {
        \dom_remove_attribute_ns($this, $namespace, $localName);
    }

    public function toggleAttribute(string $qualifiedName, ?bool $force = null): bool
    {
        return \dom_toggle_attribute($this, $qualifiedName, $force);
    }

    public function hasAttribute(string $qualifiedName): bool
    {
        return \dom_has_attribute($this, $qualifiedName);
    }

    public function hasAttributeNS(?string $namespace, string $localName): bool
    {
        return \dom_has_attribute_ns($this, $namespace, $localName);
    }

    public function getAttributeNode(string $qualifiedName): ?Attr
    {
        return \dom_get_attribute_node($this, $qualifiedName);
    }

    public function getAttributeNodeNS(?string $namespace, string $localName): ?Attr
    {
        return \dom_get_attribute_node_ns($this, $namespace, $localName);
    }

    public function setAttributeNode(Attr $attr): ?Attr
    {
        return \dom_set_attribute_node($this, $attr);
    }

    public function setAttributeNodeNS(Attr $attr): ?Attr
    {
        return \dom_set_attribute_node($this, $attr);
    }

    public function removeAttributeNode(Attr $attr): Attr
    {
        return \dom_remove_attribute_node($this, $attr);
    }

    public function getElementsByTagName(string $qualifiedName): HTMLCollection
    {
        return \dom_get_elements_by_tag_name($this, $qualifiedName);
    }

    public function getElementsByTagNameNS(?string $namespace, string $localName): HTMLCollection
    {
        return \dom_get_elements_by_tag_name_ns($this, $namespace, $localName);
    }

    public function getElementsByClassName(string $classNames): HTMLCollection
    {
        return \dom_get_elements_by_class_name($this, $classNames);
    }

    public function insertAdjacentElement(AdjacentPosition $where, Element $element): ?Element
    {
        return \dom_insert_adjacent_element($this, $where->value, $element);
    }

    public function insertAdjacentText(AdjacentPosition $where, string $data): void
    {
        \dom_insert_adjacent_text($this, $where->value, $data);
    }

    public function insertAdjacentHTML(AdjacentPosition $where, string $string): void
    {
        \dom_insert_adjacent_html($this, $where->value, $string);
    }

    public function setIdAttribute(string $qualifiedName, bool $isId): void
    {
        \dom_set_id_attribute($this, $qualifiedName, $isId);
    }

    public function setIdAttributeNS(?string $namespace, string $qualifiedName, bool $isId): void
    {
        \dom_set_id_attribute_ns($this, $namespace, $qualifiedName, $isId);
    }

    public function setIdAttributeNode(Attr $attr, bool $isId): void
    {
        \dom_set_id_attribute_node($this, $attr, $isId);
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

    public function closest(string $selectors): ?Element
    {
        return \dom_closest($this, $selectors);
    }

    public function matches(string $selectors): bool
    {
        return \dom_matches($this, $selectors);
    }

    public function getInScopeNamespaces(): array
    {
        return \dom_get_in_scope_namespaces($this);
    }

    public function getDescendantNamespaces(): array
    {
        return \dom_get_descendant_namespaces($this);
    }

    public function rename(?string $namespaceURI, string $qualifiedName): void
    {
        \dom_rename($this, $namespaceURI, $qualifiedName);
    }
}

class HTMLElement extends Element {}
