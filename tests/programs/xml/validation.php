<?php

libxml_use_internal_errors(true);

function check(string $xml, callable $validate, int $options = 0): void
{
    $document = new DOMDocument();
    var_dump($document->loadXML($xml, $options) && $validate($document));
    foreach (libxml_get_errors() as $error) {
        echo "$error->code $error->message";
    }
    libxml_clear_errors();
}

$schema = '<x:schema xmlns:x="http://www.w3.org/2001/XMLSchema">
    <x:simpleType name="code"><x:restriction base="x:token"><x:pattern value="[a-z-[x]]\d+"/></x:restriction></x:simpleType>
    <x:complexType name="base"><x:sequence><x:element name="n" type="x:byte" maxOccurs="unbounded"/></x:sequence>
        <x:attribute name="id" type="code" use="required"/></x:complexType>
    <x:element name="r"><x:complexType><x:complexContent><x:extension base="base">
        <x:choice minOccurs="0"><x:element name="d" type="x:date"/><x:element name="e"/></x:choice>
    </x:extension></x:complexContent></x:complexType></x:element></x:schema>';
foreach (['<r id="a1"><n>1</n><d>2024-02-29</d></r>', '<r id="x1"><n>200</n><d>2023-02-29</d></r>', '<r><n>1</n><z/></r>', '<r id="b2"/>'] as $xml) {
    check($xml, fn($document) => $document->schemaValidateSource($schema));
}
$grammar = '<element name="r" xmlns="http://relaxng.org/ns/structure/1.0"><optional><attribute name="a"/></optional>
    <interleave><element name="x"><text/></element><element name="y"><empty/></element></interleave></element>';
foreach (['<r a="1"><y/><x>t</x></r>', '<r b="1"><y/><x/></r>'] as $xml) {
    check($xml, fn($document) => $document->relaxNGValidateSource($grammar));
}
check('<!DOCTYPE r [<!ELEMENT r (a,a?)><!ELEMENT a EMPTY>]><r><a/><a/><a/></r>', fn($document) => $document->validate());

$bomb = '<!DOCTYPE r [<!ENTITY e0 "0123456789">';
for ($level = 1; $level < 10; $level++) {
    $bomb .= "<!ENTITY e$level '" . str_repeat('&e' . ($level - 1) . ';', 10) . "'>";
}
foreach (["$bomb]><r>&e9;</r>", "$bomb]><r a='&e9;'/>", str_repeat('<a>', 300), "<a>\xFF</a>", '<a b="1" b="2"/>'] as $xml) {
    check($xml, fn() => true);
}
