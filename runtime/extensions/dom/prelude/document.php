<?php

class DOMImplementation
{
    public function hasFeature(string $feature, string $version): bool
    {
        return dom_has_feature($feature, $version);
    }

    public function createDocumentType(string $qualifiedName, string $publicId = '', string $systemId = '')
    {
        return dom_create_document_type($this, $qualifiedName, $publicId, $systemId);
    }

    public function createDocument(
        ?string $namespace = null,
        string $qualifiedName = '',
        ?DOMDocumentType $doctype = null,
    ): DOMDocument {
        return dom_create_document($this, $namespace, $qualifiedName, $doctype);
    }
}

class DOMDocument extends DOMNode implements DOMParentNode
{
    public ?DOMDocumentType $doctype { get => dom_node_read($this, 'doctype'); }
    public DOMImplementation $implementation { get => dom_node_read($this, 'implementation'); }
    public ?DOMElement $documentElement { get => dom_node_read($this, 'documentElement'); }
    public ?string $actualEncoding { get => dom_node_read($this, 'actualEncoding'); }
    public ?string $encoding {
        get => dom_node_read($this, 'encoding');
        set { dom_node_write($this, 'encoding', $value); }
    }
    public ?string $xmlEncoding { get => dom_node_read($this, 'xmlEncoding'); }
    public bool $standalone {
        get => dom_node_read($this, 'standalone');
        set { dom_node_write($this, 'standalone', $value); }
    }
    public bool $xmlStandalone {
        get => dom_node_read($this, 'xmlStandalone');
        set { dom_node_write($this, 'xmlStandalone', $value); }
    }
    public ?string $version {
        get => dom_node_read($this, 'version');
        set { dom_node_write($this, 'version', $value); }
    }
    public ?string $xmlVersion {
        get => dom_node_read($this, 'xmlVersion');
        set { dom_node_write($this, 'xmlVersion', $value); }
    }
    public bool $strictErrorChecking {
        get => dom_node_read($this, 'strictErrorChecking');
        set { dom_node_write($this, 'strictErrorChecking', $value); }
    }
    public ?string $documentURI {
        get => dom_node_read($this, 'documentURI');
        set { dom_node_write($this, 'documentURI', $value); }
    }
    public mixed $config { get => dom_node_read($this, 'config'); }
    public bool $formatOutput {
        get => dom_node_read($this, 'formatOutput');
        set { dom_node_write($this, 'formatOutput', $value); }
    }
    public bool $validateOnParse {
        get => dom_node_read($this, 'validateOnParse');
        set { dom_node_write($this, 'validateOnParse', $value); }
    }
    public bool $resolveExternals {
        get => dom_node_read($this, 'resolveExternals');
        set { dom_node_write($this, 'resolveExternals', $value); }
    }
    public bool $preserveWhiteSpace {
        get => dom_node_read($this, 'preserveWhiteSpace');
        set { dom_node_write($this, 'preserveWhiteSpace', $value); }
    }
    public bool $recover {
        get => dom_node_read($this, 'recover');
        set { dom_node_write($this, 'recover', $value); }
    }
    public bool $substituteEntities {
        get => dom_node_read($this, 'substituteEntities');
        set { dom_node_write($this, 'substituteEntities', $value); }
    }
    public ?DOMElement $firstElementChild { get => dom_node_read($this, 'firstElementChild'); }
    public ?DOMElement $lastElementChild { get => dom_node_read($this, 'lastElementChild'); }
    public int $childElementCount { get => dom_node_read($this, 'childElementCount'); }

    public function __construct(string $version = '1.0', string $encoding = '')
    {
        dom_construct_document($this, $version, $encoding);
    }

    public function createAttribute(string $localName)
    {
        return dom_create_attribute($this, $localName);
    }

    public function createAttributeNS(?string $namespace, string $qualifiedName)
    {
        return dom_create_attribute_ns($this, $namespace, $qualifiedName);
    }

    public function createCDATASection(string $data)
    {
        return dom_create_cdata_section($this, $data);
    }

    public function createComment(string $data): DOMComment
    {
        return dom_create_comment($this, $data);
    }

    public function createDocumentFragment(): DOMDocumentFragment
    {
        return dom_create_document_fragment($this);
    }

    public function createElement(string $localName, string $value = '')
    {
        return dom_create_element($this, $localName, $value);
    }

    public function createElementNS(?string $namespace, string $qualifiedName, string $value = '')
    {
        return dom_create_element_ns($this, $namespace, $qualifiedName, $value);
    }

    public function createEntityReference(string $name)
    {
        return dom_create_entity_reference($this, $name);
    }

    public function createProcessingInstruction(string $target, string $data = '')
    {
        return dom_create_processing_instruction($this, $target, $data);
    }

    public function createTextNode(string $data): DOMText
    {
        return dom_create_text_node($this, $data);
    }

    public function getElementById(string $elementId): ?DOMElement
    {
        return dom_get_element_by_id($this, $elementId);
    }

    public function getElementsByTagName(string $qualifiedName): DOMNodeList
    {
        return dom_get_elements_by_tag_name($this, $qualifiedName);
    }

    public function getElementsByTagNameNS(?string $namespace, string $localName): DOMNodeList
    {
        return dom_get_elements_by_tag_name_ns($this, $namespace, $localName);
    }

    public function importNode(DOMNode $node, bool $deep = false)
    {
        return dom_import_node($this, $node, $deep);
    }

    public function load(string $filename, int $options = 0): bool
    {
        return dom_load($this, $filename, $options);
    }

    public function loadXML(string $source, int $options = 0): bool
    {
        return dom_load_xml($this, $source, $options);
    }

    public function normalizeDocument(): void
    {
        dom_normalize($this);
    }

    public function registerNodeClass(string $baseClass, ?string $extendedClass): true
    {
        return dom_register_node_class($this, $baseClass, $extendedClass);
    }

    public function save(string $filename, int $options = 0): int|false
    {
        return dom_save($this, $filename, $options);
    }

    public function loadHTML(string $source, int $options = 0): bool
    {
        return dom_load_html($this, $source, $options);
    }

    public function loadHTMLFile(string $filename, int $options = 0): bool
    {
        return dom_load_html_file($this, $filename, $options);
    }

    public function saveHTML(?DOMNode $node = null): string|false
    {
        return dom_save_html($this, $node);
    }

    public function saveHTMLFile(string $filename): int|false
    {
        return dom_save_html_file($this, $filename);
    }

    public function saveXML(?DOMNode $node = null, int $options = 0): string|false
    {
        return dom_save_xml($this, $node, $options);
    }

    public function schemaValidate(string $filename, int $flags = 0): bool
    {
        return dom_schema_validate($this, $filename, $flags);
    }

    public function schemaValidateSource(string $source, int $flags = 0): bool
    {
        return dom_schema_validate_source($this, $source, $flags);
    }

    public function relaxNGValidate(string $filename): bool
    {
        return dom_relax_ng_validate($this, $filename);
    }

    public function relaxNGValidateSource(string $source): bool
    {
        return dom_relax_ng_validate_source($this, $source);
    }

    public function validate(): bool
    {
        return dom_validate($this);
    }

    public function xinclude(int $options = 0): int|false
    {
        return dom_xinclude($this, $options);
    }

    public function adoptNode(DOMNode $node): DOMNode|false
    {
        return dom_adopt_node($this, $node);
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
