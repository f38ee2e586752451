<?php

$writer = XMLWriter::toMemory();
$writer->setIndent(true);
$writer->startDocument('1.0', 'ISO-8859-1');
$writer->startElementNs('p', 'list', 'urn:p');
foreach (['é<', '€"'] as $index => $text) {
    $writer->startElement('item');
    $writer->writeAttribute('n', "$index");
    $writer->writeElement('name', $text);
    $writer->writeElement('none');
    $writer->endElement();
}
$writer->endDocument();
$xml = $writer->outputMemory();
echo mb_convert_encoding($xml, 'UTF-8', 'ISO-8859-1');

$reader = new XMLReader();
$reader->XML($xml);
while ($reader->read()) {
    echo "$reader->depth:$reader->nodeType:$reader->name ";
    if ($reader->getAttribute('n') === '1') {
        echo $reader->readOuterXml(), $reader->expand()->textContent;
        $reader->next();
    }
}

$parser = xml_parser_create_ns();
xml_set_element_handler($parser, fn($_, $name, $attributes) => print "<$name" . json_encode($attributes), fn() => print '>');
xml_set_character_data_handler($parser, fn($_, $text) => print trim($text));
foreach (str_split($xml) as $byte) {
    xml_parse($parser, $byte);
}
xml_parse_into_struct(xml_parser_create(), '<a b="1">x<c/>y&amp;</a>', $values, $index);
echo "\n", json_encode([xml_parse($parser, '', true), $values, $index]), "\n";

$list = simplexml_load_string($xml);
$list->item[1]->extra->deep['key'] = 'v & w';
$list->item[0]->name .= '!';
$list->item[] = 7;
unset($list->item[0]['n']);
echo json_encode([$list, count($list->item), $list->item[2] + 1, empty($list->item->none), isset($list->item->none), (bool) $list->missing]), "\n";
echo $list->xpath('//deep')[0]->asXML(), "\n";

// Wherever the input is cut, the same document comes out.
$source = '<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e "v>">]><r key="a>b"><a>é&e;</a><!-- c --><![CDATA[d]]><?p q?>e</r>';
$outcomes = [];
for ($cut = 0; $cut <= strlen($source); $cut++) {
    $parser = xml_parser_create();
    $seen = '';
    xml_set_default_handler($parser, function ($_, $text) use (&$seen) { $seen .= $text; });
    $outcomes[xml_parse($parser, substr($source, 0, $cut)) . xml_parse($parser, substr($source, $cut), true) . $seen] = true;
}
echo implode("\n", array_keys($outcomes)), "\n";
