<?php

function growth(callable $step): int
{
    for ($round = 0; $round < 200; $round++) {
        $step($round);
    }
    $before = memory_get_usage();
    for (; $round < 5000; $round++) {
        $step($round);
    }
    return memory_get_usage() - $before;
}

// Whole documents, and nodes that leave a document which stays.
var_dump(growth(function () {
    $document = new DOMDocument();
    $document->loadXML('<!DOCTYPE a [<!ENTITY e "<x/>">]><a><b c="1">t&e;</b></a>');
    new DOMXPath($document)->query('//b')[0]->remove();
    simplexml_import_dom($document)->d = 1;
}) < 100_000);
$document = new DOMDocument();
$document->loadXML('<a/>');
var_dump(growth(function (int $round) use ($document) {
    $element = $document->firstChild->appendChild($document->createElement('b', 'text'));
    $element->setAttribute('id', "n$round");
    $element->setIdAttribute('id', true);
    $element->remove();
}) < 100_000);

// A list that is being walked by index follows the changes.
$document->loadXML('<l>' . str_repeat('<i>1</i>', 40) . '</l>');
$items = $document->getElementsByTagName('i');
$children = $document->firstChild->childNodes;
$simple = simplexml_import_dom($document);
for ($index = 0; $index < $items->length; $index++) {
    $items[$index]->nodeValue = "$index";
}
echo $items[30]->nodeValue, $children[30]->nodeValue, $simple->i[30], "\n";
$children[3]->remove();
echo $items[30]->nodeValue, $children[30]->nodeValue, $simple->i[30], count($simple->i), $children->length, "\n";
