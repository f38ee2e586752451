<?php

#[\Sengi\Uncloneable]
class XMLReader
{
    public const int NONE = 0;
    public const int ELEMENT = 1;
    public const int ATTRIBUTE = 2;
    public const int TEXT = 3;
    public const int CDATA = 4;
    public const int ENTITY_REF = 5;
    public const int ENTITY = 6;
    public const int PI = 7;
    public const int COMMENT = 8;
    public const int DOC = 9;
    public const int DOC_TYPE = 10;
    public const int DOC_FRAGMENT = 11;
    public const int NOTATION = 12;
    public const int WHITESPACE = 13;
    public const int SIGNIFICANT_WHITESPACE = 14;
    public const int END_ELEMENT = 15;
    public const int END_ENTITY = 16;
    public const int XML_DECLARATION = 17;
    public const int LOADDTD = 1;
    public const int DEFAULTATTRS = 2;
    public const int VALIDATE = 3;
    public const int SUBST_ENTITIES = 4;

    public int $attributeCount { get => xmlreader_property($this, 'attributeCount'); }
    public string $baseURI { get => xmlreader_property($this, 'baseURI'); }
    public int $depth { get => xmlreader_property($this, 'depth'); }
    public bool $hasAttributes { get => xmlreader_property($this, 'hasAttributes'); }
    public bool $hasValue { get => xmlreader_property($this, 'hasValue'); }
    public bool $isDefault { get => xmlreader_property($this, 'isDefault'); }
    public bool $isEmptyElement { get => xmlreader_property($this, 'isEmptyElement'); }
    public string $localName { get => xmlreader_property($this, 'localName'); }
    public string $name { get => xmlreader_property($this, 'name'); }
    public string $namespaceURI { get => xmlreader_property($this, 'namespaceURI'); }
    public int $nodeType { get => xmlreader_property($this, 'nodeType'); }
    public string $prefix { get => xmlreader_property($this, 'prefix'); }
    public string $value { get => xmlreader_property($this, 'value'); }
    public string $xmlLang { get => xmlreader_property($this, 'xmlLang'); }

    public function close(): true
    {
        return xmlreader_close($this);
    }

    public function getAttribute(string $name): ?string
    {
        return xmlreader_get_attribute($this, $name);
    }

    public function getAttributeNo(int $index): ?string
    {
        return xmlreader_get_attribute_no($this, $index);
    }

    public function getAttributeNs(string $name, string $namespace): ?string
    {
        return xmlreader_get_attribute_ns($this, $name, $namespace);
    }

    public function getParserProperty(int $property): bool
    {
        return xmlreader_get_parser_property($this, $property);
    }

    public function isValid(): bool
    {
        return xmlreader_is_valid($this);
    }

    public function lookupNamespace(string $prefix): ?string
    {
        return xmlreader_lookup_namespace($this, $prefix);
    }

    public function moveToAttribute(string $name): bool
    {
        return xmlreader_move_to_attribute($this, $name);
    }

    public function moveToAttributeNo(int $index): bool
    {
        return xmlreader_move_to_attribute_no($this, $index);
    }

    public function moveToAttributeNs(string $name, string $namespace): bool
    {
        return xmlreader_move_to_attribute_ns($this, $name, $namespace);
    }

    public function moveToElement(): bool
    {
        return xmlreader_move_to_element($this);
    }

    public function moveToFirstAttribute(): bool
    {
        return xmlreader_move_to_first_attribute($this);
    }

    public function moveToNextAttribute(): bool
    {
        return xmlreader_move_to_next_attribute($this);
    }

    public function read(): bool
    {
        return xmlreader_read($this);
    }

    public function next(?string $name = null): bool
    {
        return xmlreader_next($this, $name);
    }

    public static function fromUri(string $uri, ?string $encoding = null, int $flags = 0): static
    {
        return xmlreader_from_uri(new static(), $uri, $encoding, $flags);
    }

    public static function fromStream(
        $stream,
        ?string $encoding = null,
        int $flags = 0,
        ?string $documentUri = null,
    ): static {
        return xmlreader_from_stream(new static(), $stream, $encoding, $flags, $documentUri);
    }

    public function readInnerXml(): string
    {
        return xmlreader_read_inner_xml($this);
    }

    public function readOuterXml(): string
    {
        return xmlreader_read_outer_xml($this);
    }

    public function readString(): string
    {
        return xmlreader_read_string($this);
    }

    public function setSchema(?string $filename): bool
    {
        return xmlreader_set_schema($this, $filename);
    }

    public function setParserProperty(int $property, bool $value): bool
    {
        return xmlreader_set_parser_property($this, $property, $value);
    }

    public function setRelaxNGSchema(?string $filename): bool
    {
        return xmlreader_set_relax_ng_schema($this, $filename);
    }

    public function setRelaxNGSchemaSource(?string $source): bool
    {
        return xmlreader_set_relax_ng_schema_source($this, $source);
    }

    public static function fromString(string $source, ?string $encoding = null, int $flags = 0): static
    {
        return xmlreader_from_string(new static(), $source, $encoding, $flags);
    }

    public function expand(?DOMNode $baseNode = null): DOMNode|false
    {
        return xmlreader_expand($this, $baseNode);
    }

    // `open` and `XML` work on an object and on the class, which no declared method does.
    public function __call(string $name, array $arguments): bool
    {
        return $this->__start($name, $arguments);
    }

    public static function __callStatic(string $name, array $arguments): XMLReader|false
    {
        $reader = xmlreader_instantiate(static::class);
        return $reader->__start($name, $arguments) ? $reader : false;
    }

    private function __start(string $name, array $arguments): bool
    {
        return match (strtolower($name)) {
            'open' => $this->__open(...$arguments),
            'xml' => $this->__xml(...$arguments),
            default => throw new Error('Call to undefined method ' . static::class . "::$name()"),
        };
    }

    private function __open(string $uri, ?string $encoding = null, int $flags = 0): bool
    {
        return xmlreader_open($this, $uri, $encoding, $flags);
    }

    private function __xml(string $source, ?string $encoding = null, int $flags = 0): bool
    {
        return xmlreader_xml($this, $source, $encoding, $flags);
    }
}
