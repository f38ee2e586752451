<?php

#[\Sengi\Uncloneable]
class XMLWriter
{
    public function openUri(string $uri): bool
    {
        return xmlwriter_attach_uri($this, $uri);
    }

    public static function toUri(string $uri): static
    {
        return xmlwriter_to_uri(new static(), $uri);
    }

    public function openMemory(): bool
    {
        return xmlwriter_attach_memory($this);
    }

    public static function toMemory(): static
    {
        return xmlwriter_to_memory(new static());
    }

    public static function toStream($stream): static
    {
        return xmlwriter_to_stream(new static(), $stream);
    }

    public function setIndent(bool $enable): bool
    {
        return xmlwriter_set_indent($this, $enable);
    }

    public function setIndentString(string $indentation): bool
    {
        return xmlwriter_set_indent_string($this, $indentation);
    }

    public function startComment(): bool
    {
        return xmlwriter_start_comment($this);
    }

    public function endComment(): bool
    {
        return xmlwriter_end_comment($this);
    }

    public function startAttribute(string $name): bool
    {
        return xmlwriter_start_attribute($this, $name);
    }

    public function endAttribute(): bool
    {
        return xmlwriter_end_attribute($this);
    }

    public function writeAttribute(string $name, string $value): bool
    {
        return xmlwriter_write_attribute($this, $name, $value);
    }

    public function startAttributeNs(?string $prefix, string $name, ?string $namespace): bool
    {
        return xmlwriter_start_attribute_ns($this, $prefix, $name, $namespace);
    }

    public function writeAttributeNs(?string $prefix, string $name, ?string $namespace, string $value): bool
    {
        return xmlwriter_write_attribute_ns($this, $prefix, $name, $namespace, $value);
    }

    public function startElement(string $name): bool
    {
        return xmlwriter_start_element($this, $name);
    }

    public function endElement(): bool
    {
        return xmlwriter_end_element($this);
    }

    public function fullEndElement(): bool
    {
        return xmlwriter_full_end_element($this);
    }

    public function startElementNs(?string $prefix, string $name, ?string $namespace): bool
    {
        return xmlwriter_start_element_ns($this, $prefix, $name, $namespace);
    }

    public function writeElement(string $name, ?string $content = null): bool
    {
        return xmlwriter_write_element($this, $name, $content);
    }

    public function writeElementNs(?string $prefix, string $name, ?string $namespace, ?string $content = null): bool
    {
        return xmlwriter_write_element_ns($this, $prefix, $name, $namespace, $content);
    }

    public function startPi(string $target): bool
    {
        return xmlwriter_start_pi($this, $target);
    }

    public function endPi(): bool
    {
        return xmlwriter_end_pi($this);
    }

    public function writePi(string $target, string $content): bool
    {
        return xmlwriter_write_pi($this, $target, $content);
    }

    public function startCdata(): bool
    {
        return xmlwriter_start_cdata($this);
    }

    public function endCdata(): bool
    {
        return xmlwriter_end_cdata($this);
    }

    public function writeCdata(string $content): bool
    {
        return xmlwriter_write_cdata($this, $content);
    }

    public function text(string $content): bool
    {
        return xmlwriter_text($this, $content);
    }

    public function writeRaw(string $content): bool
    {
        return xmlwriter_write_raw($this, $content);
    }

    public function startDocument(?string $version = '1.0', ?string $encoding = null, ?string $standalone = null): bool
    {
        return xmlwriter_start_document($this, $version, $encoding, $standalone);
    }

    public function endDocument(): bool
    {
        return xmlwriter_end_document($this);
    }

    public function writeComment(string $content): bool
    {
        return xmlwriter_write_comment($this, $content);
    }

    public function startDtd(string $qualifiedName, ?string $publicId = null, ?string $systemId = null): bool
    {
        return xmlwriter_start_dtd($this, $qualifiedName, $publicId, $systemId);
    }

    public function endDtd(): bool
    {
        return xmlwriter_end_dtd($this);
    }

    public function writeDtd(
        string $name,
        ?string $publicId = null,
        ?string $systemId = null,
        ?string $content = null,
    ): bool {
        return xmlwriter_write_dtd($this, $name, $publicId, $systemId, $content);
    }

    public function startDtdElement(string $qualifiedName): bool
    {
        return xmlwriter_start_dtd_element($this, $qualifiedName);
    }

    public function endDtdElement(): bool
    {
        return xmlwriter_end_dtd_element($this);
    }

    public function writeDtdElement(string $name, string $content): bool
    {
        return xmlwriter_write_dtd_element($this, $name, $content);
    }

    public function startDtdAttlist(string $name): bool
    {
        return xmlwriter_start_dtd_attlist($this, $name);
    }

    public function endDtdAttlist(): bool
    {
        return xmlwriter_end_dtd_attlist($this);
    }

    public function writeDtdAttlist(string $name, string $content): bool
    {
        return xmlwriter_write_dtd_attlist($this, $name, $content);
    }

    public function startDtdEntity(string $name, bool $isParam): bool
    {
        return xmlwriter_start_dtd_entity($this, $name, $isParam);
    }

    public function endDtdEntity(): bool
    {
        return xmlwriter_end_dtd_entity($this);
    }

    public function writeDtdEntity(
        string $name,
        string $content,
        bool $isParam = false,
        ?string $publicId = null,
        ?string $systemId = null,
        ?string $notationData = null,
    ): bool {
        return xmlwriter_write_dtd_entity($this, $name, $content, $isParam, $publicId, $systemId, $notationData);
    }

    public function outputMemory(bool $flush = true): string
    {
        return xmlwriter_output_memory($this, $flush);
    }

    public function flush(bool $empty = true): string|int
    {
        return xmlwriter_flush($this, $empty);
    }
}
