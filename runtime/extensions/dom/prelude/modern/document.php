<?php

namespace Dom;

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
class Implementation
{
    public function createDocumentType(string $qualifiedName, string $publicId, string $systemId): DocumentType
    {
        return \dom_create_document_type($this, $qualifiedName, $publicId, $systemId);
    }

    public function createDocument(
        ?string $namespace,
        string $qualifiedName,
        ?DocumentType $doctype = null,
    ): XMLDocument {
        return \dom_create_document($this, $namespace, $qualifiedName, $doctype);
    }

    public function createHTMLDocument(?string $title = null): HTMLDocument
    {
        return \dom_create_html_document($this, $title);
    }
}

abstract class Document extends Node implements ParentNode
{
    public HTMLCollection $children { get => \dom_node_read($this, 'children'); }
    public ?Element $firstElementChild { get => \dom_node_read($this, 'firstElementChild'); }
    public ?Element $lastElementChild { get => \dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => \dom_node_read($this, 'childElementCount'); }
    public Implementation $implementation { get => \dom_node_read($this, 'implementation'); }
    public string $URL {
        get => \dom_node_read($this, 'URL');
        set { \dom_node_write($this, 'URL', $value); }
    }
    public string $documentURI {
        get => \dom_node_read($this, 'documentURI');
        set { \dom_node_write($this, 'documentURI', $value); }
    }
    public string $characterSet {
        get => \dom_node_read($this, 'characterSet');
        set { \dom_node_write($this, 'characterSet', $value); }
    }
    public string $charset {
        get => \dom_node_read($this, 'charset');
        set { \dom_node_write($this, 'charset', $value); }
    }
    public string $inputEncoding {
        get => \dom_node_read($this, 'inputEncoding');
        set { \dom_node_write($this, 'inputEncoding', $value); }
    }
    public ?DocumentType $doctype { get => \dom_node_read($this, 'doctype'); }
    public ?Element $documentElement { get => \dom_node_read($this, 'documentElement'); }
    public ?HTMLElement $body {
        get => \dom_node_read($this, 'body');
        set { \dom_node_write($this, 'body', $value); }
    }
    public ?HTMLElement $head { get => \dom_node_read($this, 'head'); }
    public string $title {
        get => \dom_node_read($this, 'title');
        set { \dom_node_write($this, 'title', $value); }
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

    public function createElement(string $localName): Element
    {
        return \dom_create_element($this, $localName, '');
    }

    public function createElementNS(?string $namespace, string $qualifiedName): Element
    {
        return \dom_create_element_ns($this, $namespace, $qualifiedName, '');
    }

    public function createDocumentFragment(): DocumentFragment
    {
        return \dom_create_document_fragment($this);
    }

    public function createTextNode(string $data): Text
    {
        return \dom_create_text_node($this, $data);
    }

    public function createCDATASection(string $data): CDATASection
    {
        return \dom_create_cdata_section($this, $data);
    }

    public function createComment(string $data): Comment
    {
        return \dom_create_comment($this, $data);
    }

    public function createProcessingInstruction(string $target, string $data): ProcessingInstruction
    {
        return \dom_create_processing_instruction($this, $target, $data);
    }

    public function importNode(?Node $node, bool $deep = false): Node
    {
        return \dom_import_node($this, $node, $deep);
    }

    public function adoptNode(Node $node): Node
    {
        return \dom_adopt_node($this, $node);
    }

    public function createAttribute(string $localName): Attr
    {
        return \dom_create_attribute($this, $localName);
    }

    public function createAttributeNS(?string $namespace, string $qualifiedName): Attr
    {
        return \dom_create_attribute_ns($this, $namespace, $qualifiedName);
    }

    public function getElementById(string $elementId): ?Element
    {
        return \dom_get_element_by_id($this, $elementId);
    }

    public function registerNodeClass(string $baseClass, ?string $extendedClass): void
    {
        \dom_register_node_class($this, $baseClass, $extendedClass);
    }

    public function schemaValidate(string $filename, int $flags = 0): bool
    {
        return \dom_schema_validate($this, $filename, $flags);
    }

    public function schemaValidateSource(string $source, int $flags = 0): bool
    {
        return \dom_schema_validate_source($this, $source, $flags);
    }

    public function relaxNgValidate(string $filename): bool
    {
        return \dom_relax_ng_validate($this, $filename);
    }

    public function relaxNgValidateSource(string $source): bool
    {
        return \dom_relax_ng_validate_source($this, $source);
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

    public function importLegacyNode(\DOMNode $node, bool $deep = false): Node
    {
        return \dom_import_node($this, $node, $deep);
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

final class HTMLDocument extends Document
{
    public static function createEmpty(string $encoding = 'UTF-8'): HTMLDocument
    {
        return \dom_html_empty($encoding);
    }

    public static function createFromFile(
        string $path,
        int $options = 0,
        ?string $overrideEncoding = null,
    ): HTMLDocument {
        return \dom_html_from_file($path, $options, $overrideEncoding);
    }

    public static function createFromString(
        string $source,
        int $options = 0,
        ?string $overrideEncoding = null,
    ): HTMLDocument {
        return \dom_html_from_string($source, $options, $overrideEncoding);
    }

    public function saveXml(?Node $node = null, int $options = 0): string|false
    {
        return \dom_save_xml($this, $node, $options);
    }

    public function saveXmlFile(string $filename, int $options = 0): int|false
    {
        return \dom_save($this, $filename, $options);
    }

    public function saveHtml(?Node $node = null): string
    {
        return \dom_save_html($this, $node);
    }

    public function saveHtmlFile(string $filename): int|false
    {
        return \dom_save_html_file($this, $filename);
    }
}

final class XMLDocument extends Document
{
    public string $xmlEncoding { get => \dom_node_read($this, 'xmlEncoding'); }
    public bool $xmlStandalone {
        get => \dom_node_read($this, 'xmlStandalone');
        set { \dom_node_write($this, 'xmlStandalone', $value); }
    }
    public string $xmlVersion {
        get => \dom_node_read($this, 'xmlVersion');
        set { \dom_node_write($this, 'xmlVersion', $value); }
    }
    public bool $formatOutput {
        get => \dom_node_read($this, 'formatOutput');
        set { \dom_node_write($this, 'formatOutput', $value); }
    }

    public static function createEmpty(string $version = '1.0', string $encoding = 'UTF-8'): XMLDocument
    {
        return \dom_xml_empty($version, $encoding);
    }

    public static function createFromFile(
        string $path,
        int $options = 0,
        ?string $overrideEncoding = null,
    ): XMLDocument {
        return \dom_xml_from_file($path, $options, $overrideEncoding);
    }

    public static function createFromString(
        string $source,
        int $options = 0,
        ?string $overrideEncoding = null,
    ): XMLDocument {
        return \dom_xml_from_string($source, $options, $overrideEncoding);
    }

    public function createEntityReference(string $name): EntityReference
    {
        return \dom_create_entity_reference($this, $name);
    }

    public function validate(): bool
    {
        return \dom_validate($this);
    }

    public function xinclude(int $options = 0): int
    {
        return \dom_xinclude($this, $options);
    }

    public function saveXml(?Node $node = null, int $options = 0): string|false
    {
        return \dom_save_xml($this, $node, $options);
    }

    public function saveXmlFile(string $filename, int $options = 0): int|false
    {
        return \dom_save($this, $filename, $options);
    }
}
