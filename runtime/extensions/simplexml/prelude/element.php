<?php

#[\Sengi\Unserializable]
class SimpleXMLElement implements Stringable, Countable, RecursiveIterator
{
    public function xpath(string $expression): array|false|null
    {
        return simplexml_xpath($this, $expression);
    }

    public function registerXPathNamespace(string $prefix, string $namespace): bool
    {
        return simplexml_register_xpath_namespace($this, $prefix, $namespace);
    }

    public function asXML(?string $filename = null): string|bool
    {
        return simplexml_as_xml($this, $filename);
    }

    public function saveXML(?string $filename = null): string|bool
    {
        return simplexml_as_xml($this, $filename);
    }

    public function getNamespaces(bool $recursive = false): array
    {
        return simplexml_get_namespaces($this, $recursive);
    }

    public function getDocNamespaces(bool $recursive = false, bool $fromRoot = true): array|false
    {
        return simplexml_get_doc_namespaces($this, $recursive, $fromRoot);
    }

    public function children(?string $namespaceOrPrefix = null, bool $isPrefix = false): ?SimpleXMLElement
    {
        return simplexml_children($this, $namespaceOrPrefix, $isPrefix);
    }

    public function attributes(?string $namespaceOrPrefix = null, bool $isPrefix = false): ?SimpleXMLElement
    {
        return simplexml_attributes($this, $namespaceOrPrefix, $isPrefix);
    }

    public function __construct(
        string $data,
        int $options = 0,
        bool $dataIsURL = false,
        string $namespaceOrPrefix = '',
        bool $isPrefix = false,
    ) {
        simplexml_construct($this, $data, $options, $dataIsURL, $namespaceOrPrefix, $isPrefix);
    }

    public function addChild(
        string $qualifiedName,
        ?string $value = null,
        ?string $namespace = null,
    ): ?SimpleXMLElement {
        return simplexml_add_child($this, $qualifiedName, $value, $namespace);
    }

    public function addAttribute(string $qualifiedName, string $value, ?string $namespace = null): void
    {
        simplexml_add_attribute($this, $qualifiedName, $value, $namespace);
    }

    public function getName(): string
    {
        return simplexml_get_name($this);
    }

    public function __toString(): string
    {
        return simplexml_to_string($this);
    }

    public function __debugInfo(): ?array
    {
        return simplexml_debug_info($this);
    }

    public function count(): int
    {
        return simplexml_count($this);
    }

    public function rewind(): void
    {
        simplexml_rewind($this);
    }

    public function valid(): bool
    {
        return simplexml_valid($this);
    }

    public function current(): SimpleXMLElement
    {
        return simplexml_current($this);
    }

    public function key(): string
    {
        return simplexml_key($this);
    }

    public function next(): void
    {
        simplexml_next($this);
    }

    public function hasChildren(): bool
    {
        return simplexml_has_children($this);
    }

    public function getChildren(): ?SimpleXMLElement
    {
        return simplexml_get_children($this);
    }
}

class SimpleXMLIterator extends SimpleXMLElement {}
